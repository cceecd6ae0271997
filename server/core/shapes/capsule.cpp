#include "core/shapes/capsule.h"

#include <algorithm>
#include <array>

namespace hitscan {
namespace {

/// The side's, but with some axis for a capsule with equal ends.
RoundSurface axes_of(const Capsule& capsule) {
  const bool is_sphere = capsule.start == capsule.end;
  const Cylinder side{Vec3(0), is_sphere ? Vec3(0, 0, 1) : capsule.end - capsule.start, 1};
  return round_surface_of(side, Feature::near_side);
}

/// Whether a point of a whole sphere or an endless side is on the capsule. `height` gives the sign
/// of its height along the axis over an end, from that of the ray's origin.
template <class Height, class Number>
bool is_on(Feature feature, const Height& height, const Number& over_start,
           const Number& over_end) {
  if (feature == Feature::start_near) return height(over_start) != Sign::positive;
  if (feature == Feature::end_near) return height(over_end) != Sign::negative;
  return height(over_start) == Sign::positive && height(over_end) == Sign::negative;
}

}  // namespace

Vec3 pole_of(const Capsule& capsule, Feature hemisphere) {
  return hemisphere < Feature::end_near ? -axes_of(capsule).axis : axes_of(capsule).axis;
}

std::optional<BoundingVolume> bounding_volume_of(const Capsule& capsule) {
  if (capsule.radius == 0) return std::nullopt;
  const Box ends = join(Box{capsule.start, capsule.start}, capsule.end);
  const Vec3 reach(capsule.radius);
  return BoundingVolume{sum(ends, {-reach, reach}),
                        {ends.center(), round_up_radius(half_diagonal_of(ends) + capsule.radius)}};
}

Crossings crossings(const Capsule& capsule, const LocalRay& local_ray, Sides /*sides*/) {
  return decide([&]<class Number>(Judge<Number>& judge) {
    const RayIn<Number> ray(local_ray);
    const Vector<Number> axis = between<Number>(capsule.start, capsule.end);
    const Number slope = dot(ray.direction(), axis);
    const Number over_start = dot(ray.from(capsule.start), axis);
    const Number over_end = dot(ray.from(capsule.end), axis);
    // In the order in which the ray passes them.
    std::array parts{Feature::start_near, Feature::near_side, Feature::end_near};
    if (judge.sign(slope) == Sign::negative) std::ranges::reverse(parts);
    Crossings found;
    for (const Feature feature : parts) {
      if (capsule.start == capsule.end && feature != Feature::start_near) continue;
      const Quadratic<Number> equation = quadratic(capsule, feature, ray);
      if (judge.sign(equation.a) == Sign::zero) continue;
      for (const Crossing& crossing : round_crossings(judge, equation)) {
        const auto height = [&](const Number& at_origin) {
          return equation.sign_at(judge, crossing.feature, at_origin, slope);
        };
        if (!is_on(feature, height, over_start, over_end) || found.end() - found.begin() == 2)
          continue;
        const int side = crossing.feature == Feature::near_side ? 0 : 1;
        found.add(
            {crossing.t, static_cast<Feature>(static_cast<int>(feature) + side), crossing.front});
      }
    }
    return found;
  });
}

std::span<const Feature> features_of(const Capsule& capsule) {
  static constexpr std::array features{Feature::start_near, Feature::end_near, Feature::near_side};
  return std::span(features).first(capsule.start == capsule.end ? 2 : 3);
}

std::vector<Patch> patches_of(const Capsule& capsule, Feature feature) {
  const RoundSurface axes = axes_of(capsule);
  const Vec3 pole = is_hemisphere(feature) ? pole_of(capsule, feature) : Vec3(0);
  std::vector<Patch> quadrants;
  for (const Vec3& a : {axes.across, -axes.across}) {
    for (const Vec3& b : {axes.up, -axes.up}) quadrants.push_back({feature, a, b, pole});
  }
  return quadrants;
}

std::vector<Patch> edges_of(const Capsule& /*capsule*/) { return {}; }

PatchPolygon polygon_of(const Capsule& capsule, const Patch& patch) {
  return with_part(capsule, patch.feature,
                   [&](const auto& part) { return polygon_of(part, patch); });
}

Vec3 normal_at(const Capsule& capsule, Feature feature, const Vec3& point) {
  return with_part(capsule, feature,
                   [&](const auto& part) { return normal_at(part, side_of(feature), point); });
}

RoundSurface round_surface_of(const Capsule& capsule, Feature feature) {
  return with_part(capsule, feature,
                   [](const auto& part) { return round_surface_of(part, Feature::near_side); });
}

double chord_error_of(const Capsule& capsule, const Patch& patch) {
  return with_part(capsule, patch.feature,
                   [&](const auto& part) { return chord_error_of(part, patch); });
}

void subdivide(const Capsule& capsule, const Patch& patch, std::vector<Patch>& patches) {
  with_part(capsule, patch.feature, [&](const auto& part) { subdivide(part, patch, patches); });
}

Vec3 closest_point_on(const Capsule& capsule, Feature feature, const Vec3& point) {
  if (is_hemisphere(feature)) {
    const Vec3 center = round_surface_of(capsule, feature).center;
    if (glm::dot(pole_of(capsule, feature), point - center) <= 0) {
      return center + axes_of(capsule).spoke_toward(point - center) * capsule.radius;
    }
  }
  return with_part(capsule, feature, [&](const auto& part) {
    return closest_point_on(part, Feature::near_side, point);
  });
}

}  // namespace hitscan
