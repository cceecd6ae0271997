#include "options.h"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdint>

namespace hitscan {
namespace {

/// gRPC would take a missing port as 443, and wrap one that is too large.
std::string check_address(const std::string& address) {
  const std::size_t colon = address.rfind(':');
  const char* const end = address.data() + address.size();
  std::uint16_t port = 0;
  if (colon != std::string::npos && colon > 0) {
    const auto [stop, error] = std::from_chars(address.data() + colon + 1, end, port);
    if (error == std::errc() && stop == end) return "";
  }
  return "\"" + address + "\" is not HOST:PORT, as in 127.0.0.1:50051";
}

/// --in-memory is HITSCAN_IN_MEMORY.
std::string variable_for(std::string flag) {
  std::ranges::transform(flag, flag.begin(), [](unsigned char letter) {
    return letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
  });
  return "HITSCAN_" + flag;
}

}  // namespace

std::variant<Options, int> parse_options(int argc, const char* const* argv) {
  Options options;
  CLI::App app("Answers exact geometry queries over gRPC.", "hitscan-server");
  app.footer("Example:\n  hitscan-server --demo --listen 127.0.0.1:50051");
  app.add_option("--listen", options.listen, "Where to serve gRPC; port 0 takes any free one")
      ->type_name("HOST:PORT")
      ->check(check_address)
      ->capture_default_str();
  app.add_option("--threads", options.threads, "Threads for one query; by default, one a processor")
      ->check(CLI::Range(1, 4096).description(""));
  app.add_flag("--demo", options.demo, "Add a scene of spheres and meshes, named \"demo\"");
  std::string data = *options.data;
  app.add_option("--data", data, "Where scenes are kept")->type_name("DIR")->capture_default_str();
  const CLI::Option* in_memory =
      app.add_flag("--in-memory")
          ->description("Keep scenes in memory alone, so that they end with the server");
  for (CLI::Option* option : app.get_options()) {
    if (option != app.get_help_ptr()) option->envname(variable_for(option->get_lnames().front()));
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  options.data = in_memory->as<bool>() ? std::nullopt : std::optional(data);
  return options;
}

}  // namespace hitscan
