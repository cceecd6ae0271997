#pragma once

#include <cstddef>
#include <glm/vec2.hpp>
#include <span>
#include <vector>

namespace hitscan::formats {

/// Indices into a polygon's points. The polygon lies to the left of each side.
using Ring = std::vector<std::size_t>;

/// Positive if c is to the left of the way from a to b.
[[nodiscard]] inline double turn(glm::dvec2 a, glm::dvec2 b, glm::dvec2 c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/// Positive for a counter-clockwise ring.
[[nodiscard]] double twice_area(const Ring& ring, std::span<const glm::dvec2> points);

/// The same polygon, in rings that touch no other: a hole on the outline, such as a door, becomes a
/// notch, and holes that touch become one. It may fall into several outlines. Empty if rings
/// overlap.
[[nodiscard]] std::vector<Ring> merge_touching(std::span<const Ring> rings,
                                               std::span<const glm::dvec2> points);

}  // namespace hitscan::formats
