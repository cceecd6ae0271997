#include "core/bvh/tree_plan.h"

#include <embree3/rtcore.h>
#include <tbb/parallel_for.h>

#include <atomic>
#include <new>

namespace hitscan {
namespace {

struct Build {
  const Checkpoint& checkpoint;
  std::atomic<std::size_t> branch_count = 0;
};

RTCDevice device() {
  static RTCDevice shared = rtcNewDevice(nullptr);
  return shared;
}

template <class Value>
Value* allocate(RTCThreadLocalAllocator allocator, std::size_t count = 1) {
  return static_cast<Value*>(rtcThreadLocalAlloc(allocator, count * sizeof(Value), alignof(Value)));
}

void* create_branch(RTCThreadLocalAllocator allocator, unsigned size, void* build) {
  static_cast<Build*>(build)->branch_count.fetch_add(1, std::memory_order_relaxed);
  auto* branch = new (allocate<TreePlan::Branch>(allocator)) TreePlan::Branch;
  branch->size = size;
  return branch;
}

void set_children(void* branch, void** children, unsigned size, void* /*build*/) {
  for (unsigned slot = 0; slot < size; ++slot) {
    static_cast<TreePlan::Branch*>(branch)->children[slot] =
        static_cast<const TreePlan::Node*>(children[slot]);
  }
}

void set_boxes(void* branch, const RTCBounds** boxes, unsigned size, void* /*build*/) {
  for (unsigned slot = 0; slot < size; ++slot) {
    const RTCBounds& box = *boxes[slot];
    set_box(static_cast<TreePlan::Branch*>(branch)->boxes, slot,
            {{box.lower_x, box.lower_y, box.lower_z}, {box.upper_x, box.upper_y, box.upper_z}});
  }
}

void* create_leaf(RTCThreadLocalAllocator allocator, const RTCBuildPrimitive* primitives,
                  std::size_t size, void* /*build*/) {
  auto* leaf = allocate<TreePlan::Node>(allocator);
  auto* items = allocate<std::uint32_t>(allocator, size);
  for (std::size_t i = 0; i < size; ++i) items[i] = primitives[i].primID;
  return new (leaf) TreePlan::Node{{items, size}};
}

/// Embree catches what the checkpoint throws, and ends the build.
bool report_progress(void* build, double /*fraction*/) {
  static_cast<Build*>(build)->checkpoint();
  return true;
}

}  // namespace

TreePlan::TreePlan(std::size_t item_count, const std::function<Box(std::size_t)>& box_of,
                   std::size_t max_leaf_size, const Checkpoint& checkpoint)
    : storage_(rtcNewBVH(device()), rtcReleaseBVH) {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would first fill them with zeros.
  const auto primitives = std::make_unique_for_overwrite<RTCBuildPrimitive[]>(item_count);
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, item_count, 4096), [&](const auto& range) {
    for (std::size_t i = range.begin(); i < range.end(); ++i) {
      const Box box = box_of(i);
      const glm::vec3 min(box.min);
      const glm::vec3 max(box.max);
      primitives[i] = {min.x, min.y, min.z, 0, max.x, max.y, max.z, static_cast<unsigned>(i)};
    }
  });

  Build build{checkpoint};
  RTCBuildArguments arguments = rtcDefaultBuildArguments();
  arguments.maxBranchingFactor = tree_width;
  arguments.maxDepth = max_depth;
  arguments.maxLeafSize = static_cast<unsigned>(max_leaf_size);
  arguments.bvh = storage_.get();
  arguments.primitives = primitives.get();
  arguments.primitiveCount = item_count;
  arguments.primitiveArrayCapacity = item_count;
  arguments.createNode = create_branch;
  arguments.setNodeChildren = set_children;
  arguments.setNodeBounds = set_boxes;
  arguments.createLeaf = create_leaf;
  arguments.buildProgress = report_progress;
  arguments.userPtr = &build;
  root_ = static_cast<const Node*>(rtcBuildBVH(&arguments));
  branch_count_ = build.branch_count;
  if (root_ == nullptr) {
    checkpoint();
    throw std::bad_alloc();
  }
}

}  // namespace hitscan
