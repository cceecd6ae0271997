#include "core/planar/noding/split.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/planar/broad_phase/point_tree.h"
#include "core/planar/gather.h"
#include "core/planar/noding/cuts.h"
#include "core/planar/noding/dangles.h"
#include "core/planar/noding/grid.h"
#include "core/planar/noding/shortest_path_rounding.h"

namespace hitscan {
namespace planar {
namespace {

/// Where the point of `segment` that is nearest to `point` lies along it, from 0 to 1.
double nearest_parameter(const Segment& segment, Point2 point) {
  const double dx = segment.second.x - segment.first.x;
  const double dy = segment.second.y - segment.first.y;
  // Squares are taken at unit size, where they cannot underflow.
  const double size = std::max(std::abs(dx), std::abs(dy));
  const double x = dx / size;
  const double y = dy / size;
  const double along = (point.x - segment.first.x) * x + (point.y - segment.first.y) * y;
  return std::clamp(along / (dx * x + dy * y), 0.0, 1.0);
}

/// `lines` with their vertices moved by `move`, and led through `cuts`, which are numbered and
/// sorted by segment.
template <class Move>
Polylines led_through(std::vector<NumberedPoint> cuts, const SegmentSet& lines,
                      std::span<const double> heights, const Move& move) {
  const std::span sizes = lines.polyline_sizes();
  const std::size_t line_count = sizes.empty() ? lines.size() : sizes.size();
  Polylines led;
  led.coords.reserve(2 * (lines.size() + line_count + cuts.size()));
  const auto add = [&](Point2 point, double height) {
    led.add({point.x + 0.0, point.y + 0.0});
    if (!heights.empty()) led.heights.push_back(height);
  };
  const auto go_to = [&](Point2 point, double height) {
    const bool steps = !heights.empty() && std::islessgreater(led.heights.back(), height);
    if (steps || led.point(led.point_count() - 1) != point) add(point, height);
  };

  std::uint32_t i = 0;
  auto cut = cuts.begin();
  for (std::size_t line = 0; line < line_count; ++line) {
    const auto height_at = [&](std::size_t end) {
      return heights.empty() ? 0 : heights[i + line + end];
    };
    led.sizes.push_back(0);
    add(move(lines[i].first), height_at(0));
    for (const std::uint32_t stop = i + (sizes.empty() ? 1 : sizes[line] - 1); i < stop; ++i) {
      const auto end =
          std::find_if(cut, cuts.end(), [&](const NumberedPoint& c) { return c.number != i; });
      sort_along(lines[i], {cut, end});
      for (; cut != end; ++cut) {
        // Given one NaN, `lerp` may return the other height.
        const double t = nearest_parameter(lines[i], cut->point);
        const bool has_heights = !std::isnan(height_at(0) + height_at(1));
        go_to(cut->point, has_heights ? std::lerp(height_at(0), height_at(1), t) : NAN);
      }
      go_to(move(lines[i].second), height_at(1));
    }
    if (led.sizes.back() == 1) add(led.point(led.point_count() - 1), height_at(0));
  }
  return led;
}

/// One round of snap rounding. The segments of `edges` cover those of `lines`, and `pairs` of them
/// include all that cross.
Polylines snapped(const SegmentSet& lines, std::span<const double> heights, const Grid& grid,
                  const SegmentSet& edges, std::span<const SegmentPair> pairs, std::size_t most,
                  const CancellationCheck& check_cancelled) {
  const auto find_crossing = [&](std::uint32_t i, std::vector<NumberedPoint>& sites) {
    const Segment a = edges[pairs[i].a];
    const Segment b = edges[pairs[i].b];
    if (contact_of(a, b) == Contact::cross) sites.push_back({grid.snap_crossing(a, b), 0});
  };
  std::vector<NumberedPoint> centers =
      gather<NumberedPoint>(pairs.size(), find_crossing, check_cancelled);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    for (const Point2 end : {lines[i].first, lines[i].second}) {
      const Point2 center = grid.snap(end);
      if (centers.empty() || centers.back().point != center) centers.push_back({center, 0});
    }
  }
  const PointTree hot = PointTree::of_distinct(std::move(centers), check_cancelled);

  const auto find_bends = [&](std::uint32_t i, std::vector<NumberedPoint>& bends) {
    const Segment segment = lines[i];
    const Segment moved{grid.snap(segment.first), grid.snap(segment.second)};
    hot.for_each_beside(
        segment, grid.size(), [](const Region&, NumberRange) { return false; },
        [&](const NumberedPoint& center) {
          if (moved.ends_at(center.point) || !grid.enters_square(segment, center.point)) return;
          bends.push_back({center.point, i});
        });
  };
  return led_through(
      gather<NumberedPoint>(
          lines.size(), find_bends, 2 * most, [&] { throw TooManyPairs(most); }, check_cancelled),
      lines, heights, [&](Point2 point) { return grid.snap(point); });
}

/// Lines that have a vertex wherever they meet, and their pieces in plan.
struct Noded {
  Noded(Polylines noded_lines, const CancellationCheck& check_cancelled)
      : lines(std::move(noded_lines)),
        pieces(pieces_of(lines, nodes_in_plan(lines), check_cancelled)) {}

