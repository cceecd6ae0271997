#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace hitscan::formats {

struct ProgramOutcome {
  bool succeeded;
  bool ran_out_of_time;
  /// What it wrote to standard error.
  std::string messages;
};

/// Runs a program from the PATH, with no shell and no input, and passes on its standard output in
/// blocks. It is killed if `on_output` throws, or once it has used `processor_time`. Throws
/// `std::system_error` if it cannot be started.
[[nodiscard]] ProgramOutcome run_program(std::vector<std::string> arguments,
                                         std::chrono::seconds processor_time,
                                         const std::function<void(std::string_view)>& on_output);

}  // namespace hitscan::formats
