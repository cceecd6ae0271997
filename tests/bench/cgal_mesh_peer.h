#pragma once

#include <cstdint>
#include <functional>
#include <span>

/// CGAL on a closed `Surface_mesh`, with exact predicates. Each result uses every thread.
namespace hitscan::bench {

/// Takes some numbers, and gives one for each item of those.
using MeshQuery = std::function<void(std::span<const double>, std::span<double>)>;

/// From x, y, z of each point, by one `AABB_tree` and `Side_of_triangle_mesh`.
[[nodiscard]] MeshQuery cgal_signed_distances_to(std::span<const double> positions,
                                                 std::span<const std::uint32_t> indices);

/// From the y of each plane, the length of the polylines that `Polygon_mesh_slicer` gives.
[[nodiscard]] MeshQuery cgal_section_lengths_of(std::span<const double> positions,
                                                std::span<const std::uint32_t> indices);

}  // namespace hitscan::bench
