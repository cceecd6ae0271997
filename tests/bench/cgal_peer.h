#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "tests/bench/segment_inputs.h"

namespace hitscan::bench {

/// CGAL's `box_self_intersection_d`, with exact predicates and points in plain doubles. The
/// meetings come in no order.
void cgal_meetings(const Drawing& drawing, Meetings& meetings);

/// With `Parallel_tag`.
void cgal_meetings_in_parallel(const Drawing& drawing, Meetings& meetings);

/// Builds CGAL's `AABB_tree` in plain doubles, with its search tree of hints. The result takes x,
/// y, z of each point and gives the distances, on every thread.
[[nodiscard]] std::function<void(std::span<const double>, std::span<double>)> cgal_distances_to(
    std::span<const double> positions, std::span<const std::uint32_t> indices);

}  // namespace hitscan::bench
