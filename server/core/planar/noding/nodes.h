#pragma once

#include <cstdint>
#include <vector>

#include "core/planar/noding/polylines.h"

namespace hitscan::planar {

/// For each point of some lines, a number below the count of points, which those of one node share.
using Nodes = std::vector<std::uint32_t>;

/// Heights that differ by less than this share of their size count as equal.
inline constexpr double height_rounding = 1e-9;

/// Equal points are one node.
[[nodiscard]] Nodes nodes_in_plan(const Polylines& lines);

/// Parts each node of `in_plan` into levels, wherever the next line above passes more than
/// `height_tolerance` higher. A line that steps up there joins the levels between, and one without
/// a height joins them all. `lines` has heights.
[[nodiscard]] Nodes nodes_by_level(const Polylines& lines, const Nodes& in_plan,
                                   double height_tolerance);

/// How many times lines pass through, or end at, each node. A repeat of a point is no new passage.
[[nodiscard]] std::vector<std::uint32_t> passage_counts(const Polylines& lines, const Nodes& nodes);

}  // namespace hitscan::planar
