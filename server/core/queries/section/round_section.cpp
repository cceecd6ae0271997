#include "core/queries/section/round_section.h"

#include <algorithm>

namespace hitscan {
namespace {

/// The cut of a convex set, by its support points.
struct Cut {
  const ConvexSet& set;
  /// Its normal is of unit length.
  Plane plane;
  double rounding;

  /// Tilting a direction in the plane toward the normal raises the set's support point. Where that
  /// passes the plane, it is the cut's.
  [[nodiscard]] Vec3 support(const Vec3& direction) const {
    std::array tilts{-plane.normal, plane.normal};
    std::array ends{set.support(tilts[0]), set.support(tilts[1])};
    Vec3 middle = direction;
    for (int step = 0; step < 48; ++step) {
      const Vec3 point = set.support(middle);
      const std::size_t side = plane.height_of(point) >= -rounding ? 1 : 0;
      tilts[side] = middle;
      ends[side] = point;
      middle = glm::normalize(tilts[0] + tilts[1]);
    }
    const double below = plane.height_of(ends[0]);
    const double rise = plane.height_of(ends[1]) - below;
    const Vec3 point = ends[0] + (ends[1] - ends[0]) * (rise > -below ? -below / rise : 1);
    return point - plane.normal * plane.height_of(point);
  }
};

}  // namespace

std::vector<Vec3> round_section(const Body& body, const Plane& plane, double chord_error,
                                absl::FunctionRef<bool(const Vec3&, const Vec3&, double)> matters) {
  const ConvexSet& set = *body.round();
  const Vec3 normal = direction_of(plane.normal);
  Cut cut{set, {normal, plane.offset / safe_length(plane.normal)}, body.rounding()};
  const double top = cut.plane.height_of(set.support(normal));
  const double bottom = cut.plane.height_of(set.support(-normal));
  if (!(top >= -cut.rounding && bottom <= cut.rounding)) return {};
  // A flat end that lies in the plane is found from within the body.
  if (bottom >= -cut.rounding) cut.plane = {-normal, -cut.plane.offset};

  const Vec3 across = direction_of(glm::cross(Matrix3(1)[(dominant_axis(normal) + 2) % 3], normal));
  const Vec3 up = glm::cross(normal, across);
  const std::array extremes{cut.support(across), cut.support(up), cut.support(-across),
                            cut.support(-up)};
  const double size = largest(set.bounds().max - set.bounds().min);
  const double width =
      std::max(glm::distance(extremes[0], extremes[2]), glm::distance(extremes[1], extremes[3]));
  // However coarse the chord error, a small cut keeps its shape.
  const double most_error =
      std::max({std::min(chord_error, width / 64), 1e-9 * size, cut.rounding});

  std::vector<Vec3> polygon;
  const auto add_side = [&](const auto& self, const Vec3& from, const Vec3& to) {
    if (glm::distance(from, to) <= 4 * cut.rounding) return;
    body.count_step();
    const Vec3 outward = direction_of(glm::cross(to - from, normal));
    const Vec3 farthest = cut.support(outward);
    const double error = glm::dot(farthest - from, outward);
    if (error <= most_error || !matters(from, to, error)) return polygon.push_back(from);
    self(self, from, farthest);
    self(self, farthest, to);
  };
  for (std::size_t i = 0; i < 4; ++i) add_side(add_side, extremes[i], extremes[(i + 1) % 4]);

  double twice_area = 0;
  for (std::size_t i = 2; i < polygon.size(); ++i) {
    twice_area += glm::dot(normal, normal_of({polygon[0], polygon[i - 1], polygon[i]}));
  }
  // A tangent plane leaves a sliver as wide as rounding can make it.
  const bool is_tangent = std::min(top, -bottom) <= cut.rounding;
  const double least = is_tangent ? 16 * width * std::sqrt(cut.rounding * size) : 0;
  return twice_area > least ? polygon : std::vector<Vec3>();
}

}  // namespace hitscan
