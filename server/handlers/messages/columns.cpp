#include "handlers/messages/columns.h"

#include <algorithm>
#include <bit>
#include <span>

#include "handlers/messages/field.h"

namespace hitscan::api {
namespace {

/// Writes `number` for each entry that is `object`, and -1 for each miss. False if there is any
/// other. It has no branches, since hits and misses alternate at random, and so is vectorised.
bool write_if_only(const Instance* object, std::int32_t number,
                   std::span<const Instance* const> objects, std::int32_t* numbers) {
  const auto known = std::bit_cast<std::uint64_t>(object);
  std::uint64_t others = 0;
  for (std::size_t i = 0; i < objects.size(); ++i) {
    const auto address = std::bit_cast<std::uint64_t>(objects[i]);
    const std::uint64_t if_hit = 0 - ((0 - address) >> 63);
    others |= (address ^ known) & if_hit;
    numbers[i] = number | ~static_cast<std::int32_t>(if_hit);
  }
  return others == 0;
}

}  // namespace

HitColumns ColumnRoom::make(v1::HitColumns& message, std::size_t count, bool want_normals) {
  message.clear_object_ids();
  objects.resize(count);
  static_cast<void>(make_room(message.mutable_objects(), count));
  return {make_room(message.mutable_distances(), count), objects,
          make_room(message.mutable_faces(), count),
          make_room(message.mutable_normals(), want_normals ? 3 * count : 0)};
}

void ObjectNumbers::write(const ColumnRoom& filled, std::size_t first, std::size_t count,
                          v1::HitColumns& message) {
  constexpr std::size_t run_size = 32;
  std::int32_t* const column = message.mutable_objects()->mutable_data();
  const Instance* last = nullptr;
  std::int32_t last_number = -1;
  newcomers_.clear();
  for (const std::size_t end = first + count; first < end; first += run_size) {
    const auto run = std::span(filled.objects).subspan(first, std::min(run_size, end - first));
    if (write_if_only(last, last_number, run, column + first)) continue;
    for (const Instance* object : run) numbers_.prefetch(object);
    for (std::int32_t* number = column + first; const Instance* object : run) {
      if (object != nullptr && object != last) {
        const auto [entry, is_new] = numbers_.try_emplace(object, numbers_.size());
        if (is_new) __builtin_prefetch(&newcomers_.emplace_back(object)->id());
        last = object;
        last_number = entry->second;
      }
      *number++ = object != nullptr ? last_number : -1;
    }
  }

  if (message.object_ids().empty()) id_bytes_ = 0;
  for (const Instance* object : newcomers_) {
    Call::check_answer_size(id_bytes_ += object->id().size());
    message.add_object_ids(object->id());
  }
}

void write_ids(Call& call, std::span<const Instance* const> objects,
               google::protobuf::RepeatedPtrField<std::string>& ids) {
  call.claim(objects.size() * ColumnRoom::most_entry_bytes);
  std::size_t bytes = 0;
  for (const Instance* object : objects) {
    Call::check_answer_size(bytes += object->id().size(), "ask about a smaller region");
    *ids.Add() = object->id();
  }
}

}  // namespace hitscan::api
