#include "core/shapes/cylinder.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace hitscan {
namespace {

/// How a ray stands to a cylinder's side, at the point where it meets the plane of a cap.
template <class Number>
struct CapCrossing {
  CapCrossing(Judge<Number>& judge, const Quadratic<Number>& side, Feature cap, Fraction<Number> at)
      : feature(cap), t(std::move(at)) {
    const Vector<Number> offset = point_at(side.start, side.direction, t);
    place = judge.compare(dot(offset, offset), side.radius_squared * t.denominator * t.denominator);
    if (place == Sign::negative) return;
    drift = judge.sign(dot(offset, side.direction)) * judge.sign(t.denominator);
  }

  [[nodiscard]] bool is_on_cap() const { return place != Sign::positive; }

  /// On the rim, and outside the side from there on in the given direction of t.
  [[nodiscard]] bool only_touches(Sign onward) const {
    return place == Sign::zero && drift != -onward;
  }

  Feature feature;
  Fraction<Number> t;
  /// Positive outside the rim.
  Sign place;
  /// Positive where the ray moves away from the axis. Not needed inside the rim.
  Sign drift = Sign::zero;
};

/// For a ray that meets the plane of the `first` cap, and then that of the `second`.
template <class Number>
Crossings capped_crossings(Judge<Number>& judge, const Quadratic<Number>& side,
                           const CapCrossing<Number>& first, const CapCrossing<Number>& second,
                           Sides sides) {
  Crossings found;
  if (!first.is_on_cap() && !second.is_on_cap()) {
    const bool passes_between = first.drift == Sign::negative && second.drift == Sign::positive;
    return passes_between ? round_crossings(judge, side) : found;
  }
  const auto add_side = [&](Feature feature) {
    for (const Crossing& crossing : round_crossings(judge, side)) {
      if (crossing.feature == feature) found.add(crossing);
    }
  };

  if (first.is_on_cap()) {
    found.add({to_t(judge, first.t), first.feature, true});
  } else if (!second.only_touches(Sign::negative) || sides == Sides::front) {
    add_side(Feature::near_side);
  }
  if (second.is_on_cap()) {
    found.add({to_t(judge, second.t), second.feature, false});
  } else if (!first.only_touches(Sign::positive)) {
    add_side(Feature::far_side);
  }
  return found;
}

const Vec3& center_of(const Cylinder& cylinder, Feature cap) {
  return cap == Feature::start_cap ? cylinder.start : cylinder.end;
}

}  // namespace

std::optional<BoundingVolume> bounding_volume_of(const Cylinder& cylinder) {
  if (cylinder.radius == 0 || cylinder.start == cylinder.end) return std::nullopt;

  // Along each axis a cap reaches as far as the radius times the sine of the angle to that axis.
  const Vec3 along = cylinder.end - cylinder.start;
  const Vec3 axis = along / max_norm(along);
  const Vec3 sines =
      Vec3(std::hypot(axis.y, axis.z), std::hypot(axis.z, axis.x), std::hypot(axis.x, axis.y)) /
      glm::length(axis);
  const Vec3 reach = glm::min(sines * (1 + 16 * unit_roundoff), 1.0) * cylinder.radius;

  const Box ends = join(Box{cylinder.start, cylinder.start}, cylinder.end);
  const Vec3 center = ends.center();
  const double half_height = half_diagonal_of(ends);
  return BoundingVolume{sum(ends, {-reach, reach}),
                        {center, round_up_radius(std::hypot(half_height, cylinder.radius))}};
}

