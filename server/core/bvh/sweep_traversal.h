#pragma once

#include <absl/functional/function_ref.h>

#include "core/bvh/query_frame.h"
#include "core/bvh/tlas.h"

namespace hitscan {

/// A box that moves by `motion` as t goes from 0 to 1, in a query's frame. It may be a point, and
/// it may stand still.
struct SweptBox {
  OrientedBox box;
  Vec3 motion{0};
};

// These visit what the box may meet up to `t_max`, roughly in that order. `visit` lowers `t_max` as
// it finds things, or ends the traversal by making it negative. Clip planes are left to the query.

/// The instances that pass the filter.
void for_each_along(const Tlas& tlas, const QueryFrame& frame, const SweptBox& swept,
                    const double& t_max, absl::FunctionRef<void(const InstanceFrame&)> visit);

/// The primitives of a mesh instance.
void for_each_along(const InstanceFrame& frame, const SweptBox& swept, const double& t_max,
                    absl::FunctionRef<void(const Primitive&)> visit);

/// The same, but only below the nodes and leaves whose boxes also pass `test`.
void for_each_along(const InstanceFrame& frame, const SweptBox& swept, const double& t_max,
                    absl::FunctionRef<bool(const OrientedBox&)> test,
                    absl::FunctionRef<void(const Primitive&)> visit);

}  // namespace hitscan
