#pragma once

#include <absl/functional/function_ref.h>

#include <vector>

#include "core/scene/scene.h"

namespace hitscan {

/// One chain of an object's cut. A closed one does not repeat its first point.
struct SectionOutline {
  std::vector<Vec3> points;
  bool is_closed;
};

/// Passes on the outlines in which a plane cuts each object, in the order of their ids.
///
/// Which side of the plane a vertex is on is exact, and segments are chained by the edges that they
/// end on. So a closed object gives loops, also where the plane holds vertices or faces. Seen from
/// where the normal points, they run counter-clockwise around the object and clockwise around
/// holes. Clip planes open a loop that they cut, unless they are capped.
///
/// A round object's outline is within `chord_error` of it: for 0, a thousandth of its radius, and
/// never less than 1e-9 of its size. Uses every thread of the current oneTBB arena.
void section(const Scene& scene, const Plane& plane, const Filter& filter, double chord_error,
             absl::FunctionRef<void(const Instance&, const SectionOutline&)> on_outline,
             const CancellationCheck& check_cancelled = never_cancelled);

}  // namespace hitscan
