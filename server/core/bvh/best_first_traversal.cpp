#include "core/bvh/best_first_traversal.h"

#include <algorithm>
#include <array>

#include "core/bvh/nodes/child_boxes.h"
#include "core/bvh/nodes/nearest_first.h"

namespace hitscan {

struct BestFirstTraversal::Pending {
  /// Null for a node of the TLAS.
  const Instance* instance;
  /// Once the instance has been entered, into its BLAS.
  NodeRef ref;
  double bound = 0;

  bool operator<(const Pending& other) const { return bound > other.bound; }
};

BestFirstTraversal::BestFirstTraversal(const Tlas& tlas, const QueryFrame& frame,
                                       BestFirstQuery& query)
    : tlas_(tlas),
      frame_(frame),
      query_(query),
      mask_test_(frame.filter.mask_test(tlas.group_bits())) {
  if (!tlas.is_empty()) open(tlas.root());
}

BestFirstTraversal::~BestFirstTraversal() = default;

bool BestFirstTraversal::step(double limit) {
  if (pending_.empty() || pending_.front().bound > limit) return false;
  std::ranges::pop_heap(pending_, std::less());
  const Pending next = pending_.back();
  pending_.pop_back();
  const RefKind kind = next.ref.kind();
  if (next.instance == nullptr) {
    open({tlas_.root().arrays, next.ref});
    return true;
  }
  const Instance& instance = *next.instance;
  if (!query_.wants(instance)) return true;
  const InstanceFrame frame(frame_, instance);
  if (kind == RefKind::primitive) {
    query_.visit(frame, frame.mesh()->primitive_at(next.ref.index()));
  } else if (kind != RefKind::instance || (frame_.filter.admits(instance) && query_.enter(frame))) {
    open(frame, next);
  }
  return true;
}

void BestFirstTraversal::push(const OrientedBox& box, Pending pending) {
  pending.bound = frame_.clips_all_of(box) ? infinity : query_.lower_bound(box);
  if (pending.bound == infinity) return;
  pending_.push_back(pending);
  std::ranges::push_heap(pending_, std::less());
}

void BestFirstTraversal::open(const TlasNode& node) {
  for (std::size_t slot = 0; slot < bvh_width; ++slot) {
    if (!node.may_pass(slot, mask_test_)) continue;
    const Instance* const instance = node.holds_instance(slot) ? &node.instance_at(slot) : nullptr;
    push(child_box(frame_, node, slot), {instance, node.node().children[slot]});
  }
}

void BestFirstTraversal::open(const InstanceFrame& frame, const Pending& pending) {
  const Blas& blas = frame.mesh()->blas();
  const Node node = blas.open(pending.ref.kind() == RefKind::instance ? blas.root() : pending.ref);
  for (std::size_t slot = 0; slot < bvh_width; ++slot) {
    if (!node.boxes.has(slot)) continue;
    push(child_box(frame, blas, node, slot), {pending.instance, node.children[slot]});
  }
}

namespace {

/// The origin of a query's frame, in one of a BLAS.
PointInFrame origin_in(const BlasFrame& blas, const InstanceFrame& frame) {
  const auto& [origin, scale] = blas.unrotated;
  const Vec3 point = blas.to_frame(frame.local_origin());
  // A rotation rounds more, and gathers the errors of all three axes.
  const double slack =
      (blas.rotation ? 8 : 1) * (4 * unit_roundoff * max_norm(point) +
                                 scale * frame.local_rounding(max_norm(origin) + 1 / scale));
  if (frame.instance().transform().only_translates()) {
    return {point, slack, Vec3(std::max((1 - 0x1p-41) / scale, 0x1p-1000))};
  }
  // A step along each axis has its own length. Where the axes are not square, steps can cancel:
  // by the least eigenvalue of their cosines, which each of these two bounds from below.
  const Matrix3 m = blas.along_axes(frame.linear());
  const Vec3 lengths(safe_length(m[0]), safe_length(m[1]), safe_length(m[2]));
  const Matrix3 axes{m[0] / lengths.x, m[1] / lengths.y, m[2] / lengths.z};
  const double volume = glm::dot(axes[0], glm::cross(axes[1], axes[2]));
  const double squareness =
      std::max(2 - largest(row_sums(glm::transpose(axes) * axes)), volume * volume / 2.25);
  const double unit = std::sqrt(std::max(squareness - 0x1p-40, 0.0)) / scale;
  return {point, slack, glm::max(lengths * unit, 0x1p-1000)};
}

struct TlasPointQuery {
  const QueryFrame& frame;
  MaskTest mask_test;
  const double& radius;
  absl::FunctionRef<void(const InstanceFrame&)> visit;
  std::size_t rejected_count = 0;

