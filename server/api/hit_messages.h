#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/query/cast.h"
#include "hitscan/v1/picking.pb.h"

namespace hitscan::api {

/// Reads a request's `filter` and `detail`.
[[nodiscard]] Filter read_filter(const v1::Filter& filter, v1::Detail detail = v1::DETAIL_SURFACE);

void write(const Hit& hit, v1::Hit& message);

/// Has the core write a batch's answer straight into a message.
class ColumnWriter {
 public:
  /// Empties the message, and makes room in it for `count` entries.
  [[nodiscard]] HitColumns begin(v1::HitColumns& message, std::size_t count, bool want_normals);

  /// Once the columns are filled: numbers their objects, and lists those not listed before.
  void finish(v1::HitColumns& message);

 private:
  std::vector<const Object*> objects_;
  std::unordered_map<const Object*, std::int32_t> numbers_;
};

}  // namespace hitscan::api
