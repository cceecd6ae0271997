#pragma once

#include <array>
#include <cstdint>

#include "core/exact/decide.h"
#include "core/exact/transform.h"

namespace hitscan {

/// A vertex under its instance's transform, which outlives this. Predicates on these are exact for
/// the numbers as sent, though the world position is seldom a double.
struct PlacedPoint {
  template <class Number>
  [[nodiscard]] Vector<Number> in_world() const {
    using Exact = Vector<Number>;
    const Exact shift = Exact::of(transform->translation());
    if (transform->only_translates()) {
      return transform->translation() == Vec3(0) ? Exact::of(local) : Exact::of(local) + shift;
    }
    const Matrix3& m = transform->linear();
    return Exact::of(m[0]) * local.x + Exact::of(m[1]) * local.y + Exact::of(m[2]) * local.z +
           shift;
  }

  const Transform* transform;
  Vec3 local;
  /// Rounded, and relative to an origin that all the points of one predicate share.
  Vec3 at;
  /// Of each coordinate of `at`.
  double error;
};

using PlacedTriangle = std::array<PlacedPoint, 3>;

/// (b - a) x (c - a), in the world.
template <class Number>
[[nodiscard]] Vector<Number> normal_in_world(const PlacedTriangle& triangle) {
  const Vector<Number> a = triangle[0].in_world<Number>();
  return cross(triangle[1].in_world<Number>() - a, triangle[2].in_world<Number>() - a);
}

/// Positive if `d` is on the side that (b - a) x (c - a) points to.
[[nodiscard]] Sign orientation(const PlacedPoint& a, const PlacedPoint& b, const PlacedPoint& c,
                               const PlacedPoint& d);

[[nodiscard]] inline Sign side_of(const PlacedTriangle& plane, const PlacedPoint& point) {
  return orientation(plane[0], plane[1], plane[2], point);
}

/// The sign of one component of (b - a) x (c - a).
[[nodiscard]] Sign orientation_along(int axis, const PlacedPoint& a, const PlacedPoint& b,
                                     const PlacedPoint& c);

/// An axis that is not parallel to a triangle with area.
[[nodiscard]] int axis_across(const PlacedTriangle& triangle);

enum class TriangleContact : std::uint8_t {
  none,
  /// They share a point, or lie partly in one plane, but neither passes through the other.
  touch,
  /// They share a stretch that is inside both, and their planes differ.
  cross,
};

/// Of two triangles with area, edges included (Guigue and Devillers, "Fast and Robust
/// Triangle-Triangle Overlap Test Using Orientation Predicates", 2003).
[[nodiscard]] TriangleContact contact_of(const PlacedTriangle& a, const PlacedTriangle& b);

}  // namespace hitscan
