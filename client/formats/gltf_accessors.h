#pragma once

#include <cstddef>

#include "client/formats/json.h"

namespace hitscan::formats {

/// Throws `ReadError` unless the positions and indices of a glTF document's mesh have the right
/// types, lie within their buffers, and are enough for their primitives. Assimp takes that on
/// trust.
void require_sound_accessors(const Json& document, std::size_t mesh);

}  // namespace hitscan::formats
