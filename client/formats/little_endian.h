#pragma once

#include <boost/endian/conversion.hpp>
#include <cstdint>
#include <string_view>

namespace hitscan::formats {

/// The four bytes at `offset`, which must be there.
inline std::uint32_t uint32_at(std::string_view bytes, std::size_t offset) {
  return boost::endian::load_little_u32(reinterpret_cast<const unsigned char*>(&bytes[offset]));
}

}  // namespace hitscan::formats
