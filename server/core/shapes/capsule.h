#pragma once

#include "core/shapes/cylinder.h"
#include "core/shapes/sphere.h"

namespace hitscan {

/// The points within `radius` of a segment. With equal ends it is a sphere.
struct Capsule {
  Vec3 start;
  Vec3 end;
  double radius;

  friend bool operator==(const Capsule&, const Capsule&) = default;
};

/// Calls `use` with the sphere or cylinder on whose curved surface a feature lies.
template <class Use>
auto with_part(const Capsule& capsule, Feature feature, const Use& use) {
  const auto& [start, end, radius] = capsule;
  if (!is_hemisphere(feature)) return use(Cylinder{start, end, radius});
  return use(Sphere{feature < Feature::end_near ? start : end, radius});
}

/// The unit vector from a hemisphere's centre to its pole.
[[nodiscard]] Vec3 pole_of(const Capsule& capsule, Feature hemisphere);

// solid.h says what each function gives.

[[nodiscard]] std::optional<BoundingVolume> bounding_volume_of(const Capsule& capsule);

/// A seam belongs to its hemisphere. A tangent gives one crossing, which is not `front`; a ray
/// along the side gives one such at each seam.
[[nodiscard]] Crossings crossings(const Capsule& capsule, const LocalRay& ray, Sides sides);

[[nodiscard]] std::span<const Feature> features_of(const Capsule& capsule);
[[nodiscard]] std::vector<Patch> patches_of(const Capsule& capsule, Feature feature);
[[nodiscard]] std::vector<Patch> edges_of(const Capsule& capsule);
[[nodiscard]] PatchPolygon polygon_of(const Capsule& capsule, const Patch& patch);
[[nodiscard]] Vec3 normal_at(const Capsule& capsule, Feature feature, const Vec3& point);

[[nodiscard]] RoundSurface round_surface_of(const Capsule& capsule, Feature feature);
[[nodiscard]] double chord_error_of(const Capsule& capsule, const Patch& patch);
void subdivide(const Capsule& capsule, const Patch& patch, std::vector<Patch>& patches);
[[nodiscard]] Vec3 closest_point_on(const Capsule& capsule, Feature feature, const Vec3& point);

template <class Number>
[[nodiscard]] Quadratic<Number> quadratic(const Capsule& capsule, Feature feature,
                                          const RayIn<Number>& ray) {
  return with_part(capsule, feature,
                   [&](const auto& part) { return quadratic(part, side_of(feature), ray); });
}

template <class Number>
[[nodiscard]] Fraction<Number> t_of_crossing(const Capsule& capsule, Feature feature,
                                             const RayIn<Number>& ray) {
  return quadratic(capsule, feature, ray).root(side_of(feature));
}

template <class Number>
[[nodiscard]] Vector<Number> outward(const Capsule& capsule, Feature feature,
                                     const RayIn<Number>& ray) {
  return with_part(capsule, feature,
                   [&](const auto& part) { return outward(part, side_of(feature), ray); });
}

}  // namespace hitscan
