#pragma once

#include <absl/functional/function_ref.h>

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "core/bvh/nodes/private.h"
#include "core/math/box.h"

namespace hitscan {

/// The coordinates in which a subtree's boxes are floats: moved to an origin among its contents,
/// and scaled to about unit size. Floats are as fine there for a small part far from the world's
/// origin as for any other, and a stray far from the rest coarsens only its own box.
struct Frame {
  /// Along each axis a box is grown by this share of its greatest coordinate there, to absorb the
  /// rounding of floats. In units of 2^-24 that is 1 for storing the box and 5 for the slab test
  /// (see `FrameRay`), and this is 8.
  static constexpr double axis_margin = 0x1p-21;

  /// And by this share of M, its greatest coordinate of all: twice `FrameRay::least_heading`.
  /// The spare half covers the rounding of doubles, also in a rotation.
  static constexpr double box_margin = 0x1p-29;

  /// A sphere's box is grown evenly instead. In units of 2^-24 M, its test needs 21 (see
  /// `spans_in_spheres`) and storing it 1, and this is 32.
  static constexpr double sphere_margin = 0x1p-19;

  /// Every box is grown by this too, so that the square of a size never underflows.
  static constexpr double least_margin = 0x1p-60;

  /// No box reaches farther from the origin, so no product in a box test overflows.
  static constexpr double max_reach = 0x1p44;

  /// With all of `bounds` within 1 of `origin`.
  [[nodiscard]] static Frame around(const Box& bounds, const Vec3& origin);

  /// With its origin at the median of a sample of some points, which no stray can move.
  [[nodiscard]] static Frame around(const Box& bounds, std::size_t point_count,
                                    absl::FunctionRef<Vec3(std::size_t)> point_at);

  [[nodiscard]] Vec3 to_frame(const Vec3& point) const { return (point - origin) * scale; }
  [[nodiscard]] Box to_frame(const Box& box) const {
    return {to_frame(box.min), to_frame(box.max)};
  }
  [[nodiscard]] Box from_frame(const Box& box) const {
    const double unit = 1 / scale;
    return {origin + box.min * unit, origin + box.max * unit};
  }

  /// A box in a frame, with its margins.
  [[nodiscard]] static Box padded(const Box& inside) {
    const Vec3 reach = glm::max(magnitudes(inside.min), magnitudes(inside.max));
    const Vec3 margin = axis_margin * reach + (box_margin * largest(reach) + least_margin);
    return {inside.min - margin, inside.max + margin};
  }
  [[nodiscard]] static Box padded_for_sphere(const Box& inside) {
    return grown(inside, sphere_margin * max_norm(inside) + least_margin);
  }

  [[nodiscard]] bool holds(const Box& box) const { return max_norm(to_frame(box)) <= max_reach; }

  /// Whether a box in a frame is so much larger than its margins that its children's boxes tell
  /// them apart.
  [[nodiscard]] static bool resolves(const Box& inside) {
    return largest(inside.max - inside.min) >
           128 * (sphere_margin * max_norm(inside) + least_margin);
  }

  Vec3 origin;
  /// A power of two.
  double scale;
};

}  // namespace hitscan
