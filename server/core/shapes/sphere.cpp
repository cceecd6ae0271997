#include "core/shapes/sphere.h"

#include <algorithm>
#include <array>

#include "core/shapes/bounding_volume.h"
#include "core/shapes/sphere_test.h"

namespace hitscan {

std::optional<BoundingVolume> bounding_volume_of(const Sphere& sphere) {
  if (sphere.radius == 0) return std::nullopt;
  const Vec3 reach(sphere.radius);
  return BoundingVolume{sum({sphere.center, sphere.center}, {-reach, reach}), sphere};
}

Crossings crossings(const Sphere& sphere, const LocalRay& ray, Sides /*sides*/) {
  if (const std::optional<Crossings> plain = PlainSphere::crossings(sphere, ray)) return *plain;
  return decide([&]<class Number>(Judge<Number>& judge) {
    return round_crossings(judge, quadratic(sphere, Feature::near_side, RayIn<Number>(ray)));
  });
}

std::span<const Feature> features_of(const Sphere& /*sphere*/) {
  static constexpr std::array features{Feature::near_side};
  return features;
}

std::vector<Patch> patches_of(const Sphere& /*sphere*/, Feature feature) {
  std::vector<Patch> octants;
  for (const Vec3& a : {Vec3(1, 0, 0), -Vec3(1, 0, 0)}) {
    for (const Vec3& b : {Vec3(0, 1, 0), -Vec3(0, 1, 0)}) {
      for (const double z : {1, -1}) octants.push_back({feature, a, b, {0, 0, z}});
    }
  }
  return octants;
}

std::vector<Patch> edges_of(const Sphere& /*sphere*/) { return {}; }

PatchPolygon polygon_of(const Sphere& sphere, const Patch& patch) {
  const auto at = [&](const Vec3& spoke) { return sphere.center + spoke * sphere.radius; };
  return {{at(patch.a), at(patch.b), at(patch.c)}, 3};
}

Vec3 normal_at(const Sphere& sphere, Feature /*feature*/, const Vec3& point) {
  return point - sphere.center;
}

RoundSurface round_surface_of(const Sphere& sphere, Feature /*feature*/) {
  return {sphere.center, sphere.radius, max_norm(sphere.center)};
}

// The least circle around a triangle has a radius of at most 1 / sqrt(3) of its longest side.
double chord_error_of(const Sphere& sphere, const Patch& patch) {
  const auto square = [](const Vec3& v) { return glm::dot(v, v); };
  const double longest =
      std::max({square(patch.a - patch.b), square(patch.b - patch.c), square(patch.c - patch.a)});
  return sagitta(sphere.radius, longest / 3);
}

void subdivide(const Sphere& /*sphere*/, const Patch& patch, std::vector<Patch>& patches) {
  const Feature f = patch.feature;
  const Vec3 ab = glm::normalize(patch.a + patch.b);
  const Vec3 bc = glm::normalize(patch.b + patch.c);
  const Vec3 ca = glm::normalize(patch.c + patch.a);
  patches.insert(
      patches.end(),
      {{f, patch.a, ab, ca}, {f, patch.b, bc, ab}, {f, patch.c, ca, bc}, {f, ab, bc, ca}});
}

Vec3 closest_point_on(const Sphere& sphere, Feature feature, const Vec3& point) {
  return sphere.center + round_surface_of(sphere, feature).spoke_toward(point) * sphere.radius;
}

}  // namespace hitscan
