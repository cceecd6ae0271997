#include "core/bvh/nodes/build.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <memory>
#include <new>

#include "compat/embree.h"
#include "core/bvh/nodes/frame.h"

namespace hitscan {
namespace {

/// Embree fails past this. SAH splits of floats peel a few orders of magnitude off at each level,
/// and stay far below it.
constexpr unsigned max_binary_depth = 512;

constexpr float unbounded = std::numeric_limits<float>::infinity();

RTCDevice device() {
  static RTCDevice shared = rtcNewDevice(nullptr);
  return shared;
}

/// A node or leaf of the binary tree. The builder sorts the items in place, so it has a stretch of
/// them.
struct BinaryNode {
  [[nodiscard]] bool is_leaf() const { return children[0] == nullptr; }
  [[nodiscard]] Box box() const { return {min, max}; }

  /// For a node whose children are complete.
  void join_children() {
    const auto& [left, right] = children;
    min = glm::min(left->min, right->min);
    max = glm::max(left->max, right->max);
    items = {std::min(left->items.first, right->items.first),
             left->items.count + right->items.count};
    leaf_area = left->leaf_area + right->leaf_area;

    for (std::size_t slots = 2; slots <= bvh_width; ++slots) {
      costs[slots] = unbounded;
      for (std::size_t share = 1; share < slots; ++share) {
        const float cost = left->costs[share] + right->costs[slots - share];
        if (cost > costs[slots]) continue;
        costs[slots] = cost;
        left_shares[slots] = static_cast<std::uint8_t>(share);
      }
    }
    costs[1] = costs[bvh_width] + static_cast<float>(box().half_area());
    for (std::size_t slots = 2; slots < bvh_width; ++slots) {
      if (costs[slots] <= costs[1]) continue;
      costs[slots] = costs[1];
      left_shares[slots] = 0;
    }
  }

  std::array<const BinaryNode*, 2> children{};
  glm::vec3 min{unbounded};
  glm::vec3 max{-unbounded};
  BvhBuild::LeafItems items{};
  float leaf_area = 0;
  /// For each number of slots that it may take in a wide node: the least area of the wide nodes
  /// below, and how many slots then go to the left child. With none, it takes just one itself.
  std::array<float, bvh_width + 1> costs{};
  std::array<std::uint8_t, bvh_width + 1> left_shares{};
};

/// The builder's callbacks.
struct Callbacks {
  const RTCBuildPrimitive* primitives;
  const CancellationCheck& check_cancelled;

  static void* create_node(RTCThreadLocalAllocator allocator, unsigned /*size*/, void* /*self*/) {
    return new (rtcThreadLocalAlloc(allocator, sizeof(BinaryNode), alignof(BinaryNode))) BinaryNode;
  }

  static void set_children(void* node, void** children, unsigned /*size*/, void* /*self*/) {
    BinaryNode& parent = *static_cast<BinaryNode*>(node);
    parent.children = {static_cast<BinaryNode*>(children[0]),
                       static_cast<BinaryNode*>(children[1])};
    parent.join_children();
  }

  static void* create_leaf(RTCThreadLocalAllocator allocator, const RTCBuildPrimitive* first,
                           std::size_t size, void* self) {
    BinaryNode& leaf = *static_cast<BinaryNode*>(create_node(allocator, 0, self));
    leaf.items = {static_cast<std::uint32_t>(first - static_cast<Callbacks*>(self)->primitives),
                  static_cast<std::uint32_t>(size)};
    for (const RTCBuildPrimitive& item : std::span(first, size)) {
      leaf.min = glm::min(leaf.min, {item.lower_x, item.lower_y, item.lower_z});
      leaf.max = glm::max(leaf.max, {item.upper_x, item.upper_y, item.upper_z});
    }
    leaf.leaf_area = static_cast<float>(leaf.box().half_area());
    return &leaf;
  }

  /// Embree catches what the cancellation check throws, and ends the build.
  static bool report_progress(void* self, double /*fraction*/) {
    static_cast<Callbacks*>(self)->check_cancelled();
    return true;
  }
};

/// Writes the wide nodes and their leaves.
struct Collapse {
  BvhBuild& build;
  absl::FunctionRef<bool(const BvhBuild::Subtree&)> needs_own_frame;

  struct Slot {
    const BinaryNode* node;
    bool is_leaf;
  };

  [[nodiscard]] bool ends_at(const BinaryNode& node) const {
    if (node.items.count <= bvh_width * bvh_width) return node.is_leaf();
    return needs_own_frame({std::span(build.items).subspan(node.items.first, node.items.count),
                            node.box(), node.leaf_area / node.box().half_area()});
  }

