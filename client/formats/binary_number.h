#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

namespace hitscan::formats {

/// The number that `bytes` start with, which must be there.
template <class Number>
[[nodiscard]] Number binary_number(std::string_view bytes,
                                   std::endian order = std::endian::little) {
  std::array<char, sizeof(Number)> own{};
  std::copy_n(bytes.begin(), own.size(), own.begin());
  if (order != std::endian::native) std::ranges::reverse(own);
  return std::bit_cast<Number>(own);
}

/// The four little-endian bytes at `offset`, which must be there.
[[nodiscard]] inline std::uint32_t uint32_at(std::string_view bytes, std::size_t offset) {
  return binary_number<std::uint32_t>(bytes.substr(offset));
}

}  // namespace hitscan::formats
