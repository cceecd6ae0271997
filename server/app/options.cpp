#include "app/options.h"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdint>
#include <cstdlib>

#include "compat/cli11.h"
#include "transport/unix_socket.h"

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

std::string check_grpc_address(const std::string& address) {
  const std::optional<std::string_view> path = api::socket_path_of(address);
  if (!path) return check_address(address);
  // gRPC reads the address as a URI, and would listen somewhere else.
  if (path->find_first_of("%?#") != std::string_view::npos) {
    return "\"" + address + "\" has a %, ? or # in its path; choose another";
  }
  if (!path->empty() && path->size() <= api::max_socket_path_bytes) return "";
  return "\"" + address + "\" needs a path of 1 to " + std::to_string(api::max_socket_path_bytes) +
         " bytes, as in unix:/run/hitscan.sock";
}

/// As a browser sends it: in lower case, with no path and no default port.
std::string to_origin(std::string text) {
  text = CLI::detail::to_lower(text);
  if (text.ends_with('/')) text.pop_back();
  const std::size_t scheme_end = text.find("://");
  if (scheme_end == std::string::npos || scheme_end + 3 == text.size() ||
      text.find_first_of("/*?# ", scheme_end + 3) != std::string::npos) {
    throw CLI::ValidationError("\"" + text + "\" is not one origin, as in http://localhost:5173");
  }
  const bool has_default_port = (text.starts_with("http:") && text.ends_with(":80")) ||
                                (text.starts_with("https:") && text.ends_with(":443"));
  return has_default_port ? text.substr(0, text.rfind(':')) : text;
}

std::string to_host_name(const std::string& text) {
  if (text.find_first_of(":/* ") == std::string::npos) return CLI::detail::to_lower(text);
  throw CLI::ValidationError("\"" + text + "\" is not one name without a port, as in hitscan.lan");
}

/// --in-memory is HITSCAN_IN_MEMORY.
std::string variable_for(std::string flag) {
  std::ranges::transform(flag, flag.begin(), [](unsigned char letter) {
    return letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
  });
  return "HITSCAN_" + flag;
}

void add_access_options(CLI::App& app, Options& options) {
  app.option_defaults()->group("Access");
  app.add_option("--api-key", options.api_key, "Callers need this key to read and edit")
      ->type_name("KEY")
      ->check(fault_of_key);
  app.add_option("--read-only-key", options.read_only_key, "Callers with this key may only read")
      ->type_name("KEY")
      ->check(fault_of_key);
  app.add_flag("--allow-anonymous", options.allow_anonymous,
               "Ask for no key, even beyond loopback");
  app.add_option("--allow-origin", options.allowed_origins, "Pages from these may call over HTTP")
      ->type_name("ORIGIN,")
      ->delimiter(',')
      ->transform(to_origin);
  app.add_option("--allow-host", options.allowed_hosts,
                 "With no key, answer HTTP to these names, besides localhost and addresses")
      ->type_name("NAME,")
      ->delimiter(',')
      ->transform(to_host_name);
  auto* const cert = app.add_option("--tls-cert", options.tls_cert,
                                    "Serve TLS with this chain of certificates, in PEM")
                         ->check(CLI::ExistingFile.description(""))
                         ->type_name("FILE");
  auto* const cert_key = app.add_option("--tls-key", options.tls_key, "Its private key")
                             ->check(CLI::ExistingFile.description(""))
                             ->type_name("FILE")
                             ->needs(cert);
  cert->needs(cert_key);
  app.add_option("--tls-client-ca", options.tls_client_ca,
                 "Callers need a certificate that this has signed")
      ->check(CLI::ExistingFile.description(""))
      ->type_name("FILE")
      ->needs(cert);
}

void check_access_options(const Options& options) {
  // As a deployment leaves one whose secret is missing. Taken for unset, it would open the server,
  // or keep its scenes apart from those of the other replicas.
  for (const char* flag :
       {"database", "api-key", "read-only-key", "tls-cert", "tls-key", "tls-client-ca"}) {
    const std::string variable = variable_for(flag);
    const char* const value = std::getenv(variable.c_str());
    if (value != nullptr && *value == '\0')
      throw CLI::ValidationError(variable, "is set, but empty");
  }
  if (options.allow_anonymous && (options.api_key || options.read_only_key)) {
    throw CLI::ValidationError("--allow-anonymous", "excludes --api-key and --read-only-key");
  }
  if (options.api_key && options.api_key == options.read_only_key) {
    throw CLI::ValidationError("--read-only-key", "is the same as --api-key");
  }
}

void add_limit_options(CLI::App& app, Options& options) {
  constexpr std::size_t least_memory = std::size_t{32} << 20;
  app.option_defaults()->group("Limits");
  constexpr std::size_t most_memory = std::size_t{1} << 60;
  app.add_option("--max-memory", options.max_memory,
                 "As in 512M or 8G; by default, three quarters of what there is")
      ->type_name("SIZE")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->check([](const std::string& text) {
        const std::size_t bytes = std::stoull(text);
        return bytes >= least_memory && bytes <= most_memory ? "" : "must be 32M or more";
      });
  const auto add_seconds = [&](const char* name, double& value, const char* description) {
    app.add_option(name, value, description)
        ->type_name("S")
        ->check([](const std::string& text) {
          const double seconds = std::strtod(text.c_str(), nullptr);
          return seconds >= 0.01 && seconds <= 1e6 ? "" : "must be from 0.01 to 1000000";
        })
        ->capture_default_str();
  };
  add_seconds("--max-query-time", options.max_query_seconds,
              "Seconds that a query may work, not counting its waits for the caller");
  add_seconds("--max-stall-time", options.max_stall_seconds,
              "Seconds that a caller may take over one message, or fall behind 64 KiB a second");
}

