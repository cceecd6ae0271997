#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/bvh/nodes/private.h"
#include "core/math/box.h"

namespace hitscan {

/// Children of a node, at both levels, and primitives of a leaf: one AVX vector of floats.
inline constexpr std::size_t bvh_width = 8;

/// The boxes of a node's children, in its `Frame`. They are laid out for SIMD, in rows: min x,
/// y and z, then max x, y and z. A slot without a child has an empty box, which no ray meets.
struct ChildBoxes {
  [[nodiscard]] static ChildBoxes empty() {
    ChildBoxes boxes;
    for (std::size_t slot = 0; slot < bvh_width; ++slot) boxes.set(slot, Box());
    return boxes;
  }

  [[nodiscard]] const float* mins(std::size_t axis) const { return &planes[axis * bvh_width]; }
  [[nodiscard]] const float* maxes(std::size_t axis) const { return mins(3 + axis); }

  [[nodiscard]] bool has(std::size_t slot) const { return mins(0)[slot] <= maxes(0)[slot]; }

  [[nodiscard]] Box operator[](std::size_t slot) const {
    return {{mins(0)[slot], mins(1)[slot], mins(2)[slot]},
            {maxes(0)[slot], maxes(1)[slot], maxes(2)[slot]}};
  }

  void set(std::size_t slot, const Box& box) {
    for (int axis = 0; axis < 3; ++axis) {
      planes[axis * bvh_width + slot] = static_cast<float>(box.min[axis]);
      planes[(3 + axis) * bvh_width + slot] = static_cast<float>(box.max[axis]);
    }
  }

  /// Around them all.
  [[nodiscard]] Box bounds() const;

  alignas(32) std::array<float, 6 * bvh_width> planes;
};

/// For each octant of directions, a node's slots from farthest to nearest. A traversal needs no
/// sorting, and so no branches (Fuetterling et al., "Accelerated Single Ray Tracing for Wide Vector
/// Units", 2017). Bit i of an octant: negative along axis i.
class ChildOrders {
 public:
  static constexpr int slot_bits = 3;

  ChildOrders() = default;

  /// By how far the centres lie along each octant's diagonal.
  explicit ChildOrders(const ChildBoxes& boxes);

  /// The slots from the lowest bits up. The highest byte is of no account: for the last octant it
  /// is what follows in the `Node`.
  [[nodiscard]] std::uint32_t operator[](std::size_t octant) const {
    static_assert(std::endian::native == std::endian::little);
    std::uint32_t order = 0;
    std::memcpy(&order, reinterpret_cast<const char*>(this) + slot_bits * octant, sizeof order);
    return order;
  }

 private:
  std::array<std::uint8_t, slot_bits * bvh_width> bytes_;
};

[[nodiscard]] inline std::size_t slot_at(std::uint32_t order, std::size_t rank) {
  return (order >> (ChildOrders::slot_bits * rank)) % bvh_width;
}

/// What a `NodeRef` leads to. A traversal marks the bottom of each level's stack with an end.
enum class RefKind : std::uint8_t {
  tlas_node,
  /// A TLAS node that holds only spheres. Each lies inside the sphere that its box holds.
  sphere_leaf,
  instance,
  tlas_end,
  blas_node,
  leaf,
  primitive,
  blas_end,
};

/// A node's child: its kind, and an index among those of that kind.
class NodeRef {
 public:
  static constexpr int kind_bits = 3;

  NodeRef() = default;
  constexpr explicit NodeRef(RefKind kind, std::size_t index = 0)
      : bits_(static_cast<std::uint32_t>(index << kind_bits) | static_cast<std::uint32_t>(kind)) {}

  [[nodiscard]] RefKind kind() const {
    return static_cast<RefKind>(bits_ & ((1 << kind_bits) - 1));
  }
  [[nodiscard]] std::size_t index() const { return bits_ >> kind_bits; }

 private:
  std::uint32_t bits_;
};

/// A node of either level, in four cache lines.
struct alignas(64) Node {
  ChildBoxes boxes;
  std::array<NodeRef, bvh_width> children;
  ChildOrders orders;
  /// The same for nodes of one BVH whose boxes are in the same frame.
  std::uint64_t frame_number;
};
static_assert(sizeof(Node) == 256);

}  // namespace hitscan
