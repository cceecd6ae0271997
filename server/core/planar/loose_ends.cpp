#include "core/planar/loose_ends.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>

#include "core/planar/broad_phase/point_tree.h"

namespace hitscan::planar {
namespace {

/// The nearest of the segments that have been offered to a point. Any thread may offer one.
class NearestSegment {
 public:
  void offer(std::uint32_t segment, Point2 point, const SegmentSet& set) {
    const auto beats = [&](std::uint32_t other) {
      if (other == none) return true;
      const Sign order = compare_distances(point, set[segment], set[other]);
      return order == Sign::negative || (order == Sign::zero && segment < other);
    };
    std::uint32_t held = segment_;
    while (beats(held) && !segment_.compare_exchange_weak(held, segment)) {
    }
  }

  [[nodiscard]] bool is_within(double reach, Point2 point, const SegmentSet& set) const {
    return segment_ != none && hitscan::is_within(reach, point, set[segment_]);
  }

  [[nodiscard]] std::uint32_t segment() const { return segment_; }

 private:
  static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

  std::atomic<std::uint32_t> segment_ = none;
};

/// Far below the length of a typical segment.
double short_length_of(const SegmentSet& set) {
  std::vector<double> lengths;
  for (std::size_t i = 0; i < set.size(); i += 1 + set.size() / 1024) {
    const auto [from, to, extent] = set[i];
    if (from != to) lengths.push_back(std::hypot(to.x - from.x, to.y - from.y));
  }
  if (lengths.empty()) return limits::least_grid_size;
  const auto median = lengths.begin() + std::ssize(lengths) / 2;
  std::ranges::nth_element(lengths, median);
  return std::max(*median / 256, limits::least_grid_size);
}

/// Finds the segment of `targets` that is nearest to each of `ends`, which are numbered from 0.
class NearestSearch {
 public:
  NearestSearch(const std::vector<NumberedPoint>& ends, const SegmentSet& targets)
      : ends_(ends), targets_(targets), nearest_(ends.size()) {}

  void offer(std::uint32_t segment, const NumberedPoint& end) {
    nearest_[end.number].offer(segment, end.point, targets_);
  }

  /// Offers the segments within `tolerance`, but for those that `is_passed_over(segment, end)`. The
  /// reach grows in steps, and an end drops out once it has a segment within it.
  template <class PassedOver>
  void run(double tolerance, const PassedOver& is_passed_over,
           const CancellationCheck& check_cancelled) {
    std::vector<NumberedPoint> open = ends_;
    double reach = tolerance > 0 ? std::min(first_reach(), tolerance) : 0;
    while (!open.empty()) {
      const PointTree tree(open, check_cancelled);
      tbb::parallel_for(std::size_t{0}, targets_.size(), [&](std::size_t index) {
        check_cancelled();
        const auto segment = static_cast<std::uint32_t>(index);
        tree.for_each_beside(
            targets_[segment], reach, [](const Region&, NumberRange) { return false; },
            [&](const NumberedPoint& end) {
              if (!is_passed_over(segment, end)) offer(segment, end);
            });
      });
      if (reach == tolerance) return;
      std::erase_if(open, [&](const NumberedPoint& end) { return has_within(reach, end); });
      reach = std::min(4 * reach, tolerance);
    }
  }

  [[nodiscard]] bool has_within(double reach, const NumberedPoint& end) const {
    return nearest_[end.number].is_within(reach, end.point, targets_);
  }

  [[nodiscard]] std::uint32_t nearest_to(const NumberedPoint& end) const {
    return nearest_[end.number].segment();
  }

 private:
  /// So short that few segments lie within it of an end, even long ones that run side by side.
  [[nodiscard]] double first_reach() const {
    constexpr std::size_t sample_size = 8;
    constexpr std::size_t few = 16;
    const double reach = short_length_of(targets_);
    std::vector<double> reaches(std::min(sample_size, ends_.size()), reach);
    tbb::parallel_for(std::size_t{0}, reaches.size(), [&](std::size_t i) {
      const Point2 end = ends_[i * ends_.size() / reaches.size()].point;
      const Region near{{end.x - reach, end.y - reach}, {end.x + reach, end.y + reach}};
      std::vector<double> gaps;
      for (std::size_t segment = 0; segment < targets_.size(); ++segment) {
        if (may_enter(targets_[segment], near)) gaps.push_back(distance(end, targets_[segment]));
      }
      if (gaps.size() <= few) return;
      std::ranges::nth_element(gaps, gaps.begin() + few);
      reaches[i] = std::clamp(gaps[few], reach * 0x1p-24, reach);
    });
    return reaches.empty() ? reach : std::ranges::min(reaches);
  }

  const std::vector<NumberedPoint>& ends_;
  const SegmentSet& targets_;
  std::vector<NearestSegment> nearest_;
};

}  // namespace

std::vector<SegmentPair> loose_ends(double tolerance, const SegmentSet& a, const SegmentSet* b,
                                    const CancellationCheck& check_cancelled,
                                    const MayReach& may_reach) {
  const Chains chains(a);
  const std::vector<SegmentEnd>& free_ends = chains.free_ends();
  std::vector<NumberedPoint> ends(free_ends.size());
  for (std::uint32_t i = 0; i < ends.size(); ++i) ends[i] = {point_of(a, free_ends[i]), i};

  const auto counts = [&](std::uint32_t segment, const NumberedPoint& end) {
    return !may_reach || may_reach(free_ends[end.number], segment);
  };
  NearestSearch in_a(ends, a);
  tbb::parallel_for(std::size_t{0}, ends.size(), [&](std::size_t i) {
    double farthest = 0;
    chains.follow(free_ends[i], [&](SegmentEnd entry) {
      check_cancelled();
      const Point2 from = point_of(a, entry);
      const Point2 end = ends[i].point;
      farthest = std::max(farthest, std::hypot(from.x - end.x, from.y - end.y));
      if (2 * distance(end, a[entry / 2]) < farthest && counts(entry / 2, ends[i]))
        in_a.offer(entry / 2, ends[i]);
    });
  });
  const auto is_passed_over = [&](std::uint32_t segment, const NumberedPoint& end) {
    return chains.chain_of(segment) == chains.chain_of(free_ends[end.number] / 2) ||
           !counts(segment, end);
  };
  in_a.run(b == nullptr ? tolerance : 0, is_passed_over, check_cancelled);

  std::optional<NearestSearch> in_b;
  if (b != nullptr) {
    in_b.emplace(ends, *b).run(
        tolerance, [](std::uint32_t, const NumberedPoint&) { return false; }, check_cancelled);
  }
  const NearestSearch& search = in_b ? *in_b : in_a;
  std::vector<SegmentPair> found;
  for (const NumberedPoint& end : ends) {
    check_cancelled();
    if (!search.has_within(tolerance, end)) continue;
    if (in_a.has_within(0, end) || search.has_within(0, end)) continue;
    found.push_back({free_ends[end.number], search.nearest_to(end)});
  }
  return found;
}

Intersection gap_of(SegmentPair loose_end, const SegmentSet& a, const SegmentSet& b) {
  const Point2 end = point_of(a, loose_end.a);
  Intersection gap = intersect({end, end}, b[loose_end.b], any_distance);
  gap.t_a = loose_end.a % 2;
  gap.turn = a[loose_end.a / 2].turn_to(b[loose_end.b]);
  return gap;
}

}  // namespace hitscan::planar
