#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>

#include "core/exact/transform.h"
#include "core/shapes/convex_polygon.h"
#include "core/shapes/oriented_box.h"
#include "core/shapes/solid.h"

namespace hitscan {

/// A convex set as GJK sees it, by its support points. Its *core* is the Minkowski sum of the hull
/// of some points and of a box or an ellipsoid, and the set is all within `radius` of that. So a
/// capsule is two points with a radius, and a cylinder two points and a flat ellipsoid.
struct ConvexSet {
  enum class Summand : std::uint8_t { none, box, ellipsoid };

  /// A solid under an affine map. Where that is a similarity to within `tolerance`, a sphere or a
  /// capsule stays one.
  [[nodiscard]] static ConvexSet of(const Solid& solid, const Affine& map,
                                    double tolerance = 32 * unit_roundoff);
  [[nodiscard]] static ConvexSet of(const ConvexPolygon& polygon);
  [[nodiscard]] static ConvexSet of(const OrientedBox& box) {
    return {{box.center}, 2 * box.slack, Summand::box, box.half_sides};
  }

  /// The point of the core that is farthest along a direction.
  [[nodiscard]] Vec3 core_support(const Vec3& direction) const {
    const Vec3* best = points.data();
    double most = glm::dot(*best, direction);
    for (const Vec3& point : std::span(points).subspan(1)) {
      const double height = glm::dot(point, direction);
      best = height > most ? &point : best;
      most = height > most ? height : most;
    }
    if (summand == Summand::none) return *best;
    const Vec3 along = direction * axes;
    if (summand == Summand::ellipsoid) return *best + axes * direction_of(along);
    return *best + axes * Vec3(std::copysign(1.0, along.x), std::copysign(1.0, along.y),
                               std::copysign(1.0, along.z));
  }

  // These two take a unit vector.
  [[nodiscard]] Vec3 support(const Vec3& unit) const { return core_support(unit) + unit * radius; }
  [[nodiscard]] double reach_along(const Vec3& unit) const {
    return glm::dot(core_support(unit), unit) + radius;
  }

  /// The mean of the points, which is inside.
  [[nodiscard]] Vec3 center() const;

  /// Rounded to nearest.
  [[nodiscard]] Box bounds() const;

  /// A box around the set grown by `margin`.
  [[nodiscard]] OrientedBox oriented_bounds(double margin) const;

  /// The radius of a ball about its centre that it holds, or less.
  [[nodiscard]] double inradius() const;

  /// Never empty. Those of a polygon are in order around it.
  absl::InlinedVector<Vec3, 4> points;
  double radius = 0;
  Summand summand = Summand::none;
  /// Takes the unit ball, or the cube from -1 to 1, to the summand.
  Matrix3 axes{0};
};

}  // namespace hitscan
