#include "core/planar/noding/cuts.h"

#include <tbb/parallel_sort.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/exact/decide.h"
#include "core/planar/gather.h"

namespace hitscan::planar {
namespace {

/// Where a pair meets, or one end of what it shares.
struct ContactPoint {
  Point2 point;
  SegmentPair pair;
};

/// The contacts at one point.
struct Node {
  std::span<ContactPoint> meetings;
  /// How many pairs meet here, counting every copy of a segment.
  std::uint64_t pair_count = 0;
  bool is_vertex = false;
  bool is_merged = false;
};

std::vector<ContactPoint> meetings_of(std::span<const SegmentPair> pairs, const SegmentSet& lines,
                                      std::span<const std::uint32_t> copy_counts,
                                      const CancellationCheck& check_cancelled) {
  const auto find = [&](std::uint32_t i, std::vector<ContactPoint>& meetings) {
    const Intersection found = intersect(lines[pairs[i].a], lines[pairs[i].b]);
    meetings.push_back({found.point, pairs[i]});
    if (found.contact == Contact::overlap) meetings.push_back({found.end, pairs[i]});
  };
  std::vector<ContactPoint> meetings = gather<ContactPoint>(pairs.size(), find, check_cancelled);
  // The copies of a segment overlap one another from end to end.
  for (std::uint32_t i = 0; i < lines.size() && !pairs.empty(); ++i) {
    if (copy_counts[i] == 1 || lines[i].is_point()) continue;
    meetings.insert(meetings.end(), {{lines[i].first, {i, i}}, {lines[i].second, {i, i}}});
  }
  return meetings;
}

/// Sorts the contacts by their points.
std::vector<Node> nodes_of(std::span<ContactPoint> meetings, const SegmentSet& lines,
                           std::span<const std::uint32_t> copy_counts) {
  tbb::parallel_sort(meetings, [](const ContactPoint& p, const ContactPoint& q) {
    return precedes(p.point, q.point);
  });
  std::vector<Node> nodes;
  for (ContactPoint& meeting : meetings) {
    const bool is_new = nodes.empty() || nodes.back().meetings[0].point != meeting.point;
    if (is_new) nodes.push_back({{&meeting, std::size_t{0}}});
    Node& node = nodes.back();
    node.meetings = {node.meetings.data(), node.meetings.size() + 1};
    const auto [a, b] = meeting.pair;
    const std::uint64_t copies = copy_counts[a];
    node.pair_count += a == b ? copies * (copies - 1) / 2 : copies * copy_counts[b];
    node.is_vertex |= lines[a].ends_at(meeting.point) || lines[b].ends_at(meeting.point);
  }
  return nodes;
}

/// Each node that is still free takes in the crossings near it whose segments also round to it.
/// Vertices go first, then the points that most pairs agree on, so the order of the lines plays no
/// part.
void merge_close_nodes(std::vector<Node> nodes, const SegmentSet& lines,
                       const CancellationCheck& check_cancelled) {
  std::ranges::stable_sort(nodes, std::greater(), [](const Node& node) {
    return std::pair(node.is_vertex, node.pair_count);
  });
  std::vector<NumberedPoint> crossings;
  for (std::uint32_t i = 0; i < nodes.size(); ++i) {
    if (!nodes[i].is_vertex) crossings.push_back({nodes[i].meetings[0].point, i});
  }
  const PointTree tree(std::move(crossings), check_cancelled);
  for (std::uint32_t i = 0; i < nodes.size(); ++i) {
    if (i % 1024 == 0) check_cancelled();
    if (nodes[i].is_merged) continue;
    const Point2 at = nodes[i].meetings[0].point;
    const double largest = std::max(std::abs(at.x), std::abs(at.y));
    const double tolerance = merge_ulps * (std::nextafter(largest, infinity) - largest);
    const auto can_move = [&](const ContactPoint& meeting) {
      return enters_rounding_cell(lines[meeting.pair.a], at) &&
             enters_rounding_cell(lines[meeting.pair.b], at);
    };
    tree.for_each_beside(
        {at, at}, tolerance,
        [&](const Region& /*bounds*/, NumberRange numbers) { return numbers.most <= i; },
        [&](const NumberedPoint& site) {
          Node& other = nodes[site.number];
          const double distance = std::hypot(site.point.x - at.x, site.point.y - at.y);
          if (other.is_merged || distance > tolerance) return;
          if (!std::ranges::all_of(other.meetings, can_move)) return;
          other.is_merged = true;
          for (ContactPoint& meeting : other.meetings) meeting.point = at;
        });
  }
}

}  // namespace

std::vector<NumberedPoint> cuts_at(std::span<const SegmentPair> pairs,
                                   const DistinctSegments& distinct, std::size_t most,
                                   const CancellationCheck& check_cancelled) {
  if (pairs.empty()) return {};
  const SegmentSet lines = distinct.segments();
  std::vector<ContactPoint> meetings =
      meetings_of(pairs, lines, distinct.copy_counts(), check_cancelled);
  merge_close_nodes(nodes_of(meetings, lines, distinct.copy_counts()), lines, check_cancelled);

  // A counting sort by distinct segment. Segment i ends with the points from bounds[i] on.
  std::vector<std::size_t> bounds(lines.size() + 1);
  const auto for_each_cut = [&](const auto& visit) {
    for (const auto& [point, pair] : meetings) {
      for (const std::uint32_t i : {pair.a, pair.b}) {
        if (!lines[i].ends_at(point)) visit(i, point);
      }
    }
  };
  for_each_cut([&](std::uint32_t i, Point2 /*point*/) { ++bounds[i]; });
  std::partial_sum(bounds.begin(), bounds.end(), bounds.begin());
  std::vector<Point2> points(bounds.back());
  for_each_cut([&](std::uint32_t i, Point2 point) { points[--bounds[i]] = point; });

  std::size_t cut_count = 0;
  for (const std::uint32_t i : distinct.numbers()) cut_count += bounds[i + 1] - bounds[i];
  if (cut_count / 4 > most) throw TooManyPairs(most);
  std::vector<NumberedPoint> cuts;
  cuts.reserve(cut_count);
  for (std::uint32_t number = 0; const std::uint32_t i : distinct.numbers()) {
    for (std::size_t cut = bounds[i]; cut < bounds[i + 1]; ++cut) {
      cuts.push_back({points[cut], number});
    }
    ++number;
  }
  return cuts;
}

bool enters_rounding_cell(const Segment& segment, Point2 center) {
  if (common_part({center, center}, bounds_of(segment)).is_empty()) return false;
  if (segment.side_of(center) == Sign::zero) return true;
  const auto side_of_corner = [&](double x_sense, double y_sense) {
    const Point2 next{std::nextafter(center.x, x_sense * infinity),
                      std::nextafter(center.y, y_sense * infinity)};
    return decide_finely([&]<class Number>(Judge<Number>& judge) {
      const auto& [p, q, extent] = segment;
      // The corner is halfway to the next double, so all is taken twice over.
      const Number x = (Number(center.x) - p.x) + (Number(next.x) - p.x);
      const Number y = (Number(center.y) - p.y) + (Number(next.y) - p.y);
      return judge.compare((Number(q.x) - p.x) * y, (Number(q.y) - p.y) * x);
    });
  };
  const bool rises = (segment.first.x < segment.second.x) == (segment.first.y < segment.second.y);
  const double y_sense = rises ? 1 : -1;
  const Sign sides = side_of_corner(-1, y_sense) * side_of_corner(1, -y_sense);
  // Ties round to even, so a corner belongs to the cell whose coordinates both are.
  const auto is_even = [](double x) { return std::bit_cast<std::uint64_t>(x) % 2 == 0; };
  return sides == Sign::negative || (sides == Sign::zero && is_even(center.x) && is_even(center.y));
}

void sort_along(const Segment& segment, std::span<NumberedPoint> sites) {
  const double x = segment.first.x <= segment.second.x ? 1 : -1;
  const double y = segment.first.y <= segment.second.y ? 1 : -1;
  std::ranges::sort(sites, {}, [&](const NumberedPoint& site) {
    return std::pair(x * site.point.x, y * site.point.y);
  });
}

}  // namespace hitscan::planar
