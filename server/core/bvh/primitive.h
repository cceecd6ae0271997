#pragma once

#include <cstdint>

#include "core/shapes/triangle.h"

namespace hitscan {

/// In place of a `Primitive::number`.
inline constexpr std::uint32_t no_primitive = 0xffffffff;

/// A triangle of a mesh, as a traversal hands it to a query. A line is the triangle a, b, b, and a
/// point is a, a, a.
struct Primitive {
  Triangle triangle;
  /// The caller's number of the face that it is cut from.
  std::uint32_t face;
  /// Its place among the mesh's triangles, which are in the order of their faces.
  std::uint32_t number;
};

}  // namespace hitscan
