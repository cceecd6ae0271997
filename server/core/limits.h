#pragma once

#include <cstddef>

/// Every limit on what a caller may ask, each with its reason.
namespace hitscan::limits {

inline constexpr std::size_t kib = 1024;
inline constexpr std::size_t mib = 1024 * kib;

/// The magnitude of a coordinate or matrix entry. Products of several still fit in a double.
inline constexpr double coordinate = 1e30;

/// One request or answer. It is held whole in memory; anything larger goes as a stream.
inline constexpr std::size_t message_bytes = 64 * mib;

/// The body of one HTTP request. JSON takes many times as long to read as binary.
inline constexpr std::size_t http_body_bytes = 16 * mib;

/// One page of a list or message of a streamed answer: what a gRPC client accepts by default.
inline constexpr std::size_t part_bytes = 4 * mib;

/// Messages, strings and unknown fields inside one request. Two bytes can parse to hundreds.
inline constexpr std::size_t nested_items = 2'000'000;

/// Edits, batches, pictures and streams under way at once. Each holds a thread.
inline constexpr std::size_t long_calls = 256;

/// Calls of any kind, past which one that is waiting for its caller makes room for each new one.
inline constexpr std::size_t open_calls = 512;

/// The pace that a caller must keep up, on average, while the server waits for it.
inline constexpr std::size_t least_bytes_a_second = 64 * kib;

/// An id, or the name of a scene or group. They are repeated in answers and errors.
inline constexpr std::size_t name_bytes = 1024;

/// The keys and values of one object's metadata, which is copied into each of its hits.
inline constexpr std::size_t metadata_bytes = 16 * kib;

/// Groups of one object. A filter looks each of them up.
inline constexpr std::size_t groups = 64;

/// Hits of one ray. Each has a full record, worked out in exact arithmetic.
inline constexpr std::size_t hits = 10'000;

/// Points of one search for closest points. Each has 52 bytes of the answer.
inline constexpr std::size_t closest_points = 1'000'000;

/// Clip planes of one query. Every hit is tested against each.
inline constexpr std::size_t clip_planes = 32;

/// Corners of one polygon or lasso. Cutting a concave polygon into triangles takes quadratic time.
inline constexpr std::size_t polygon_corners = 10'000;

/// The width or height of a rendered image, or of an area whose visible objects are wanted. The
/// largest is 1.9 GB on the wire.
inline constexpr std::size_t image_side = 8192;

/// Triangles, lines or points of one mesh. Its tree numbers them in 28 bits.
inline constexpr std::size_t mesh_triangles = 250'000'000;

/// Points of one set of segments. Those of two sets are numbered together, in 32 bits.
inline constexpr std::size_t segment_points = 2'000'000'000;

/// Intersections in one message, or cut in one, so that it stays under `message_bytes`.
inline constexpr std::size_t intersections_in_message = 500'000;

/// Intersections in one stream, or cut in one. Their pairs are all held, to be sorted.
inline constexpr std::size_t intersections_in_stream = 50'000'000;

/// The least size of a grid, as a share of the largest coordinate, and outright. Any finer, and
/// doubles could not tell the centre of a square from its sides.
inline constexpr double finest_grid = 1e-15;
inline constexpr double least_grid_size = 1e-300;

/// Entries of one page of a list: when the caller names no size, and at most.
inline constexpr std::size_t default_page_size = 1'000;
inline constexpr std::size_t page_size = 10'000;

}  // namespace hitscan::limits
