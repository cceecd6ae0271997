#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "client/formats/model_builder.h"

/// A reader for each model format. Each takes a file's bytes, and throws `ReadError`.
namespace hitscan::formats {

/// An object for each `o`, or in a file without any, for each group that `g` names.
void read_obj(std::string_view bytes, ModelBuilder& model);

/// One object: the faces, or in a file without any, the vertices as points.
void read_ply(std::string bytes, ModelBuilder& model);

/// An object for each solid.
void read_stl(std::string_view bytes, ModelBuilder& model);

/// An object for each node that places a mesh. Buffers are read from within `folder` alone.
void read_gltf(std::string_view bytes, const std::filesystem::path& folder, ModelBuilder& model);

}  // namespace hitscan::formats
