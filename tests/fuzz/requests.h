#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace hitscan::test {

enum class Subject : std::uint8_t { scenes, segments };

/// Makes calls of the table out of `bytes`, and serves them on a new catalog, through validation
/// to the core. Throws if one ends in INTERNAL, answers with NaN, or fails and changes a scene.
/// Returns how many succeeded.
std::size_t fuzz_requests(Subject subject, std::span<const std::uint8_t> bytes);

}  // namespace hitscan::test
