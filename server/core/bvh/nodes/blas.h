#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <vector>

#include "core/bvh/nodes/build.h"
#include "core/bvh/nodes/frame.h"
#include "core/bvh/nodes/leaf.h"
#include "core/exact/transform.h"
#include "core/huge_pages.h"

namespace hitscan {

/// The bottom-level BVH, over the primitives of one mesh. They lie within 1 of its frame's origin.
class Blas {
 public:
  /// The most references that a traversal keeps on its stack.
  static constexpr std::size_t max_pending = BvhBuild::max_depth * (bvh_width - 1) + bvh_width;

  /// There is at least one primitive, and `bounds` holds them all. `triangle_at` is called from
  /// several threads.
  Blas(std::size_t primitive_count, absl::FunctionRef<Triangle(std::size_t)> triangle_at,
       const Box& bounds, const CancellationCheck& check_cancelled);

  [[nodiscard]] const Frame& frame() const { return frame_; }
  [[nodiscard]] NodeRef root() const { return root_; }
  [[nodiscard]] const Node* nodes() const { return nodes_.data(); }
  [[nodiscard]] const Leaf* leaves() const { return leaves_.data(); }

  /// The boxes and references below a node or a leaf, for a traversal that treats both alike.
  [[nodiscard]] Node open(NodeRef ref) const {
    return ref.kind() == RefKind::leaf ? leaves_[ref.index()].as_node() : nodes_[ref.index()];
  }

  /// Where a node or a leaf begins.
  [[nodiscard]] const void* address_of(NodeRef ref) const {
    return ref.kind() == RefKind::leaf ? static_cast<const void*>(leaves() + ref.index())
                                       : static_cast<const void*>(nodes() + ref.index());
  }

  /// Around the images of the boxes two levels down, and so of the mesh.
  [[nodiscard]] Box bounds_under(const Transform& transform) const;

 private:
  Frame frame_;
  NodeRef root_{};
  std::vector<Node, HugePageAllocator<Node>> nodes_;
  std::vector<Leaf, HugePageAllocator<Leaf>> leaves_;
};

}  // namespace hitscan
