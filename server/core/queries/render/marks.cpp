#include "core/queries/render/marks.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>
#include <vector>

#include "core/bvh/overlap_traversal.h"

namespace hitscan {
namespace {

/// Rasterises the points and lines of a rectangle of pixels into a depth buffer of its own.
class MarkRasterizer {
 public:
  MarkRasterizer(const Picture& picture, std::size_t left, std::size_t top, std::size_t width,
                 std::size_t height)
      : picture_(picture),
        pixels_{picture.pixels(), left, top, width, height},
        // So a point projects to its offset from the first pixel's centre.
        projection_(picture.camera.projection_at(pixels_.center_of(0, 0))),
        axis_(picture.camera.depth_axis(projection_.ray)),
        frame_(projection_.ray.origin, std::nullopt, picture.filter) {
    if (picture.pixels().origin_bottom_left)
      projection_.y = {-projection_.y.normal, -projection_.y.offset};
    const double margin = std::max(picture.point_size, picture.line_width) / 2;
    const auto side = [&](const Plane& along, double sense, double bound) {
      const Plane& w = projection_.w;
      return Plane{w.normal * bound - along.normal * sense,
                   w.offset * bound - along.offset * sense};
    };
    frustum_ = {projection_.near,
                projection_.far,
                side(projection_.x, -1, margin + 1),
                side(projection_.y, -1, margin + 1),
                side(projection_.x, 1, margin + static_cast<double>(width)),
                side(projection_.y, 1, margin + static_cast<double>(height))};
    frustum_.insert(frustum_.end(), frame_.clip_planes.begin(), frame_.clip_planes.end());
  }

  void rasterize(const CancellationCheck& check_cancelled) {
    const auto may_show = [&](const OrientedBox& box) {
      return std::ranges::none_of(
          frustum_, [&](const Plane& plane) { return box.heights_over(plane).high < 0; });
    };
    std::size_t steps = 0;
    for_each_overlapping(
        picture_.scene.tlas(), frame_,
        [&](const OrientedBox& box) { return may_show(box) ? Overlap::some : Overlap::none; },
        [&](const InstanceFrame& frame, bool /*is_inside*/) {
          const Topology topology = frame.instance().topology();
          const double size =
              topology == Topology::points ? picture_.point_size : picture_.line_width;
          if (topology == Topology::faces || size == 0) return;
          any_overlapping(frame, may_show, [&](const Primitive& primitive) {
            if (++steps % 1024 == 0) check_cancelled();
            draw(frame, primitive, size / 2);
            return false;
          });
        });
  }

  /// Puts each mark in place of its pixel's surface, unless that is nearer.
  void merge_into(const HitColumns& columns, std::size_t first_row) const {
    const auto width = static_cast<std::size_t>(picture_.pixels().width);
    for (std::size_t i = 0; i < buffer_.size(); ++i) {
      const auto& [ray, mark] = buffer_[i];
      if (mark.object == nullptr) continue;
      const std::size_t place =
          (pixels_.top - first_row + i / pixels_.width) * width + pixels_.left + i % pixels_.width;
      const double surface = picture_.view_depth
                                 ? columns.distances[place]
                                 : ray->start + columns.distances[place] * ray->slope;
      if (mark.depth - mark.bias > surface) continue;
      columns.set(place, picture_.view_depth ? mark.depth : (mark.depth - ray->start) / ray->slope,
                  mark.object, mark.face);
      if (!columns.normals.empty()) columns.set_normal(place, Vec3(0));
    }
  }

 private:
  struct Mark {
    double depth = infinity;
    /// How far a surface that it lies in may come before it, across its width.
    double bias = 0;
    const Instance* object = nullptr;
    std::int32_t face = -1;
  };

  /// The view depth along a pixel's ray.
  struct RayDepths {
    double start;
    double slope;
  };

  struct Pixel {
    /// Worked out when a mark first covers it.
    std::optional<RayDepths> ray;
    Mark mark;
  };

  /// The pixels whose centres lie from `low` on and before `high`.
  static std::pair<std::size_t, std::size_t> span_of(double low, double high, std::size_t size) {
    const auto first_from = [&](double x) {
      return static_cast<std::size_t>(std::clamp(std::ceil(x), 0.0, static_cast<double>(size)));
    };
    return {first_from(low), first_from(high)};
  }

