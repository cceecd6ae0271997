#include "core/planar/broad_phase/meeting_pairs.h"

#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>

#include <algorithm>
#include <span>
#include <utility>

#include "core/planar/broad_phase/box_filter.h"
#include "core/planar/broad_phase/convex_hull.h"
#include "core/planar/broad_phase/division.h"
#include "core/planar/broad_phase/joints.h"
#include "core/planar/broad_phase/pair_collector.h"
#include "core/planar/broad_phase/region.h"
#include "core/planar/broad_phase/tiling.h"

namespace hitscan {
namespace planar {
namespace {

/// With so few pairs, or so few entries in one list, testing every pair is the quickest way.
constexpr std::size_t few_pairs = 256;
constexpr std::size_t few_entries = 4;

/// The same, for lists that boxes cannot tell apart.
constexpr std::size_t few_pairs_to_divide = 1024;

/// Between shorter lists, a convex hull costs more than it can save.
constexpr std::size_t entries_for_a_hull = 100;

/// Less work than this many pairs can hold is not worth a task.
constexpr std::size_t pairs_for_a_task = 100'000;

template <class... Jobs>
void run_all(std::size_t pairs, const Jobs&... jobs) {
  if (pairs < pairs_for_a_task) {
    (jobs(), ...);
  } else {
    tbb::parallel_invoke(jobs...);
  }
}

std::vector<IndexedSegment> entries_in(const Region region,
                                       std::span<const IndexedSegment> entries) {
  std::vector<IndexedSegment> inside;
  inside.reserve(entries.size());
  for (const IndexedSegment& entry : entries) {
    if (may_enter(entry, region)) inside.push_back(entry);
  }
  return inside;
}

/// Those of `entries` whose lines enter the convex hull of `others`, moved to the front. Returns
/// them all where a hull would not repay its cost.
std::span<IndexedSegment> aimed_at(std::span<const IndexedSegment> others,
                                   std::span<IndexedSegment> entries) {
  if (std::min(entries.size(), others.size()) < entries_for_a_hull ||
      others[0].extent != Extent::segment) {
    return entries;
  }
  const ConvexHull hull(others);
  const auto misses = std::ranges::partition(
      entries, [&](const IndexedSegment& entry) { return !hull.is_passed_by(entry); });
  return entries.first(entries.size() - misses.size());
}

/// The broad phase. It gives the collector every pair that can meet, by dividing lists of segments
/// with lines, as a BSP does, until they are short enough for `BoxFilter`. A large set that is run
/// against itself is first binned into tiles of a few hundred segments.
///
/// Each pair falls to exactly one part of a division, or is ruled out by exact signs. So none is
/// found twice, and the choice of lines changes only the time taken. Each step is given a region
/// outside which none of its pairs meet.
///
/// Where no line helps, each list is trimmed to the other's convex hull, and the longer is halved.
/// Rays that wind like a pinwheel have no bounded hull, and cost n^2.
class PairSearch {
 public:
  explicit PairSearch(PairCollector& collector) : collector_(collector) {}

  /// The pairs within a tiled set.
  void within(const Tiling& tiling) {
    // These start in no tile, so each meets a short segment only in the tile where that starts.
    const std::vector<IndexedSegment> passing = tiling.long_entries(Starts::neither);
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, tiling.size()), [&](const auto& tiles) {
      std::vector<IndexedSegment> entries;
      for (std::size_t tile = tiles.begin(); tile < tiles.end(); ++tile) {
        tiling.gather(tile, entries);
        const Region bounds = bounds_of(entries);
        if (bounds.is_empty()) continue;
        between_copies(entries_in(bounds, passing), entries, bounds);
        within_tile(entries, bounds);
      }
    });
    std::vector<IndexedSegment> long_entries = tiling.long_entries(Starts::both);
    within(long_entries, bounds_of(long_entries));
  }

  /// The pairs within one list, which it reorders.
  void within(std::span<IndexedSegment> entries, Region region) {
    if (entries.size() <= BoxFilter::capacity) region = common_part(region, bounds_of(entries));
    if (!region.is_empty()) within_bounds(entries, region);
  }

  /// The pairs of an entry from each list. It reorders both.
  void between(std::span<IndexedSegment> a, std::span<IndexedSegment> b, const Region& region) {
    if (settle(a, b, region)) return;
    const std::size_t pairs = a.size() * b.size();

    if (const auto division = divide(a, b, region, collector_.joins())) {
      // What lies across the line in one list meets all of the other, so it should be the less.
      Runs cut = division->a;
      Runs other = division->b;
      if (cut.across().size() * b.size() > other.across().size() * a.size()) std::swap(cut, other);
      run_all(
          pairs, [&] { between_copies(cut.below(), other.not_above(), division->below); },
          [&] { between_copies(cut.above(), other.not_below(), division->above); },
          [&] { between_copies(cut.across(), other.all, region); });
      return;
    }

    // No one line parts segments that wind around each other, like the blades of a pinwheel.
    a = aimed_at(b, a);
    b = aimed_at(a, b);
    if (a.size() < b.size()) std::swap(a, b);
    const auto halves = halves_of(a);
    run_all(
        pairs, [&] { between_copies(halves.first, b, region); },
        [&] { between_copies(halves.second, b, region); });
  }

