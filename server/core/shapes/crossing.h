#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/shapes/local_ray.h"

namespace hitscan {

/// A computed t is within this of the true one, relatively: under 1e-12.
inline constexpr double t_tolerance = 0x1p-40;

/// No t whose true value is at most that of `t` is computed above this, and none whose true value
/// is above this is computed at or below `t`. The constant covers underflow.
[[nodiscard]] inline double surely_beyond(double t) { return t * (1 + 4 * t_tolerance) + 0x1p-900; }

/// Names one smooth part of a shape's surface.
enum class Feature : std::uint8_t {
  // Of a box.
  min_x,
  max_x,
  min_y,
  max_y,
  min_z,
  max_z,
  // Of a sphere or a cylinder's side: the half where the ray goes in, and where it comes out.
  // Without a ray, `near_side` is all of it.
  near_side,
  far_side,
  // Of a cylinder.
  start_cap,
  end_cap,
  // Of a triangle.
  whole,
  // Of a capsule's two hemispheres, as `near_side` and `far_side`.
  start_near,
  start_far,
  end_near,
  end_far,
};

/// `near_side` or `far_side` for a curved feature, and any other as it is.
[[nodiscard]] constexpr Feature side_of(Feature feature) {
  if (feature == Feature::start_near || feature == Feature::end_near) return Feature::near_side;
  return feature > Feature::whole ? Feature::far_side : feature;
}

[[nodiscard]] constexpr bool is_hemisphere(Feature feature) { return feature > Feature::whole; }

/// The least that is known of a hit. That there is one, and `front`, are exact.
struct Crossing {
  double t;
  Feature feature;
  /// The ray runs against the outward normal.
  bool front;
};

/// Where the whole line of a ray meets a convex solid, in order. One point is one crossing.
class Crossings {
 public:
  void add(const Crossing& crossing) { crossings_[size_++] = crossing; }

  [[nodiscard]] const Crossing* begin() const { return crossings_.data(); }
  [[nodiscard]] const Crossing* end() const { return begin() + size_; }

 private:
  std::array<Crossing, 2> crossings_{};
  std::size_t size_ = 0;
};

/// Which parts of a surface count. Where a ray grazes an edge between two, this decides which is
/// named.
enum class Sides : std::uint8_t { both, front };

}  // namespace hitscan
