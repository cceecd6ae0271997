#pragma once

#include <cstddef>
#include <glm/vec3.hpp>
#include <span>
#include <vector>

namespace hitscan::formats {

/// Joins a polygon's holes to its outline by bridges, and gives the one ring as indices into
/// `corners`, which `ring_sizes` divides into the outline and then the holes. Empty if a hole is
/// outside, if rings cross or touch, or if the ring would be too long for a face.
[[nodiscard]] std::vector<std::size_t> bridge_holes(std::span<const glm::dvec3> corners,
                                                    std::span<const std::size_t> ring_sizes);

}  // namespace hitscan::formats
