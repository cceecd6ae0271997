#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <optional>

#include "core/shapes/triangle.h"

namespace hitscan {

/// Bounds on the rounding in `TriangleTest`.
///
/// Each quantity is a triple product: six terms, each a product of one component from each of three
/// vectors, and each rounded five times. Write S, D and E for the max norms of origin - a, the
/// direction and an edge; s and d for the errors of the local origin and direction. An edge and
/// origin - a are rounded once more. So, to first order, the errors are
///
///     u and v     6 E (s (D + d) + S (d + 7uD))
///     total       6 E E (d + 7uD)
///     height      6 E E (s + 8uS)
///
/// and w = total - u - v adds 2u of each of its terms. Taking 7 for 6 and 10u throughout covers
/// that, the higher orders, and the rounding of the bound itself.
class WeightErrors {
 public:
  WeightErrors() = default;

  /// From s, D and d, or anything greater.
  WeightErrors(double origin_error, double length, double length_error)
      : origin_term_(7 * origin_error),
        direction_term_(7 * (length_error + 10 * unit_roundoff * length)),
        moment_term_(origin_term_ * (length + length_error)) {}

  // Each takes the max norms of the two edges, and of origin - a.
  [[nodiscard]] double of_total(double ab, double ac) const {
    return ab * ac * direction_term_ + underflow;
  }
  [[nodiscard]] double of_weights(double ab, double ac, double offset) const {
    return of_total(ab, ac) + 2 * std::max(ab, ac) * (moment_term_ + offset * direction_term_);
  }
  [[nodiscard]] double of_height(double ab, double ac, double offset) const {
    return ab * ac * (origin_term_ + 70 * unit_roundoff * offset) + underflow;
  }

 private:
  /// What a product can lose to underflow, times the largest factor that can follow: 2^210.
  static constexpr double underflow = 0x1p-850;

  double origin_term_;
  double direction_term_;
  double moment_term_;
};

/// One ray against many triangles. Plain doubles with an error bound settle nearly all of them,
/// and the rest go to the exact `crossing`.
class TriangleTest {
 public:
  /// What the numerator and the denominator of t may each be off by.
  static constexpr double error_share = 0.49 * t_tolerance;

  /// `ray` outlives this.
  [[gnu::always_inline]] explicit TriangleTest(const LocalRay& ray)
      : ray_(&ray),
        errors_(largest(ray.origin_error), max_norm(ray.direction), largest(ray.direction_error)) {}

  /// Calls `on_crossing` if the ray meets the triangle.
  void operator()(const Triangle& triangle,
                  const std::invocable<const Crossing&> auto& on_crossing) const {
    const Vec3 ab = triangle.b - triangle.a;
    const Vec3 ac = triangle.c - triangle.a;
    const Vec3 offset = ray_->origin - triangle.a;
    const Vec3 normal = glm::cross(ab, ac);
    const Vec3 moment = glm::cross(offset, ray_->direction);
    const double total = glm::dot(ray_->direction, normal);
    const double u = -glm::dot(moment, ac);
    const double v = glm::dot(moment, ab);
    const double w = total - u - v;

    const double ab_size = max_norm(ab);
    const double ac_size = max_norm(ac);
    const double offset_size = max_norm(offset);
    const double weight_error = errors_.of_weights(ab_size, ac_size, offset_size);

    const double least = smallest({u, v, w});
    const double most = largest({u, v, w});
    // How far the weights are from all having one sign: positive for a miss.
    const double sign_margin = std::min(-least, most);
    if (sign_margin > weight_error) return;

    const double height = glm::dot(offset, normal);

    if (sign_margin < -weight_error &&
        errors_.of_total(ab_size, ac_size) <= error_share * std::abs(total) &&
        errors_.of_height(ab_size, ac_size, offset_size) <= error_share * std::abs(height))
        [[likely]] {
      const double t = -height / total;
      if (t > 0) on_crossing({t, Feature::whole, total < 0});
    } else if (const std::optional<Crossing> exact = crossing(Triangle(triangle), *ray_)) {
      on_crossing(*exact);
    }
  }

 private:
  const LocalRay* ray_;
  WeightErrors errors_;
};

}  // namespace hitscan
