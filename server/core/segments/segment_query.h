#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/failure.h"
#include "core/segments/intersection.h"
#include "core/segments/segment_set.h"

namespace hitscan {

struct SegmentPair {
  std::uint32_t a;
  std::uint32_t b;

  friend bool operator==(SegmentPair, SegmentPair) = default;
};

/// Exactly the pairs of a segment of `a` and one of `b` that meet, sorted by a, then b.
///
/// With no `b`, it is `a` against itself: each pair comes once, with the lower number first, and
/// neighbours in a polyline or ring are left out unless they overlap.
///
/// Throws `Failure` (resource_exhausted) as soon as there are more than `most`. Runs on the threads
/// of the caller's arena. The sets hold fewer than 2^32 points together.
[[nodiscard]] std::vector<SegmentPair> meeting_pairs(const SegmentSet& a, const SegmentSet* b,
                                                     std::size_t most,
                                                     const Checkpoint& checkpoint);

}  // namespace hitscan
