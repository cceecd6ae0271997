#include "core/planar/noding/dangles.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "core/planar/loose_ends.h"
#include "core/planar/noding/nodes.h"

namespace hitscan::planar {
namespace {

double length_of(Point2 from, Point2 to) { return std::hypot(to.x - from.x, to.y - from.y); }

/// A segment that would close the gap at a loose end.
struct Bridge {
  double gap;
  SegmentEnd end;
  /// The nearest segment, and its nearest point.
  std::uint32_t target;
  Point2 foot;
};

/// Whether an end is at the height of a segment's nearest point, or either has none.
MayReach on_level(const Polylines& lines, double height_tolerance) {
  std::vector<double> heights;  // Of each end.
  lines.for_each_line([&](std::uint32_t, std::uint32_t first, std::uint32_t last) {
    for (std::uint32_t i = first; i < last; ++i) {
      heights.insert(heights.end(), {lines.heights[i], lines.heights[i + 1]});
    }
  });
  return [=, set = lines.segments()](SegmentEnd end, std::size_t segment) {
    const Point2 point = point_of(set, end);
    const double t = intersect(set[segment], {point, point}, any_distance).t_a;
    const double height = (1 - t) * heights[2 * segment] + t * heights[2 * segment + 1];
    return !(std::abs(height - heights[end]) >
             height_tolerance + height_rounding * std::abs(height));
  };
}

/// Shortest first.
std::vector<Bridge> bridges_within(double max_gap, const SegmentSet& set, const MayReach& may_reach,
                                   const CancellationCheck& check_cancelled) {
  std::vector<Bridge> bridges;
  for (const auto [end, target] : loose_ends(max_gap, set, nullptr, check_cancelled, may_reach)) {
    check_cancelled();
    const Point2 point = point_of(set, end);
    const Intersection foot = intersect(set[target], {point, point}, any_distance);
    bridges.push_back({foot.gap, end, target, foot.point});
  }
  std::ranges::stable_sort(bridges, {}, &Bridge::gap);
  return bridges;
}

/// The chain, x and y of each vertex of the chains that bridges reach.
std::set<std::tuple<std::uint32_t, double, double>> vertices_reached(
    const SegmentSet& set, const Chains& chains, const std::vector<Bridge>& bridges) {
  std::set<std::uint32_t> reached;
  for (const Bridge& bridge : bridges) reached.insert(chains.chain_of(bridge.target));
  std::set<std::tuple<std::uint32_t, double, double>> vertices;
  for (std::uint32_t i = 0; i < set.size(); ++i) {
    if (!reached.contains(chains.chain_of(i))) continue;
    for (const Point2 p : {set[i].first, set[i].second}) {
      vertices.emplace(chains.chain_of(i), p.x, p.y);
    }
  }
  return vertices;
}

/// Those to build, by their ends.
std::map<SegmentEnd, Bridge> chosen_of(const std::vector<Bridge>& bridges, const SegmentSet& set,
                                       double max_gap, const CancellationCheck& check_cancelled) {
  const Chains chains(set);
  const auto passed = vertices_reached(set, chains, bridges);
  std::map<SegmentEnd, Bridge> chosen;
  // The feet of those, by the chain that each leaves and the one that it reaches.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<Point2>> feet;
  for (const Bridge& bridge : bridges) {
    check_cancelled();
    const std::uint32_t own = chains.chain_of(bridge.end / 2);
    const std::uint32_t other = chains.chain_of(bridge.target);
    const Point2 end = point_of(set, bridge.end);
    const auto is_near = [&](Point2 foot) { return length_of(foot, end) <= max_gap; };
    if (std::ranges::any_of(feet[{other, own}], is_near)) continue;

    double length = 0;
    Point2 far_end = end;
    chains.follow(bridge.end, [&](SegmentEnd entry) {
      length += length_of(far_end, point_of(set, entry ^ 1));
      far_end = point_of(set, entry ^ 1);
    });
    if (length <= max_gap && other != own && passed.contains({other, far_end.x, far_end.y})) {
      continue;
    }
    chosen.emplace(bridge.end, bridge);
    feet[{own, other}].push_back(bridge.foot);
  }
  return chosen;
}

}  // namespace

Polylines trim_overshoots(const Polylines& lines, double max_length,
                          std::optional<double> height_tolerance) {
  Nodes nodes = nodes_in_plan(lines);
  if (height_tolerance) nodes = nodes_by_level(lines, nodes, *height_tolerance);
  const std::vector<std::uint32_t> passages = passage_counts(lines, nodes);
  // The point at which the line is to end, in place of `end`.
  const auto trimmed_end = [&](std::uint32_t end, std::uint32_t other_end) {
    double length = 0;
    for (std::uint32_t i = end; nodes[i] != nodes[other_end] && length <= max_length;) {
      if (passages[nodes[i]] > 1) return i;
      const std::uint32_t next = end < other_end ? i + 1 : i - 1;
      length += length_of(lines.point(i), lines.point(next));
      i = next;
    }
    return end;
  };
  Polylines trimmed;
  lines.for_each_line([&](std::uint32_t, std::uint32_t first, std::uint32_t last) {
    first = trimmed_end(first, last);
    last = trimmed_end(last, first);
    trimmed.sizes.push_back(0);
    for (std::uint32_t i = first; i <= last; ++i) trimmed.add(lines.point(i), lines, i);
  });
  return trimmed;
}

Extensions extend_undershoots(const Polylines& lines, double max_gap,
                              std::optional<double> height_tolerance,
                              const CancellationCheck& check_cancelled) {
  const SegmentSet set = lines.segments();
  const MayReach may_reach = height_tolerance ? on_level(lines, *height_tolerance) : MayReach();
  const std::map<SegmentEnd, Bridge> bridges = chosen_of(
      bridges_within(max_gap, set, may_reach, check_cancelled), set, max_gap, check_cancelled);
  Extensions extended;
  std::vector<std::uint32_t> new_numbers;  // Of each segment.
  lines.for_each_line([&](std::uint32_t line, std::uint32_t first, std::uint32_t last) {
    const auto extend = [&](SegmentEnd end, std::uint32_t point) {
      const auto bridge = bridges.find(end);
      if (bridge != bridges.end()) extended.lines.add(bridge->second.foot, lines, point);
    };
    extended.lines.sizes.push_back(0);
    extend(2 * (first - line), first);
    for (std::uint32_t i = first; i <= last; ++i) {
      if (i < last) {
        new_numbers.push_back(static_cast<std::uint32_t>(extended.lines.point_count()) - line);
      }
      extended.lines.add(lines.point(i), lines, i);
    }
    extend(2 * (last - line) - 1, last);
  });
  for (const auto& [end, bridge] : bridges) {
    if (set[bridge.target].ends_at(bridge.foot)) continue;
    extended.cuts.push_back({bridge.foot, new_numbers[bridge.target]});
  }
  std::ranges::sort(extended.cuts, {}, &NumberedPoint::number);
  return extended;
}

}  // namespace hitscan::planar
