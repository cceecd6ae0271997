#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/bvh/nodes/node.h"
#include "core/cancellation.h"
#include "core/page_allocator.h"

namespace hitscan {

/// A BVH over some boxes, with up to `bvh_width` items in a leaf.
///
/// Embree's SAH builder makes a binary tree; its traversal is in floats and is not exact, so is not
/// used. That tree is collapsed to the wide one of least SAH cost (Ylitie et al., "Efficient
/// Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs", 2017).
struct BvhBuild {
  /// A subtree of the binary tree, with more items than any node and its leaves could hold.
  struct Subtree {
    /// Whether its leaves are too small, for their distance from the origin, for floats to
    /// separate.
    [[nodiscard]] bool exceeds_float_precision() const;

    std::span<const std::uint32_t> items;
    Box box;
    /// The leaves that a random ray through its box meets, on average.
    double overlap;
  };

  /// A stretch of `items`.
  struct LeafItems {
    std::uint32_t first;
    std::uint32_t count;
  };

  /// `box_of` gives boxes in a `Frame`, and is called from several threads. There is at least one
  /// item. A subtree below the root that `needs_own_frame` becomes one oversized leaf, for the
  /// caller to build again.
  BvhBuild(std::size_t item_count, absl::FunctionRef<Box(std::size_t)> box_of,
           absl::FunctionRef<bool(const Subtree&)> needs_own_frame,
           const CancellationCheck& check_cancelled);

  [[nodiscard]] std::span<const std::uint32_t> items_of(NodeRef leaf) const {
    return std::span(items).subspan(leaves[leaf.index()].first, leaves[leaf.index()].count);
  }

  NodeRef root{};
  /// Each comes before those below it.
  std::vector<Node, HugePageAllocator<Node>> nodes;
  std::vector<LeafItems> leaves;
  std::vector<std::uint32_t> items;
};

}  // namespace hitscan
