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
  /// Along each principal axis: minus its dot product with the centre, and by how much its square
  /// exceeds the shortest one's.
  Vec3 pulls_{0};
  Vec3 excesses_{0};
};

}  // namespace hitscan
