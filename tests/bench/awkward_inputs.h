#pragma once

#include <cstddef>

#include "core/math/vector.h"
#include "hitscan/v1/scene.pb.h"

/// Ordinary scenes that are hard on a BVH.
namespace hitscan::bench {

/// A corner of a survey, in the metres of a map projection.
inline constexpr Vec3 survey_corner{5e5, 5e6, 0};
inline constexpr double survey_side = 10;

/// Rolling ground of about `count` triangles, or points.
[[nodiscard]] v1::Mesh survey(std::size_t count, v1::Topology topology);

/// Moves the first vertices to the origin, as for readings that failed.
[[nodiscard]] v1::Mesh with_first_vertices_at_origin(v1::Mesh mesh, std::size_t count);

/// A tilted disc, cut from its centre.
[[nodiscard]] v1::Mesh fan(std::size_t count);

/// The side of a pipe that runs along a diagonal, cut lengthwise.
[[nodiscard]] v1::Mesh diagonal_slivers(std::size_t count);

/// `spheres`, with labels. Each is in the groups "all", "tag N" of 1,000 at random, "kind N" of 20
/// at random, and "storey N" of 10 by height. One in 1,000 is on layer 2.
[[nodiscard]] v1::SceneEdit labelled_spheres(std::size_t count);

}  // namespace hitscan::bench
