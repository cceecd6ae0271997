#pragma once

#include <absl/functional/function_ref.h>

#include <vector>

#include "core/queries/body.h"

namespace hitscan {

/// A polygon in the cut of a round body, counter-clockwise about the plane's normal, with its
/// vertices on the surface. Empty if the cut has no area. The plane is in the body's query frame.
/// A side is split until it is within `chord_error`, as long as `matters(from, to, error)`.
[[nodiscard]] std::vector<Vec3> round_section(
    const Body& body, const Plane& plane, double chord_error,
    absl::FunctionRef<bool(const Vec3&, const Vec3&, double)> matters);

}  // namespace hitscan
