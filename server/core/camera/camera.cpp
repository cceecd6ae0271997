#include "core/camera/camera.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include <glm/gtc/matrix_access.hpp>

#include "core/limits.h"

namespace hitscan {
namespace {

using Subject = CameraError::Subject;

Transform invertible(const Affine& map, Subject subject) {
  const std::optional<Transform> transform = Transform::of(map);
  if (!transform) throw CameraError(subject, "is singular");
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
  return glm::all(glm::lessThanEqual(magnitudes(v), Vec3(limits::coordinate)));
}

/// The least distance at which start + distance * slope, as rounded, is `depth` or more.
double least_distance_to(double depth, double start, double slope) {
  if (start >= depth) return 0;
  const double guess = (depth - start) / slope;
  const double error = 8 * unit_roundoff * (std::abs(depth) + std::abs(start)) / slope + 0x1p-1060;
  double low = std::max(guess - error, 0.0);
  double high = guess + error;
  if (high == infinity) return infinity;
  while (true) {
    const double middle = std::midpoint(low, high);
    if (!(low < middle && middle < high)) return high;
    (start + middle * slope >= depth ? high : low) = middle;
  }
}

}  // namespace

Camera::Camera(const CameraSettings& settings)
    : viewport_(settings.viewport),
      y_sense_(viewport_.origin_bottom_left != (settings.clip_space == ClipSpace::vulkan) ? 1 : -1),
      near_z_(settings.clip_space == ClipSpace::opengl ? -1 : 0),
      view_from_world_(invertible(settings.view_from_world, Subject::view)),
      is_perspective_(Vec3(glm::row(settings.clip_from_view, 3)) != Vec3(0)),
      image_from_view_(invertible(three_rows(settings.clip_from_view, is_perspective_ ? 3 : 2),
                                  Subject::projection)),
      world_from_image_(view_from_world_.inverse() * image_from_view_.inverse()) {
  if (!is_perspective_) {
    w_ = settings.clip_from_view[3].w;
    if (w_ == 0) throw CameraError(Subject::projection, "is singular");
    has_reversed_z_ = settings.reversed_z;
    if (has_reversed_z_) std::swap(near_z_, far_z_);
    return;
  }

  eye_in_view_ = -(image_from_view_.inverse() * image_from_view_.translation());
  const glm::dvec4 depth_row = glm::row(settings.clip_from_view, 2);
  eye_ = to_world(eye_in_view_);
  eye_z_ = glm::dot(Vec3(depth_row), eye_in_view_) + depth_row.w;
  depth_slope_ = Vec3(depth_row) * image_from_view_.inverse();
  if (eye_z_ == 0) {
    throw CameraError(Subject::projection, "is singular, as when its near plane is at 0");
  }
  // In perspective, the matrix itself tells which way depth runs.
  has_reversed_z_ = eye_z_ > 0;
  if (has_reversed_z_) {
    eye_z_ = -eye_z_;
    depth_slope_ = -depth_slope_;
    near_z_ = -std::exchange(far_z_, -near_z_);
  }
}

Vec2 Camera::to_ndc(double x, double y) const {
  return {(2 * (x - viewport_.x) - viewport_.width) / viewport_.width,
          (2 * (y - viewport_.y) - viewport_.height) / viewport_.height * y_sense_};
}

ViewRay Camera::unproject(Vec2 ndc) const {
  if (!is_perspective_) {
    const Vec3 on_near_plane = Vec3(ndc, near_z_) * w_ - image_from_view_.translation();
    return {image_from_view_.inverse() * on_near_plane, {0, 0, (far_z_ - near_z_) * w_}, 0, 1};
  }
  // NDC depth rises from minus infinity at the eye toward `horizon`, and may never reach a plane.
  const Vec3 step(ndc, 1);
  const double horizon = glm::dot(depth_slope_, step);
  const auto steps_to = [&](double z) { return horizon > z ? eye_z_ / (z - horizon) : infinity; };
  return {eye_in_view_, step, steps_to(near_z_), steps_to(far_z_)};
}

Ray Camera::to_world(const ViewRay& ray) const {
  const Vec3 origin = is_perspective_ ? eye_ : to_world(ray.origin);
  const Vec3 step = world_from_image_ * ray.clip_step;
  const double length = glm::length(step);
  if (!is_within_limit(origin) || !std::isnormal(length)) refuse_ray();
  // Adding zero turns -0 into 0.
  return Ray::along(origin + 0.0, step / length + 0.0).within(ray.near * length, ray.far * length);
}

void Camera::refuse_ray() {
  throw CameraError(Subject::whole,
                    "gives a ray beyond the coordinate limit of 1e30 at this x and y");
}

// A ray is made with the inverses of the two matrices, and projected with the matrices themselves.
// Each of those steps is off by a few u of its terms, under 64 u in all. So in clip space a round
// trip is off by 64 u times the product of the four gains, for each unit that it begins with.
std::optional<GridProjection> Camera::projection_of(const Tile& tile) const {
  const std::size_t last_column = tile.width - 1;
  const std::size_t last_row = tile.height - 1;
  const std::array corners{tile.center_of(0, 0), tile.center_of(last_column, 0),
                           tile.center_of(0, last_row), tile.center_of(last_column, last_row)};
  const auto size_of = [](Vec2 v) { return std::max(std::abs(v.x), std::abs(v.y)); };
  const auto gain = [](const Matrix3& m) { return largest(row_sums(m)); };
  const auto ndc_size_at = [&](Vec2 at) { return size_of(to_ndc(at.x, at.y)); };
  const double ndc_size = std::max({2.0, ndc_size_at(corners[0]), ndc_size_at(corners[3])});
  const double back_gain = gain(view_from_world_.inverse()) * gain(image_from_view_.inverse());
  const double gains =
      back_gain * gain(view_from_world_.linear()) * gain(image_from_view_.linear());

  // In perspective an error in w moves a point too, by as much as its NDC.
  const double clip_size =
      is_perspective_
          ? 2 * ndc_size * ndc_size
          : (2 * ndc_size * std::abs(w_) + max_norm(image_from_view_.translation()) +
             max_norm(view_from_world_.translation()) / gain(image_from_view_.inverse())) /
                std::abs(w_);
  const double side = std::max({viewport_.width, viewport_.height, 1.0});
  const double place = size_of(corners[0]) + size_of({tile.pixels.x, tile.pixels.y}) +
                       size_of({viewport_.x, viewport_.y}) + tile.pixels.height + RayGrid::side;
  const double error = 64 * unit_roundoff * (gains * clip_size * side + place);
  const bool is_free_of_underflow = back_gain > 0x1p-200 && std::abs(w_) > 0x1p-200 &&
                                    std::min(viewport_.width, viewport_.height) > 0x1p-200;
  if (!(error <= GridProjection::max_error && is_free_of_underflow)) return std::nullopt;

  const std::size_t column = tile.width / 2;
  const std::size_t row = tile.height / 2;
  const Projection about = projection_at(tile.center_of(column, row));
  const Vec3& forward = about.ray.direction;
  GridProjection grid{about.ray.origin,
                      static_cast<int>(column),
                      static_cast<int>(row),
                      about.x,
                      {about.y.normal * (tile.pixels.origin_bottom_left ? -1.0 : 1.0), 0},
                      about.w,
                      {forward, 0},
                      {Vec3(0), 0}};
  if (is_perspective_) return grid;

  // Rounding is monotonic, so the NDC of each pixel is between those of the corners, and its origin
  // between theirs but for the rounding above.
  double spread = 0;
  for (const Vec2& corner : corners) {
    const Vec3 offset = ray_through(corner.x, corner.y).origin - grid.origin;
    spread = std::max(spread, std::abs(glm::dot(forward, offset)));
  }
  spread += 128 * unit_roundoff * back_gain * clip_size * std::abs(w_);
  grid.depth = {forward, -spread};
  grid.near = {forward, spread};
  return grid;
}

Projection Camera::projection_at(Vec2 point) const {
  const Ray ray = ray_through(point.x, point.y);
  const Matrix3 rows = glm::transpose(image_from_view_.linear() * view_from_world_.linear());
  const Vec2 scale(viewport_.width / 2, viewport_.height / 2 * y_sense_);
  if (!is_perspective_) {
    const Vec3 depth = rows[2] * std::copysign(1.0, (far_z_ - near_z_) * w_);
    const Vec2 sense = scale * std::copysign(1.0, w_);
    return {ray,
            {rows[0] * sense.x, 0},
            {rows[1] * sense.y, 0},
            {Vec3(0), std::abs(w_)},
            {depth, 0},
            {-depth, std::abs((far_z_ - near_z_) * w_)}};
  }
  const Vec2 ndc = to_ndc(point.x, point.y);
  const auto beyond = [&](double z) { return rows * (depth_slope_ - Vec3(0, 0, z)); };
  return {ray,
          {(rows[0] - rows[2] * ndc.x) * scale.x, 0},
          {(rows[1] - rows[2] * ndc.y) * scale.y, 0},
          {rows[2], 0},
          {beyond(near_z_), eye_z_},
          {-beyond(far_z_), -eye_z_}};
}

DepthAxis Camera::depth_axis(const Ray& ray) const {
  const Vec3 z_row = glm::row(view_from_world_.linear(), 2);
  const double forward = glm::dot(z_row, is_perspective_ ? world_from_image_[2] : ray.direction);
  return {to_world(Vec3(0)), z_row / std::copysign(safe_length(z_row), forward)};
}

Ray Camera::between_depths(Ray ray, DepthRange range) const {
  auto [min, max] = range;
  const DepthAxis axis = depth_axis(ray);
  double start = axis.start_of(ray);
  double slope = axis.slope_of(ray);
  if (slope < 0) {
    start = -start;
    slope = -slope;
    min = -std::exchange(max, -min);
  }
  const double too_far = least_distance_to(std::nextafter(max, infinity), start, slope);
  ray.min_distance = std::max(ray.min_distance, least_distance_to(min, start, slope));
  ray.max_distance = std::min(ray.max_distance, std::nextafter(too_far, -infinity));
  return ray;
}

Vec3 Camera::to_world(const Vec3& view_point) const {
  return view_from_world_.inverse() * (view_point - view_from_world_.translation());
}

}  // namespace hitscan
