#pragma once

#include <tbb/parallel_for.h>

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/cancellation.h"
#include "core/planar/predicates/gap.h"
#include "core/planar/segment_set.h"

namespace hitscan {

struct SegmentPair {
  std::uint32_t a;
  std::uint32_t b;

  friend auto operator<=>(SegmentPair, SegmentPair) = default;
};

struct TooManyPairs : std::length_error {
  explicit TooManyPairs(std::size_t most)
      : length_error("more than " + std::to_string(most) + " pairs of segments meet") {}
};

/// Exactly the pairs of a segment of `a` and one of `b` that meet, sorted by a, then b.
///
/// With no `b`, it is `a` against itself: each pair comes once, with the lower number first, and
/// neighbours in a polyline or ring are left out unless they overlap.
///
/// Throws `TooManyPairs` as soon as there are more than `most`. Runs on the threads
/// of the caller's arena. The sets hold fewer than 2^32 points together.
[[nodiscard]] std::vector<SegmentPair> meeting_pairs(const SegmentSet& a, const SegmentSet* b,
                                                     std::size_t most,
                                                     const CancellationCheck& check_cancelled);

/// The `meeting_pairs` of one set that are more than a `join`. Joins do not count, and those of
/// many segments at one point cost little.
[[nodiscard]] std::vector<SegmentPair> cutting_pairs(const SegmentSet& set, std::size_t most,
                                                     const CancellationCheck& check_cancelled);

/// Calls `visit(i, intersect(a[pairs[i].a], b[pairs[i].b], tolerance))` for each i, in parallel.
/// Pairs jump about in `b`, so it fetches ahead, which a plain loop does not.
template <class Visit>
void for_each_intersection(const SegmentSet& a, const SegmentSet& b,
                           std::span<const SegmentPair> pairs, double tolerance,
                           const CancellationCheck& check_cancelled, const Visit& visit) {
  constexpr std::size_t lookahead = 12;
  tbb::parallel_for(
      tbb::blocked_range<std::size_t>(0, pairs.size(), 2048),
      [&](const auto& range) {
        check_cancelled();
        for (std::size_t i = range.begin(); i < range.end(); ++i) {
          if (i + lookahead < pairs.size()) b.prefetch(pairs[i + lookahead].b);
          const Segment first = a[pairs[i].a];
          const Segment second = b[pairs[i].b];
          if (const std::optional<Intersection> join = planar::plain_join(first, second)) {
            visit(i, *join);
          } else {
            visit(i, intersect(first, second, tolerance));
          }
        }
      },
      tbb::simple_partitioner());
}

}  // namespace hitscan
