#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/planar/broad_phase/meeting_pairs.h"

namespace hitscan {

/// Which pairs an answer reports.
struct ContactFilter {
  static constexpr std::size_t kind_count = static_cast<std::size_t>(Contact::near) + 1;

  /// By the number of each `Contact`.
  using Counts = std::array<std::uint32_t, kind_count>;

  /// Removes the other pairs, and counts them. `b` may be `a`.
  Counts apply(std::vector<SegmentPair>& pairs, const SegmentSet& a, const SegmentSet& b,
               double tolerance, const CancellationCheck& check_cancelled) const;

  std::bitset<kind_count> kinds = ~0ULL;
  /// Also the joins at an inner vertex of a polyline.
  bool interior_joins = false;
};

}  // namespace hitscan
