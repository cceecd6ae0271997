#include "core/bvh/mesh_tree.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

namespace hitscan {
namespace {

MeshFrame frame_around(const Box& bounds) {
  const Vec3 center = bounds.center();
  const double reach = largest(glm::max(bounds.max - center, center - bounds.min));
  return {center, std::ldexp(1.0, -1 - std::ilogb(std::max(reach, 0x1p-500)))};
}

/// The slots in falling order of how far their centres lie along the octant's diagonal.
std::uint32_t order_for(const ChildBoxes<float>& boxes, std::size_t octant) {
  std::array<float, tree_width> depths{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const float heading = (octant >> axis & 1) != 0 ? -1 : 1;
    for (std::size_t slot = 0; slot < tree_width; ++slot) {
      // An empty slot reaches from infinity to minus infinity.
      depths[slot] += heading * (std::min(boxes[2 * axis][slot], 2.0F) +
                                 std::max(boxes[2 * axis + 1][slot], -2.0F));
    }
  }
  std::uint32_t order = 0;
  for (std::uint32_t slot = 0; slot < tree_width; ++slot) {
    std::uint32_t rank = 0;
    for (std::uint32_t other = 0; other < tree_width; ++other) {
      rank += (other < slot ? depths[other] >= depths[slot] : depths[other] > depths[slot]) ? 1 : 0;
    }
    order |= slot << (4 * rank);
  }
  return order;
}

}  // namespace

MeshTree::MeshTree(std::size_t facet_count, const std::function<Facet(std::size_t)>& facet_at,
                   const Box& bounds, const Checkpoint& checkpoint) {
  if (facet_count == 0) return;
  frame_ = frame_around(bounds);

  std::vector<std::uint32_t> facet_order;
  facet_order.reserve(facet_count);
  {
    const auto box_of = [&](std::size_t number) {
      const auto [a, b, c] = facet_at(number).triangle;
      const Box box = join(join(Box{a, a}, b), c);
      return Box{frame_.from_local(box.min), frame_.from_local(box.max)};
    };
    const TreePlan plan(facet_count, box_of, MeshLink::max_leaf_size, checkpoint);
    nodes_.reserve(plan.branch_count());
    root_ = lay_out(plan.root(), facet_order);
  }

  facets_.resize(facet_count);
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, facet_count, 4096), [&](const auto& range) {
    for (std::size_t i = range.begin(); i < range.end(); ++i) facets_[i] = facet_at(facet_order[i]);
  });
  tbb::parallel_for(tbb::blocked_range(nodes_.begin(), nodes_.end(), 512), [](const auto& range) {
    for (MeshNode& node : range) {
      for (std::size_t octant = 0; octant < node.orders.size(); ++octant) {
        node.orders[octant] = order_for(node.boxes, octant);
      }
    }
  });
}

MeshLink MeshTree::lay_out(const TreePlan::Node& planned, std::vector<std::uint32_t>& facet_order) {
  const TreePlan::Branch* branch = planned.as_branch();
  if (branch == nullptr) {
    const MeshLink leaf = MeshLink::to_leaf(facet_order.size(), planned.items.size());
    facet_order.insert(facet_order.end(), planned.items.begin(), planned.items.end());
    return leaf;
  }
  const std::size_t index = nodes_.size();
  nodes_.push_back({branch->boxes, {}, {}});
  for (std::size_t slot = 0; slot < branch->size; ++slot) {
    const MeshLink child = lay_out(*branch->children[slot], facet_order);
    nodes_[index].children[slot] = child;
  }
  return MeshLink::to_node(index);
}

}  // namespace hitscan
