#pragma once

#include <cmath>

#include "core/math/rounding.h"
#include "core/math/vector.h"

namespace hitscan {

/// The points origin + t (direction + direction_rest), for t from 0 to `end`.
///
/// The direction is never normalised, since that would round it into a different ray. It is not
/// zero, and a short one is scaled up by a power of two so that its square is a normal double.
struct Ray {
  Vec3 origin;
  Vec3 direction;
  /// What rounding took from the difference of a segment's ends.
  Vec3 direction_rest;
  double end;
  /// The distance that one unit of t covers.
  double speed;
  /// The distances at which hits count, both included.
  double min_distance = 0;
  double max_distance = infinity;

  [[nodiscard]] static Ray along(const Vec3& origin, const Vec3& direction) {
    return measured(origin, direction, Vec3(0), infinity);
  }

  /// The segment between two points. If they are equal, its interval is empty.
  [[nodiscard]] static Ray between(const Vec3& from, const Vec3& to) {
    if (from == to) return along(from, {1, 0, 0}).within(0, -1);
    const Rounded x = two_sum(to.x, -from.x);
    const Rounded y = two_sum(to.y, -from.y);
    const Rounded z = two_sum(to.z, -from.z);
    return measured(from, {x.value, y.value, z.value}, {x.rest, y.rest, z.rest}, 1);
  }

  [[nodiscard]] Ray within(double min, double max) const {
    return {origin, direction, direction_rest, end, speed, min, max};
  }

 private:
  // Component by component, so that a ray is written once, where it belongs. A copy of a whole
  // vector would have to wait for its parts to reach the cache.
  [[nodiscard]] static Ray measured(const Vec3& origin, const Vec3& direction, const Vec3& rest,
                                    double end) {
    constexpr double step = 0x1p20;
    Vec3 way(direction.x, direction.y, direction.z);
    Vec3 left(rest.x, rest.y, rest.z);
    while (max_norm(way) < 1 / step) [[unlikely]] {
      way *= step;
      left *= step;
      end /= step;
    }
    return {{origin.x, origin.y, origin.z},
            {way.x, way.y, way.z},
            {left.x, left.y, left.z},
            end,
            glm::length(way)};
  }
};

/// Keeps the points p with dot(normal, p) + offset >= 0.
struct Plane {
  Vec3 normal;
  double offset;

  /// Rounded, and in units of the normal's length.
  [[nodiscard]] double height_of(const Vec3& point) const {
    return glm::dot(normal, point) + offset;
  }
};

}  // namespace hitscan
