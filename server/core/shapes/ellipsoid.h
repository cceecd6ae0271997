#pragma once

#include "core/math/vector.h"

namespace hitscan {

/// The points center + axes * s, for unit vectors s. With a rank of 2 it is an ellipse: the last
/// axis is not used, and each s lies in the plane of x and y. The axes need not be perpendicular.
class Ellipsoid {
 public:
  Ellipsoid(const Vec3& center, const Matrix3& axes, int rank);

  /// The s of the point nearest the origin.
  [[nodiscard]] Vec3 nearest() const { return minimum(1); }

  /// The s of the one other point at which the distance can have a local minimum. If it has none,
  /// any s.
  [[nodiscard]] Vec3 second_nearest() const { return minimum(-1); }

 private:
  [[nodiscard]] Vec3 minimum(double side) const;

  /// Takes s from the principal axes, shortest first, to the given ones.
  Matrix3 rotation_{1};
  /// Of half the squared distance, as a quadratic in s along the principal axes: its negated
  /// gradient at 0, and how far each eigenvalue of its Hessian is above the least.
  Vec3 gradient_{0};
  Vec3 eigenvalue_gaps_{0};
};

}  // namespace hitscan
