#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "client/formats/model_builder.h"

/// A reader for each model format. Each takes a file's bytes, and throws `ReadError`. None
/// touches the disk, but for `read_gltf` when it is given a folder.
namespace hitscan::formats {

/// An object for each `o`, or in a file without any, for each group that `g` names.
void read_obj(std::string_view bytes, ModelBuilder& model);

/// One part: the faces and edges, or in a file without any, the vertices as points.
void read_ply(std::string_view bytes, ModelBuilder& model);

/// One part: the faces, or in a file without any, the vertices as points.
void read_off(std::string_view bytes, ModelBuilder& model);

/// One part: a point for each line.
void read_xyz(std::string_view bytes, ModelBuilder& model);

/// An object for each solid.
void read_stl(std::string_view bytes, ModelBuilder& model);

/// An object for each node that places a mesh. Buffers are read from within `folder` alone.
void read_gltf(std::string_view bytes, const std::optional<std::filesystem::path>& folder,
               ModelBuilder& model);

/// An object for each node that places a mesh or a line. Binary or text, of version 7.
void read_fbx(std::string_view bytes, ModelBuilder& model);

/// An object for each geometry that a node places. Plain or zipped.
void read_collada(std::string_view bytes, ModelBuilder& model);

/// An object for each mesh that the build places, itself or as a component.
void read_3mf(std::string_view bytes, ModelBuilder& model);

}  // namespace hitscan::formats
