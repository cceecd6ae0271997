#pragma once

#include <absl/functional/function_ref.h>

#include <optional>

#include "core/queries/body.h"
#include "core/queries/point_candidate.h"
#include "core/shapes/separation.h"

namespace hitscan {

/// A lower bound for some measure on a set, and the point at which it holds.
struct Measured {
  double value;
  Vec3 at;
};

/// Where a measure is least on what the clip planes leave of a round body's surface, by branch and
/// bound on its patches. Empty if it is above `bound` everywhere. `measure` gets a patch with its
/// chord error for a radius. This is for a body that is clipped or seen from inside, and so is not
/// convex.
[[nodiscard]] std::optional<PointCandidate> minimize_on(
    const Body& body, double bound, absl::FunctionRef<Measured(const ConvexSet&)> measure);

/// Whether no clip plane reaches a round body, so that it is convex.
[[nodiscard]] bool is_unclipped(const Body& body);

}  // namespace hitscan
