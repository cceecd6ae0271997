#pragma once

#include <cstddef>

/// The limits on geometry, each with its reason.
namespace hitscan::limits {

inline constexpr std::size_t kib = 1024;
inline constexpr std::size_t mib = 1024 * kib;

/// The magnitude of a coordinate or matrix entry. Products of several still fit in a double.
inline constexpr double coordinate = 1e30;

/// The keys and values of one object's metadata, which is copied into each of its hits.
inline constexpr std::size_t metadata_bytes = 16 * kib;

/// Groups of one object. A filter looks each of them up.
inline constexpr std::size_t groups = 64;

/// Hits of one ray. Each has a full record, worked out in exact arithmetic.
inline constexpr std::size_t hits = 10'000;

/// Clip planes of one query. Every hit is tested against each.
inline constexpr std::size_t clip_planes = 32;

/// Corners of one polygon or lasso. Cutting a concave polygon into triangles takes quadratic time.
inline constexpr std::size_t polygon_corners = 10'000;

/// The width or height of a rendered image, or of an area whose visible objects are wanted. The
/// largest image takes 1.9 GB.
inline constexpr std::size_t image_side = 8192;

/// Triangles, lines or points of one mesh. Its BLAS numbers them in 28 bits.
inline constexpr std::size_t mesh_triangles = 250'000'000;

/// Points of one set of segments. Those of two sets are numbered together, in 32 bits.
inline constexpr std::size_t segment_points = 2'000'000'000;

/// The least size of a grid, as a share of the largest coordinate, and outright. Any finer, and
/// doubles could not tell the centre of a square from its sides.
inline constexpr double finest_grid = 1e-15;
inline constexpr double least_grid_size = 1e-300;

}  // namespace hitscan::limits