Crossings crossings(const Cylinder& cylinder, const LocalRay& local_ray, Sides sides) {
  return decide([&]<class Number>(Judge<Number>& judge) {
    const RayIn<Number> ray(local_ray);
    const Quadratic<Number> side = quadratic(cylinder, Feature::near_side, ray);
    const Fraction<Number> at_start = t_of_crossing(cylinder, Feature::start_cap, ray);
    const Fraction<Number> at_end = t_of_crossing(cylinder, Feature::end_cap, ray);

    const Sign heading = judge.sign(at_start.denominator);
    if (heading == Sign::zero) {
      const bool is_between_caps = judge.sign(at_start.numerator) != Sign::positive &&
                                   judge.sign(at_end.numerator) != Sign::negative;
      return is_between_caps ? round_crossings(judge, side) : Crossings();
    }
    const CapCrossing<Number> start(judge, side, Feature::start_cap, at_start);
    const CapCrossing<Number> end(judge, side, Feature::end_cap, at_end);
    return heading == Sign::positive ? capped_crossings(judge, side, start, end, sides)
                                     : capped_crossings(judge, side, end, start, sides);
  });
}

std::span<const Feature> features_of(const Cylinder& /*cylinder*/) {
  static constexpr std::array features{Feature::near_side, Feature::start_cap, Feature::end_cap};
  return features;
}

std::vector<Patch> patches_of(const Cylinder& cylinder, Feature feature) {
  const RoundSurface side = round_surface_of(cylinder, feature);
  std::vector<Patch> quadrants;
  for (const Vec3& a : {side.across, -side.across}) {
    for (const Vec3& b : {side.up, -side.up}) quadrants.push_back({feature, a, b});
  }
  return quadrants;
}

std::vector<Patch> edges_of(const Cylinder& cylinder) {
  std::vector<Patch> rims;
  for (const Feature cap : {Feature::start_cap, Feature::end_cap}) {
    for (Patch arc : patches_of(cylinder, cap)) {
      arc.neighbour = Feature::near_side;
      rims.push_back(arc);
    }
  }
  return rims;
}

PatchPolygon polygon_of(const Cylinder& cylinder, const Patch& patch) {
  const auto& [start, end, radius] = cylinder;
  const Vec3 a = patch.a * radius;
  const Vec3 b = patch.b * radius;
  if (patch.feature == Feature::near_side) return {{start + a, start + b, end + b, end + a}, 4};
  const Vec3& center = center_of(cylinder, patch.feature);
  if (patch.neighbour) return {{center + a, center + b}, 2};
  return {{center, center + a, center + b}, 3};
}

Vec3 normal_at(const Cylinder& cylinder, Feature feature, const Vec3& point) {
  const RoundSurface side = round_surface_of(cylinder, feature);
  if (feature == Feature::start_cap) return -side.axis;
  return feature == Feature::end_cap ? side.axis : side.radial(point - cylinder.start);
}

RoundSurface round_surface_of(const Cylinder& cylinder, Feature /*feature*/) {
  const auto& [start, end, radius] = cylinder;
  RoundSurface side{start, radius, std::max(max_norm(start), max_norm(end)),
                    direction_of(end - start)};
  side.across = direction_of(side.radial(dominant_axis(side.axis) == 0 ? side.up : side.across));
  side.up = glm::cross(side.axis, side.across);
  return side;
}

double chord_error_of(const Cylinder& cylinder, const Patch& patch) {
  const Vec3 chord = patch.a - patch.b;
  return sagitta(cylinder.radius, glm::dot(chord, chord) / 4);
}

void subdivide(const Cylinder& /*cylinder*/, const Patch& patch, std::vector<Patch>& patches) {
  Patch first = patch;
  Patch second = patch;
  first.b = second.a = glm::normalize(patch.a + patch.b);
  patches.insert(patches.end(), {first, second});
}

Vec3 closest_point_on(const Cylinder& cylinder, Feature feature, const Vec3& point) {
  const auto& [start, end, radius] = cylinder;
  const RoundSurface side = round_surface_of(cylinder, feature);
  const Vec3 spoke = side.spoke_toward(point);
  if (feature != Feature::near_side) {
    return center_of(cylinder, feature) +
           spoke * std::min(safe_length(side.radial(point - start)), radius);
  }
  const double height =
      std::clamp(glm::dot(side.axis, point - start), 0.0, safe_length(end - start));
  return start + side.axis * height + spoke * radius;
}

}  // namespace hitscan
