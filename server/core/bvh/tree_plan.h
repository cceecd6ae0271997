#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "core/failure.h"
#include "core/math/box.h"

struct RTCBVHTy;

namespace hitscan {

/// Children of a node, in every tree: one AVX vector of floats.
inline constexpr std::size_t tree_width = 8;

/// The boxes of a node's children, laid out for SIMD: min x, max x, min y, max y, min z, max z.
template <class Real>
using ChildBoxes = std::array<std::array<Real, tree_width>, 6>;

template <class Real>
void set_box(ChildBoxes<Real>& boxes, std::size_t slot, const Box& box) {
  for (int axis = 0; axis < 3; ++axis) {
    boxes[2 * axis][slot] = static_cast<Real>(box.min[axis]);
    boxes[2 * axis + 1][slot] = static_cast<Real>(box.max[axis]);
  }
}

template <class Real>
[[nodiscard]] Box box_at(const ChildBoxes<Real>& boxes, std::size_t slot) {
  return {{boxes[0][slot], boxes[2][slot], boxes[4][slot]},
          {boxes[1][slot], boxes[3][slot], boxes[5][slot]}};
}

/// Boxes that no ray meets.
template <class Real>
[[nodiscard]] ChildBoxes<Real> empty_boxes() {
  ChildBoxes<Real> boxes;
  for (std::size_t slot = 0; slot < tree_width; ++slot) set_box(boxes, slot, Box());
  return boxes;
}

/// A grouping of items into a tree by the surface area heuristic, made by Embree's builder, from
/// which each kind of tree lays out its own nodes.
class TreePlan {
 public:
  static constexpr std::size_t max_depth = 32;

  struct Branch;

  /// A leaf has items, and anything else is a `Branch`.
  struct Node {
    std::span<const std::uint32_t> items;

    [[nodiscard]] const Branch* as_branch() const;
  };

  struct Branch : Node {
    std::size_t size = 0;
    std::array<const Node*, tree_width> children{};
    ChildBoxes<float> boxes = empty_boxes<float>();
  };

  /// `box_of` is called from several threads. Its boxes are rounded to the nearest floats, so
  /// they should be of about unit size. There is at least one item.
  TreePlan(std::size_t item_count, const std::function<Box(std::size_t)>& box_of,
           std::size_t max_leaf_size, const Checkpoint& checkpoint);

  [[nodiscard]] const Node& root() const { return *root_; }
  [[nodiscard]] std::size_t branch_count() const { return branch_count_; }

 private:
  std::unique_ptr<RTCBVHTy, void (*)(RTCBVHTy*)> storage_;
  const Node* root_ = nullptr;
  std::size_t branch_count_ = 0;
};

inline const TreePlan::Branch* TreePlan::Node::as_branch() const {
  return items.empty() ? static_cast<const Branch*>(this) : nullptr;
}

}  // namespace hitscan
