#pragma once

#include <cstddef>
#include <span>

#include "core/planar/broad_phase/meeting_pairs.h"
#include "core/planar/noding/pieces.h"

namespace hitscan {

/// Nodes lines: cuts them wherever they meet, into pieces that have no contact but `join`. A line
/// is a polyline of `lines`, or a segment if it has none; its extent is `segment`. Throws
/// `TooManyPairs` if more than `most` pairs need a cut, where two bends count as one pair, and
/// equal segments as one segment.
///
/// Vertices stay, and so does the correctly rounded point of a crossing that has no other near it.
/// No segment moves by more than 2 ulps of its largest coordinate: under one in `cuts_at`, and
/// under one in `shortest_path_nodes`.
///
/// `heights` is empty, or has one for each point of `lines`, which is finite or NaN.
[[nodiscard]] Pieces split(const SegmentSet& lines, std::size_t most,
                           const CancellationCheck& check_cancelled,
                           std::span<const double> heights = {});

/// `split`, with every point on a grid. `grid_size` is no less than `limits::finest_grid` of any
/// coordinate.
///
/// It is snap rounding (Hobby, "Practical Segment Intersection with Finite Precision Output",
/// 1999). A square of the grid is *hot* if it holds a vertex or a crossing, and each segment is led
/// through the centres of the hot squares that it enters.
[[nodiscard]] Pieces split_on_grid(const SegmentSet& lines, double grid_size, std::size_t most,
                                   const CancellationCheck& check_cancelled,
                                   std::span<const double> heights = {});

}  // namespace hitscan
