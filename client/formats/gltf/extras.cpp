#include "client/formats/gltf/extras.h"

#include <algorithm>

#include "client/formats/gltf/document.h"

namespace hitscan::formats {
namespace {

/// Writing JSON takes stack for each level.
bool is_shallow(const Json& value, int levels = 200) {
  const auto is_shallower = [&](const Json& member) { return is_shallow(member, levels - 1); };
  return !value.is_structured() || (levels > 0 && std::ranges::all_of(value, is_shallower));
}

}  // namespace

void add_extras(const Json& object, Metadata& metadata, ModelBuilder& model) {
  const auto add = [&](const std::string& key, const Json& value) {
    if (!is_shallow(value)) return model.leave_out("metadata value");
    metadata.try_emplace(key, value.is_string() ? value.get<std::string>() : value.dump());
  };
  const Json& extras = member_of(object, "extras");
  if (extras.is_object()) {
    for (const auto& [key, value] : extras.items()) add(key, value);
  } else if (!extras.is_null()) {
    add("extras", extras);
  }
}

}  // namespace hitscan::formats
