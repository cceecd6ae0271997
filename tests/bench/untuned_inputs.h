#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "hitscan/v1/picking.pb.h"

/// Scenes and rays of other kinds than those of inputs.h, which the engine was tuned on. They too
/// are seeded, in floats, and in about the cube from -1 to 1.
namespace hitscan::bench {

/// A storey of 6 by 6 rooms with doorways, y up. Each room has tables, shelves and instances of
/// `ornament`.
[[nodiscard]] v1::SceneEdit interior(v1::Mesh ornament);

/// From random points in the rooms, in random directions.
[[nodiscard]] std::vector<double> rays_in_interior(std::size_t count);

/// Sweeps of 64 rings of 1,024 rays, each sweep from one point on a path through the rooms.
[[nodiscard]] std::vector<double> lidar_sweeps(std::size_t count);

/// From the corner of one room, through its doorways.
[[nodiscard]] v1::Camera camera_in_interior(std::size_t side);

/// A model file's parts, moved and scaled together.
[[nodiscard]] v1::SceneEdit read_assembly(const std::string& path);

}  // namespace hitscan::bench
