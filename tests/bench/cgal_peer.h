#pragma once

#include "tests/bench/segment_inputs.h"

/// CGAL's `box_self_intersection_d`, with exact predicates and points in plain doubles. The
/// meetings come in no order.
namespace hitscan::bench {

void cgal_meetings(const Drawing& drawing, Meetings& meetings);

/// With `Parallel_tag`.
void cgal_meetings_in_parallel(const Drawing& drawing, Meetings& meetings);

}  // namespace hitscan::bench
