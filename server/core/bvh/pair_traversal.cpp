#include "core/bvh/pair_traversal.h"

#include "core/bvh/nodes/nearest_first.h"
#include "core/bvh/nodes/placed_frame.h"

namespace hitscan {
namespace {

/// A node, a leaf or a primitive of a BLAS, or a whole solid, in one of its instance's frames.
struct Subtree {
  [[nodiscard]] static Subtree around(NodeRef ref, const Box& box) {
    const Vec3 half = (box.max - box.min) * 0.5;
    return {ref, box.center(), half, largest(half), Matrix3(0), 0};
  }

  [[nodiscard]] static Subtree in(const Node& node, std::size_t slot) {
    return around(node.children[slot], node.boxes[slot]);
  }

  [[nodiscard]] static Subtree in(const Leaf& leaf, std::size_t slot) {
    const double step = 1.0 / leaf.steps_per_unit;
    const auto corner = [&](std::size_t i) {
      const auto& [x, y, z] = leaf.steps;
      return vector_at(leaf.origin.data()) + Vec3(x[i][slot], y[i][slot], z[i][slot]) * step;
    };
    const Vec3 a = corner(0);
    const Vec3 b = corner(1);
    const Vec3 c = corner(2);
    const double error = Leaf::corner_error * step;
    const Vec3 low(smallest({a.x, b.x, c.x}), smallest({a.y, b.y, c.y}), smallest({a.z, b.z, c.z}));
    const Vec3 high(largest({a.x, b.x, c.x}), largest({a.y, b.y, c.y}), largest({a.z, b.z, c.z}));
    const Vec3 half = (high - low) * 0.5 + error;
    return {NodeRef(RefKind::primitive, leaf.numbers[slot]),
            (low + high) * 0.5,
            half,
            largest(half),
            {a, b, c},
            error};
  }

  [[nodiscard]] bool opens() const {
    return ref.kind() == RefKind::blas_node || ref.kind() == RefKind::leaf;
  }

  NodeRef ref;
  Vec3 center;
  Vec3 half;
  double size;
  /// Of a primitive, and how far each coordinate may be off.
  Matrix3 corners;
  double error;
};

/// One instance's side of a traversal, in one of its frames.
struct Side {
  Side(const InstanceFrame& of, const BlasFrame& frame, std::size_t number)
      : instance(&of),
        frame_number(number),
        placed(of, frame),
        unit(largest(row_sums(placed.to_query))) {}

  [[nodiscard]] OrientedBox box_of(const Subtree& subtree) const {
    const Matrix3& m = placed.to_query;
    const Vec3& half = subtree.half;
    return {placed.origin + m * subtree.center,
            {m[0] * half.x, m[1] * half.y, m[2] * half.z},
            0x1p-45 * placed.magnitude};
  }

  const InstanceFrame* instance;
  std::size_t frame_number;
  PlacedFrame placed;
  /// About the length in the world of a unit of the frame.
  double unit;
};

/// Takes subtrees from one side's frame to the other's.
class Mapping {
 public:
  Mapping(const PlacedFrame& from, const PlacedFrame& to)
      : linear_(to.from_query * from.to_query),
        shift_(to.from_query * (from.origin - to.origin)),
        normals_(glm::transpose(from.from_query * to.to_query)),
        stretch_(row_sums(linear_)),
        world_stretch_(to.stretch + to.rounding),
        rounding_(4 * to.rounding * (from.magnitude + to.magnitude)) {}

  /// Grown by `reach` in the world.
  [[nodiscard]] HullInFrame hull_of(const Subtree& subtree, double reach) const {
    const Vec3 slack = world_stretch_ * reach + stretch_ * subtree.error + rounding_;
    const Vec3 center = linear_ * subtree.center + shift_;
    if (subtree.ref.kind() == RefKind::primitive) {
      return {center, linear_ * subtree.corners + Matrix3(shift_, shift_, shift_), slack, nullptr};
    }
    const Vec3& half = subtree.half;
    return {
        center, {linear_[0] * half.x, linear_[1] * half.y, linear_[2] * half.z}, slack, &normals_};
  }

 private:
  Matrix3 linear_;
  Vec3 shift_;
  Matrix3 normals_;
  Vec3 stretch_;
  Vec3 world_stretch_;
  double rounding_;
};

/// The part of a traversal that stays in one frame on each side.
class PairTraversal {
 public:
  PairTraversal(const Side& a, const Side& b, PairQuery& query) : sides_{&a, &b}, query_(query) {}

