#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace hitscan {

/// What the server's flags and environment say.
struct Options {
  std::string listen = "127.0.0.1:50051";
  /// Absent: no HTTP.
  std::optional<std::string> http_listen = "127.0.0.1:8080";
  /// Whether that was asked for. If not, the server does without HTTP when the port is taken.
  bool is_http_required = false;
  /// 0: `usable_processors`.
  std::size_t threads = 0;
  bool no_avx512 = false;
  bool demo = false;
  /// At most one is there. With neither, scenes are kept in memory alone.
  std::optional<std::filesystem::path> data = "hitscan-data";
  std::optional<std::string> database;

  std::optional<std::string> api_key;
  std::optional<std::string> read_only_key;
  bool allow_anonymous = false;
  /// In lower case.
  std::vector<std::string> allowed_origins;
  std::vector<std::string> allowed_hosts;
  /// Paths. The first two are both given, or both empty.
  std::string tls_cert;
  std::string tls_key;
  std::string tls_client_ca;

  /// 0: `MemoryBudget::default_limit`.
  std::size_t max_memory = 0;
  double max_query_seconds = 60;
  double max_stall_seconds = 60;

  std::string log_level = "info";
  std::string log_format = "text";
};

/// What is wrong with a key, as in "is empty", without quoting it. Empty if nothing is.
[[nodiscard]] std::string fault_of_key(const std::string& key);

/// The options; or an exit status, once help or a complaint has been printed.
[[nodiscard]] std::variant<Options, int> parse_options(int argc, const char* const* argv);

}  // namespace hitscan
