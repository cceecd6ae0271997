#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "core/bvh/filter.h"
#include "core/shapes/convex_polygon.h"
#include "core/shapes/oriented_box.h"

namespace hitscan {

/// World space moved to a query's origin, with the query's filter. Working there, a scene far from
/// the world's origin loses no more precision than its own coordinates have.
struct QueryFrame {
  /// `chosen` outlives this.
  QueryFrame(const Vec3& from, const std::optional<Vec3>& along, const Filter& chosen)
      : origin(from), direction(along), filter(chosen) {
    for (const auto& [normal, offset] : filter.clip_planes) {
      const double rounding =
          4 * unit_roundoff * (glm::dot(magnitudes(normal), magnitudes(origin)) + std::abs(offset));
      const double size = max_norm(normal);
      clip_planes.push_back({normal / size, (glm::dot(normal, origin) + offset + rounding) / size});
    }
  }

  [[nodiscard]] Vec3 line_of_sight(const Vec3& at) const { return direction.value_or(at); }

  [[nodiscard]] bool clips_all_of(const OrientedBox& box) const {
    return std::ranges::any_of(
        clip_planes, [&](const Plane& plane) { return box.heights_over(plane).high < 0; });
  }

  [[nodiscard]] bool clips_none_of(const OrientedBox& box) const {
    return std::ranges::all_of(
        clip_planes, [&](const Plane& plane) { return box.heights_over(plane).low >= 0; });
  }

  Vec3 origin;
  /// Of every line of sight. Empty where they all start at the origin.
  std::optional<Vec3> direction;
  const Filter& filter;
  /// The filter's, relative to the origin.
  std::vector<Plane> clip_planes;
};

/// Takes an instance's geometry into a query's frame. Both outlive this.
class InstanceFrame {
 public:
  InstanceFrame(const QueryFrame& query_frame, const Instance& instance)
      : query_frame_(query_frame),
        instance_(instance),
        shift_(instance.transform().translation() - query_frame.origin) {}

  [[nodiscard]] const QueryFrame& query_frame() const { return query_frame_; }
  [[nodiscard]] const Instance& instance() const { return instance_; }
  [[nodiscard]] const Matrix3& linear() const { return instance_.transform().linear(); }
  [[nodiscard]] const Matrix3& inverse() const { return instance_.transform().inverse(); }

  /// Null for a solid, and for faces that the filter replaces with one.
  [[nodiscard]] const Mesh* mesh() const {
    const bool is_replaced =
        instance_.topology() == Topology::faces && query_frame_.filter.detail != Detail::surface;
    return is_replaced ? nullptr : instance_.mesh();
  }

  /// The query's origin, in the instance's space.
  [[nodiscard]] Vec3 local_origin() const { return inverse() * -shift_; }

  /// Covers the rounding of `local_origin`, and of `vertex` taken back to the instance's space, for
  /// coordinates of up to `size`.
  [[nodiscard]] double local_rounding(double size) const {
    return 16 * unit_roundoff * largest(row_sums(inverse())) * magnitude(size);
  }

  [[nodiscard]] Vertex vertex(const Vec3& local) const {
    return {(instance_.transform().only_translates() ? local : linear() * local) + shift_, local};
  }

  /// Whether the line of sight to a point runs against a local normal.
  [[nodiscard]] bool is_front(const Vec3& at, const Vec3& local_normal) const {
    const double slope = glm::dot(local_normal, inverse() * query_frame_.line_of_sight(at));
    return query_frame_.direction ? slope < 0 : slope <= 0;
  }

  /// Whether the filter leaves out the back of a primitive, or with none, of the solid.
  [[nodiscard]] bool culls(std::uint32_t primitive = no_primitive) const {
    return instance_.topology() == Topology::faces &&
           query_frame_.filter.sides_of(instance_, primitive) == Sides::front;
  }

  [[nodiscard]] bool is_culled(const Primitive& primitive) const {
    return culls(primitive.number) &&
           !is_front(vertex(primitive.triangle.a).at, normal_of(primitive.triangle));
  }

  /// Not yet clipped. Empty for a triangle that is culled, or has no area.
  [[nodiscard]] ConvexPolygon polygon(const Primitive& primitive) const {
    const auto& [a, b, c] = primitive.triangle;
    if (instance_.topology() == Topology::points) return {vertex(a)};
    if (instance_.topology() == Topology::lines) return {vertex(a), vertex(b)};
    if (is_culled(primitive) || !has_area(primitive.triangle)) return {};
    return {vertex(a), vertex(b), vertex(c)};
  }

  /// Bounds the terms in `vertex`, for local coordinates of up to `size`.
  [[nodiscard]] double magnitude(double size) const {
    return largest(row_sums(linear())) * size + max_norm(shift_);
  }

 private:
  const QueryFrame& query_frame_;
  const Instance& instance_;
  Vec3 shift_;
};

}  // namespace hitscan
