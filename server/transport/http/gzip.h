#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace hitscan::http {

/// Inflates up to `max_size` bytes, and no more. Throws `Failure` if the data is broken before
/// that.
[[nodiscard]] std::string gunzip(std::string_view compressed, std::size_t max_size);

}  // namespace hitscan::http
