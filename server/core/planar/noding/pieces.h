#pragma once

#include <cstdint>
#include <vector>

#include "core/cancellation.h"
#include "core/planar/noding/nodes.h"

namespace hitscan {

/// Lines that have been cut where they meet.
struct Pieces {
  /// In the order of their first sources, and along each in its direction.
  Polylines polylines;
  /// How many lines run along each piece, and their numbers, lowest first.
  std::vector<std::uint32_t> source_counts;
  std::vector<std::uint32_t> sources;
  /// The nodes at the start and the end of each piece, numbered from 0 as they first come.
  std::vector<std::uint32_t> nodes;
  /// The lines that have no length, and so no piece.
  std::vector<std::uint32_t> collapsed;
  /// The lines that run along a piece at heights other than its first source's, lowest first.
  std::vector<std::uint32_t> height_conflicts;
};

namespace planar {

/// Cuts `lines` at each node where one ends, they branch, or the lines that run together change.
/// Only shared nodes count, and an edge between the same two comes out once.
/// A point that a line repeats, to step to another height, is repeated in its piece.
[[nodiscard]] Pieces pieces_of(const Polylines& lines, const Nodes& nodes,
                               const CancellationCheck& check_cancelled);

}  // namespace planar
}  // namespace hitscan
