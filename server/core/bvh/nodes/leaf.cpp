#include "core/bvh/nodes/leaf.h"

#include <algorithm>
#include <limits>

namespace hitscan {

Box Leaf::fill(std::span<const Triangle> triangles,
               std::span<const std::uint32_t> primitive_numbers) {
  steps = {};
  Box bounds;
  for (const Triangle& triangle : triangles) bounds = join(bounds, bounds_of(triangle));
  // The margins keep every corner on the grid, however its origin and step are rounded.
  bounds = Frame::padded(bounds);
  const glm::vec3 low(bounds.min);
  origin = {low.x, low.y, low.z};
  steps_per_unit = static_cast<float>(
      1 / std::max(largest(bounds.max - bounds.min) / 65535, least_step * max_norm(bounds)));

  numbers.fill(no_primitive);
  for (std::size_t slot = 0; slot < triangles.size(); ++slot) {
    numbers[slot] = primitive_numbers[slot];
    const auto& [a, b, c] = triangles[slot];
    for (std::size_t corner = 0; const Vec3* point : {&a, &b, &c}) {
      const glm::u16vec3 nearest((*point - Vec3(low)) * double{steps_per_unit} + 0.5);
      steps[0][corner][slot] = nearest.x;
      steps[1][corner][slot] = nearest.y;
      steps[2][corner++][slot] = nearest.z;
    }
  }
  return bounds;
}

Node Leaf::as_node() const {
  constexpr float margin = corner_error + 0.5F;
  constexpr float beyond = std::numeric_limits<float>::infinity();
  const float step = 1 / steps_per_unit;
  Node node;
  std::array<float, bvh_width> margins;
  for (std::size_t slot = 0; slot < bvh_width; ++slot) {
    node.children[slot] = NodeRef(RefKind::primitive, numbers[slot]);
    margins[slot] = numbers[slot] != no_primitive ? margin : -beyond;
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto& [a, b, c] = steps[axis];
    for (std::size_t slot = 0; slot < bvh_width; ++slot) {
      const std::uint16_t lower = std::min(a[slot], b[slot]);
      const std::uint16_t higher = std::max(a[slot], b[slot]);
      const float low = std::min(lower, c[slot]);
      const float high = std::max(higher, c[slot]);
      float* const planes = &node.boxes.planes[axis * bvh_width + slot];
      planes[0] = origin[axis] + (low - margins[slot]) * step;
      planes[3 * bvh_width] = origin[axis] + (high + margins[slot]) * step;
    }
  }
  return node;
}

}  // namespace hitscan
