#include "core/queries/closest/solid_point.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/shapes/ellipsoid.h"

namespace hitscan {
namespace {

// As nearly as a rotation in doubles leaves it.
bool stays_round(const InstanceFrame& frame, const RoundSurface& round) {
  constexpr double tolerance = 32 * unit_roundoff;
  const Vec3 x = frame.linear() * round.across;
  const Vec3 y = frame.linear() * round.up;
  const Vec3 z = frame.linear() * glm::cross(round.across, round.up);
  const auto are_perpendicular = [](const Vec3& a, const Vec3& b) {
    return std::abs(glm::dot(a, b)) <= tolerance * glm::length(a) * glm::length(b);
  };
  return are_perpendicular(x, y) && are_perpendicular(y, z) && are_perpendicular(z, x) &&
         are_perpendicular(x + y, x - y) &&
         (!round.is_spherical() || are_perpendicular(x + z, x - z));
}

/// The nearest point of the circle in which a plane cuts a sphere that stays round.
std::optional<Vertex> closest_on_section(const InstanceFrame& frame, const RoundSurface& round,
                                         const Plane& plane) {
  const Vec3& center = round.center;
  const double radius = round.radius;
  const Vec3 slope = plane.normal * frame.linear();
  const Vec3 normal = direction_of(slope);
  const double rise = -plane.height_of(frame.vertex(center).at) / safe_length(slope);
  if (!(std::abs(rise) <= radius)) return std::nullopt;
  Vec3 tangent = glm::cross(normal, direction_of(frame.local_origin() - center));
  if (max_norm(tangent) < 0x1p-45)
    tangent = glm::cross(normal, dominant_axis(normal) == 0 ? round.up : round.across);
  const Vec3 spoke = direction_of(glm::cross(tangent, normal));
  return frame.vertex(center + normal * rise +
                      spoke * std::sqrt((radius - rise) * (radius + rise)));
}

/// Finds the closest point of a round feature that is stretched or cut.
///
/// It is a local minimum of the distance: on the surface, or on the ellipse in which a plane or a
/// cap cuts that. Otherwise it is a corner where two of those meet. Each such candidate is tried.
class RoundSearch {
 public:
  RoundSearch(const InstanceFrame& frame, const Tessellation& solid, Feature feature)
      : frame_(frame), solid_(solid), round_(solid.round(feature)), feature_(feature) {}

  [[nodiscard]] std::optional<Vertex> run(double bound) {
    if (round_.is_spherical()) {
      search_sphere(bound);
    } else if (const auto* capsule = std::get_if<Capsule>(&solid_.solid())) {
      search_cylinder({capsule->start, capsule->end, capsule->radius});
    } else {
      search_cylinder(std::get<Cylinder>(solid_.solid()));
    }
    return best_;
  }

 private:
  /// Returns whether the filter leaves any of it.
  bool offer(std::initializer_list<Vertex> polygon) {
    const ConvexPolygon left = solid_.filtered(polygon, feature_);
    if (left.empty()) return false;
    const Vertex vertex = left.nearest();
    if (!best_ || glm::dot(vertex.at, vertex.at) < glm::dot(best_->at, best_->at)) best_ = vertex;
    return true;
  }

  /// In terms of a point's coordinates along some axes, with a normal of unit length.
  [[nodiscard]] std::vector<Plane> planes_along(const Vec3& center, const Matrix3& axes) const {
    std::vector<Plane> planes;
    for (const Plane& plane : solid_.planes_that_cut(feature_)) {
      const Vec3 slope = plane.normal * axes;
      const double offset = plane.height_of(center) / safe_length(slope);
      // No coordinate is above 1, so any other plane passes by.
      if (std::abs(offset) <= 2) planes.push_back({direction_of(slope), offset});
    }
    return planes;
  }

  void search_sphere(double bound) {
    const Vec3 center = frame_.vertex(round_.center).at;
    const Matrix3 axes = frame_.linear() * round_.radius;
    const auto offer_at = [&](const Vec3& s) {
      return offer({frame_.vertex(round_.center + s * round_.radius)});
    };
    const Ellipsoid surface(center, axes, 3);
    const Vec3 nearest = surface.nearest();
    if (offer_at(nearest) || glm::length(center + axes * nearest) > bound) return;
    offer_at(surface.second_nearest());

    const std::vector<Plane> planes = planes_along(center, axes);
    for (std::size_t i = 0; i < planes.size(); ++i) {
      const auto& [normal, offset] = planes[i];
      if (std::abs(offset) > 1) continue;
      const Vec3 middle = -offset * normal;
      const double radius = std::sqrt((1 - offset) * (1 + offset));
      const Vec3 across =
          direction_of(glm::cross(normal, dominant_axis(normal) == 0 ? round_.up : round_.across));
      const Matrix3 circle = Matrix3(across, glm::cross(normal, across), Vec3(0)) * radius;
      const Ellipsoid section(center + axes * middle, axes * circle, 2);
      offer_at(middle + circle * section.nearest());
      offer_at(middle + circle * section.second_nearest());
      for (const Plane& other : std::span(planes).first(i)) {
        offer_corners({other.normal * circle, other.height_of(middle)},
                      [&](const Vec3& s) { offer_at(middle + circle * s); });
      }
    }
  }

