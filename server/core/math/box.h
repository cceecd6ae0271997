#pragma once

#include "core/math/rounding.h"
#include "core/math/vector.h"

namespace hitscan {

/// The points from `min` to `max`, both included. Empty by default.
struct Box {
  Vec3 min{infinity};
  Vec3 max{-infinity};

  [[nodiscard]] bool is_empty() const { return min.x > max.x; }
  [[nodiscard]] Vec3 center() const { return (min + max) * 0.5; }

  [[nodiscard]] bool holds(const Vec3& point) const {
    return smallest(glm::min(point - min, max - point)) >= 0;
  }

  /// Half the area of the surface, to which the chance that a ray meets the box is proportional.
  [[nodiscard]] double half_area() const {
    const Vec3 size = max - min;
    return size.x * size.y + size.y * size.z + size.z * size.x;
  }

  friend bool operator==(const Box&, const Box&) = default;
};

[[nodiscard]] inline Box join(const Box& a, const Box& b) {
  return {glm::min(a.min, b.min), glm::max(a.max, b.max)};
}

[[nodiscard]] inline Box join(const Box& box, const Vec3& point) {
  return join(box, Box{point, point});
}

[[nodiscard]] inline Box grown(const Box& box, double margin) {
  return {box.min - margin, box.max + margin};
}

/// The greatest magnitude of a coordinate.
[[nodiscard]] inline double max_norm(const Box& box) {
  return largest(glm::max(magnitudes(box.min), magnitudes(box.max)));
}

/// Never more for a box than for one inside it, even as rounded.
[[nodiscard]] inline double distance_to(const Box& box, const Vec3& point) {
  return glm::length(glm::max(glm::max(box.min - point, point - box.max), 0.0));
}

/// The smallest box around every sum of a point of `a` and a point of `b`.
[[nodiscard]] inline Box sum(const Box& a, const Box& b) {
  Box result;
  for (int axis = 0; axis < 3; ++axis) {
    const Rounded low = two_sum(a.min[axis], b.min[axis]);
    const Rounded high = two_sum(a.max[axis], b.max[axis]);
    result.min[axis] = low.rest < 0 ? std::nextafter(low.value, -infinity) : low.value;
    result.max[axis] = high.rest > 0 ? std::nextafter(high.value, infinity) : high.value;
  }
  return result;
}

}  // namespace hitscan
