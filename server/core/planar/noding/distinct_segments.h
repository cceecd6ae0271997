#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/cancellation.h"
#include "core/planar/segment_set.h"

namespace hitscan::planar {

/// A set's segments, with those that have the same two ends taken once. Routes along one street
/// repeat its segments, and every two copies would overlap.
class DistinctSegments {
 public:
  DistinctSegments(const SegmentSet& set, const CancellationCheck& check_cancelled);

  /// In the order of their first copies. It refers to this.
  [[nodiscard]] SegmentSet segments() const { return {coords_, {}, Extent::segment}; }

  /// Which of them each segment of the set is.
  [[nodiscard]] std::span<const std::uint32_t> numbers() const { return numbers_; }

  /// How many times the set has each.
  [[nodiscard]] std::span<const std::uint32_t> copy_counts() const { return copy_counts_; }

 private:
  std::vector<double> coords_;
  std::vector<std::uint32_t> numbers_;
  std::vector<std::uint32_t> copy_counts_;
};

}  // namespace hitscan::planar
