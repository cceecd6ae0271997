#include "core/camera/camera.h"

#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include <glm/gtc/matrix_access.hpp>

#include "core/failure.h"
#include "core/limits.h"

namespace hitscan {
namespace {

[[noreturn]] void refuse(const std::string& message) {
  throw Failure(Failure::Code::invalid_argument, message);
}

Transform invertible(const Affine& map, const std::string& field) {
  const std::optional<Transform> transform = Transform::of(map);
  if (!transform) refuse(field + " is singular");
  return *transform;
}

/// Rows x and y of the projection, and one more.
Affine three_rows(const glm::dmat4& projection, int third) {
  const auto column = [&](int i) {
    return Vec3(projection[i].x, projection[i].y, projection[i][third]);
  };
  return {{column(0), column(1), column(2)}, column(3)};
}

bool is_within_limit(const Vec3& v) {
  return glm::all(glm::lessThanEqual(glm::abs(v), Vec3(limits::coordinate)));
}

Ray unit_ray(const Vec3& origin, const Vec3& direction, double length) {
  if (!is_within_limit(origin) || !std::isnormal(length)) {
    refuse("camera gives a ray beyond the coordinate limit of 1e30 at this x and y");
  }
  return Ray::along(origin + 0.0, direction / length + 0.0);  // Adding zero turns -0 into 0.
}

}  // namespace

Camera::Camera(const CameraSettings& settings)
    : viewport_(settings.viewport),
      y_sense_(viewport_.origin_bottom_left != (settings.clip_space == ClipSpace::vulkan) ? 1 : -1),
      near_z_(settings.clip_space == ClipSpace::opengl ? -1 : 0),
      far_z_(1),
      view_from_world_(invertible(settings.view_from_world, "camera.view")),
      is_perspective_(Vec3(glm::row(settings.clip_from_view, 3)) != Vec3(0)),
      image_from_view_(invertible(three_rows(settings.clip_from_view, is_perspective_ ? 3 : 2),
                                  "camera.projection")),
      world_from_image_(view_from_world_.inverse() * image_from_view_.inverse()) {
  if (!is_perspective_) {
    w_ = settings.clip_from_view[3].w;
    if (w_ == 0) refuse("camera.projection is singular");
    if (settings.reversed_z) std::swap(near_z_, far_z_);
    return;
  }

  const Vec3 eye = -(image_from_view_.inverse() * image_from_view_.translation());
  const glm::dvec4 depth_row = glm::row(settings.clip_from_view, 2);
  eye_ = to_world(eye);
  eye_z_ = glm::dot(Vec3(depth_row), eye) + depth_row.w;
  depth_slope_ = Vec3(depth_row) * image_from_view_.inverse();
  if (eye_z_ == 0) refuse("camera.projection is singular, as when its near plane is at 0");
  // In perspective, the matrix itself tells which way depth runs.
  if (eye_z_ > 0) {
    eye_z_ = -eye_z_;
    depth_slope_ = -depth_slope_;
    near_z_ = -std::exchange(far_z_, -near_z_);
  }
}

Shot Camera::shot_through(double x, double y) const {
  const glm::dvec2 ndc = to_ndc(x, y);
  return is_perspective_ ? perspective_shot(ndc) : orthographic_shot(ndc);
}

glm::dvec2 Camera::to_ndc(double x, double y) const {
  return {(2 * (x - viewport_.x) - viewport_.width) / viewport_.width,
          (2 * (y - viewport_.y) - viewport_.height) / viewport_.height * y_sense_};
}

Vec3 Camera::to_world(const Vec3& view_point) const {
  return view_from_world_.inverse() * (view_point - view_from_world_.translation());
}

Shot Camera::perspective_shot(glm::dvec2 ndc) const {
  const Vec3 image(ndc, 1);
  const Vec3 per_w = world_from_image_ * image;
  const double length = glm::length(per_w);

  // NDC depth rises from minus infinity at the eye toward `horizon`, and may never reach a plane.
  const double horizon = glm::dot(depth_slope_, image);
  const auto distance_to = [&](double z) {
    return horizon > z ? eye_z_ / (z - horizon) * length : infinity;
  };
  return {unit_ray(eye_, per_w, length), distance_to(near_z_), distance_to(far_z_)};
}

Shot Camera::orthographic_shot(glm::dvec2 ndc) const {
  const Vec3 on_near_plane =
      image_from_view_.inverse() * (Vec3(ndc, near_z_) * w_ - image_from_view_.translation());
  const Vec3 near_to_far = world_from_image_[2] * ((far_z_ - near_z_) * w_);
  const double length = glm::length(near_to_far);
  return {unit_ray(to_world(on_near_plane), near_to_far, length), 0, length};
}

}  // namespace hitscan
