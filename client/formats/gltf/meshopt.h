#pragma once

#include <string>
#include <string_view>

#include "client/formats/json.h"
#include "client/formats/unpacking_allowance.h"

namespace hitscan::formats {

/// The bytes of a buffer view that has EXT_meshopt_compression. Throws `ReadError`.
[[nodiscard]] std::string decode_meshopt(const Json& compression, std::string_view encoded,
                                         UnpackingAllowance& allowance);

}  // namespace hitscan::formats
