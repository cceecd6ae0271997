#pragma once

#include <array>
#include <cstddef>

#include "core/math/ray.h"

namespace hitscan {

/// A camera's rays through a tile of pixels, laid out for SIMD. Their directions are of unit length
/// but for rounding, and they share either an origin or a direction.
struct RayGrid {
  /// The most pixels across and down.
  static constexpr std::size_t side = 32;

  /// Pixels are stored in blocks of this shape, each a cache line, so a vector covers neighbours.
  static constexpr std::size_t block_width = 4;
  static constexpr std::size_t block_height = 2;

  template <class Value>
  struct alignas(64) Of : std::array<Value, side * side> {};

  [[nodiscard]] static constexpr std::size_t index_of(std::size_t column, std::size_t row) {
    return row / block_height * (side * block_height) + row % block_height * block_width +
           column / block_width * (block_width * block_height) + column % block_width;
  }

  [[nodiscard]] Ray ray_at(std::size_t i) const {
    const Vec3 varying(own[0][i], own[1][i], own[2][i]);
    return {has_one_origin ? shared : varying,
            has_one_origin ? varying : shared,
            Vec3(0),
            infinity,
            speeds[i],
            min_distances[i],
            max_distances[i]};
  }

  /// x, y and z of the vector that the rays do not share.
  std::array<Of<double>, 3> own;
  Of<double> speeds;
  Of<double> min_distances;
  Of<double> max_distances;
  Vec3 shared;
  bool has_one_origin;
};

/// Takes points to the pixels of a `RayGrid`. Each plane takes positions relative to `origin`.
struct GridProjection {
  /// Every point of a pixel's ray projects to within this many pixels of its centre.
  static constexpr double max_error = 0x1p-6;

  Vec3 origin;
  /// A point is x / w columns and y / w rows from this pixel. On the rays, w is positive.
  int column;
  int row;
  Plane x;
  Plane y;
  Plane w;
  /// A ray's point at t is no higher above this than t, but for a few roundings.
  Plane depth;
  /// Keeps all of every ray. Its normal is zero where `w` does that.
  Plane near;
};

}  // namespace hitscan
