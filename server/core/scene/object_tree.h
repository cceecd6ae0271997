#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/bvh/tree_plan.h"
#include "core/scene/object.h"
#include "core/scene/persistent_map.h"

namespace hitscan {

using SubtreePtr = std::shared_ptr<const Subtree>;

struct ObjectNode : Subtree {
  ChildBoxes<double> boxes = empty_boxes<double>();
  /// Bit i is set where child i is a `PlacedObject`. Other children are nodes, or null.
  std::uint32_t object_slots = 0;
  /// Objects that have come or gone below this node since it was planned.
  std::uint32_t wear = 0;
  std::array<SubtreePtr, tree_width> children;
};

/// A tree of boxes over a scene's objects, copied in constant time as a `PersistentMap` is.
///
/// A change copies one path from the root. Changes wear a tree out, so a node that has seen more
/// of them than half its objects is planned afresh, with all below it. That keeps the height
/// logarithmic, and the cost of a change O(log^2 n) when spread over many.
class ObjectTree {
 public:
  /// Null when the tree is empty.
  [[nodiscard]] const ObjectNode* root() const { return root_.get(); }

  /// Takes out objects that are in the tree, then puts in others. All can be found.
  void change(std::span<const ObjectPtr> removed, std::span<const ObjectPtr> added);

 private:
  using NodePtr = std::shared_ptr<const ObjectNode>;

  /// The slots that lead from the root to an object, a character each. It goes on with zeros, so
  /// it stays true when the object moves down into slot 0 of a new node.
  using Path = std::string;

  // `path` leads to the node that each of these returns.
  [[nodiscard]] NodePtr with(const ObjectNode& node, const ObjectPtr& object, const Path& path);
  [[nodiscard]] NodePtr plan(std::span<const ObjectPtr> objects, const Path& path);
  [[nodiscard]] NodePtr lay_out(const TreePlan::Branch& branch, std::span<const ObjectPtr> objects,
                                const Path& path);

  NodePtr root_;
  PersistentMap<Path> paths_;
};

}  // namespace hitscan
