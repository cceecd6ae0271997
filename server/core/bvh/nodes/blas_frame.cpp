#include "core/bvh/nodes/blas_frame.h"

#include <algorithm>

#include <glm/ext/matrix_transform.hpp>

namespace hitscan {

BlasFrame BlasFrame::around(const Triangles& triangles, const std::optional<Matrix3>& rotation) {
  Box bounds;
  for (std::size_t i = 0; i < triangles.count; ++i) {
    bounds = join(bounds, bounds_of(triangles.at(i)));
  }
  Frame frame = Frame::around(bounds, triangles.count, [&](std::size_t i) {
    const auto [a, b, c] = triangles.at(i);
    return (a + b + c) / 3.0;
  });
  // A rotation lengthens a coordinate by up to the root of 3.
  if (rotation) frame.scale /= 2;
  return {frame, rotation};
}

Matrix3 BlasFrame::rotation_along(const Triangle& triangle) {
  const auto& [a, b, c] = triangle;
  const Vec3 x = direction_of(std::ranges::max({b - a, c - b, a - c}, {}, safe_length));
  if (x == Vec3(0)) return glm::identity<Matrix3>();
  Vec3 z = direction_of(glm::cross(direction_of(b - a), direction_of(c - a)));
  // A line has no plane, and rounding can lose that of a sliver.
  if (glm::length(glm::cross(z, x)) < 0.5)
    z = dominant_axis(x) == 2 ? Vec3(1, 0, 0) : Vec3(0, 0, 1);
  const Vec3 y = glm::normalize(glm::cross(z, x));
  return glm::transpose(Matrix3(x, y, glm::cross(x, y)));
}

}  // namespace hitscan
