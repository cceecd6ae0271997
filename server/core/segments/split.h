#pragma once

#include <cstddef>

#include "core/segments/pieces.h"
#include "core/segments/segment_query.h"

namespace hitscan {

/// Cuts lines wherever they meet. A line is a polyline of `lines`, or a segment if it has none; its
/// extent is `segment`. Throws `TooManyPairs` if more than `most` pairs need a cut.
///
/// Each cut is at the correctly rounded point. That bends its lines a little, so the pieces may
/// cross anew close to it.
[[nodiscard]] Pieces split(const SegmentSet& lines, std::size_t most, const Checkpoint& checkpoint);

/// `split`, with every point on a grid, such that the pieces have no contact but `join`.
///
/// It is snap rounding (Hobby, "Practical Segment Intersection with Finite Precision Output",
/// 1999). A square of the grid is *hot* if it holds a vertex or a crossing, and each segment is led
/// through the centres of the hot squares that it enters. Two such bends count as one pair towards
/// `most`. `grid_size` is no less than `limits::finest_grid` of any coordinate.
[[nodiscard]] Pieces split_on_grid(const SegmentSet& lines, double grid_size, std::size_t most,
                                   const Checkpoint& checkpoint);

}  // namespace hitscan
