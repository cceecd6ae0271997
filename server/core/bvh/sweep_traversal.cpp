#include "core/bvh/sweep_traversal.h"

#include "core/bvh/nodes/child_boxes.h"
#include "core/bvh/nodes/nearest_first.h"
#include "core/bvh/nodes/placed_frame.h"

namespace hitscan {
namespace {

/// The slab test of a moving box, in the frame of some nodes.
class MovingSlabs {
 public:
  MovingSlabs(const Box& start, const Vec3& motion) {
    for (int axis = 0; axis < 3; ++axis) {
      const double step = component(motion, axis);
      is_falling_[axis] = step < 0;
      leading_[axis] = component(step < 0 ? start.min : start.max, axis);
      trailing_[axis] = component(step < 0 ? start.max : start.min, axis);
      slowness_[axis] = (step < 0 ? -1 : 1) / std::max(std::abs(step), 0x1p-900);
    }
  }

  /// When it first meets each child. Infinite if that is never, up to t = 1.
  [[nodiscard]] std::array<double, bvh_width> entries(const ChildBoxes& boxes) const {
    std::array<double, bvh_width> first{};
    std::array<double, bvh_width> last;
    last.fill(1);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const float* const near = is_falling_[axis] ? boxes.maxes(axis) : boxes.mins(axis);
      const float* const far = is_falling_[axis] ? boxes.mins(axis) : boxes.maxes(axis);
      for (std::size_t slot = 0; slot < bvh_width; ++slot) {
        const double in = (near[slot] - leading_[axis]) * slowness_[axis];
        const double out = (far[slot] - trailing_[axis]) * slowness_[axis];
        first[slot] = in > first[slot] ? in : first[slot];
        last[slot] = out < last[slot] ? out : last[slot];
      }
    }
    for (std::size_t slot = 0; slot < bvh_width; ++slot) {
      first[slot] = first[slot] <= last[slot] ? first[slot] : infinity;
    }
    return first;
  }

 private:
  std::array<bool, 3> is_falling_;
  std::array<double, 3> leading_;
  std::array<double, 3> trailing_;
  std::array<double, 3> slowness_;
};

struct TlasSweep {
  const QueryFrame& frame;
  MaskTest mask_test;
  /// In the world.
  Box start;
  Vec3 motion;
  const double& t_max;
  absl::FunctionRef<void(const InstanceFrame&)> visit;

  void descend(const TlasNode& node) const {
    const NodeTotals& totals = node.totals();
    if (!mask_test.passes(totals.mask)) return;
    const double margin = frame.filter.detail != Detail::surface ? totals.coarse_margin : 0;
    const MovingSlabs slabs(totals.frame.to_frame(grown(start, margin)),
                            motion * totals.frame.scale);
    nearest_first(slabs.entries(node.node().boxes), t_max, [&](std::size_t slot) {
      if (!node.holds_instance(slot)) return descend(node.node_at(slot));
      if (frame.filter.admits(node.instance_at(slot))) visit({frame, node.instance_at(slot)});
    });
  }
};

struct BlasSweep {
  const InstanceFrame& frame;
  const SweptBox& swept;
  const double& t_max;
  const absl::FunctionRef<bool(const OrientedBox&)>* test;
  absl::FunctionRef<void(const Primitive&)> visit;
  std::size_t frame_number = 0;
  const Mesh& mesh = *frame.mesh();
  PlacedFrame placed{frame, mesh.blas().frame(frame_number)};
  MovingSlabs slabs{placed.bound(swept.box, max_norm(swept.motion)),
                    placed.from_query* swept.motion};

  void descend(NodeRef ref) const {
    const Blas& blas = mesh.blas();
    if (ref.kind() == RefKind::leaf) return visit_leaf(blas.leaves()[ref.index()]);
    const Node& node = blas.nodes()[ref.index()];
    if (node.frame_number != frame_number) {
      return BlasSweep{frame, swept, t_max, test, visit, node.frame_number}.descend(ref);
    }
    nearest_first(slabs.entries(node.boxes), t_max, [&](std::size_t slot) {
      if (test == nullptr || (*test)(child_box(frame, blas, node, slot))) {
        descend(node.children[slot]);
      }
    });
  }

  void visit_leaf(const Leaf& leaf) const {
    const std::array<double, bvh_width> entries = slabs.entries(leaf.as_node().boxes);
    for (std::size_t slot = 0; slot < bvh_width; ++slot) {
      if (entries[slot] <= t_max) mesh.prefetch_positions(leaf.numbers[slot]);
    }
    for (std::size_t slot = 0; slot < bvh_width; ++slot) {
      if (entries[slot] <= t_max) visit(mesh.primitive_at(leaf.numbers[slot]));
    }
  }
};

}  // namespace

void for_each_along(const Tlas& tlas, const QueryFrame& frame, const SweptBox& swept,
                    const double& t_max, absl::FunctionRef<void(const InstanceFrame&)> visit) {
  if (tlas.is_empty()) return;
  const Vec3 center = frame.origin + swept.box.center;
  const Vec3 half = row_sums(swept.box.half_sides) + swept.box.slack;
  const double rounding = 0x1p-46 * (max_norm(frame.origin) + max_norm(center) + largest(half) +
                                     max_norm(swept.motion));
  const Box start = grown({center - half, center + half}, rounding);
  TlasSweep{frame, frame.filter.mask_test(tlas.group_bits()), start, swept.motion, t_max, visit}
      .descend(tlas.root());
}

void for_each_along(const InstanceFrame& frame, const SweptBox& swept, const double& t_max,
                    absl::FunctionRef<void(const Primitive&)> visit) {
  BlasSweep{frame, swept, t_max, nullptr, visit}.descend(frame.mesh()->blas().root());
}

void for_each_along(const InstanceFrame& frame, const SweptBox& swept, const double& t_max,
                    absl::FunctionRef<bool(const OrientedBox&)> test,
                    absl::FunctionRef<void(const Primitive&)> visit) {
  BlasSweep{frame, swept, t_max, &test, visit}.descend(frame.mesh()->blas().root());
}

}  // namespace hitscan