  Polylines lines;
  Pieces pieces;
};

Noded noded(const SegmentSet& lines, std::span<const double> heights, std::size_t most,
            const CancellationCheck& check_cancelled) {
  const DistinctSegments distinct(lines, check_cancelled);
  const std::vector<SegmentPair> pairs = cutting_pairs(distinct.segments(), most, check_cancelled);
  Noded cut(
      led_through(cuts_at(pairs, distinct, most, check_cancelled), lines, heights, std::identity()),
      check_cancelled);
  if (pairs.empty()) return cut;

  // A rounded cut bends its lines, which can make them cross anew.
  const SegmentSet edges = cut.pieces.polylines.segments();
  const std::vector<SegmentPair> faults = cutting_pairs(edges, most, check_cancelled);
  if (faults.empty()) return cut;
  const SegmentSet bent = cut.lines.segments();
  return {led_through(shortest_path_nodes(bent, edges, faults, most, check_cancelled), bent,
                      cut.lines.heights, std::identity()),
          check_cancelled};
}

Noded noded_on(const Grid& grid, const SegmentSet& lines, std::span<const double> heights,
               std::size_t most, const CancellationCheck& check_cancelled) {
  const DistinctSegments distinct(lines, check_cancelled);
  const SegmentSet each_once = distinct.segments();
  Polylines led = snapped(lines, heights, grid, each_once,
                          cutting_pairs(each_once, most, check_cancelled), most, check_cancelled);

  // One round would do if the grid were even, but as doubles its points are not. So the pieces are
  // checked exactly. A round that finds a fault cuts an edge into ones with smaller boxes, which
  // cannot go on for ever.
  while (true) {
    Noded round(std::move(led), check_cancelled);
    const SegmentSet edges = round.pieces.polylines.segments();
    const std::vector<SegmentPair> faults = cutting_pairs(edges, most, check_cancelled);
    if (faults.empty()) return round;
    led = snapped(round.lines.segments(), round.lines.heights, grid, edges, faults, most,
                  check_cancelled);
  }
}

/// Trims twice, since a bridge that ends near another loose end leaves an overshoot there.
Polylines with_gaps_closed(const SegmentSet& lines, const SplitOptions& options, std::size_t most,
                           const CancellationCheck& check_cancelled) {
  const double gap = options.max_gap;
  const auto tolerance = options.heights.empty() ? std::nullopt : options.height_tolerance;
  const Polylines trimmed =
      trim_overshoots(noded(lines, options.heights, most, check_cancelled).lines, gap, tolerance);
  auto [extended, cuts] = extend_undershoots(trimmed, gap, tolerance, check_cancelled);
  return trim_overshoots(
      led_through(std::move(cuts), extended.segments(), extended.heights, std::identity()), gap,
      tolerance);
}

/// Without the vertices that noding gave to lines where they pass over or under all others. Those
/// of `original` stay.
Polylines without_overpass_vertices(const Polylines& lines, const SegmentSet& original,
                                    double height_tolerance) {
  const Nodes in_plan = nodes_in_plan(lines);
  const Nodes by_level = nodes_by_level(lines, in_plan, height_tolerance);
  const std::vector<std::uint32_t> passages_in_plan = passage_counts(lines, in_plan);
  const std::vector<std::uint32_t> passages_on_level = passage_counts(lines, by_level);
  Polylines kept;
  std::vector<Point2> vertices;
  std::size_t segment = 0;
  lines.for_each_line([&](std::uint32_t line, std::uint32_t first, std::uint32_t last) {
    vertices.clear();
    const std::span sizes = original.polyline_sizes();
    for (const std::size_t stop = segment + (sizes.empty() ? 1 : sizes[line] - 1);
         segment < stop;) {
      vertices.insert(vertices.end(), {original[segment].first, original[segment].second});
      ++segment;
    }
    std::ranges::sort(vertices, precedes);
    kept.sizes.push_back(0);
    for (std::uint32_t i = first; i <= last; ++i) {
      const bool is_overpass = i != first && i != last && passages_in_plan[in_plan[i]] > 1 &&
                               passages_on_level[by_level[i]] == 1;
      if (is_overpass && !std::ranges::binary_search(vertices, lines.point(i), precedes)) continue;
      kept.add(lines.point(i), lines, i);
    }
  });
  return kept;
}

}  // namespace
}  // namespace planar

Pieces split(const SegmentSet& lines, const SplitOptions& options, std::size_t most,
             const CancellationCheck& check_cancelled) {
  using namespace planar;
  const auto node = [&](const SegmentSet& set, std::span<const double> heights) {
    if (options.grid_size == 0) return noded(set, heights, most, check_cancelled);
    return noded_on(Grid(options.grid_size), set, heights, most, check_cancelled);
  };
  const auto node_closed = [&] {
    const Polylines closed = with_gaps_closed(lines, options, most, check_cancelled);
    return node(closed.segments(), closed.heights);
  };
  Noded result = options.max_gap > 0 ? node_closed() : node(lines, options.heights);
  if (!options.height_tolerance || options.heights.empty()) return std::move(result.pieces);

  // On a grid, such a vertex is a bend.
  const double tolerance = *options.height_tolerance;
  const Polylines levels = options.grid_size > 0
                               ? std::move(result.lines)
                               : without_overpass_vertices(result.lines, lines, tolerance);
  return pieces_of(levels, nodes_by_level(levels, nodes_in_plan(levels), tolerance),
                   check_cancelled);
}

}  // namespace hitscan
