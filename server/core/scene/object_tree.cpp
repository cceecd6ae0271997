#include "core/scene/object_tree.h"

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>

namespace hitscan {
namespace {

bool holds_object(const ObjectNode& node, std::size_t slot) {
  return (node.object_slots >> slot & 1) != 0;
}

const ObjectNode& child_node(const ObjectNode& node, std::size_t slot) {
  return static_cast<const ObjectNode&>(*node.children[slot]);
}

void set_child(ObjectNode& node, std::size_t slot, SubtreePtr child) {
  set_box(node.boxes, slot, child ? child->bounds : Box());
  node.object_slots &= ~(1U << slot);
  if (child && child->height == 0) node.object_slots |= 1U << slot;
  node.children[slot] = std::move(child);
}

/// Sums up the node's children. Null if it has none.
std::shared_ptr<const ObjectNode> seal(ObjectNode node) {
  static_cast<Subtree&>(node) = {Box(), 0, 0, 1};
  for (const SubtreePtr& child : node.children) {
    if (!child) continue;
    node.bounds = join(node.bounds, child->bounds);
    node.bulge = std::max(node.bulge, child->bulge);
    node.object_count += child->object_count;
    node.height = std::max(node.height, child->height + 1);
  }
  return node.object_count == 0 ? nullptr : std::make_shared<const ObjectNode>(std::move(node));
}

void gather(const ObjectNode& node, std::vector<ObjectPtr>& objects) {
  for (std::size_t slot = 0; slot < tree_width; ++slot) {
    if (holds_object(node, slot)) {
      objects.push_back(std::static_pointer_cast<const PlacedObject>(node.children[slot]));
    } else if (node.children[slot]) {
      gather(child_node(node, slot), objects);
    }
  }
}

std::shared_ptr<const ObjectNode> without(ObjectNode node, std::string_view path) {
  const std::size_t slot = path.empty() ? 0 : static_cast<unsigned char>(path.front());
  path.remove_prefix(path.empty() ? 0 : 1);
  set_child(node, slot, holds_object(node, slot) ? nullptr : without(child_node(node, slot), path));
  ++node.wear;
  return seal(std::move(node));
}

bool is_worn_out(std::size_t wear, std::size_t object_count) {
  return wear > object_count / 2 + tree_width;
}

/// A free slot, or else the one whose box grows least.
std::size_t slot_for(const ObjectNode& node, const Box& box) {
  std::size_t best = 0;
  std::pair least_cost{infinity, infinity};
  for (std::size_t slot = 0; slot < tree_width; ++slot) {
    if (!node.children[slot]) return slot;
    const Box before = box_at(node.boxes, slot);
    const std::pair cost{join(before, box).half_area() - before.half_area(), before.half_area()};
    if (cost < least_cost) {
      least_cost = cost;
      best = slot;
    }
  }
  return best;
}

/// The space in which objects are planned: their centres lie within 1 of its origin.
class PlanFrame {
 public:
  explicit PlanFrame(std::span<const ObjectPtr> objects) {
    Box centers;
    for (const ObjectPtr& object : objects) centers = join(centers, object->bounds.center());
    center_ = centers.center();
    scale_ = 1 / std::max(largest(centers.max - centers.min), 0x1p-500);
  }

  [[nodiscard]] Box box_of(const PlacedObject& object) const {
    const Vec3 center = (object.bounds.center() - center_) * scale_;
    const Vec3 reach = glm::min((object.bounds.max - object.bounds.min) * (scale_ / 2), 4.0);
    return {center - reach, center + reach};
  }

 private:
  Vec3 center_;
  double scale_;
};

void gather(const TreePlan::Node& planned, std::span<const ObjectPtr> objects,
            std::vector<ObjectPtr>& gathered) {
  for (const std::uint32_t item : planned.items) gathered.push_back(objects[item]);
  if (const TreePlan::Branch* branch = planned.as_branch()) {
    for (std::size_t slot = 0; slot < branch->size; ++slot) {
      gather(*branch->children[slot], objects, gathered);
    }
  }
}

}  // namespace

void ObjectTree::change(std::span<const ObjectPtr> removed, std::span<const ObjectPtr> added) {
  if (removed.size() + added.size() > paths_.size() / 4) {
    std::vector<ObjectPtr> objects;
    if (root_) gather(*root_, objects);
    std::vector<ObjectPtr> gone(removed.begin(), removed.end());
    std::ranges::sort(gone);
    std::erase_if(objects, [&](const auto& old) { return std::ranges::binary_search(gone, old); });
    objects.insert(objects.end(), added.begin(), added.end());
    paths_ = {};
    root_ = plan(objects, "");
    return;
  }
  for (const ObjectPtr& object : removed) {
    root_ = without(*root_, *paths_.find(object->source.id));
    paths_.erase(object->source.id);
  }
  for (const ObjectPtr& object : added) root_ = with(*root_, object, "");
}

ObjectTree::NodePtr ObjectTree::with(const ObjectNode& node, const ObjectPtr& object,
                                     const Path& path) {
  if (is_worn_out(node.wear, node.object_count)) {
    std::vector<ObjectPtr> objects{object};
    gather(node, objects);
    return plan(objects, path);
  }
  ObjectNode changed = node;
  ++changed.wear;
  const std::size_t slot = slot_for(node, object->bounds);
  const Path child_path = path + static_cast<char>(slot);
  if (!node.children[slot]) {
    paths_[object->source.id] = child_path;
    set_child(changed, slot, object);
  } else if (holds_object(node, slot)) {
    ObjectNode pair;
    set_child(pair, 0, node.children[slot]);
    set_child(changed, slot, with(pair, object, child_path));
  } else {
    set_child(changed, slot, with(child_node(node, slot), object, child_path));
  }
  return seal(std::move(changed));
}

ObjectTree::NodePtr ObjectTree::plan(std::span<const ObjectPtr> objects, const Path& path) {
  if (objects.size() > tree_width) {
    const PlanFrame frame(objects);
    const auto box_of = [&](std::size_t i) { return frame.box_of(*objects[i]); };
    const TreePlan planned(objects.size(), box_of, 1, never_stop);
    return lay_out(*planned.root().as_branch(), objects, path);
  }
  ObjectNode node;
  for (std::size_t slot = 0; slot < objects.size(); ++slot) {
    paths_[objects[slot]->source.id] = path + static_cast<char>(slot);
    set_child(node, slot, objects[slot]);
  }
  return seal(std::move(node));
}

ObjectTree::NodePtr ObjectTree::lay_out(const TreePlan::Branch& branch,
                                        std::span<const ObjectPtr> objects, const Path& path) {
  // Floats cannot tell apart the objects of a cluster this small, so it gets a frame of its own.
  constexpr double least_size = 0x1p-14;

  ObjectNode node;
  for (std::size_t slot = 0; slot < branch.size; ++slot) {
    const TreePlan::Node& child = *branch.children[slot];
    const Path child_path = path + static_cast<char>(slot);
    const Box box = box_at(branch.boxes, slot);
    if (child.as_branch() == nullptr) {
      const ObjectPtr& object = objects[child.items.front()];
      paths_[object->source.id] = child_path;
      set_child(node, slot, object);
    } else if (largest(box.max - box.min) < least_size) {
      std::vector<ObjectPtr> cluster;
      gather(child, objects, cluster);
      set_child(node, slot, plan(cluster, child_path));
    } else {
      set_child(node, slot, lay_out(*child.as_branch(), objects, child_path));
    }
  }
  return seal(std::move(node));
}

}  // namespace hitscan