 private:
  /// A crowded tile may share any number of pairs with another that answers for them. They would
  /// cost time without counting towards the limit, so they are never looked at.
  void within_tile(std::span<IndexedSegment> entries, const Region& bounds) {
    if (entries.size() <= BoxFilter::capacity) return within_bounds(entries, bounds);
    std::span<IndexedSegment> rest = entries;
    const auto take = [&](Starts starts) {
      const auto others = std::ranges::partition(
          rest, [&](const IndexedSegment& entry) { return entry.starts == starts; });
      const std::span taken = rest.first(rest.size() - others.size());
      rest = rest.last(others.size());
      return taken;
    };
    const std::span at_home = take(Starts::both);
    between_copies(rest, at_home, bounds);
    const std::span from_below = take(Starts::in_column);
    const std::span from_the_left = take(Starts::in_row);
    between_copies(from_below, from_the_left, bounds);
    within(at_home, bounds);
  }

  /// `within`, for a region that is not empty and needs no trimming.
  void within_bounds(std::span<IndexedSegment> entries, const Region& region) {
    if (settle(entries, entries, region)) return;
    const std::size_t pairs = entries.size() * entries.size();

    if (const auto division = divide(entries, entries, region, collector_.joins())) {
      const Runs& runs = division->a;
      const auto search_side = [&](std::span<IndexedSegment> side, const Region& part) {
        between_copies(runs.across(), side, part);
        within(side, part);
      };
      run_all(
          pairs, [&] { search_side(runs.below(), division->below); },
          [&] { search_side(runs.above(), division->above); });
      within(runs.across(), region);
      return;
    }

    const auto halves = halves_of(entries);
    between_copies(halves.first, halves.second, region);
    run_all(pairs, [&] { within(halves.first, region); }, [&] { within(halves.second, region); });
  }

  /// `between`, for lists that other steps read too. Each is trimmed to the bounds of the other.
  void between_copies(std::span<const IndexedSegment> a, std::span<const IndexedSegment> b,
                      Region region) {
    if (a.size() > b.size()) std::swap(a, b);
    region = common_part(region, bounds_of(a));
    if (region.is_empty()) return;
    collector_.count_work(b.size());
    std::vector<IndexedSegment> near_b = entries_in(region, b);
    region = common_part(region, bounds_of(near_b));
    if (region.is_empty()) return;
    std::vector<IndexedSegment> near_a = entries_in(region, a);
    between(near_a, near_b, region);
  }

  /// Tests the pairs of lists that are not worth dividing. False for any others.
  bool settle(std::span<const IndexedSegment> a, std::span<const IndexedSegment> b,
              const Region& region) {
    collector_.count_work(a.size() + b.size());
    const std::size_t pairs = a.size() * b.size();
    if (pairs > few_pairs && std::min(a.size(), b.size()) > few_entries) {
      const bool suits_box_filter = std::max(a.size(), b.size()) <= BoxFilter::capacity &&
                                    a[0].extent == Extent::segment &&
                                    b[0].extent == Extent::segment;
      if (suits_box_filter && collector_.test_overlapping_boxes(a, b, region)) return true;
      if (pairs > few_pairs_to_divide) return false;
    }
    collector_.test_all(a, b);
    return true;
  }

  static std::pair<std::span<IndexedSegment>, std::span<IndexedSegment>> halves_of(
      std::span<IndexedSegment> entries) {
    gather_halves(entries);
    return {entries.first(entries.size() / 2), entries.subspan(entries.size() / 2)};
  }

  PairCollector& collector_;
};

/// A set's entries, and the region that holds them.
struct SegmentList {
  std::vector<IndexedSegment> entries;
  Region bounds = no_region;

  SegmentList(const SegmentSet& set, std::uint32_t first_index, const Joints& joints) {
    entries.reserve(set.size());
    for (std::uint32_t i = 0; i < set.size(); ++i) {
      if (!joints.is_searched(i)) continue;
      entries.push_back({set[i], Starts::both, first_index + i});
      bounds = hull(bounds, bounds_of(set[i]));
    }
  }
};

std::vector<SegmentPair> find_pairs(const SegmentSet& a, const SegmentSet* b, Joins joins,
                                    std::size_t most, const CancellationCheck& check_cancelled) {
  const Joints joints = b == nullptr ? Joints(a) : Joints();
  const auto first_of_b = static_cast<std::uint32_t>(b == nullptr ? 0 : a.size());
  PairCollector collector(joints, joins, a.size(), first_of_b, most, check_cancelled);
  PairSearch search(collector);
  if (b != nullptr) {
    SegmentList list_a(a, 0, joints);
    SegmentList list_b(*b, first_of_b, joints);
    const Region region = common_part(list_a.bounds, list_b.bounds);
    if (!region.is_empty()) search.between(list_a.entries, list_b.entries, region);
  } else if (const auto tiling = Tiling::of(a, joints, check_cancelled)) {
    search.within(*tiling);
  } else {
    SegmentList list(a, 0, joints);
    search.within(list.entries, list.bounds);
  }
  return collector.take_sorted();
}

}  // namespace
}  // namespace planar

std::vector<SegmentPair> meeting_pairs(const SegmentSet& a, const SegmentSet* b, std::size_t most,
                                       const CancellationCheck& check_cancelled) {
  return planar::find_pairs(a, b, planar::Joins::kept, most, check_cancelled);
}

std::vector<SegmentPair> cutting_pairs(const SegmentSet& set, std::size_t most,
                                       const CancellationCheck& check_cancelled) {
  return planar::find_pairs(set, nullptr, planar::Joins::left_out, most, check_cancelled);
}

}  // namespace hitscan
