// `Camera::ray_through` for many pixels at once: the same operations in the same order, and so the
// same bits.

#include <algorithm>
#include <limits>

#include "core/camera/camera.h"
#include "core/limits.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/camera/ray_grid.cpp"
#include <hwy/foreach_target.h>  // Includes this file again, for each instruction set.
#include <hwy/highway.h>

#include "core/math/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hitscan::HWY_NAMESPACE {

/// `grid.own` begins with the NDC of its first `count` pixels. Each of these returns false if a ray
/// is out of range.
bool aim_from_eye(const Camera::PerspectiveRays& camera, std::size_t count, RayGrid& grid) {
  const Camera::PerspectiveRays rays = camera;
  auto is_normal = hn::Eq(splat(0.0), splat(0.0));
  for (std::size_t i = 0; i < count; i += double_lanes) {
    const Vec3s clip_step{hn::Load(doubles, &grid.own[0][i]), hn::Load(doubles, &grid.own[1][i]),
                          splat(1.0)};
    const Vec3s step = times(rays.world_from_image, clip_step);
    const Doubles length = hn::Sqrt(dot(step, step));
    is_normal =
        hn::And(is_normal, hn::And(hn::Gt(length, splat(0.0)), hn::Lt(length, splat(infinity))));
    const Vec3s direction = step / length + splat(Vec3(0));
    store(direction, grid.own, i);
    hn::Store(hn::Sqrt(dot(direction, direction)), doubles, &grid.speeds[i]);

    const Doubles horizon = dot(splat(rays.depth_slope), clip_step);
    const auto distance_to = [&](double z) HWY_ATTR {
      const Doubles steps = splat(rays.eye_z) / (splat(z) - horizon);
      return hn::IfThenElse(hn::Gt(horizon, splat(z)), steps, splat(infinity)) * length;
    };
    hn::Store(distance_to(rays.near_z), doubles, &grid.min_distances[i]);
    hn::Store(distance_to(rays.far_z), doubles, &grid.max_distances[i]);
  }
  return hn::AllTrue(doubles, is_normal);
}

bool start_on_near_plane(const Camera::ParallelRays& rays, std::size_t count, RayGrid& grid) {
  auto is_within_limit = hn::Eq(splat(0.0), splat(0.0));
  for (std::size_t i = 0; i < count; i += double_lanes) {
    const Vec3s ndc{hn::Load(doubles, &grid.own[0][i]), hn::Load(doubles, &grid.own[1][i]),
                    splat(rays.near_z)};
    const auto undo = [](const Transform& transform, const Vec3s& point) HWY_ATTR {
      return times(transform.inverse(), point - splat(transform.translation()));
    };
    const Vec3s origin =
        undo(rays.view_from_world, undo(rays.image_from_view, ndc * splat(rays.w)));
    for (const Doubles coordinate : {origin.x, origin.y, origin.z}) {
      is_within_limit =
          hn::And(is_within_limit, hn::Le(hn::Abs(coordinate), splat(limits::coordinate)));
    }
    store(origin + splat(Vec3(0)), grid.own, i);
  }
  return hn::AllTrue(doubles, is_within_limit);
}

}  // namespace hitscan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hitscan {

HWY_EXPORT(aim_from_eye);
HWY_EXPORT(start_on_near_plane);

void Camera::rays_through(const Tile& tile, RayGrid& grid) const {
  constexpr std::size_t block_size = RayGrid::block_width * RayGrid::block_height;
  constexpr std::size_t strip_size = RayGrid::side * RayGrid::block_height;

  // A block that overhangs the tile repeats its last column or row.
  const auto ndc_of = [&](std::size_t i) {
    const Vec2 at = tile.center_of(std::min(i, tile.width - 1), std::min(i, tile.height - 1));
    return to_ndc(at.x, at.y);
  };
  std::array<double, strip_size> xs;
  std::array<double, RayGrid::side> ys;
  for (std::size_t i = 0; i < RayGrid::side; ++i) {
    const Vec2 ndc = ndc_of(i);
    xs[RayGrid::index_of(i, 0)] = xs[RayGrid::index_of(i, 1)] = ndc.x;
    ys[i] = ndc.y;
  }
  std::size_t count = 0;
  for (std::size_t row = 0; row < tile.height; row += RayGrid::block_height, count += strip_size) {
    std::ranges::copy(xs, &grid.own[0][count]);
    std::array<double, block_size> block;
    for (std::size_t i = 0; i < block_size; ++i) block[i] = ys[row + i / RayGrid::block_width];
    for (std::size_t i = 0; i < strip_size; i += block_size) {
      std::ranges::copy(block, &grid.own[1][count + i]);
    }
  }

  const Ray first = to_world(unproject(ndc_of(0)));
  grid.has_one_origin = is_perspective_;
  grid.shared = is_perspective_ ? first.origin : first.direction;
  bool is_in_range = false;
  if (is_perspective_) {
    const PerspectiveRays rays{world_from_image_, depth_slope_, eye_z_, near_z_, far_z_};
    is_in_range = HWY_DYNAMIC_DISPATCH(aim_from_eye)(rays, count, grid);
  } else {
    const ParallelRays rays{view_from_world_, image_from_view_, near_z_, w_};
    is_in_range = HWY_DYNAMIC_DISPATCH(start_on_near_plane)(rays, count, grid);
    std::fill_n(grid.speeds.begin(), count, first.speed);
    std::fill_n(grid.min_distances.begin(), count, first.min_distance);
    std::fill_n(grid.max_distances.begin(), count, first.max_distance);
  }
  if (!is_in_range) refuse_ray();
}

}  // namespace hitscan
#endif
