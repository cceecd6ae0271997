#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "handlers/call.h"

namespace hitscan::api {

enum class CallKind : std::uint8_t {
  /// Reads, and is never turned away to make room for others.
  quick_query,
  long_query,
  picture,
  /// Reads, and stays open while it has nothing to do.
  watch,
  /// Needs the read-write key, and takes as long as it takes.
  edit,
};

/// A row of the table of calls.
struct Method {
  /// As in "hitscan.v1.QueryService" and "PickRay".
  std::string service;
  std::string name;
  CallKind kind;
  void (*handle)(Call&);
  /// For a call of one request and one answer: takes them as they are, with no limit on their size.
  void (*handle_parsed)(Call&, const google::protobuf::Message&,
                        google::protobuf::Message&) = nullptr;
  std::string path = "/" + service + "/" + name;
};

/// The calls of hitscan/v1/services.proto.
[[nodiscard]] std::span<const Method> handler_table();

}  // namespace hitscan::api
