#pragma once

#include <glm/mat4x4.hpp>
#include <string>
#include <string_view>

#include "client/formats/json.h"

/// What the readers of a glTF file's meshes and of its cameras share. Each throws `ReadError`, or
/// what `with_json` turns into one.
namespace hitscan::formats {

[[nodiscard]] bool is_glb(std::string_view bytes);

/// The JSON in a .gltf or .glb file's bytes.
[[nodiscard]] std::string_view gltf_json(std::string_view bytes);

/// The binary chunk of a .glb file. Empty if it has none.
[[nodiscard]] std::string_view gltf_binary_chunk(std::string_view bytes);

void require_version_2(const Json& document);

/// An array that may be absent.
[[nodiscard]] const Json::array_t& list_in(const Json& object, const char* key);

/// An element of one of the document's arrays, such as "accessors".
[[nodiscard]] const Json& item_in(const Json& document, const char* key, std::size_t index);

/// Null if it is absent, or `object` is no object.
[[nodiscard]] const Json& member_of(const Json& object, const char* key);
[[nodiscard]] const Json& extension_in(const Json& object, const char* name);

/// Empty if it has none that is text.
[[nodiscard]] std::string name_in(const Json& object);

/// From three numbers, a quaternion's x, y, z and w, and three numbers.
[[nodiscard]] glm::dmat4 composed(const double* translation, const double* rotation,
                                  const double* scale);

[[nodiscard]] glm::dmat4 parent_from_local(const Json& node);

}  // namespace hitscan::formats
