#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>

namespace hitscan {

/// What the server's flags and environment say.
struct Options {
  std::string listen = "127.0.0.1:50051";
  /// 0: one for each processor.
  std::size_t threads = 0;
  bool demo = false;
  /// Absent: scenes are kept in memory alone.
  std::optional<std::filesystem::path> data = "hitscan-data";
};

/// The options; or an exit status, once help or a complaint has been printed.
[[nodiscard]] std::variant<Options, int> parse_options(int argc, const char* const* argv);

}  // namespace hitscan
