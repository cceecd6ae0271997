#pragma once

#include <optional>
#include <span>
#include <string>

#include "api/call.h"

namespace hitscan::api {

/// A row of the table of calls.
struct Method {
  /// As in "/hitscan.v1.QueryService/PickRay".
  std::string path;
  void (*handle)(Call&);
};

/// Every call that the server answers.
[[nodiscard]] std::span<const Method> call_table();

/// Takes a call from its first byte to its line in the log. Returns why it failed, if it did.
[[nodiscard]] std::optional<Failure> serve(const Method& method, Catalog& catalog, Wire& wire);

}  // namespace hitscan::api
