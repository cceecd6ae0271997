#include "core/bvh/nodes/blas.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>

namespace hitscan {

Blas::Blas(std::size_t primitive_count, absl::FunctionRef<Triangle(std::size_t)> triangle_at,
           const Box& bounds, const CancellationCheck& check_cancelled)
    : frame_(Frame::around(bounds, primitive_count,
                           [&](std::size_t number) { return triangle_at(number).a; })) {
  const auto box_of = [&](std::size_t number) {
    return frame_.padded(bounds_of(triangle_at(number)));
  };
  BvhBuild build(primitive_count, box_of, check_cancelled);
  root_ = build.root;
  nodes_ = std::move(build.nodes);

  leaves_.resize(build.leaves.size());
  tbb::parallel_for(
      tbb::blocked_range<std::size_t>(0, leaves_.size(), 1024),
      [&](const auto& range) {
        check_cancelled();
        for (std::size_t i = range.begin(); i < range.end(); ++i) {
          const std::span numbers = build.items_of(NodeRef(RefKind::leaf, i));
          std::array<Triangle, bvh_width> triangles;
          std::ranges::transform(numbers, triangles.begin(), triangle_at);
          leaves_[i] = Leaf(frame_, std::span(triangles).first(numbers.size()), numbers);
        }
      },
      tbb::simple_partitioner());
}

Box Blas::bounds_under(const Transform& transform) const {
  const Matrix3& linear = transform.linear();
  const Matrix3 spread{magnitudes(linear[0]), magnitudes(linear[1]), magnitudes(linear[2])};
  Box image;
  const auto add = [&](const Box& box) {
    const Vec3 center = linear * box.center();
    const Vec3 half = spread * ((box.max - box.min) * 0.5);
    image = join(image, {center - half, center + half});
  };
  const Node top = open(root_);
  for (std::size_t slot = 0; slot < bvh_width; ++slot) {
    if (!top.boxes.has(slot)) continue;
    if (top.children[slot].kind() != RefKind::blas_node) {
      add(top.boxes[slot]);
      continue;
    }
    const ChildBoxes& below = nodes_[top.children[slot].index()].boxes;
    for (std::size_t i = 0; i < bvh_width; ++i) {
      if (below.has(i)) add(below[i]);
    }
  }

  // The boxes' own margins cover the rounding so far, and this one that of the frame's origin.
  const Frame placed{linear * frame_.origin + transform.translation(), frame_.scale};
  const double size = largest(spread * magnitudes(frame_.origin) + magnitudes(placed.origin));
  return grown(placed.from_frame(image), 32 * unit_roundoff * size + 0x1p-1000);
}

}  // namespace hitscan