  /// A point's coordinates are its unit spoke in x and y, and its height from 0 to 1 in z.
  void search_cylinder(const Cylinder& cylinder) {
    const auto& [start, end, radius] = cylinder;
    const Matrix3 local{round_.across * radius, round_.up * radius, end - start};
    const Vec3 center = frame_.vertex(start).at;
    const Matrix3 axes = frame_.linear() * local;
    const bool is_side = feature_ == Feature::near_side;
    const Vec3& cap_center = feature_ == Feature::start_cap ? start : end;
    // Of the side, the whole line at that spoke.
    const auto offer_at = [&](const Vec3& s) {
      const Vec3 spoke = local * s;
      if (is_side) return offer({frame_.vertex(start + spoke), frame_.vertex(end + spoke)});
      return offer({frame_.vertex(cap_center + spoke)});
    };
    const auto offer_minima = [&](const Ellipsoid& ellipse) {
      offer_at(ellipse.nearest());
      offer_at(ellipse.second_nearest());
    };

    std::vector<Plane> planes = planes_along(center, axes);
    // A cap is convex, so of all the ellipses only its rim counts.
    const std::size_t first_section = is_side ? 0 : planes.size();
    if (feature_ != Feature::end_cap) planes.push_back({{0, 0, 1}, 0});
    if (feature_ != Feature::start_cap) planes.push_back({{0, 0, -1}, 1});
    if (is_side) {
      const Vec3 axis = direction_of(axes[2]);
      const auto flat = [&](const Vec3& v) { return v - axis * glm::dot(axis, v); };
      offer_minima({flat(center), {flat(axes[0]), flat(axes[1]), Vec3(0)}, 2});
    } else if (offer_inside_cap(cap_center, local)) {
      return;
    }

    for (std::size_t i = first_section; i < planes.size(); ++i) {
      const auto& [normal, offset] = planes[i];
      // One along the axis cuts in lines, which end at its corners with the caps.
      if (std::abs(normal.z) > 0x1p-60) {
        const Vec3 rise = axes[2] / normal.z;
        offer_minima({center - rise * offset,
                      {axes[0] - rise * normal.x, axes[1] - rise * normal.y, Vec3(0)},
                      2});
      }
      for (const Plane& other : std::span(planes).first(i)) {
        offer_corners({normal * other.normal.z - other.normal * normal.z,
                       offset * other.normal.z - other.offset * normal.z},
                      offer_at);
      }
    }
  }

  /// Tries the square around a cap. False if the closest point of that is beyond the rim.
  bool offer_inside_cap(const Vec3& center, const Matrix3& local) {
    const auto corner = [&](double x, double y) {
      return frame_.vertex(center + local * Vec3(x, y, 0));
    };
    if (!offer({corner(1, 1), corner(-1, 1), corner(-1, -1), corner(1, -1)})) return true;
    if (safe_length(round_.radial(best_->local - center)) > round_.radius) best_.reset();
    return best_.has_value();
  }

  /// Where a line in the plane of x and y meets the unit circle there.
  template <class OfferAt>
  static void offer_corners(const Plane& line, const OfferAt& offer_at) {
    const Vec3 normal(line.normal.x, line.normal.y, 0);
    const double offset = line.offset / safe_length(normal);
    if (!(std::abs(offset) <= 1)) return;
    const Vec3 unit = direction_of(normal);
    const Vec3 half = Vec3(-unit.y, unit.x, 0) * std::sqrt((1 - offset) * (1 + offset));
    offer_at(half - offset * unit);
    offer_at(-half - offset * unit);
  }

  const InstanceFrame& frame_;
  const Tessellation& solid_;
  const RoundSurface& round_;
  Feature feature_;
  std::optional<Vertex> best_;
};

}  // namespace

std::optional<Vertex> closest_point(const InstanceFrame& frame, const Tessellation& solid,
                                    Feature feature, double bound) {
  if (!solid.is_round()) {
    const ConvexPolygon face = solid.polygon({feature});
    return face.empty() ? std::nullopt : std::optional(face.nearest());
  }
  const RoundSurface& round = solid.round(feature);
  if (stays_round(frame, round)) {
    const auto is_kept = [&](const Vertex& at) { return !solid.filtered({at}, feature).empty(); };
    const Vertex closest = solid.project_onto({feature}, frame.local_origin());
    if (is_kept(closest)) return closest;
    if (glm::length(closest.at) > bound) return std::nullopt;
    // The best that one plane leaves is the best of all, if the others leave it too.
    for (const Plane& plane : frame.query_frame().clip_planes) {
      if (!std::holds_alternative<Sphere>(solid.solid()) || plane.height_of(closest.at) >= 0)
        continue;
      const std::optional<Vertex> on_rim = closest_on_section(frame, round, plane);
      if (on_rim && is_kept(*on_rim)) return on_rim;
    }
  }
  return RoundSearch(frame, solid, feature).run(bound);
}

}  // namespace hitscan
