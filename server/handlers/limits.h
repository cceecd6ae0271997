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

/// Open calls of WatchScene. Each holds a thread that sleeps.
inline constexpr std::size_t watchers = 4096;

/// Calls of any other kind, past which one that is waiting for its caller makes room for each new
/// one.
inline constexpr std::size_t open_calls = 512;

/// The pace that a caller must keep up, on average, while the server waits for it.
inline constexpr std::size_t least_bytes_a_second = 64 * kib;

/// An id, or the name of a scene or group. They are repeated in answers and errors.
inline constexpr std::size_t name_bytes = 1024;

/// Earlier revisions of a scene that are kept: 17 s of a game at 60 Hz.
inline constexpr std::size_t kept_revisions = 1024;

/// Hits in one answer to a batch of rays with max_hits. Each has up to 52 bytes of it.
inline constexpr std::size_t batch_hits = 1'000'000;

/// The size of a point or the width of a line in a picture, in pixels.
inline constexpr std::size_t mark_pixels = 64;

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
