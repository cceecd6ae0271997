#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "core/planar/broad_phase/meeting_pairs.h"
#include "core/planar/noding/pieces.h"

namespace hitscan {

struct SplitOptions {
  /// Empty, or one for each point of the lines, which is finite or NaN.
  std::span<const double> heights = {};

  /// 0, or no less than `limits::finest_grid` of any coordinate. Every point then moves to a grid,
  /// by snap rounding (Hobby, "Practical Segment Intersection with Finite Precision Output", 1999).
  /// A square of the grid is *hot* if it holds a vertex or a crossing, and each segment is led
  /// through the centres of the hot squares that it enters.
  double grid_size = 0;

  /// Above 0, overshoots up to this long are trimmed, and undershoots extended. See dangles.h.
  double max_gap = 0;

  /// If there is one, lines whose heights differ by more pass each other uncut.
  std::optional<double> height_tolerance = {};
};

/// Nodes lines: cuts them wherever they meet, into pieces that have no contact but `join`. A line
/// is a polyline of `lines`, or a segment if it has none; its extent is `segment`. Throws
/// `TooManyPairs` if more than `most` pairs need a cut, where two bends count as one pair, and
/// equal segments as one segment.
///
/// Without a grid or a `max_gap`, vertices stay, and so does the correctly rounded point of a
/// crossing that has no other near it. No segment then moves by more than 2 ulps of its largest
/// coordinate: under one in `cuts_at`, and under one in `shortest_path_nodes`.
[[nodiscard]] Pieces split(const SegmentSet& lines, const SplitOptions& options, std::size_t most,
                           const CancellationCheck& check_cancelled);

}  // namespace hitscan
