#pragma once

#include "core/shapes/convex_set.h"

namespace hitscan {

/// How two convex sets stand to each other.
struct Separation {
  /// Of unit length, from b toward a.
  Vec3 normal;
  /// Between the two sets along the normal, so never more than their distance. Negative where they
  /// overlap: moving a that far along the normal parts them.
  double gap;
  /// The closest points, if the sets are apart.
  Vec3 on_a;
  Vec3 on_b;
  /// A point of both, if they overlap.
  Vec3 shared;
};

/// Of `a` moved by `offset`, and `b`. The gap is the distance to within rounding, or
/// `smooth_resolution`. Where boxes, polygons and segments overlap, it is the least such move.
///
/// This is GJK (Gilbert, Johnson and Keerthi, "A Fast Procedure for Computing the Distance Between
/// Complex Objects", 1988). Its direction is lost in rounding as cores touch, so there the axes of
/// the separating axis test are tried as well.
[[nodiscard]] Separation separation(const ConvexSet& a, const ConvexSet& b,
                                    const Vec3& offset = Vec3(0));

/// GJK alone, for points in no order. It may miss a gap that is near rounding.
[[nodiscard]] bool are_apart(const ConvexSet& a, const ConvexSet& b);

/// The least gap that `separation` is sure to see, beyond rounding. Zero unless a core is curved.
[[nodiscard]] double smooth_resolution(const ConvexSet& a, const ConvexSet& b);

}  // namespace hitscan
