#include "core/planar/noding/split.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/planar/broad_phase/point_tree.h"
#include "core/planar/gather.h"
#include "core/planar/noding/cuts.h"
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

}  // namespace
}  // namespace planar

Pieces split(const SegmentSet& lines, std::size_t most, const CancellationCheck& check_cancelled,
             std::span<const double> heights) {
  using namespace planar;
  const DistinctSegments distinct(lines, check_cancelled);
  const std::vector<SegmentPair> pairs = cutting_pairs(distinct.segments(), most, check_cancelled);
  const Polylines cut =
      led_through(cuts_at(pairs, distinct, most, check_cancelled), lines, heights, std::identity());
  Pieces pieces = pieces_of(cut, check_cancelled);
  if (pairs.empty()) return pieces;

  // A rounded cut bends its lines, which can make them cross anew.
  const SegmentSet edges = pieces.polylines.segments();
  const std::vector<SegmentPair> faults = cutting_pairs(edges, most, check_cancelled);
  if (faults.empty()) return pieces;
  const SegmentSet bent = cut.segments();
  return pieces_of(led_through(shortest_path_nodes(bent, edges, faults, most, check_cancelled),
                               bent, cut.heights, std::identity()),
                   check_cancelled);
}

Pieces split_on_grid(const SegmentSet& lines, double grid_size, std::size_t most,
                     const CancellationCheck& check_cancelled, std::span<const double> heights) {
  using namespace planar;
  const Grid grid(grid_size);
  const DistinctSegments distinct(lines, check_cancelled);
  const SegmentSet each_once = distinct.segments();
  Polylines led = snapped(lines, heights, grid, each_once,
                          cutting_pairs(each_once, most, check_cancelled), most, check_cancelled);

  // One round would do if the grid were even, but as doubles its points are not. So the pieces are
  // checked exactly. A round that finds a fault cuts an edge into ones with smaller boxes, which
  // cannot go on for ever.
  while (true) {
    Pieces pieces = pieces_of(led, check_cancelled);
    const SegmentSet edges = pieces.polylines.segments();
    const std::vector<SegmentPair> faults = cutting_pairs(edges, most, check_cancelled);
    if (faults.empty()) return pieces;
    led = snapped(led.segments(), led.heights, grid, edges, faults, most, check_cancelled);
  }
}

}  // namespace hitscan
