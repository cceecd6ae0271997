#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "core/planar/segment_set.h"

namespace hitscan::planar {

/// One end of a segment: twice the segment's number, plus 1 for its second point.
using SegmentEnd = std::uint32_t;

[[nodiscard]] inline Point2 point_of(const SegmentSet& set, SegmentEnd end) {
  return end % 2 == 0 ? set[end / 2].first : set[end / 2].second;
}

/// A set's lines, merged where just two of them end at one point, as GEOS's LineMerger does. So a
/// line is the same chain whether it comes whole or as loose segments. A line without length is a
/// chain by itself, and has no ends.
class Chains {
 public:
  explicit Chains(const SegmentSet& set);

  /// The ends of lines at which no other line ends, in rising order.
  [[nodiscard]] const std::vector<SegmentEnd>& free_ends() const { return free_ends_; }

  /// A number that the segments of one chain share.
  [[nodiscard]] std::uint32_t chain_of(std::uint32_t segment) const { return chains_[segment]; }

  /// Calls `visit(entry)` for each segment of the chain that starts at a free end, with the end at
  /// which the chain enters it.
  template <class Visit>
  void follow(SegmentEnd free_end, const Visit& visit) const {
    for (SegmentEnd entry = free_end; entry != none; entry = joined_[entry ^ 1]) visit(entry);
  }

 private:
  static constexpr SegmentEnd none = std::numeric_limits<SegmentEnd>::max();

  std::vector<SegmentEnd> free_ends_;
  /// For each end, the other at which its chain goes on.
  std::vector<SegmentEnd> joined_;
  std::vector<std::uint32_t> chains_;
};

}  // namespace hitscan::planar
