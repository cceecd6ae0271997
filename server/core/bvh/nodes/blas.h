#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/bvh/nodes/blas_frame.h"
#include "core/bvh/nodes/leaf.h"
#include "core/cancellation.h"
#include "core/exact/transform.h"
#include "core/page_allocator.h"

namespace hitscan {

/// The bottom-level BVH, over the primitives of one mesh.
///
/// Most meshes have one frame. A subtree has its own where floats are too coarse for it, or where
/// its boxes are far smaller once rotated. A leaf is in the frame of its parent.
class Blas {
 public:
  /// There is at least one triangle, and `bounds` holds them all. They are read from several
  /// threads.
  Blas(const Triangles& triangles, const Box& bounds, const CancellationCheck& check_cancelled);

  /// The same tree around as many other triangles. Null if it has several frames, or if its SAH
  /// cost would be much above what it was when it was built.
  [[nodiscard]] std::unique_ptr<Blas> refitted(const Triangles& triangles, const Box& bounds,
                                               const CancellationCheck& check_cancelled) const;

  /// Frame 0 is the root's, and is not rotated.
  [[nodiscard]] const BlasFrame& frame(std::size_t number) const { return frames_[number]; }
  [[nodiscard]] bool has_one_frame() const { return frames_.size() == 1; }

  /// Of a node or a leaf.
  [[nodiscard]] std::size_t frame_number_of(NodeRef ref) const {
    if (ref.kind() != RefKind::leaf) return nodes_[ref.index()].frame_number;
    return std::ranges::upper_bound(leaf_ends_, ref.index()) - leaf_ends_.begin();
  }

  [[nodiscard]] NodeRef root() const { return root_; }
  [[nodiscard]] const Node* nodes() const { return nodes_.data(); }
  [[nodiscard]] const Leaf* leaves() const { return leaves_.data(); }

  /// The most nodes and leaves from the root down to a primitive.
  [[nodiscard]] std::uint32_t height() const { return height_; }

  /// The boxes and references below a node or a leaf, for a traversal that treats both alike.
  [[nodiscard]] Node open(NodeRef ref) const {
    if (ref.kind() != RefKind::leaf) return nodes_[ref.index()];
    Node node = leaves_[ref.index()].as_node();
    node.frame_number = frame_number_of(ref);
    return node;
  }

  /// Where a node or a leaf begins.
  [[nodiscard]] const void* address_of(NodeRef ref) const {
    return ref.kind() == RefKind::leaf ? static_cast<const void*>(leaves() + ref.index())
                                       : static_cast<const void*>(nodes() + ref.index());
  }

  /// Around the images of the boxes two levels down, and so of the mesh.
  [[nodiscard]] Box bounds_under(const Transform& transform) const;

 private:
  class Builder;

  Blas() = default;

  /// The nodes and leaves that a random ray through the root meets, on average. For one frame.
  [[nodiscard]] double sah_cost() const;

  std::vector<BlasFrame> frames_;
  NodeRef root_{};
  std::uint32_t height_ = 0;
  double cost_as_built_ = 0;
  std::vector<Node, HugePageAllocator<Node>> nodes_;
  std::vector<Leaf, HugePageAllocator<Leaf>> leaves_;
  /// Where the leaves of each frame end.
  std::vector<std::size_t> leaf_ends_;
};

}  // namespace hitscan
