#include "core/shapes/convex_set.h"

#include <numeric>

#include "core/overloaded.h"

namespace hitscan {
namespace {

using Summand = ConvexSet::Summand;

/// Empty unless the map is a rotation or reflection times one scale.
std::optional<double> uniform_scale_of(const Matrix3& linear, double tolerance) {
  const double scale = safe_length(linear[0]);
  if (scale == 0) return std::nullopt;
  const Matrix3 unit = linear / scale;
  if (largest(row_sums(glm::transpose(unit) * unit - Matrix3(1))) > tolerance) return std::nullopt;
  return std::abs(scale - 1) <= tolerance ? 1 : scale;
}

}  // namespace

ConvexSet ConvexSet::of(const Solid& solid, const Affine& map, double tolerance) {
  const auto place = [&](const Vec3& point) { return map.linear * point + map.translation; };
  const auto rounded = [&](const absl::InlinedVector<Vec3, 4>& core, double by) -> ConvexSet {
    if (const auto scale = uniform_scale_of(map.linear, tolerance)) return {core, by * *scale};
    return {core, 0, Summand::ellipsoid, map.linear * by};
  };
  const Overloaded convert{
      [&](const Sphere& sphere) { return rounded({place(sphere.center)}, sphere.radius); },
      [&](const Capsule& capsule) {
        return rounded({place(capsule.start), place(capsule.end)}, capsule.radius);
      },
      [&](const Cylinder& cylinder) -> ConvexSet {
        const RoundSurface side = round_surface_of(cylinder, Feature::near_side);
        return {{place(cylinder.start), place(cylinder.end)},
                0,
                Summand::ellipsoid,
                map.linear * Matrix3(side.across, side.up, Vec3(0)) * cylinder.radius};
      },
      [&](const Box& box) -> ConvexSet {
        const Vec3 half = (box.max - box.min) * 0.5;
        return {{place(box.center())},
                0,
                Summand::box,
                {map.linear[0] * half.x, map.linear[1] * half.y, map.linear[2] * half.z}};
      }};
  return std::visit(convert, solid);
}

ConvexSet ConvexSet::of(const ConvexPolygon& polygon) {
  ConvexSet set;
  for (const Vertex& vertex : polygon.vertices()) set.points.push_back(vertex.at);
  return set;
}

Vec3 ConvexSet::center() const {
  return std::accumulate(points.begin(), points.end(), Vec3(0)) /
         static_cast<double>(points.size());
}

Box ConvexSet::bounds() const {
  Box box;
  for (const Vec3& point : points) box = join(box, point);
  Vec3 reach(radius);
  if (summand == Summand::box) reach += row_sums(axes);
  if (summand == Summand::ellipsoid) {
    const Matrix3 rows = glm::transpose(axes);
    reach += Vec3(safe_length(rows[0]), safe_length(rows[1]), safe_length(rows[2]));
  }
  return {box.min - reach, box.max + reach};
}

OrientedBox ConvexSet::oriented_bounds(double margin) const {
  if (points.size() == 1) return {points[0], axes, radius + margin};
  return OrientedBox::around(bounds(), Vec3(0), margin);
}

double ConvexSet::inradius() const {
  // The ellipsoid of the axes is inside either summand. The least of its semi-axes is no less than
  // the volume over the sum of the areas.
  Matrix3 m = axes;
  if (summand == Summand::ellipsoid && m[2] == Vec3(0)) m[2] = (points.back() - points[0]) * 0.5;
  const double volume = std::abs(glm::dot(m[0], glm::cross(m[1], m[2])));
  const double areas = safe_length(glm::cross(m[0], m[1])) + safe_length(glm::cross(m[1], m[2])) +
                       safe_length(glm::cross(m[2], m[0]));
  return radius + (volume > 0 ? volume / areas : 0);
}

}  // namespace hitscan
