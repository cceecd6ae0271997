#include "transport/http/site.h"

#include <absl/strings/ascii.h>
#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>

#include "rpc/log.h"
#include "transport/http/connect.h"
#include "transport/http/viewer_files.h"

namespace hitscan::http {
namespace {

constexpr std::string_view plain_text = "text/plain; charset=utf-8";
constexpr std::string_view grpc_address_path = "/viewer/grpc-address";

std::string lower_case(std::string_view text) {
  return absl::AsciiStrToLower({text.data(), text.size()});
}

bool has(const std::vector<std::string>& list, const std::string& item) {
  return std::ranges::find(list, item) != list.end();
}

const api::Method* method_at(std::string_view path) {
  if (!path.starts_with("/hitscan.")) return nullptr;
  const std::span methods = api::call_table();
  const auto found = std::ranges::find(methods, path, &api::Method::path);
  return found != methods.end() ? &*found : nullptr;
}

std::string_view type_of(std::string_view file) {
  if (file.ends_with(".html")) return "text/html; charset=utf-8";
  if (file.ends_with(".css")) return "text/css; charset=utf-8";
  return file.ends_with(".svg") ? "image/svg+xml" : "text/javascript; charset=utf-8";
}

bool get_viewer_file(Exchange& exchange) {
  const std::string_view path = exchange.path() == "/" ? "/viewer/index.html" : exchange.path();
  const std::span files = viewer_files();
  const auto file = std::ranges::find(files, path, &ViewerFile::path);
  if (file == files.end()) return false;
  exchange.set_header("Content-Security-Policy",
                      "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'");
  exchange.set_header("Cache-Control", "no-cache");
  exchange.answer(200, type_of(path), file->bytes);
  return true;
}

/// What a browser asks before it lets a page of another origin call.
void answer_preflight(Exchange& exchange) {
  exchange.set_header("Access-Control-Allow-Methods", "GET, POST");
  // The origin has been checked, and headers that the server does not know do nothing.
  exchange.set_header("Access-Control-Allow-Headers",
                      exchange.header("access-control-request-headers"));
  exchange.set_header("Vary", "Origin, Access-Control-Request-Headers");
  exchange.set_header("Access-Control-Max-Age", "7200");
  exchange.answer(204, "", "");
}

}  // namespace

void Site::answer(Exchange& exchange) {
  exchange.set_header("X-Content-Type-Options", "nosniff");
  exchange.set_header("Vary", "Origin");
  try {
    check_host(exchange);
    check_origin(exchange);
    const bool needs_key = exchange.path() == "/metrics" || exchange.path() == grpc_address_path;
    if (needs_key && exchange.method() != "OPTIONS") {
      service_.keys.require(api::Access::read, exchange.header("authorization"));
    }
  } catch (const Failure& failure) {
    api::log_call(exchange.path().substr(0, 100), exchange.peer(), &failure, {});
    return refuse(exchange, failure);
  }
  route(exchange);
}

/// A page can point its own name at this machine, and so become the server's origin. It cannot do
/// that with localhost or an address, and it has no key.
void Site::check_host(const Exchange& exchange) const {
  const std::string host = lower_case(exchange.header("host"));
  if (service_.keys.are_needed() || host.empty() || host.starts_with('[')) return;
  const std::string name = host.substr(0, host.find(':'));
  in_addr address{};
  if (name == "localhost" || inet_pton(AF_INET, name.c_str(), &address) == 1) return;
  if (has(browsers_.hosts, name)) return;
  throw Failure(Failure::Code::permission_denied,
                fmt::format("the server has no key, so it does not answer to the name \"{:.255}\"; "
                            "give it a key, or name that with --allow-host",
                            name));
}

void Site::check_origin(Exchange& exchange) const {
  const std::string origin = lower_case(exchange.header("origin"));
  const std::string host = lower_case(exchange.header("host"));
  // A proxy may have added TLS, so either scheme is the server's own.
  if (origin.empty() || origin == "http://" + host || origin == "https://" + host) return;
  if (has(browsers_.origins, origin))
    return exchange.set_header("Access-Control-Allow-Origin", origin);
  throw Failure(Failure::Code::permission_denied,
                fmt::format("a page from \"{:.255}\" may not call this server, unless "
                            "--allow-origin names it",
                            origin));
}

void Site::route(Exchange& exchange) {
  const std::string_view verb = exchange.method();
  if (verb == "OPTIONS") return answer_preflight(exchange);
  if (const api::Method* method = method_at(exchange.path())) {
    if (!is_open_) return refuse(exchange, {Failure::Code::unavailable, "the server is stopping"});
    if (verb == "POST") return answer_call(exchange, *method, service_);
    exchange.set_header("Allow", "POST");
    return refuse_unimplemented(exchange, 405, method->name + " needs a POST");
  }
  if ((verb == "GET" || verb == "HEAD") && get(exchange)) return;
  refuse_unimplemented(exchange, 404,
                       fmt::format("there is no {:.20} {:.100}; a call is as in POST "
                                   "/hitscan.v1.QueryService/PickRay",
                                   verb, exchange.path()));
}

bool Site::get(Exchange& exchange) {
  const std::string_view path = exchange.path();
  if (path == "/readyz" && !is_open_) {
    exchange.answer(503, plain_text, "stopping\n");
  } else if (path == "/healthz" || path == "/readyz") {
    exchange.answer(200, plain_text, "ok\n");
  } else if (path == "/metrics") {
    exchange.answer(200, "text/plain; version=0.0.4; charset=utf-8",
                    service_.metrics.report(service_));
  } else if (path == grpc_address_path) {
    exchange.answer(200, plain_text, grpc_address_);
  } else {
    return get_viewer_file(exchange);
  }
  return true;
}

}  // namespace hitscan::http
