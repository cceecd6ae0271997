#pragma once

#include <functional>
#include <vector>

#include "core/limits.h"
#include "core/planar/broad_phase/meeting_pairs.h"
#include "core/planar/chains.h"

namespace hitscan::planar {

/// No two points within the limit on coordinates are farther apart.
inline constexpr double any_distance = 4 * limits::coordinate;

/// Whether a segment of `a` counts for an end. Any thread may ask. Empty: all do.
using MayReach = std::function<bool(SegmentEnd end, std::uint32_t segment)>;

/// The loose ends (dangles) of `a` that have a line within `tolerance`. In each pair, `a` is a
/// `SegmentEnd`, in rising order, and `b` is the nearest segment: the lowest, if several are.
///
/// An end of a line is loose if nothing else of either set passes through it. Its nearest segment
/// is one of `b`. With no `b` it is one of `a`, where the end's own chain counts only once it has
/// come back from more than twice as far away, as a ring does that fails to close. Apart from that
/// factor, all is decided exactly. The extents are `segment`.
[[nodiscard]] std::vector<SegmentPair> loose_ends(double tolerance, const SegmentSet& a,
                                                  const SegmentSet* b,
                                                  const CancellationCheck& check_cancelled,
                                                  const MayReach& may_reach = {});

/// How a pair of `loose_ends` misses. The point is the end, and `t_a` is 0 or 1.
[[nodiscard]] Intersection gap_of(SegmentPair loose_end, const SegmentSet& a, const SegmentSet& b);

}  // namespace hitscan::planar