  void draw(const InstanceFrame& frame, const Primitive& primitive, double radius) {
    ConvexPolygon kept = frame.polygon(primitive);
    kept.clip(frustum_);
    if (kept.empty()) return;
    const Vec3& a = kept.vertices().front().at;
    const Vec3& b = kept.vertices().back().at;
    const Vec2 from = projection_.project(a);
    const Vec2 to = projection_.project(b);
    const Vec2 along = to - from;
    const double length_squared = glm::dot(along, along);
    const bool is_point = frame.instance().topology() == Topology::points;
    if (buffer_.empty()) buffer_.resize(pixels_.width * pixels_.height);

    const auto [top, bottom] =
        span_of(std::min(from.y, to.y) - radius, std::max(from.y, to.y) + radius, pixels_.height);
    for (std::size_t row = top; row < bottom; ++row) {
      const auto y = static_cast<double>(row);
      // The stretch of the line that is within reach of this row.
      const auto x_at = [&](double height, double if_level) {
        return from.x +
               along.x *
                   (along.y == 0 ? if_level : std::clamp((height - from.y) / along.y, 0.0, 1.0));
      };
      const double one = x_at(y - radius, 0);
      const double other = x_at(y + radius, 1);
      const auto [left, right] =
          span_of(std::min(one, other) - radius, std::max(one, other) + radius, pixels_.width);
      for (std::size_t column = left; column < right; ++column) {
        const Vec2 offset = Vec2(column, y) - from;
        // A line that is seen end on shows its nearer end.
        const double fraction = length_squared > 0
                                    ? std::clamp(glm::dot(offset, along) / length_squared, 0.0, 1.0)
                                    : static_cast<double>(depth_of(b) < depth_of(a));
        if (!is_point && glm::length(offset - along * fraction) > radius) continue;
        const Vec3 at = a + (b - a) * projection_.undo_perspective(a, b, fraction);
        const double pixel_size = projection_.w.height_of(at) / glm::length(projection_.x.normal);
        offer(column, row,
              {depth_of(at), 4 * (radius + 0.5) * pixel_size, &frame.instance(),
               static_cast<std::int32_t>(primitive.face)});
      }
    }
  }

  [[nodiscard]] double depth_of(const Vec3& at) const {
    return glm::dot(axis_.direction, at + (frame_.origin - axis_.origin));
  }

  void offer(std::size_t column, std::size_t row, const Mark& mark) {
    auto& [ray, nearest] = buffer_[row * pixels_.width + column];
    if (mark.depth > nearest.depth ||
        (mark.depth == nearest.depth &&
         std::tie(mark.object->id(), mark.face) > std::tie(nearest.object->id(), nearest.face))) {
      return;
    }
    if (!ray) {
      const Vec2 center = pixels_.center_of(column, row);
      const Ray through = picture_.camera.ray_through(center.x, center.y);
      ray = {axis_.start_of(through), axis_.slope_of(through)};
    }
    const double distance = (mark.depth - ray->start) / ray->slope;
    const auto [least, most] = picture_.view_depth.value_or(DepthRange());
    const Filter& filter = picture_.filter;
    if (mark.depth >= least && mark.depth <= most && distance >= filter.min_distance &&
        distance <= filter.max_distance) {
      nearest = mark;
    }
  }

  const Picture& picture_;
  Tile pixels_;
  Projection projection_;
  DepthAxis axis_;
  QueryFrame frame_;
  /// With the filter's clip planes.
  std::vector<Plane> frustum_;
  /// Empty until something is drawn.
  std::vector<Pixel> buffer_;
};

}  // namespace

void draw_points_and_lines(const Picture& picture, std::size_t first_row, const HitColumns& columns,
                           const CancellationCheck& check_cancelled) {
  constexpr std::size_t strip_width = 128;
  const auto width = static_cast<std::size_t>(picture.pixels().width);
  tbb::parallel_for(std::size_t{0}, width, strip_width, [&](std::size_t left) {
    MarkRasterizer rasterizer(picture, left, first_row, std::min(strip_width, width - left),
                              columns.distances.size() / width);
    rasterizer.rasterize(check_cancelled);
    rasterizer.merge_into(columns, first_row);
  });
}

}  // namespace hitscan
