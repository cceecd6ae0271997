#include "core/planar/noding/nodes.h"

#include <tbb/parallel_sort.h>

#include <algorithm>
#include <cmath>
#include <compare>

#include "core/planar/broad_phase/point_tree.h"

namespace hitscan::planar {
namespace {

/// Calls `visit(first, count)` for each run of a line's points that are one node.
template <class Visit>
void for_each_passage(const Polylines& lines, const Nodes& nodes, const Visit& visit) {
  lines.for_each_line([&](std::uint32_t, std::uint32_t first, std::uint32_t last) {
    for (std::uint32_t i = first; i <= last; ++i) {
      if (i < last && nodes[i + 1] == nodes[i]) continue;
      visit(first, i + 1 - first);
      first = i + 1;
    }
  });
}

/// A line's passage through a node, between two heights.
struct Passage {
  std::uint32_t node;
  double low;
  double high;
  std::uint32_t first;
  std::uint32_t count;

  friend auto operator<=>(const Passage&, const Passage&) = default;
};

}  // namespace

Nodes nodes_in_plan(const Polylines& lines) {
  std::vector<NumberedPoint> sites(lines.point_count());
  for (std::uint32_t i = 0; i < sites.size(); ++i) sites[i] = {lines.point(i), i};
  tbb::parallel_sort(sites, [](const NumberedPoint& p, const NumberedPoint& q) {
    return precedes(p.point, q.point);
  });

  Nodes nodes(sites.size());
  std::uint32_t node = 0;
  for (std::uint32_t i = 0; i < sites.size(); ++i) {
    if (sites[i].point != sites[node].point) node = i;
    nodes[sites[i].number] = node;
  }
  return nodes;
}

Nodes nodes_by_level(const Polylines& lines, const Nodes& in_plan, double height_tolerance) {
  std::vector<Passage> passages;
  for_each_passage(lines, in_plan, [&](std::uint32_t first, std::uint32_t count) {
    Passage passage{in_plan[first], infinity, -infinity, first, count};
    for (const double height : std::span(lines.heights).subspan(first, count)) {
      // Interpolating along two lines of one level rounds differently.
      const double rounding = height_rounding * std::abs(height);
      passage.low = std::isnan(height) ? -infinity : std::min(passage.low, height - rounding);
      passage.high = std::isnan(height) ? infinity : std::max(passage.high, height + rounding);
    }
    passages.push_back(passage);
  });
  tbb::parallel_sort(passages);

  Nodes nodes(in_plan.size());
  Passage* level = passages.data();
  for (Passage& passage : passages) {
    if (passage.node != level->node || passage.low > level->high + height_tolerance) {
      level = &passage;
    }
    level->high = std::max(level->high, passage.high);
    std::ranges::fill(std::span(nodes).subspan(passage.first, passage.count), level->first);
  }
  return nodes;
}

std::vector<std::uint32_t> passage_counts(const Polylines& lines, const Nodes& nodes) {
  std::vector<std::uint32_t> counts(nodes.size());
  for_each_passage(lines, nodes,
                   [&](std::uint32_t first, std::uint32_t) { ++counts[nodes[first]]; });
  return counts;
}

}  // namespace hitscan::planar
