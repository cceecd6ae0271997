#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "hitscan/v1/scene.pb.h"

namespace hitscan::bench {

/// The places of two objects in an edit, the lower first.
using ObjectPairs = std::vector<std::pair<int, int>>;

/// Builds FCL's OBBRSS tree for each mesh of triangles, and its dynamic AABB tree over the objects,
/// whose transforms are rigid. The result gives the pairs whose surfaces meet, sorted. It stops at
/// each pair's first contact, and uses every thread.
[[nodiscard]] std::function<ObjectPairs()> fcl_collisions_in(const v1::SceneEdit& edit);

}  // namespace hitscan::bench
