#include "core/bvh/nodes/build.h"

#include <tbb/parallel_for.h>

#include <atomic>
#include <bit>
#include <memory>
#include <new>

#include "compat/embree.h"

namespace hitscan {
namespace {

RTCDevice device() {
  static RTCDevice shared = rtcNewDevice(nullptr);
  return shared;
}

/// What the builder takes for a pointer to a node or leaf. It is never null.
struct Handle {
  NodeRef ref;
  std::uint32_t mark = 1;
};

void* handle_of(NodeRef ref) { return std::bit_cast<void*>(Handle{ref}); }
NodeRef ref_of(void* handle) { return std::bit_cast<Handle>(handle).ref; }

/// The builder's callbacks. They write each node in its last place, and allocate nothing.
struct Build {
  Node* nodes;
  BvhBuild::LeafItems* leaves;
  const RTCBuildPrimitive* primitives;
  const CancellationCheck& check_cancelled;
  std::atomic<std::size_t> node_count = 0;
  std::atomic<std::size_t> leaf_count = 0;

  static Build& of(void* build) { return *static_cast<Build*>(build); }

  static void* create_node(RTCThreadLocalAllocator /*allocator*/, unsigned /*size*/, void* build) {
    return handle_of(
        NodeRef(RefKind::blas_node, of(build).node_count.fetch_add(1, std::memory_order_relaxed)));
  }

  static void set_children(void* handle, void** children, unsigned size, void* build) {
    Node& node = of(build).nodes[ref_of(handle).index()];
    for (unsigned slot = 0; slot < bvh_width; ++slot) {
      node.children[slot] = slot < size ? ref_of(children[slot]) : NodeRef(RefKind::blas_end);
    }
  }

  static void set_boxes(void* handle, const RTCBounds** boxes, unsigned size, void* build) {
    Node& node = of(build).nodes[ref_of(handle).index()];
    node.boxes = ChildBoxes::empty();
    for (unsigned slot = 0; slot < size; ++slot) {
      const RTCBounds& box = *boxes[slot];
      node.boxes.set(
          slot, {{box.lower_x, box.lower_y, box.lower_z}, {box.upper_x, box.upper_y, box.upper_z}});
    }
    node.orders = ChildOrders(node.boxes);
  }

  /// The builder sorts the primitives in place, so a leaf is a stretch of them.
  static void* create_leaf(RTCThreadLocalAllocator /*allocator*/, const RTCBuildPrimitive* first,
                           std::size_t size, void* build) {
    const std::size_t index = of(build).leaf_count.fetch_add(1, std::memory_order_relaxed);
    of(build).leaves[index] = {static_cast<std::uint32_t>(first - of(build).primitives),
                               static_cast<std::uint32_t>(size)};
    return handle_of(NodeRef(RefKind::leaf, index));
  }

  /// Embree catches what the cancellation check throws, and ends the build.
  static bool report_progress(void* build, double /*fraction*/) {
    of(build).check_cancelled();
    return true;
  }
};

}  // namespace

BvhBuild::BvhBuild(std::size_t item_count, absl::FunctionRef<Box(std::size_t)> box_of,
                   const CancellationCheck& check_cancelled)
    : nodes(item_count), leaves(item_count), items(item_count) {
  const tbb::blocked_range<std::size_t> all(0, item_count, 4096);
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would first fill them with zeros.
  const auto primitives = std::make_unique_for_overwrite<RTCBuildPrimitive[]>(item_count);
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
  Build build{nodes.data(), leaves.data(), primitives.get(), check_cancelled};
  RTCBuildArguments arguments = rtcDefaultBuildArguments();
  arguments.maxBranchingFactor = bvh_width;
  arguments.maxDepth = max_depth;
  // A leaf costs the same to test however full it is.
  arguments.sahBlockSize = arguments.minLeafSize = arguments.maxLeafSize = bvh_width;
  arguments.bvh = bvh.get();
  arguments.primitives = primitives.get();
  arguments.primitiveCount = item_count;
  arguments.primitiveArrayCapacity = item_count;
  arguments.createNode = Build::create_node;
  arguments.setNodeChildren = Build::set_children;
  arguments.setNodeBounds = Build::set_boxes;
  arguments.createLeaf = Build::create_leaf;
  arguments.buildProgress = Build::report_progress;
  arguments.userPtr = &build;
  void* const handle = rtcBuildBVH(&arguments);
  if (handle == nullptr) {
    check_cancelled();
    throw std::bad_alloc();
  }
  root = ref_of(handle);
  for (std::size_t i = 0; i < item_count; ++i) items[i] = primitives[i].primID;

  leaves.resize(build.leaf_count);
  // The spare room of a large array was never touched, and costs less than a copy would.
  nodes.resize(build.node_count);
  if (nodes.size() * sizeof(Node) < std::size_t{16} << 20) nodes.shrink_to_fit();
}

}  // namespace hitscan
