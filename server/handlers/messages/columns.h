#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/page_allocator.h"
#include "core/queries/hit_columns.h"
#include "handlers/call.h"
#include "hitscan/v1/picking.pb.h"

namespace hitscan::api {

/// Has the core write its columns straight into a message, all but the objects.
struct ColumnRoom {
  /// In the message, here, and among the numbered objects.
  static constexpr std::size_t most_entry_bytes = 128;

  /// Empties the message, and makes room in it for `count` entries.
  [[nodiscard]] HitColumns make(v1::HitColumns& message, std::size_t count, bool want_normals);

  std::vector<const Instance*, HugePageAllocator<const Instance*>> objects;
};

/// Numbers the objects of one answer, in order of first mention.
class ObjectNumbers {
 public:
  explicit ObjectNumbers(std::size_t expected_count = 0) : numbers_(expected_count) {}

  /// Writes a stretch of the column of objects, and lists the ids of those that nothing before it
  /// had. Throws `Failure` if the message's ids alone are too much for it.
  void write(const ColumnRoom& filled, std::size_t first, std::size_t count,
             v1::HitColumns& message);

  /// All of the column.
  void write(const ColumnRoom& filled, v1::HitColumns& message) {
    write(filled, 0, filled.objects.size(), message);
  }

 private:
  absl::flat_hash_map<const Instance*, std::int32_t> numbers_;
  std::vector<const Instance*> newcomers_;
  std::size_t id_bytes_ = 0;
};

/// Adds the ids of objects to an answer, within the call's limits.
void write_ids(Call& call, std::span<const Instance* const> objects,
               google::protobuf::RepeatedPtrField<std::string>& ids);

}  // namespace hitscan::api
