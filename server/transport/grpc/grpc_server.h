#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "rpc/call_table.h"
#include "transport/tls.h"

namespace hitscan::api {

/// Serves the table of calls over gRPC, with the standard health service.
class GrpcServer {
 public:
  /// Listens at HOST:PORT, where port 0 is any free one, or at unix:PATH. Throws
  /// `std::runtime_error` if it cannot. A replica asks its callers to connect anew every few
  /// minutes, which is when they look for others.
  GrpcServer(const std::string& address, const std::optional<Tls>& tls, Service& service,
             bool is_replica);
  ~GrpcServer();

  /// With the port that it got.
  [[nodiscard]] std::string address() const;

  /// Takes no more calls, and waits for those that are running. After `grace` it cancels them.
  void drain(std::chrono::seconds grace);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace hitscan::api
