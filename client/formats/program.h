#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace hitscan::formats {

struct ProgramOutcome {
  bool succeeded;
  /// What it wrote to standard error.
  std::string messages;
};

/// Runs a program from the PATH, with no shell and no input, and passes on its standard output in
/// blocks. If `on_output` throws, the program is killed. Throws `std::system_error` if it cannot be
/// started.
[[nodiscard]] ProgramOutcome run_program(std::vector<std::string> arguments,
                                         const std::function<void(std::string_view)>& on_output);

}  // namespace hitscan::formats
