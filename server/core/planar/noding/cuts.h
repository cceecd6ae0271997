#pragma once

#include <span>
#include <vector>

#include "core/planar/broad_phase/meeting_pairs.h"
#include "core/planar/broad_phase/point_tree.h"
#include "core/planar/noding/distinct_segments.h"

namespace hitscan::planar {

/// Crossings that are this many ulps apart, of their larger coordinate, may be taken
/// for one. Rounding their ends scatters the crossings of lines through one point about that far.
inline constexpr double merge_ulps = 3;

/// The points inside a set's segments at which `pairs` of its distinct ones meet. Each is numbered
/// by its segment in the set, in rising order. A crossing is correctly rounded, unless it is merged
/// into another. Either way, each cut is a rounded point of its segment.
///
/// Throws `TooManyPairs` past 4 * `most` cuts: one pair can need four.
[[nodiscard]] std::vector<NumberedPoint> cuts_at(std::span<const SegmentPair> pairs,
                                                 const DistinctSegments& distinct, std::size_t most,
                                                 const CancellationCheck& check_cancelled);

/// Whether `segment` has a point that rounds to `center`. Exact.
[[nodiscard]] bool enters_rounding_cell(const Segment& segment, Point2 center);

/// Rounding never reverses the order of two coordinates, so rounded points of a segment can be put
/// in order along it by their coordinates alone.
void sort_along(const Segment& segment, std::span<NumberedPoint> sites);

}  // namespace hitscan::planar
