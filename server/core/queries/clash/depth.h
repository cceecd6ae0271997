#pragma once

#include "core/queries/body.h"

namespace hitscan {

/// The farthest that a point which two bodies share lies from either one's surface. An open body
/// has only the points of its surface, so two of those have no depth.
struct Depth {
  /// That of some such point, or 0 if none is deeper than rounding.
  double found = 0;
  /// No point is deeper, beyond rounding. This is within 0.5% of `found`, unless the search was cut
  /// short or the depth is under the tolerance.
  double most = 0;
};

/// Without `wants_value`, it stops once it knows whether the depth is above `tolerance`.
///
/// This is branch and bound on convex cells, with cutting planes. Each step takes the centre of a
/// cell. If that is outside one body, or not deep enough in the other, the tangent plane at the
/// nearest point cuts it off. For a convex body that is all. For another, the part that is cut off
/// is dropped only if it can be moved clear of the body by less than the depth so far. So a flat
/// contact takes a few steps, however finely it is tessellated.
[[nodiscard]] Depth depth_of(const Body& a, const Body& b, double tolerance, bool wants_value);

}  // namespace hitscan
