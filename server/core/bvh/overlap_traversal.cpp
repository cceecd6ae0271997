#include "core/bvh/overlap_traversal.h"

#include "core/bvh/nodes/child_boxes.h"
#include "core/bvh/nodes/placed_frame.h"
#include "core/bvh/nodes/slot_tests.h"

namespace hitscan {
namespace {

struct TlasOverlap {
  const QueryFrame& frame;
  MaskTest mask_test;
  absl::FunctionRef<Overlap(const OrientedBox&)> test;
  absl::FunctionRef<void(const InstanceFrame&, bool)> visit;

  [[nodiscard]] Overlap overlap_of(const OrientedBox& box) const {
    const Overlap overlap = frame.clips_all_of(box) ? Overlap::none : test(box);
    return overlap == Overlap::all && !frame.clips_none_of(box) ? Overlap::some : overlap;
  }

  void descend(const TlasNode& node, bool is_inside) const {
    for (std::size_t slot = 0; slot < bvh_width; ++slot) {
      if (!node.may_pass(slot, mask_test)) continue;
      const Overlap overlap = is_inside ? Overlap::all : overlap_of(child_box(frame, node, slot));
      if (overlap == Overlap::none) continue;
      if (!node.holds_instance(slot)) {
        descend(node.node_at(slot), overlap == Overlap::all);
      } else if (frame.filter.admits(node.instance_at(slot))) {
        visit({frame, node.instance_at(slot)}, overlap == Overlap::all);
      }
    }
  }
};

struct BlasOverlap {
  const InstanceFrame& frame;
  const Blas& blas;
  absl::FunctionRef<bool(const OrientedBox&)> test;
  absl::FunctionRef<bool(const Primitive&)> visit;

  [[nodiscard]] bool descend(NodeRef ref) const {
    if (ref.kind() == RefKind::leaf) return visit_leaf(ref);
    const Node& node = blas.nodes()[ref.index()];
    for (std::size_t slot = 0; slot < bvh_width; ++slot) {
      if (node.boxes.has(slot) && passes(node, slot) && descend(node.children[slot])) return true;
    }
    return false;
  }

  [[nodiscard]] bool visit_leaf(NodeRef ref) const {
    const Leaf& leaf = blas.leaves()[ref.index()];
    const Mesh& mesh = *frame.mesh();
    const std::span numbers = std::span(leaf.numbers).first(leaf.size());
    for (const std::uint32_t number : numbers) mesh.prefetch_positions(number);
    const Node node = blas.open(ref);
    for (std::size_t slot = 0; slot < numbers.size(); ++slot) {
      if (passes(node, slot) && visit(mesh.primitive_at(numbers[slot]))) return true;
    }
    return false;
  }

  [[nodiscard]] bool passes(const Node& node, std::size_t slot) const {
    const OrientedBox box = child_box(frame, blas, node, slot);
    return !frame.query_frame().clips_all_of(box) && test(box);
  }
};

class BlasCut {
 public:
  BlasCut(const InstanceFrame& frame, const Plane& plane, std::size_t frame_number,
          std::vector<std::uint32_t>& numbers)
      : frame_(frame), plane_(plane), frame_number_(frame_number), numbers_(numbers) {
    const PlacedFrame placed(frame, frame.mesh()->blas().frame(frame_number));
    in_frame_ = {plane.normal * placed.to_query, plane.height_of(placed.origin)};
    slack_ =
        0x1p-43 * (max_norm(plane.normal) * placed.magnitude + std::abs(plane.offset)) + 0x1p-900;
  }

  void descend(NodeRef ref) const {
    const Blas& blas = frame_.mesh()->blas();
    if (ref.kind() == RefKind::leaf) {
      const Leaf& leaf = blas.leaves()[ref.index()];
      for (SlotMask rest = slots_across(leaf, in_frame_, slack_); rest != 0; rest &= rest - 1) {
        numbers_.push_back(leaf.numbers[std::countr_zero(rest)]);
      }
      return;
    }
    const Node& node = blas.nodes()[ref.index()];
    if (node.frame_number != frame_number_) {
      return BlasCut(frame_, plane_, node.frame_number, numbers_).descend(ref);
    }
    const SlotMask slots = slots_across(node, in_frame_, slack_);
    for (SlotMask rest = slots; rest != 0; rest &= rest - 1) {
      const auto* const child =
          static_cast<const char*>(blas.address_of(node.children[std::countr_zero(rest)]));
      for (const int offset : {0, 64, 128}) __builtin_prefetch(child + offset);
    }
    for (SlotMask rest = slots; rest != 0; rest &= rest - 1)
      descend(node.children[std::countr_zero(rest)]);
  }

 private:
  const InstanceFrame& frame_;
  const Plane& plane_;
  std::size_t frame_number_;
  std::vector<std::uint32_t>& numbers_;
  Plane in_frame_;
  double slack_;
};

}  // namespace

void for_each_overlapping(const Tlas& tlas, const QueryFrame& frame,
                          absl::FunctionRef<Overlap(const OrientedBox&)> test,
                          absl::FunctionRef<void(const InstanceFrame&, bool)> visit) {
  if (tlas.is_empty()) return;
  TlasOverlap{frame, frame.filter.mask_test(tlas.group_bits()), test, visit}.descend(tlas.root(),
                                                                                     false);
}

bool any_overlapping(const InstanceFrame& frame, absl::FunctionRef<bool(const OrientedBox&)> test,
                     absl::FunctionRef<bool(const Primitive&)> visit) {
  const Blas& blas = frame.mesh()->blas();
  return BlasOverlap{frame, blas, test, visit}.descend(blas.root());
}

std::vector<std::uint32_t> primitives_across(const InstanceFrame& frame, const Plane& plane) {
  std::vector<std::uint32_t> numbers;
  BlasCut(frame, plane, 0, numbers).descend(frame.mesh()->blas().root());
  return numbers;
}

}  // namespace hitscan
