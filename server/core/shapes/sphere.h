#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/shapes/equations.h"
#include "core/shapes/patch.h"

namespace hitscan {

struct BoundingVolume;

struct Sphere {
  Vec3 center;
  double radius;

  friend bool operator==(const Sphere&, const Sphere&) = default;
};

// solid.h says what each function gives.

[[nodiscard]] std::optional<BoundingVolume> bounding_volume_of(const Sphere& sphere);

/// A tangent gives one crossing, which is not `front`.
[[nodiscard]] Crossings crossings(const Sphere& sphere, const LocalRay& ray, Sides sides);

[[nodiscard]] std::span<const Feature> features_of(const Sphere& sphere);
[[nodiscard]] std::vector<Patch> patches_of(const Sphere& sphere, Feature feature);
[[nodiscard]] std::vector<Patch> edges_of(const Sphere& sphere);
[[nodiscard]] PatchPolygon polygon_of(const Sphere& sphere, const Patch& patch);
[[nodiscard]] Vec3 normal_at(const Sphere& sphere, Feature feature, const Vec3& point);

[[nodiscard]] RoundSurface round_surface_of(const Sphere& sphere, Feature feature);
[[nodiscard]] double chord_error_of(const Sphere& sphere, const Patch& patch);
void subdivide(const Sphere& sphere, const Patch& patch, std::vector<Patch>& patches);
[[nodiscard]] Vec3 closest_point_on(const Sphere& sphere, Feature feature, const Vec3& point);

template <class Number>
[[nodiscard]] Quadratic<Number> quadratic(const Sphere& sphere, Feature /*feature*/,
                                          const RayIn<Number>& ray) {
  const Number radius = ray.magnify(sphere.radius);
  return {ray.from(sphere.center), ray.direction(), radius * radius};
}

template <class Number>
[[nodiscard]] Fraction<Number> t_of_crossing(const Sphere& sphere, Feature feature,
                                             const RayIn<Number>& ray) {
  return quadratic(sphere, feature, ray).root(feature);
}

template <class Number>
[[nodiscard]] Vector<Number> outward(const Sphere& sphere, Feature feature,
                                     const RayIn<Number>& ray) {
  return quadratic(sphere, feature, ray).offset_at(feature);
}

}  // namespace hitscan
