#pragma once

#include <cstddef>
#include <glm/vec3.hpp>
#include <span>
#include <vector>

#include "client/formats/collada/rings.h"

namespace hitscan::formats {

/// Joins a polygon's holes to its outline by bridges. `ring_sizes` divides `corners` into the
/// outline and then the holes. There is one ring, unless holes cut the polygon apart. There is none
/// if a hole is outside, if rings cross, or if a ring would be too long for a face.
[[nodiscard]] std::vector<Ring> bridge_holes(std::span<const glm::dvec3> corners,
                                             std::span<const std::size_t> ring_sizes);

}  // namespace hitscan::formats
