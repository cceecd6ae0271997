#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/bvh/instance.h"
#include "core/bvh/nodes/frame.h"
#include "core/bvh/nodes/node.h"
#include "core/huge_pages.h"

namespace hitscan {

/// What a ray does not need of a TLAS node.
struct NodeTotals {
  /// Of its boxes. Nodes share a frame for as long as floats resolve them in it. A traversal
  /// converts its ray again wherever it meets another, so any node may have any.
  Frame frame;
  /// Around the `bounds` of its instances.
  Box bounds;
  /// The greatest of its instances.
  double coarse_margin;
  std::uint32_t instance_count;
  /// Counting itself.
  std::uint32_t node_count;
  /// The most nodes from here down to an instance.
  std::uint32_t height;
  /// Insertions and removals below it since it was built.
  std::uint32_t updates;
};

/// The nodes of a TLAS, and of the snapshots that it shares them with. Nodes are added and never
/// changed, so readers need no lock, and the arrays never move.
class TlasArrays {
 public:
  explicit TlasArrays(std::size_t capacity)
      : nodes(capacity), instances(capacity * bvh_width), totals(capacity) {}

  /// The first of `count` unused nodes, which are the caller's to write. Empty if there are too
  /// few.
  [[nodiscard]] std::optional<std::size_t> claim(std::size_t count) {
    const std::size_t first = claimed_.fetch_add(count, std::memory_order_relaxed);
    return first + count <= nodes.size() ? std::optional(first) : std::nullopt;
  }

  std::vector<Node, HugePageAllocator<Node>> nodes;
  /// One for each slot of each node, so a reference to an instance is node * 8 + slot. The `Tlas`
  /// that reaches one owns it.
  std::vector<const Instance*, HugePageAllocator<const Instance*>> instances;
  std::vector<NodeTotals, HugePageAllocator<NodeTotals>> totals;

 private:
  std::atomic<std::size_t> claimed_ = 0;
};

/// A view of one node of the TLAS.
struct TlasNode {
  [[nodiscard]] const Node& node() const { return arrays->nodes[ref.index()]; }
  [[nodiscard]] const NodeTotals& totals() const { return arrays->totals[ref.index()]; }

  [[nodiscard]] bool has(std::size_t slot) const { return node().boxes.has(slot); }
  [[nodiscard]] bool holds_instance(std::size_t slot) const {
    return node().children[slot].kind() == RefKind::instance;
  }
  [[nodiscard]] const Instance& instance_at(std::size_t slot) const {
    return *arrays->instances[node().children[slot].index()];
  }
  [[nodiscard]] TlasNode node_at(std::size_t slot) const { return {arrays, node().children[slot]}; }

  /// Holds the `tight_bounds` of the child's instances, and is read without going to the child.
  [[nodiscard]] Box world_box_at(std::size_t slot) const {
    return totals().frame.from_frame(node().boxes[slot]);
  }

  const TlasArrays* arrays;
  NodeRef ref;
};

}  // namespace hitscan
