#include "core/queries/convex_cell.h"

#include <algorithm>

#include <glm/matrix.hpp>

namespace hitscan {

ConvexCell::ConvexCell(const OrientedBox& box) : plane_count_(6) {
  for (std::uint32_t corner = 0; corner < 8; ++corner) {
    const std::array<std::uint32_t, 3> bits{corner & 1, corner >> 1 & 1, corner >> 2};
    hull_.points.push_back(box.center +
                           box.half_sides * (2.0 * Vec3(bits[0], bits[1], bits[2]) - 1.0));
    planes_.push_back({bits[0], 2 + bits[1], 4 + bits[2]});
  }
}

ConvexCell::ConvexCell(std::span<const Vec3> polygon)
    : hull_{{polygon.begin(), polygon.end()}},
      plane_count_(static_cast<std::uint32_t>(polygon.size()) + 2) {
  const auto count = static_cast<std::uint32_t>(polygon.size());
  for (std::uint32_t i = 0; i < count; ++i) {
    planes_.push_back({i, count > 2 ? (i + 1) % count : count, count + 1});
  }
}

ConvexCell ConvexCell::clipped(const Plane& plane) const {
  // Where many planes pass through one point, rounding can double its edges with each cut.
  constexpr std::size_t most_vertices = 256;
  const auto& points = hull_.points;
  absl::InlinedVector<double, 32> heights(points.size());
  std::ranges::transform(points, heights.begin(),
                         [&](const Vec3& p) { return plane.height_of(p); });
  ConvexCell kept;
  kept.plane_count_ = plane_count_ + 1;
  kept.hull_.points.reserve(points.size() + 4);
  kept.planes_.reserve(points.size() + 4);
  for (std::size_t in = 0; in < points.size(); ++in) {
    if (!(heights[in] >= 0)) continue;
    kept.hull_.points.push_back(points[in]);
    kept.planes_.push_back(planes_[in]);
    for (std::size_t out = 0; out < points.size() && kept.planes_.size() < most_vertices; ++out) {
      if (heights[out] >= 0) continue;
      std::array<std::uint32_t, 3> planes = planes_[in];
      const auto ended = std::ranges::remove_if(
          planes, [&](std::uint32_t own) { return std::ranges::count(planes_[out], own) == 0; });
      if (ended.size() != 1) continue;
      ended.front() = plane_count_;
      const double share = heights[in] / (heights[in] - heights[out]);
      kept.hull_.points.push_back(points[in] + (points[out] - points[in]) * share);
      kept.planes_.push_back(planes);
    }
  }
  return kept;
}

Vec3 ConvexCell::center() const {
  Matrix3 across(1);
  Vec3 sum(0);
  const Vec3 mean = hull_.center();
  for (int round = 0; round < 3; ++round) {
    const auto square = [&](const Vec3& p) { return glm::dot(p - mean, across * (p - mean)); };
    const Vec3 axis = direction_of(across * (std::ranges::max(hull_.points, {}, square) - mean));
    if (axis == Vec3(0)) return round == 0 ? mean : sum / (2.0 * round);
    sum += hull_.core_support(axis) + hull_.core_support(-axis);
    across -= glm::outerProduct(axis, axis);
  }
  return sum / 6.0;
}

Vec3 ConvexCell::longest_spoke(const Vec3& from) const {
  const auto square = [&](const Vec3& p) { return glm::dot(p - from, p - from); };
  return std::ranges::max(hull_.points, {}, square) - from;
}

}  // namespace hitscan
