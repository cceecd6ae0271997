#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <vector>

#include "core/bvh/query_frame.h"
#include "core/bvh/tlas.h"

namespace hitscan {

/// How much of something lies inside a query's volume.
enum class Overlap : std::uint8_t { none, some, all };

/// Visits each instance that passes the filter, unless `test` or a clip plane rules out a box
/// around it. `test` may answer `some` when in doubt. `is_inside` tells that all of the instance is
/// in the volume, and that no clip plane cuts it.
void for_each_overlapping(const Tlas& tlas, const QueryFrame& frame,
                          absl::FunctionRef<Overlap(const OrientedBox&)> test,
                          absl::FunctionRef<void(const InstanceFrame&, bool is_inside)> visit);

/// Visits the primitives of a mesh instance whose boxes pass `test` and the clip planes, until
/// `visit` returns true. Returns whether it did.
bool any_overlapping(const InstanceFrame& frame, absl::FunctionRef<bool(const OrientedBox&)> test,
                     absl::FunctionRef<bool(const Primitive&)> visit);

/// The numbers of a mesh instance's primitives that a plane may cut or touch, in no order. Clip
/// planes are left to the query.
[[nodiscard]] std::vector<std::uint32_t> primitives_across(const InstanceFrame& frame,
                                                           const Plane& plane);

}  // namespace hitscan