  /// Spreads what is below a binary node over up to `count` slots, and returns the next free one.
  Slot* spread(const BinaryNode& node, std::size_t count, Slot* next) const {
    const std::size_t left_share = node.left_shares[count];
    for (std::size_t side = 0; side < 2; ++side) {
      const BinaryNode& child = *node.children[side];
      const std::size_t share = side == 0 ? left_share : count - left_share;
      const bool is_leaf = ends_at(child);
      if (is_leaf || child.left_shares[share] == 0) {
        *next++ = {&child, is_leaf};
      } else {
        next = spread(child, share, next);
      }
    }
    return next;
  }

  [[nodiscard]] NodeRef write(const Slot& subtree) const {
    if (subtree.is_leaf) {
      build.leaves.push_back(subtree.node->items);
      return NodeRef(RefKind::leaf, build.leaves.size() - 1);
    }
    std::array<Slot, bvh_width> slots;
    const std::span used(slots.data(), spread(*subtree.node, bvh_width, slots.data()));
    const std::size_t index = build.nodes.size();
    build.nodes.emplace_back();
    Node node{ChildBoxes::empty(), {}, {}, 0};
    node.children.fill(NodeRef(RefKind::blas_end));
    for (std::size_t slot = 0; slot < used.size(); ++slot) {
      node.boxes.set(slot, used[slot].node->box());
      node.children[slot] = write(used[slot]);
    }
    node.orders = ChildOrders(node.boxes);
    build.nodes[index] = node;
    return NodeRef(RefKind::blas_node, index);
  }
};

}  // namespace

// On a surface, an item's width is the box's over the root of their count. Below 2^-16 of its
// distance from the origin, that is within a few steps of a `Leaf`'s grid.
bool BvhBuild::Subtree::exceeds_float_precision() const {
  return !Frame::resolves(box) &&
         largest(box.max - box.min) < 0x1p-16 * max_norm(box) * std::sqrt(items.size());
}

BvhBuild::BvhBuild(std::size_t item_count, absl::FunctionRef<Box(std::size_t)> box_of,
                   absl::FunctionRef<bool(const Subtree&)> needs_own_frame,
                   const CancellationCheck& check_cancelled)
    : items(item_count) {
  const tbb::blocked_range<std::size_t> all(0, item_count, 4096);
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would first fill them with zeros.
  auto primitives = std::make_unique_for_overwrite<RTCBuildPrimitive[]>(item_count);
  tbb::parallel_for(
      all,
      [&](const auto& range) {
        check_cancelled();
        for (std::size_t i = range.begin(); i < range.end(); ++i) {
          const Box box = box_of(i);
          const glm::vec3 min(box.min);
          const glm::vec3 max(box.max);
          primitives[i] = {min.x, min.y, min.z, 0, max.x, max.y, max.z, static_cast<unsigned>(i)};
        }
      },
      tbb::simple_partitioner());

  const std::unique_ptr<RTCBVHTy, void (*)(RTCBVH)> bvh(rtcNewBVH(device()), rtcReleaseBVH);
  Callbacks callbacks{primitives.get(), check_cancelled};
  RTCBuildArguments arguments = rtcDefaultBuildArguments();
  arguments.maxBranchingFactor = 2;
  arguments.maxDepth = max_binary_depth;
  // A leaf costs the same to test however full it is.
  arguments.sahBlockSize = arguments.minLeafSize = arguments.maxLeafSize = bvh_width;
  arguments.bvh = bvh.get();
  arguments.primitives = primitives.get();
  arguments.primitiveCount = item_count;
  arguments.primitiveArrayCapacity = item_count;
  arguments.createNode = Callbacks::create_node;
  arguments.setNodeChildren = Callbacks::set_children;
  arguments.setNodeBounds = [](void*, const RTCBounds**, unsigned, void*) {};
  arguments.createLeaf = Callbacks::create_leaf;
  arguments.buildProgress = Callbacks::report_progress;
  arguments.userPtr = &callbacks;
  const auto* const top = static_cast<const BinaryNode*>(rtcBuildBVH(&arguments));
  if (top == nullptr) {
    check_cancelled();
    throw std::bad_alloc();
  }
  for (std::size_t i = 0; i < item_count; ++i) items[i] = primitives[i].primID;
  primitives.reset();

  // No frame helps items that all lie at one point.
  const bool has_extent = Frame::resolves(top->box());
  const auto is_set_apart = [&](const Subtree& subtree) {
    check_cancelled();
    return has_extent && needs_own_frame(subtree);
  };
  nodes.reserve(item_count / 16);
  root = Collapse{*this, is_set_apart}.write({top, top->is_leaf()});
}

}  // namespace hitscan
