#pragma once

#include <cstddef>

#include "core/limits.h"

/// The limits on requests, each with its reason. Those on geometry are in core/limits.h.
namespace hitscan::limits {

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

/// Points of one search for closest points. Each has 52 bytes of the answer.
inline constexpr std::size_t closest_points = 1'000'000;

/// Paths of one sweep. Each has 88 bytes of the answer.
inline constexpr std::size_t sweep_paths = 500'000;

/// Intersections in one message, or cut in one, so that it stays under `message_bytes`.
inline constexpr std::size_t intersections_in_message = 500'000;

/// Intersections in one stream, or cut in one. Their pairs are all held, to be sorted.
inline constexpr std::size_t intersections_in_stream = 50'000'000;

/// Entries of one page of a list: when the caller names no size, and at most.
inline constexpr std::size_t default_page_size = 1'000;
inline constexpr std::size_t page_size = 10'000;

}  // namespace hitscan::limits
