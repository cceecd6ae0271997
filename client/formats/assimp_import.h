#pragma once

#include <assimp/scene.h>

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "client/formats/model_builder.h"

namespace hitscan::formats {

/// What Assimp makes of a file's bytes, in the format that `extension` names. It may open other
/// files within `folder`, and none elsewhere. Throws `ReadError`, also if Assimp drops a face.
[[nodiscard]] std::shared_ptr<const aiScene> import_scene(std::string_view bytes,
                                                          const std::string& extension,
                                                          const std::filesystem::path& folder);

/// Adds the faces of `source` after those of `mesh`, and tells `model` of its lines and points.
void append_faces(const aiMesh& source, v1::Mesh& mesh, ModelBuilder& model);

}  // namespace hitscan::formats
