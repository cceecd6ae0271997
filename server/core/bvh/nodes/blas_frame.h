#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <optional>

#include "core/bvh/nodes/frame.h"
#include "core/shapes/triangle.h"

namespace hitscan {

/// Some triangles of a mesh, by their numbers from 0.
struct Triangles {
  std::size_t count;
  absl::FunctionRef<Triangle(std::size_t)> at;
};

/// The frame of a subtree of a BLAS, whose primitives lie within 1 of its origin.
///
/// The axis-aligned boxes of long diagonal slivers overlap, so a ray would meet most of them. In a
/// frame that is rotated to lie along the slivers, they are oriented boxes.
struct BlasFrame {
  /// With its origin among the triangles.
  [[nodiscard]] static BlasFrame around(const Triangles& triangles,
                                        const std::optional<Matrix3>& rotation);

  /// Takes the longest side of a triangle to the x axis, and its plane to that of x and y.
  [[nodiscard]] static Matrix3 rotation_along(const Triangle& triangle);

  [[nodiscard]] Vec3 to_frame(const Vec3& point) const {
    return rotation ? *rotation * unrotated.to_frame(point) : unrotated.to_frame(point);
  }
  [[nodiscard]] Triangle to_frame(const Triangle& triangle) const {
    return {to_frame(triangle.a), to_frame(triangle.b), to_frame(triangle.c)};
  }

  /// `linear`, for vectors along the frame's axes instead of the mesh's.
  [[nodiscard]] Matrix3 along_axes(const Matrix3& linear) const {
    return rotation ? linear * glm::transpose(*rotation) : linear;
  }

  Frame unrotated;
  /// About the origin. It is orthonormal to within 8 u.
  std::optional<Matrix3> rotation;
};

}  // namespace hitscan
