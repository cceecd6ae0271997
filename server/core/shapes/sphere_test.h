#pragma once

#include <cmath>
#include <optional>

#include "core/shapes/sphere.h"

namespace hitscan {

/// When plain doubles give the crossings of a sphere.
///
/// They take the same steps as filtered doubles in `round_crossings`, and so give the same bits
/// whenever those leave no doubt, which these conditions ensure. Write S for the distance to the
/// centre, R for the radius and D for the speed. With each component of the direction off by no
/// more than u of itself, and of the origin by 2 u S, the running errors are at most
///
///     discriminant   35 u R S D^2, so its sign is sure beyond the clearance
///     spread         1140 u S / D, since the spread is at least R / 32 D
///     far            4620 u of itself, since it is at least S / 4 D
///     near           240 u more, for c
///
/// and `t_tolerance` is 8192 u.
struct PlainSphere {
  /// The discriminant is farther from zero than this share of D^2 R^2.
  static constexpr double clearance = 0x1p-10;
  /// R^2 is at least this share of S^2.
  static constexpr double least_radius_squared = 0x1p-60;
  /// So is c = S^2 - R^2: the ray starts well outside.
  static constexpr double least_c = 1.0 / 16;
  /// With S^2 at least this, nothing underflows.
  static constexpr double least_distance_squared = 0x1p-200;
  /// S is at least this many times the origin's error.
  static constexpr double least_distance_in_errors = 1 / (2 * unit_roundoff);

  /// Empty unless the conditions hold, and the sphere is missed or lies ahead.
  [[nodiscard]] static std::optional<Crossings> crossings(const Sphere& sphere,
                                                          const LocalRay& ray) {
    if (!ray.transform->only_translates()) return std::nullopt;
    const Vec3 start = ray.origin - sphere.center;
    const double distance_squared = glm::dot(start, start);
    const double radius_squared = sphere.radius * sphere.radius;
    const double a = glm::dot(ray.direction, ray.direction);
    const double b = glm::dot(start, ray.direction);
    const double c = distance_squared - radius_squared;
    const Vec3 moment = glm::cross(start, ray.direction);
    const double discriminant = a * radius_squared - glm::dot(moment, moment);
    const double least_distance = largest(ray.origin_error) * least_distance_in_errors;
    if (!(distance_squared >= std::max(least_distance * least_distance, least_distance_squared) &&
          radius_squared >= distance_squared * least_radius_squared &&
          c >= distance_squared * least_c &&
          std::abs(discriminant) > a * radius_squared * clearance)) {
      return std::nullopt;
    }
    Crossings found;
    if (discriminant < 0) return found;
    if (b > 0) return std::nullopt;
    const double far = -b / a + std::sqrt(discriminant / (a * a));
    found.add({c / (a * far), Feature::near_side, true});
    found.add({far, Feature::far_side, false});
    return found;
  }
};

}  // namespace hitscan
