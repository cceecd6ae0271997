#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/bvh/query_frame.h"
#include "core/cancellation.h"

namespace hitscan {

/// The distance between two unit vectors at this angle, in degrees, with a margin for rounding.
[[nodiscard]] double chord_of_crease(double angle);

/// For each of some triangles of a mesh, those of its `Mesh::polygon_edges_of` that are borders, or
/// at which faces bend by more than an angle, in degrees and in the world.
///
/// Faces are joined by position, whichever way they are wound, and across slivers, but only among
/// the triangles given. So the answer is right for each side whose neighbours are all there.
[[nodiscard]] std::vector<std::uint8_t> find_creases(const InstanceFrame& frame,
                                                     std::span<const Primitive> primitives,
                                                     double angle,
                                                     const CancellationCheck& check_cancelled);

}  // namespace hitscan
