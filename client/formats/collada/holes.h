#pragma once

#include <cstddef>
#include <glm/vec3.hpp>
#include <span>
#include <vector>

namespace hitscan::formats {

/// Makes one polygon of an outline and its holes, by a cut from each hole to the outline that is
/// walked both ways. `ring_sizes` divides `corners` into the outline and then the holes, each of
/// three corners or more. Returns places in `corners`. Throws `ReadError` if a hole is not inside.
[[nodiscard]] std::vector<std::size_t> bridge_holes(std::span<const glm::dvec3> corners,
                                                    std::span<const std::size_t> ring_sizes);

}  // namespace hitscan::formats
