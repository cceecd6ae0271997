#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/shapes/bounding_volume.h"
#include "core/shapes/equations.h"
#include "core/shapes/patch.h"

namespace hitscan {

/// Closed at both ends.
struct Cylinder {
  Vec3 start;
  Vec3 end;
  double radius;

  friend bool operator==(const Cylinder&, const Cylinder&) = default;
};

// solid.h says what each function gives.

[[nodiscard]] std::optional<BoundingVolume> bounding_volume_of(const Cylinder& cylinder);

/// A rim belongs to its cap. A tangent gives one crossing, which is not `front`.
[[nodiscard]] Crossings crossings(const Cylinder& cylinder, const LocalRay& ray, Sides sides);

[[nodiscard]] std::span<const Feature> features_of(const Cylinder& cylinder);
[[nodiscard]] std::vector<Patch> patches_of(const Cylinder& cylinder, Feature feature);
[[nodiscard]] std::vector<Patch> edges_of(const Cylinder& cylinder);
[[nodiscard]] PatchPolygon polygon_of(const Cylinder& cylinder, const Patch& patch);
[[nodiscard]] Vec3 normal_at(const Cylinder& cylinder, Feature feature, const Vec3& point);

[[nodiscard]] RoundSurface round_surface_of(const Cylinder& cylinder, Feature feature);
[[nodiscard]] double chord_error_of(const Cylinder& cylinder, const Patch& patch);
void subdivide(const Cylinder& cylinder, const Patch& patch, std::vector<Patch>& patches);
[[nodiscard]] Vec3 closest_point_on(const Cylinder& cylinder, Feature feature, const Vec3& point);

/// The cross product with the axis turns the side into a circle.
template <class Number>
[[nodiscard]] Quadratic<Number> quadratic(const Cylinder& cylinder, Feature /*feature*/,
                                          const RayIn<Number>& ray) {
  const Vector<Number> axis = between<Number>(cylinder.start, cylinder.end);
  const Number radius = ray.magnify(cylinder.radius);
  return {cross(ray.from(cylinder.start), axis), cross(ray.direction(), axis),
          radius * radius * dot(axis, axis)};
}

template <class Number>
[[nodiscard]] Fraction<Number> t_of_crossing(const Cylinder& cylinder, Feature feature,
                                             const RayIn<Number>& ray) {
  if (feature != Feature::start_cap && feature != Feature::end_cap)
    return quadratic(cylinder, feature, ray).root(feature);
  return meet_plane(feature == Feature::start_cap ? cylinder.start : cylinder.end,
                    between<Number>(cylinder.start, cylinder.end), ray);
}

template <class Number>
[[nodiscard]] Vector<Number> outward(const Cylinder& cylinder, Feature feature,
                                     const RayIn<Number>& ray) {
  Vector<Number> axis = between<Number>(cylinder.start, cylinder.end);
  if (feature == Feature::start_cap) return -axis;
  if (feature == Feature::end_cap) return axis;
  return cross(axis, quadratic(cylinder, feature, ray).offset_at(feature));
}

}  // namespace hitscan
