#include "core/segments/split.h"

#include <tbb/parallel_sort.h>

#include <algorithm>
#include <limits>
#include <span>
#include <utility>

#include "core/segments/gather.h"
#include "core/segments/grid.h"
#include "core/segments/point_tree.h"

namespace hitscan {
namespace segments {
namespace {

constexpr std::size_t any_number = std::numeric_limits<std::size_t>::max();

/// Rounding never reverses the order of two coordinates, so rounded points of a segment can be put
/// in order along it by their coordinates alone.
void sort_along(const Segment& segment, std::span<Site> cuts) {
  const double x = segment.first.x <= segment.second.x ? 1 : -1;
  const double y = segment.first.y <= segment.second.y ? 1 : -1;
  std::ranges::sort(cuts, {},
                    [&](const Site& cut) { return std::pair(x * cut.point.x, y * cut.point.y); });
}

/// `lines` with their vertices moved by `move`, and led through `cuts`, which are numbered and
/// sorted by segment.
template <class Move>
Polylines led_through(std::vector<Site> cuts, const SegmentSet& lines, const Move& move) {
  const std::span sizes = lines.polyline_sizes();
  const std::size_t line_count = sizes.empty() ? lines.size() : sizes.size();
  Polylines led;
  led.coords.reserve(2 * (lines.size() + line_count + cuts.size()));
  const auto go_to = [&](Point2 point) {
    if (led.sizes.back() == 0 || led.point(led.point_count() - 1) != point) {
      led.add({point.x + 0.0, point.y + 0.0});
    }
  };

  std::uint32_t i = 0;
  auto cut = cuts.begin();
  for (std::size_t line = 0; line < line_count; ++line) {
    led.sizes.push_back(0);
    go_to(move(lines[i].first));
    for (const std::uint32_t stop = i + (sizes.empty() ? 1 : sizes[line] - 1); i < stop; ++i) {
      const auto end = std::find_if(cut, cuts.end(), [&](const Site& c) { return c.number != i; });
      sort_along(lines[i], {cut, end});
      for (; cut != end; ++cut) go_to(cut->point);
      go_to(move(lines[i].second));
    }
    if (led.sizes.back() == 1) led.add(led.point(led.point_count() - 1));
  }
  return led;
}

/// What `find(pair, sites)` appends for each of `pairs`.
template <class Find>
std::vector<Site> sites_of(std::span<const SegmentPair> pairs, const Find& find,
                           const Checkpoint& checkpoint) {
  return gather<Site>(
      pairs.size(), [&](std::uint32_t i, std::vector<Site>& sites) { find(pairs[i], sites); },
      any_number, [] {}, checkpoint);
}

/// One round of snap rounding. The segments of `edges` cover those of `lines`, and `pairs` of them
/// include all that cross.
Polylines snapped(const SegmentSet& lines, const Grid& grid, const SegmentSet& edges,
                  std::span<const SegmentPair> pairs, std::size_t most,
                  const Checkpoint& checkpoint) {
  const auto find_crossing = [&](SegmentPair pair, std::vector<Site>& sites) {
    if (contact_of(edges[pair.a], edges[pair.b]) != Contact::cross) return;
    sites.push_back({grid.snap_crossing(edges[pair.a], edges[pair.b]), 0});
  };
  std::vector<Site> centers = sites_of(pairs, find_crossing, checkpoint);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    for (const Point2 end : {lines[i].first, lines[i].second}) {
      const Point2 center = grid.snap(end);
      if (centers.empty() || centers.back().point != center) centers.push_back({center, 0});
    }
  }
  tbb::parallel_sort(centers,
                     [](const Site& p, const Site& q) { return precedes(p.point, q.point); });
  centers.erase(std::ranges::unique(centers, {}, &Site::point).begin(), centers.end());
  const PointTree hot(std::move(centers), checkpoint);

  const auto find_bends = [&](std::uint32_t i, std::vector<Site>& bends) {
    const Segment segment = lines[i];
    const Segment moved{grid.snap(segment.first), grid.snap(segment.second)};
    hot.for_each_beside(
        segment, grid.size(), [](Numbers) { return false; },
        [&](const Site& center) {
          if (moved.ends_at(center.point) || !grid.enters_square(segment, center.point)) return;
          bends.push_back({center.point, i});
        });
  };
  return led_through(
      gather<Site>(
          lines.size(), find_bends, 2 * most, [&] { throw TooManyPairs(most); }, checkpoint),
      lines, [&](Point2 point) { return grid.snap(point); });
}

}  // namespace
}  // namespace segments

Pieces split(const SegmentSet& lines, std::size_t most, const Checkpoint& checkpoint) {
  using namespace segments;
  const auto find_cuts = [&](SegmentPair pair, std::vector<Site>& cuts) {
    const Intersection found = intersect(lines[pair.a], lines[pair.b]);
    for (const std::uint32_t i : {pair.a, pair.b}) {
      const auto cut_at = [&](Point2 point) {
        if (!lines[i].ends_at(point)) cuts.push_back({point, i});
      };
      cut_at(found.point);
      if (found.contact == Contact::overlap) cut_at(found.end);
    }
  };
  std::vector<Site> cuts = sites_of(cutting_pairs(lines, most, checkpoint), find_cuts, checkpoint);
  tbb::parallel_sort(cuts, [](const Site& p, const Site& q) { return p.number < q.number; });
  const Polylines cut = led_through(std::move(cuts), lines, std::identity());
  return pieces_of(cut, checkpoint);
}

Pieces split_on_grid(const SegmentSet& lines, double grid_size, std::size_t most,
                     const Checkpoint& checkpoint) {
  using namespace segments;
  const Grid grid(grid_size);
  Polylines led =
      snapped(lines, grid, lines, cutting_pairs(lines, most, checkpoint), most, checkpoint);

  // One round would do if the grid were even, but as doubles its points are not. So the pieces are
  // checked exactly. A round that finds a fault cuts an edge into ones with smaller boxes, which
  // cannot go on for ever.
  while (true) {
    Pieces pieces = pieces_of(led, checkpoint);
    const SegmentSet edges = pieces.polylines.segments();
    const std::vector<SegmentPair> faults = cutting_pairs(edges, most, checkpoint);
    if (faults.empty()) return pieces;
    led = snapped(led.segments(), grid, edges, faults, most, checkpoint);
  }
}

}  // namespace hitscan
