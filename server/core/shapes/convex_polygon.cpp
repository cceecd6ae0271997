#include "core/shapes/convex_polygon.h"

#include <algorithm>

namespace hitscan {

void ConvexPolygon::clip(std::span<const Plane> planes) {
  for (const Plane& plane : planes) clip(plane);
}

void ConvexPolygon::clip(const Plane& plane) {
  const double slack = chord_error_along(plane.normal);
  const Vec3 rounding = magnitudes(plane.normal) * (16 * unit_roundoff);
  std::array<double, capacity> heights;
  std::array<bool, capacity> is_kept;
  std::size_t kept_count = 0;
  for (std::size_t i = 0; i < size_; ++i) {
    const Vec3& at = vertices_[i].at;
    heights[i] = plane.height_of(at) + slack;
    is_kept[i] = heights[i] >= -glm::dot(rounding, magnitudes(at));
    kept_count += is_kept[i] ? 1 : 0;
  }
  if (kept_count == 0 || kept_count == size_) {
    size_ = kept_count;
    return;
  }

  ConvexPolygon kept;
  // Rounding can make a polygon slightly concave, so that it gains more than one vertex.
  const auto add = [&](const Vertex& vertex) {
    if (kept.size_ < capacity) kept.add(vertex);
  };
  for (std::size_t i = 0; i < size_; ++i) {
    const std::size_t next = (i + 1) % size_;
    if (is_kept[i]) add(vertices_[i]);
    if (is_kept[i] == is_kept[next] || (size_ == 2 && i == 1)) continue;
    const auto [in, out] = is_kept[i] ? std::pair(i, next) : std::pair(next, i);
    const double t = heights[in] > 0 ? heights[in] / (heights[in] - heights[out]) : 0;
    add(mix(vertices_[in], vertices_[out], t < 1 ? t : 1));
  }
  size_ = kept.size_;
  std::ranges::copy(kept.vertices(), vertices_.begin());
}

Vertex ConvexPolygon::nearest() const {
  Vertex best = vertices_[0];
  double least = infinity;
  const auto offer = [&](const Vertex& vertex) {
    const double square = glm::dot(vertex.at, vertex.at);
    if (square >= least) return;
    least = square;
    best = vertex;
  };
  const auto offer_segment = [&](const Vertex& a, const Vertex& b) {
    const Vec3 side = b.at - a.at;
    const double along = -glm::dot(a.at, side);
    const double whole = glm::dot(side, side);
    offer(along <= 0 ? a : mix(a, b, along < whole ? along / whole : 1));
  };
  for_each_side(offer_segment);

  // However badly a sliver's weights are rounded, they name one of its points.
  const Vertex& a = vertices_[0];
  bool is_inside = false;
  for (std::size_t i = 2; i < size_; ++i) {
    const Vertex& b = vertices_[i - 1];
    const Vertex& c = vertices_[i];
    const Vec3 normal = glm::cross(b.at - a.at, c.at - a.at);
    const Vec3 lever = glm::cross(normal, a.at);
    const double whole = glm::dot(normal, normal);
    const double u = glm::dot(lever, a.at - c.at) / whole;
    const double v = glm::dot(lever, b.at - a.at) / whole;
    if (!(u >= 0 && v >= 0 && u + v <= 1)) continue;
    is_inside = true;
    offer({a.at + (b.at - a.at) * u + (c.at - a.at) * v,
           a.local + (b.local - a.local) * u + (c.local - a.local) * v});
  }
  // On a diagonal, rounding can put the foot outside the triangles on both sides.
  for (std::size_t i = 2; i + 1 < size_ && !is_inside; ++i) offer_segment(a, vertices_[i]);
  return best;
}

}  // namespace hitscan
