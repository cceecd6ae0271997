#include "core/shapes/ellipsoid.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/math/rounding.h"

namespace hitscan {
namespace {

/// One-sided Jacobi: rotates pairs of axes until they are perpendicular and in order of length, and
/// the columns of `rotation` with them. It keeps short axes accurate beside long ones.
void orthogonalize(Matrix3& axes, Matrix3& rotation, int rank) {
  constexpr int max_sweeps = 16;
  bool has_changed = true;
  for (int sweep = 0; sweep < max_sweeps && std::exchange(has_changed, false); ++sweep) {
    for (int i = 0; i < rank; ++i) {
      for (int j = i + 1; j < rank; ++j) {
        const double first = glm::dot(axes[i], axes[i]);
        const double second = glm::dot(axes[j], axes[j]);
        const double shared = glm::dot(axes[i], axes[j]);
        const bool are_perpendicular =
            std::abs(shared) <= 4 * unit_roundoff * std::sqrt(first * second);
        if (are_perpendicular && first <= second) continue;
        has_changed = true;
        const double half = (second - first) / 2;
        const double root = safe_length({half, shared, 0});
        const Vec3 turn =
            direction_of(half >= 0 ? Vec3(half + root, shared, 0) : Vec3(shared, root - half, 0));
        for (Matrix3* matrix : {&axes, &rotation}) {
          Vec3& a = (*matrix)[i];
          Vec3& b = (*matrix)[j];
          b = turn.y * std::exchange(a, turn.x * a - turn.y * b) + turn.x * b;
        }
      }
    }
  }
}

}  // namespace

Ellipsoid::Ellipsoid(const Vec3& center, const Matrix3& axes, int rank) {
  double size = std::max(max_norm(center), 0x1p-1000);
  for (int i = 0; i < rank; ++i) size = std::max(size, max_norm(axes[i]));
  Matrix3 principal = axes / size;
  orthogonalize(principal, rotation_, rank);
  const double least = glm::dot(principal[0], principal[0]);
  for (int i = 0; i < rank; ++i) {
    gradient_[i] = -glm::dot(principal[i], center / size);
    eigenvalue_gaps_[i] = std::max(glm::dot(principal[i], principal[i]) - least, 0.0);
  }
  // Less than this moves the point by less than rounding, and would slow Newton's method.
  if (std::abs(gradient_.x) < 0x1p-110 * max_norm(gradient_)) gradient_.x = 0;
}

// At a minimum, s = gradient / (eigenvalue gaps + m) for a Lagrange multiplier m: the root of |s| =
// 1 that is next above zero for the nearest point, and next below for the other (Martinez, "Local
// Minimizers of Quadratic Functions on Euclidean Balls and Spheres", 1994). As 1 / |s| is concave
// in m, Newton's method goes straight to it from where |s| >= 1.
Vec3 Ellipsoid::minimum(double side) const {
  constexpr int max_steps = 128;
  double multiplier =
      side > 0 ? largest(magnitudes(gradient_) - eigenvalue_gaps_) : -std::abs(gradient_.x);
  Vec3 s(0);
  for (int step = 0; step < max_steps; ++step) {
    double slope = 0;
    for (int i = 0; i < 3; ++i) {
      const double divisor = eigenvalue_gaps_[i] + multiplier;
      if (divisor == 0) continue;
      s[i] = gradient_[i] / divisor;
      slope += s[i] * s[i] / divisor;
    }
    const double square = glm::dot(s, s);
    const double next = multiplier + (std::sqrt(square) - 1) * square / slope;
    if (!(square > 1 && (next - multiplier) * side > 0)) break;
    multiplier = next;
  }
  // In the plane of symmetry across the shortest axis, two points can be equally near.
  if (gradient_.x == 0 && multiplier == 0)
    s.x = side * std::sqrt(std::max(1 - glm::dot(s, s), 0.0));
  return max_norm(s) > 0 && max_norm(s) < infinity ? direction_of(rotation_ * s) : rotation_[0];
}

}  // namespace hitscan