void add_log_options(CLI::App& app, Options& options) {
  app.option_defaults()->group("Log");
  app.add_option("--log-level", options.log_level, "At debug, every call is logged")
      ->check(CLI::IsMember({"debug", "info", "warning", "error"}))
      ->type_name("")
      ->capture_default_str();
  app.add_option("--log-format", options.log_format)
      ->check(CLI::IsMember({"text", "json"}))
      ->type_name("")
      ->capture_default_str();
}

}  // namespace

std::string fault_of_key(const std::string& key) {
  if (key.empty()) return "is empty";
  if (key.size() > 1024) return "is longer than 1024 bytes";
  const bool fits_a_header =
      std::ranges::all_of(key, [](char letter) { return letter > ' ' && letter <= '~'; });
  return fits_a_header ? "" : "has a space, or a character that is not printable ASCII";
}

std::variant<Options, int> parse_options(int argc, const char* const* argv) {
  Options options;
  CLI::App app("Answers exact geometry queries over gRPC and HTTP.", "hitscan-server");
  compat::keep_footer_lines(*app.get_formatter());
  app.footer(
      "Each flag can also be set in the environment. A key, database or TLS variable that\n"
      "is set but empty is refused. TLS files are PEM, without a passphrase. If port 8080\n"
      "is taken and --http-listen is not given, the server says so and serves gRPC alone.\n\n"
      "Each log level adds to the one before:\n"
      "  error    The server's own failures, such as a failed write\n"
      "  warning  Calls that were refused\n"
      "  info     Start and stop\n"
      "  debug    Every call, and gRPC's messages, such as why a TLS handshake failed\n"
      "A JSON line has time, level and message, and a call's also has method, status, ms\n"
      "and peer.\n\n"
      "Example:\n"
      "  hitscan-server --demo --listen 127.0.0.1:50051");
  app.add_option("--listen", options.listen, "Where to serve gRPC; port 0 takes any free one")
      ->type_name("HOST:PORT|unix:PATH")
      ->check(check_grpc_address)
      ->capture_default_str();
  std::string http_listen = *options.http_listen;
  const CLI::Option* http_option =
      app.add_option("--http-listen", http_listen,
                     "Where to serve the viewer, JSON calls and metrics; or \"off\"")
          ->type_name("HOST:PORT")
          ->check([](const std::string& text) { return text == "off" ? "" : check_address(text); })
          ->capture_default_str();
  app.add_option("--threads", options.threads, "Threads for one query; by default, one a processor")
      ->check(CLI::Range(1, 4096).description(""));
  app.add_flag("--no-avx512", options.no_avx512, "Use AVX2 at most; the answers are the same");
  app.add_flag("--demo", options.demo, "Add a scene of spheres and meshes, named \"demo\"");
  std::string data = *options.data;
  const CLI::Option* data_option = app.add_option("--data", data, "Where scenes are kept")
                                       ->type_name("DIR")
                                       ->capture_default_str();
  const CLI::Option* in_memory =
      app.add_flag("--in-memory")
          ->description("Keep scenes in memory alone, so that they end with the server");
  compat::add_text_option(app, "--database", options.database,
                          "Be one of many replicas that keep scenes at postgresql://...")
      ->type_name("URL");
  add_access_options(app, options);
  add_limit_options(app, options);
  add_log_options(app, options);
  for (CLI::Option* option : app.get_options()) {
    if (option != app.get_help_ptr()) option->envname(variable_for(option->get_lnames().front()));
  }

  app.set_version_flag("--version", "hitscan-server " HITSCAN_VERSION);

  try {
    app.parse(argc, argv);
    check_access_options(options);
    // The image sets HITSCAN_DATA, which must yield to the flag.
    const char* const preset = std::getenv("HITSCAN_DATA");
    const bool is_data_typed = data_option->count() > 0 && (preset == nullptr || data != preset);
    if (is_data_typed && in_memory->as<bool>()) {
      throw CLI::ValidationError("--data", "excludes --in-memory and HITSCAN_IN_MEMORY");
    }
    if (options.database && (is_data_typed || in_memory->as<bool>())) {
      throw CLI::ValidationError("--database", "excludes --data and --in-memory");
    }
  } catch (const CLI::ExtrasError&) {
    // Only flags are quoted, since the value of a misspelt one may be a key or a password.
    std::vector<std::string> extras = app.remaining();
    for (std::string& extra : extras) {
      extra = extra.starts_with('-') ? extra.substr(0, extra.find('=')) : "(a value)";
    }
    app.exit(CLI::ExtrasError("These were not expected: " + CLI::detail::join(extras, " "),
                              CLI::ExitCodes::ExtrasError));
    return 2;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  options.http_listen = http_listen == "off" ? std::nullopt : std::optional(http_listen);
  options.is_http_required = http_option->count() > 0;
  options.data = in_memory->as<bool>() || options.database ? std::nullopt : std::optional(data);
  return options;
}

}  // namespace hitscan
