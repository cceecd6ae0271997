#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/bvh/nodes/node.h"
#include "core/cancellation.h"
#include "core/huge_pages.h"

namespace hitscan {

/// A BVH over some boxes, from Embree's SAH builder, with up to `bvh_width` items in a leaf.
/// Embree's own traversal is in floats and is not exact, so only its builder is used.
struct BvhBuild {
  static constexpr std::size_t max_depth = 32;

  /// A stretch of `items`.
  struct LeafItems {
    std::uint32_t first;
    std::uint32_t count;
  };

  /// `box_of` gives boxes in a `Frame`, and is called from several threads. There is at least one
  /// item.
  BvhBuild(std::size_t item_count, absl::FunctionRef<Box(std::size_t)> box_of,
           const CancellationCheck& check_cancelled);

  [[nodiscard]] std::span<const std::uint32_t> items_of(NodeRef leaf) const {
    return std::span(items).subspan(leaves[leaf.index()].first, leaves[leaf.index()].count);
  }

  NodeRef root{};
  std::vector<Node, HugePageAllocator<Node>> nodes;
  std::vector<LeafItems, HugePageAllocator<LeafItems>> leaves;
  std::vector<std::uint32_t> items;
};

}  // namespace hitscan
