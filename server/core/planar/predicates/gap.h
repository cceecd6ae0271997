#pragma once

#include "core/planar/predicates/intersection.h"

namespace hitscan {

/// Whether `point` is no farther than `tolerance` from `segment`. Exact for all finite inputs.
[[nodiscard]] bool is_within(double tolerance, Point2 point, const Segment& segment);

/// Negative if `point` is nearer to `a` than to `b`. Exact for all finite inputs.
[[nodiscard]] Sign compare_distances(Point2 point, const Segment& a, const Segment& b);

/// The distance from `point` to `segment`, with a relative error of at most 16 u.
[[nodiscard]] double distance(Point2 point, const Segment& segment);

/// `intersect`, but two that miss each other by no more than `tolerance` are `near`. That is judged
/// exactly. The point is then the first of `a` that is nearest to `b`, and `t_b` places the point
/// of `b` that is nearest to that. Where a line has no first such point, it is the one beside the
/// first point of a ray, or the line's own first point beside another line.
[[nodiscard]] Intersection intersect(const Segment& a, const Segment& b, double tolerance);

}  // namespace hitscan
