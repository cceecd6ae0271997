#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/bvh/tree_plan.h"
#include "core/huge_pages.h"
#include "core/shapes/shapes.h"

namespace hitscan {

/// A triangle of a mesh, with its corners at hand.
struct Facet {
  Triangle triangle;
  /// The caller's number of the face that it is cut from.
  std::uint32_t face;
  /// Its place among the mesh's triangles, which are in the order of their faces.
  std::uint32_t number;
};

/// A node's child: another node, or a leaf of a few facets in a row.
class MeshLink {
 public:
  static constexpr std::size_t max_leaf_size = 4;

  MeshLink() = default;

  [[nodiscard]] static constexpr MeshLink to_node(std::size_t index) { return MeshLink(index); }
  [[nodiscard]] static constexpr MeshLink to_leaf(std::size_t first, std::size_t size) {
    return MeshLink(leaf_flag | size << index_bits | first);
  }
  /// A leaf of no facets, with which a walk marks the bottom of its stack.
  [[nodiscard]] static constexpr MeshLink to_nothing() { return to_leaf(0, 0); }

  [[nodiscard]] bool is_leaf() const { return (bits_ & leaf_flag) != 0; }
  [[nodiscard]] std::size_t index() const { return bits_ & ((1U << index_bits) - 1); }
  [[nodiscard]] std::size_t leaf_size() const { return (bits_ & ~leaf_flag) >> index_bits; }

 private:
  static constexpr std::uint32_t leaf_flag = 1U << 31;
  static constexpr int index_bits = 28;

  constexpr explicit MeshLink(std::size_t bits) : bits_(static_cast<std::uint32_t>(bits)) {}

  std::uint32_t bits_;
};

/// Four cache lines.
struct alignas(64) MeshNode {
  ChildBoxes<float> boxes;
  std::array<MeshLink, tree_width> children;
  /// For each octant of directions, the slots from farthest to nearest, four bits each from the
  /// lowest up. A walk needs no sorting, and so no branches (Fuetterling et al., "Accelerated
  /// Single Ray Tracing for Wide Vector Units", 2017). Bit i of an octant: negative along axis i.
  std::array<std::uint32_t, 8> orders;
};

/// The space of a mesh's tree, in which the mesh lies within 1 of the origin on each axis. Floats
/// are as fine there for a small part far from the origin as for any other.
struct MeshFrame {
  Vec3 center;
  /// A power of two.
  double scale;

  [[nodiscard]] Vec3 from_local(const Vec3& point) const { return (point - center) * scale; }
};

/// A tree of boxes over the triangles of one mesh. The boxes are rounded to the nearest float:
/// `FrameRay` allows for that.
class MeshTree {
 public:
  /// The most links that a walk has to come back to.
  static constexpr std::size_t max_pending = TreePlan::max_depth * (tree_width - 1) + 1;

  MeshTree() = default;

  /// `bounds` holds every facet. `facet_at` is called from several threads.
  MeshTree(std::size_t facet_count, const std::function<Facet(std::size_t)>& facet_at,
           const Box& bounds, const Checkpoint& checkpoint);

  [[nodiscard]] const MeshFrame& frame() const { return frame_; }
  [[nodiscard]] MeshLink root() const { return root_; }
  [[nodiscard]] std::span<const MeshNode> nodes() const { return nodes_; }
  [[nodiscard]] std::span<const Facet> facets() const { return facets_; }

  /// Where a link's node or facets begin.
  [[nodiscard]] const void* address_of(MeshLink link) const {
    return link.is_leaf() ? static_cast<const void*>(facets_.data() + link.index())
                          : static_cast<const void*>(nodes_.data() + link.index());
  }

 private:
  MeshLink lay_out(const TreePlan::Node& planned, std::vector<std::uint32_t>& facet_order);

  MeshFrame frame_{};
  MeshLink root_ = MeshLink::to_nothing();
  std::vector<MeshNode, HugePageAllocator<MeshNode>> nodes_;
  std::vector<Facet, HugePageAllocator<Facet>> facets_;
};

}  // namespace hitscan
