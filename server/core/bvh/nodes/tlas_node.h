#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "core/bvh/instance.h"
#include "core/bvh/nodes/frame.h"
#include "core/bvh/nodes/node.h"
#include "core/page_allocator.h"

namespace hitscan {

/// What most rays do not need of a TLAS node.
struct NodeTotals {
  /// Of its boxes. Nodes share a frame for as long as floats resolve them in it. A traversal
  /// converts its ray again wherever it meets another, so any node may have any.
  Frame frame{};
  LabelMask mask{};
  /// Around the `bounds` of its instances.
  Box bounds{};
  /// The greatest of its instances.
  double coarse_margin = 0;
  std::uint32_t blas_height = 0;
  std::uint32_t instance_count = 0;
  /// Counting itself.
  std::uint32_t node_count = 0;
  /// The most nodes from here down to an instance.
  std::uint32_t height = 0;
  /// Insertions and removals below it since it was built.
  std::uint32_t updates = 0;
  /// Of the treelet whose root it is, or 0. See `Tlas`.
  std::uint64_t treelet = 0;
};

/// The nodes of a TLAS, and of the snapshots that it shares them with. A node does not change while
/// anything refers to it, so readers need no lock, and the arrays never move.
class TlasArrays {
 public:
  explicit TlasArrays(std::size_t capacity)
      : nodes(capacity), instances(capacity * bvh_width), totals(capacity), use_counts_(capacity) {}

  /// `count` unused nodes, if there are that many. They are the caller's to write, and have one
  /// reference each.
  [[nodiscard]] std::optional<std::vector<std::uint32_t>> claim(std::size_t count);

  /// Counts one more reference to a node, from another node or from a `TlasRoot`.
  void retain(NodeRef node) { ++std::atomic_ref(use_counts_[node.index()]); }

  /// Counts one less, and frees the nodes that nothing then refers to.
  void release(NodeRef node);

  std::vector<Node, HugePageAllocator<Node>> nodes;
  /// One for each slot of each node, so a reference to an instance is node * 8 + slot. The `Tlas`
  /// that reaches one owns it.
  std::vector<const Instance*, PageAllocator<const Instance*>> instances;
  std::vector<NodeTotals, PageAllocator<NodeTotals>> totals;

 private:
  std::vector<std::uint32_t, PageAllocator<std::uint32_t>> use_counts_;
  std::mutex mutex_;
  /// The nodes from here on have never been used, so their pages are not resident.
  std::uint32_t first_unused_ = 0;
  std::vector<std::uint32_t> freed_;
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

  /// False for an empty slot, and for a node none of whose instances can pass.
  [[nodiscard]] bool may_pass(std::size_t slot, const MaskTest& test) const {
    return has(slot) &&
           (test.passes_all() || holds_instance(slot) || test.passes(node_at(slot).totals().mask));
  }

  /// Holds the `tight_bounds` of the child's instances, and is read without going to the child.
  [[nodiscard]] Box world_box_at(std::size_t slot) const {
    return totals().frame.from_frame(node().boxes[slot]);
  }

  const TlasArrays* arrays;
  NodeRef ref;
};

/// Owns one reference to the root of a TLAS.
struct TlasRoot {
  TlasRoot(std::shared_ptr<TlasArrays> in, NodeRef root) : arrays(std::move(in)), ref(root) {}
  TlasRoot(const TlasRoot&) = delete;
  TlasRoot& operator=(const TlasRoot&) = delete;
  ~TlasRoot() { arrays->release(ref); }

  std::shared_ptr<TlasArrays> arrays;
  NodeRef ref;
};

}  // namespace hitscan
