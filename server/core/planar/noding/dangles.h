#pragma once

#include <optional>
#include <vector>

#include "core/cancellation.h"
#include "core/planar/broad_phase/point_tree.h"
#include "core/planar/noding/polylines.h"

/// The two repairs of a loose end: an overshoot is trimmed, and an undershoot extended. Both take
/// lines that have a vertex wherever they meet. With a `height_tolerance`, the lines have heights,
/// and those that pass further above or below an end do not count for it.
namespace hitscan::planar {

/// Without the stretch from each loose end to the first node that it shares, where that is no
/// longer than `max_length`. No line is removed whole.
[[nodiscard]] Polylines trim_overshoots(const Polylines& lines, double max_length,
                                        std::optional<double> height_tolerance);

struct Extensions {
  /// With a further vertex at each end that is extended, at the end's own height.
  Polylines lines;
  /// Those vertices, where they lie inside a segment of `lines`. Numbered and sorted by it.
  std::vector<NumberedPoint> cuts;
};

/// Extends each of the `loose_ends` within `max_gap` to the nearest point of its nearest segment.
/// Of two ends that would bridge one gap from both sides, only the nearer is extended. A spur no
/// longer than `max_gap` is not led back to a line that it starts on.
[[nodiscard]] Extensions extend_undershoots(const Polylines& lines, double max_gap,
                                            std::optional<double> height_tolerance,
                                            const CancellationCheck& check_cancelled);

}  // namespace hitscan::planar