  void descend(const TlasNode& node) {
    if (!mask_test.passes(node.totals().mask)) return;
    std::array<double, bvh_width> distances;
    for (std::size_t slot = 0; slot < bvh_width; ++slot) {
      // A little less, since the distance of what the box holds is rounded too.
      distances[slot] = node.has(slot)
                            ? distance_to(node.world_box_at(slot), frame.origin) * (1 - 0x1p-40)
                            : infinity;
    }
    nearest_first(distances, radius, [&](std::size_t slot) {
      if (!frame.clip_planes.empty() && frame.clips_all_of(child_box(frame, node, slot))) return;
      if (!node.holds_instance(slot)) return descend(node.node_at(slot));
      const Instance& instance = node.instance_at(slot);
      if (frame.filter.admits(instance)) return visit({frame, instance});
      ++rejected_count;
    });
  }
};

struct BlasPointQuery {
  const InstanceFrame& frame;
  const Blas& blas;
  const double& squared_radius;
  absl::FunctionRef<void(const Primitive&)> visit;
  std::size_t frame_number = 0;
  PointInFrame point = origin_in(blas.frame(frame_number), frame);

  void descend(NodeRef ref) const {
    if (ref.kind() == RefKind::leaf) return visit_leaf(blas.leaves()[ref.index()]);
    const Node& node = blas.nodes()[ref.index()];
    if (node.frame_number != frame_number) {
      return BlasPointQuery{frame, blas, squared_radius, visit, node.frame_number}.descend(ref);
    }
    const QueryFrame& query = frame.query_frame();
    SlotKeys squares;
    const SlotMask slots = slots_within(node, point, squared_radius, squares);
    nearest_first(slots, squares, squared_radius, [&](std::size_t slot) {
      if (query.clip_planes.empty() || !query.clips_all_of(child_box(frame, blas, node, slot))) {
        descend(node.children[slot]);
      }
    });
  }

  void visit_leaf(const Leaf& leaf) const {
    SlotKeys squares;
    const SlotMask slots = slots_within(leaf, point, squared_radius, squares);
    for (SlotMask rest = slots; rest != 0; rest &= rest - 1) {
      frame.mesh()->prefetch_positions(leaf.numbers[std::countr_zero(rest)]);
    }
    nearest_first(slots, squares, squared_radius,
                  [&](std::size_t slot) { visit(frame.mesh()->primitive_at(leaf.numbers[slot])); });
  }
};

}  // namespace

std::size_t for_each_within(const Tlas& tlas, const QueryFrame& frame, const double& radius,
                            absl::FunctionRef<void(const InstanceFrame&)> visit) {
  TlasPointQuery query{frame, frame.filter.mask_test(tlas.group_bits()), radius, visit};
  if (!tlas.is_empty()) query.descend(tlas.root());
  return query.rejected_count;
}

void for_each_within(const InstanceFrame& frame, const double& squared_radius,
                     absl::FunctionRef<void(const Primitive&)> visit) {
  const Blas& blas = frame.mesh()->blas();
  BlasPointQuery{frame, blas, squared_radius, visit}.descend(blas.root());
}

}  // namespace hitscan
