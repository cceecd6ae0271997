#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "core/planar/broad_phase/region.h"

namespace hitscan::planar {

/// Entries in three runs: below a dividing line, across it, and above it.
struct Runs {
  std::span<IndexedSegment> all;
  std::size_t below_size;
  std::size_t above_size;

  [[nodiscard]] std::span<IndexedSegment> below() const { return all.first(below_size); }
  [[nodiscard]] std::span<IndexedSegment> above() const { return all.last(above_size); }
  [[nodiscard]] std::span<IndexedSegment> not_above() const {
    return all.first(all.size() - above_size);
  }
  [[nodiscard]] std::span<IndexedSegment> not_below() const { return all.subspan(below_size); }
  [[nodiscard]] std::span<IndexedSegment> across() const { return not_above().subspan(below_size); }
};

/// Two lists of entries, sorted by one line through a region. Within that region an entry below
/// the line keeps to `below` and one above it to `above`, and the two do not meet.
struct Division {
  Runs a;
  Runs b;
  Region below;
  Region above;
};

/// Looks for a line that rules out many pairs of `a` and `b` in `region`, and reorders both by it.
/// It tries lines along the axes through the median of a sample, which follow clusters; then, for
/// long diagonals and spokes, lines along the segments.
///
/// Where `joins` are left out, two on either side of a line may share an end on it.
///
/// Empty if none is found. `a` and `b` are not empty, and may be the same span.
[[nodiscard]] std::optional<Division> divide(std::span<IndexedSegment> a,
                                             std::span<IndexedSegment> b, const Region& region,
                                             Joins joins);

/// Reorders `entries` so that each half of them lies close together.
void gather_halves(std::span<IndexedSegment> entries);

}  // namespace hitscan::planar
