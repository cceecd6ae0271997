#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/bvh/nodes/frame.h"
#include "core/bvh/nodes/node.h"
#include "core/bvh/primitive.h"

namespace hitscan {

/// Up to eight primitives of a mesh, in three cache lines. Their corners are rounded to a 16-bit
/// grid over the leaf, which is enough to rule out nearly all that a query does not touch. Exact
/// tests read the mesh's own arrays.
struct alignas(64) Leaf {
  /// The true corner is within this many grid steps of the stored one, along each axis.
  static constexpr float corner_error = 0.501F;

  /// A step is at least this share of the leaf's greatest coordinate in its frame. So the rounding
  /// of floats there, up to 2^-21 of a coordinate, comes to at most half a step.
  static constexpr double least_step = 0x1p-20;

  /// `triangles` are in the leaf's frame, and `primitive_numbers` has as many entries. Returns
  /// their box, with its margins.
  Box fill(std::span<const Triangle> triangles, std::span<const std::uint32_t> primitive_numbers);

  [[nodiscard]] std::size_t size() const {
    return std::ranges::find(numbers, no_primitive) - numbers.begin();
  }

  /// A node whose children are the primitives. Its orders and frame are not set.
  [[nodiscard]] Node as_node() const;

  /// By axis, corner and slot. In the frame, a corner is at origin + steps / steps_per_unit.
  std::array<std::array<std::array<std::uint16_t, bvh_width>, 3>, 3> steps;
  std::array<float, 3> origin;
  float steps_per_unit;
  /// Each is a `Primitive::number`, or `no_primitive`.
  std::array<std::uint32_t, bvh_width> numbers;
};

}  // namespace hitscan
