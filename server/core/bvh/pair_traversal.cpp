#include "core/bvh/pair_traversal.h"

#include "core/bvh/nodes/box_in_frame.h"
#include "core/bvh/nodes/child_boxes.h"
#include "core/bvh/nodes/nearest_first.h"

namespace hitscan {
namespace {

/// A node, a leaf or a primitive of a BLAS, or a whole solid.
struct Subtree {
  [[nodiscard]] bool opens() const {
    return ref.kind() == RefKind::blas_node || ref.kind() == RefKind::leaf;
  }
  [[nodiscard]] double size() const { return largest(row_sums(box.half_sides)); }

  NodeRef ref;
  OrientedBox box;
};

class PairTraversal {
 public:
  PairTraversal(const InstanceFrame& a, const InstanceFrame& b, PairQuery& query)
      : frames_{&a, &b}, query_(query) {}

  void descend(const Subtree& a, const Subtree& b) {
    if (a.opens() && (!b.opens() || a.size() >= b.size())) return open(0, a, b);
    if (b.opens()) return open(1, b, a);
    const std::optional<Primitive> of_a = primitive_of(0, a);
    const std::optional<Primitive> of_b = primitive_of(1, b);
    query_.visit(of_a ? &*of_a : nullptr, of_b ? &*of_b : nullptr);
  }

 private:
  [[nodiscard]] std::optional<Primitive> primitive_of(std::size_t side, const Subtree& end) const {
    if (end.ref.kind() != RefKind::primitive) return std::nullopt;
    return frames_[side]->mesh()->primitive_at(end.ref.index());
  }

  void open(std::size_t side, const Subtree& own, const Subtree& other) {
    const Blas& blas = frames_[side]->mesh()->blas();
    if (own.ref.kind() == RefKind::leaf) return open(side, blas.open(own.ref), other);
    open(side, blas.nodes()[own.ref.index()], other);
  }

  void open(std::size_t side, const Node& node, const Subtree& other) {
    const InstanceFrame& frame = *frames_[side];
    const Blas& blas = frame.mesh()->blas();
    std::optional<ToBlasFrame>& to_frame = to_frames_[side];
    if (!to_frame || to_frame->frame_number() != node.frame_number) {
      to_frame.emplace(frame, blas, node.frame_number);
    }
    const Box near = to_frame->bound(other.box, std::min(query_.reach, 8 * limits::coordinate));

    std::array<double, bvh_width> keys{};
    for (int axis = 0; axis < 3; ++axis) {
      const double low = component(near.min, axis);
      const double high = component(near.max, axis);
      for (std::size_t slot = 0; slot < bvh_width; ++slot) {
        keys[slot] = node.boxes.mins(axis)[slot] <= high ? keys[slot] : infinity;
        keys[slot] = node.boxes.maxes(axis)[slot] >= low ? keys[slot] : infinity;
      }
    }
    std::array<Subtree, bvh_width> children;
    for (std::size_t slot = 0; slot < bvh_width; ++slot) {
      if (keys[slot] != 0) continue;
      const Subtree& child =
          children[slot] = {node.children[slot], child_box(frame, blas, node, slot)};
      keys[slot] = frame.query_frame().clips_all_of(child.box)
                       ? infinity
                       : query_.lower_bound(child.box, other.box);
    }
    nearest_first(keys, query_.bound, [&](std::size_t slot) {
      side == 0 ? descend(children[slot], other) : descend(other, children[slot]);
    });
  }

  std::array<const InstanceFrame*, 2> frames_;
  /// To the frame of the last node that was opened on each side.
  std::array<std::optional<ToBlasFrame>, 2> to_frames_;
  PairQuery& query_;
};

Subtree root_of(const InstanceFrame& frame) {
  const Mesh* const mesh = frame.mesh();
  return {mesh != nullptr ? mesh->blas().root() : NodeRef(RefKind::instance),
          oriented_bounds_of(frame)};
}

}  // namespace

void for_each_pair(const InstanceFrame& a, const InstanceFrame& b, PairQuery& query) {
  PairTraversal(a, b, query).descend(root_of(a), root_of(b));
}

OrientedBox oriented_bounds_of(const InstanceFrame& frame) {
  const Box box = frame.instance().bounding_volume().box;
  const Vec3 half = (box.max - box.min) * 0.5;
  const Matrix3& linear = frame.linear();
  return {frame.vertex(box.center()).at,
          {linear[0] * half.x, linear[1] * half.y, linear[2] * half.z},
          0x1p-46 * frame.magnitude(max_norm(box))};
}

}  // namespace hitscan