  void descend(const Subtree& a, const Subtree& b) const {
    const bool a_is_larger = a.size * sides_[0]->unit >= b.size * sides_[1]->unit;
    if (a.opens() && (a_is_larger || !b.opens())) return open(0, a.ref, b);
    if (b.opens()) return open(1, b.ref, a);
    const std::optional<Primitive> of_a = primitive_of(0, a);
    const std::optional<Primitive> of_b = primitive_of(1, b);
    query_.visit(of_a ? &*of_a : nullptr, of_b ? &*of_b : nullptr);
  }

 private:
  [[nodiscard]] std::optional<Primitive> primitive_of(std::size_t side, const Subtree& end) const {
    if (end.ref.kind() != RefKind::primitive) return std::nullopt;
    return sides_[side]->instance->mesh()->primitive_at(end.ref.index());
  }

  void open(std::size_t side, NodeRef ref, const Subtree& other) const {
    const InstanceFrame& instance = *sides_[side]->instance;
    const Blas& blas = instance.mesh()->blas();
    if (ref.kind() == RefKind::leaf) return open_slots(side, blas.leaves()[ref.index()], other);
    const Node& node = blas.nodes()[ref.index()];
    if (node.frame_number == sides_[side]->frame_number) return open_slots(side, node, other);
    const Side own(instance, blas.frame(node.frame_number), node.frame_number);
    PairTraversal(side == 0 ? own : *sides_[0], side == 0 ? *sides_[1] : own, query_)
        .open_slots(side, node, other);
  }

  template <class Slots>
  void open_slots(std::size_t side, const Slots& slots, const Subtree& other) const {
    if (!into_[side]) into_[side].emplace(sides_[1 - side]->placed, sides_[side]->placed);
    const HullInFrame hull =
        into_[side]->hull_of(other, std::min(query_.reach, 8 * limits::coordinate));
    SlotMask met = slots_meeting(slots, hull);
    if (met == 0) return;
    const Side& own = *sides_[side];
    const QueryFrame& frame = own.instance->query_frame();
    const bool is_bounded = query_.bound < infinity;
    const OrientedBox other_box = is_bounded ? sides_[1 - side]->box_of(other) : OrientedBox();
    static constexpr double no_bound = infinity;
    SlotKeys keys;
    std::array<Subtree, bvh_width> children;
    for (SlotMask rest = met; rest != 0; rest &= rest - 1) {
      const int slot = std::countr_zero(rest);
      const Subtree& child = children[slot] = Subtree::in(slots, slot);
      const Vec3 between = child.center - hull.center;
      keys[slot] = is_bounded ? query_.lower_bound(own.box_of(child), other_box)
                              : glm::dot(between, between);
      const bool is_clipped = !frame.clip_planes.empty() && frame.clips_all_of(own.box_of(child));
      if (is_clipped || (is_bounded && keys[slot] == infinity)) met &= ~(1U << slot);
    }
    nearest_first(met, keys, is_bounded ? query_.bound : no_bound, [&](std::size_t slot) {
      if (query_.bound == -infinity) return;
      side == 0 ? descend(children[slot], other) : descend(other, children[slot]);
    });
  }

  std::array<const Side*, 2> sides_;
  /// Each is made when it is first needed.
  mutable std::array<std::optional<Mapping>, 2> into_;
  PairQuery& query_;
};

std::pair<Side, Subtree> root_of(const InstanceFrame& instance) {
  const Mesh* const mesh = instance.mesh();
  const Box box = instance.instance().bounding_volume().box;
  const BlasFrame frame =
      mesh != nullptr ? mesh->blas().frame(0) : BlasFrame{Frame::around(box, box.center()), {}};
  return {{instance, frame, 0},
          Subtree::around(mesh != nullptr ? mesh->blas().root() : NodeRef(RefKind::instance),
                          Frame::padded(frame.unrotated.to_frame(box)))};
}

}  // namespace

void for_each_pair(const InstanceFrame& a, const InstanceFrame& b, PairQuery& query) {
  const auto [side_a, root_a] = root_of(a);
  const auto [side_b, root_b] = root_of(b);
  PairTraversal(side_a, side_b, query).descend(root_a, root_b);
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
