#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "rpc/call_table.h"
#include "transport/http/exchange.h"

namespace hitscan::http {

/// Who may reach the server from a browser. All is in lower case.
struct BrowserAccess {
  /// Whose pages may call it, besides its own. Each is as in https://tools.example:8443.
  std::vector<std::string> origins;
  /// The names that it answers to when it has no key, besides localhost and any IP address.
  std::vector<std::string> hosts;
};

/// All that is served over HTTP: the calls, the viewer, probes and metrics.
class Site {
 public:
  Site(api::Service& service, BrowserAccess browsers, std::string grpc_address)
      : service_(service), browsers_(std::move(browsers)), grpc_address_(std::move(grpc_address)) {}

  /// Safe for any number of threads.
  void answer(Exchange& exchange);

  /// From now on /readyz fails, and so does each new call.
  void close() { is_open_ = false; }

 private:
  void check_host(const Exchange& exchange) const;
  void check_origin(Exchange& exchange) const;
  void route(Exchange& exchange);

  /// False if there is nothing at the path.
  bool get(Exchange& exchange);

  api::Service& service_;
  BrowserAccess browsers_;
  /// For the commands that the viewer shows.
  std::string grpc_address_;
  std::atomic<bool> is_open_ = true;
};

}  // namespace hitscan::http
