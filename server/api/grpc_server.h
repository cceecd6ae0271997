#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "catalog/catalog.h"

namespace hitscan::api {

/// Serves the table of calls over gRPC, with the standard health and reflection services.
class GrpcServer {
 public:
  /// Listens at HOST:PORT, where port 0 is any free one. Throws `std::runtime_error` if it cannot.
  GrpcServer(const std::string& address, Catalog& catalog);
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
