#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include <glm/mat4x4.hpp>

#include "core/camera/projection.h"
#include "core/exact/transform.h"
#include "core/math/ray.h"
#include "core/shapes/ray_grid.h"

namespace hitscan {

enum class ClipSpace : std::uint8_t {
  /// Depth 0..1, y up.
  direct3d,
  /// Depth -1..1, y up.
  opengl,
  /// Depth 0..1, y down.
  vulkan,
};

/// Its width and height are positive.
struct Viewport {
  double x = 0;
  double y = 0;
  double width = 1;
  double height = 1;
  bool origin_bottom_left = false;

  /// The centres of pixels, counted from the top left.
  [[nodiscard]] double x_of_column(std::size_t column) const {
    return x + (static_cast<double>(column) + 0.5);
  }
  [[nodiscard]] double y_of_row(std::size_t row) const {
    const double from_top = static_cast<double>(row) + 0.5;
    return y + (origin_bottom_left ? height - from_top : from_top);
  }
};

/// Some pixels of a viewport, counted from the top left. For a grid of rays, its sides are from 1
/// to `RayGrid::side`.
struct Tile {
  const Viewport& pixels;
  std::size_t left;
  std::size_t top;
  std::size_t width;
  std::size_t height;

  [[nodiscard]] Vec2 center_of(std::size_t column, std::size_t row) const {
    return {pixels.x_of_column(left + column), pixels.y_of_row(top + row)};
  }
};

/// Both ends count.
struct DepthRange {
  double min = -infinity;
  double max = infinity;

  friend bool operator==(const DepthRange&, const DepthRange&) = default;
};

/// A camera as a renderer holds it.
struct CameraSettings {
  Affine view_from_world;
  glm::dmat4 clip_from_view;
  Viewport viewport;
  ClipSpace clip_space;
  bool reversed_z = false;
};

/// A camera that gives no ray. `what()` says what is wrong with the subject, as in "is singular".
struct CameraError : std::invalid_argument {
  enum class Subject : std::uint8_t { view, projection, whole };

  CameraError(Subject about, const std::string& fault) : invalid_argument(fault), subject(about) {}

  Subject subject;
};

/// A ray in view space.
struct ViewRay {
  /// The eye of a perspective camera, or a point on the near plane of an orthographic one.
  Vec3 origin;
  /// Its direction, as a step in clip space: in x, y and w for a perspective camera, or else in x,
  /// y and z. From there one rounded product, and not two, takes it to the world.
  Vec3 clip_step;
  /// How many steps lead to each plane. Infinite if none do.
  double near;
  double far;
};

/// Measures view depth: how far a point lies before the plane z = 0 of view space, in world units.
struct DepthAxis {
  Vec3 origin;
  Vec3 direction;

  [[nodiscard]] double start_of(const Ray& ray) const {
    return glm::dot(direction, ray.origin - origin);
  }
  [[nodiscard]] double slope_of(const Ray& ray) const { return glm::dot(direction, ray.direction); }
  [[nodiscard]] double depth_at(const Ray& ray, double distance) const {
    return start_of(ray) + distance * slope_of(ray);
  }
};

/// Turns points of a viewport into rays.
///
/// A direction comes from the projection's x, y and w rows alone, never from the difference of two
/// unprojected points. So neither the depth range nor the camera's place costs it any precision.
class Camera {
 public:
  /// What the kernels of `rays_through` need of a camera.
  struct PerspectiveRays {
    Matrix3 world_from_image;
    Vec3 depth_slope;
    double eye_z;
    double near_z;
    double far_z;
  };
  struct ParallelRays {
    const Transform& view_from_world;
    const Transform& image_from_view;
    double near_z;
    double w;
  };

  /// Throws `CameraError` if a matrix is singular.
  explicit Camera(const CameraSettings& settings);

  /// From the viewport to normalized device coordinates.
  [[nodiscard]] Vec2 to_ndc(double x, double y) const;

  /// From there to view space.
  [[nodiscard]] ViewRay unproject(Vec2 ndc) const;

  /// From there to the world: a ray of unit direction, between the near and far planes. Throws
  /// `CameraError` if it is beyond the coordinate limit.
  [[nodiscard]] Ray to_world(const ViewRay& ray) const;

  /// All three steps.
  [[nodiscard]] Ray ray_through(double x, double y) const {
    return to_world(unproject(to_ndc(x, y)));
  }

  /// Of unit length, in view space.
  [[nodiscard]] Vec3 view_direction_of(const ViewRay& ray) const {
    return direction_of(image_from_view_.inverse() * ray.clip_step);
  }

  /// `ray_through` the centre of each pixel.
  void rays_through(const Tile& tile, RayGrid& grid) const;

  /// Empty where rounding could move a ray too far from its pixel. Throws as `ray_through` does.
  [[nodiscard]] std::optional<GridProjection> projection_of(const Tile& tile) const;

  /// Throws as `ray_through` does.
  [[nodiscard]] Projection projection_at(Vec2 point) const;

  /// `ray` is any of the camera's.
  [[nodiscard]] DepthAxis depth_axis(const Ray& ray) const;

  /// Narrows one of the camera's rays to just the distances whose view depth is in a range.
  [[nodiscard]] Ray between_depths(Ray ray, DepthRange range) const;

  [[nodiscard]] const Viewport& viewport() const { return viewport_; }

  /// Otherwise all its rays have one direction.
  [[nodiscard]] bool is_perspective() const { return is_perspective_; }

  /// Depth falls from the near plane to the far one.
  [[nodiscard]] bool has_reversed_z() const { return has_reversed_z_; }

 private:
  [[nodiscard]] Vec3 to_world(const Vec3& view_point) const;

  [[noreturn]] static void refuse_ray();

  Viewport viewport_;
  /// 1 where NDC y grows with the viewport's, or else -1.
  double y_sense_;
  /// NDC depths.
  double near_z_;
  double far_z_ = 1;
  Transform view_from_world_;
  bool is_perspective_;
  bool has_reversed_z_ = false;

  /// The projection's invertible part: x, y and w for a perspective camera, or else x, y and z.
  Transform image_from_view_;
  Matrix3 world_from_image_;

  /// Orthographic: the clip w of every point.
  double w_ = 1;

  /// Perspective: clip z is eye_z_ + w * dot(depth_slope_, (ndc, 1)), with all depths negated if
  /// need be so that they grow away from the eye.
  double eye_z_ = 0;
  Vec3 depth_slope_{};
  Vec3 eye_in_view_{};
  Vec3 eye_{};
};

}  // namespace hitscan
