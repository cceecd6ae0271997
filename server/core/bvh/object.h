#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/exact/transform.h"
#include "core/shapes/solid.h"

namespace hitscan {

struct MeshId {
  std::string id;

  friend bool operator==(const MeshId&, const MeshId&) = default;
};

/// An object as the caller sent it.
struct Object {
  std::string id;
  SolidOr<MeshId> shape;
  Affine world_from_local{};
  std::uint64_t layers = 1;
  bool hidden = false;
  std::map<std::string, std::string> metadata{};
  std::vector<std::string> groups{};
  /// Its back faces are never culled.
  bool double_sided = false;

  friend bool operator==(const Object&, const Object&) = default;
};

}  // namespace hitscan
