#pragma once

#include <cstdint>

#include "core/math/orientation.h"
#include "core/math/sign.h"

namespace hitscan {

/// How far a segment reaches past its two points: not at all, past the second, or past both.
enum class Extent : std::uint8_t { segment, ray, line };

/// A segment, ray or line. A segment with equal ends is a point; a ray or line never has them.
struct Segment {
  Point2 first;
  Point2 second;
  Extent extent = Extent::segment;

  [[nodiscard]] bool is_point() const { return first == second; }

  [[nodiscard]] bool ends_at(Point2 point) const {
    return (extent != Extent::line && point == first) ||
           (extent == Extent::segment && point == second);
  }

  /// Which side of this one's line `point` lies on: positive for the left. Zero if this is a point.
  [[nodiscard]] Sign side_of(Point2 point) const {
    // Shared ends are the commonest zero, and need no arithmetic.
    return point == first || point == second ? Sign::zero : orientation(first, second, point);
  }

  /// Positive when `other` points to the left of this one.
  [[nodiscard]] Sign turn_to(const Segment& other) const {
    return turn(first, second, other.first, other.second);
  }
};

}  // namespace hitscan
