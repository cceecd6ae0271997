#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "client/formats/omissions.h"
#include "hitscan/v1/scene.pb.h"

namespace hitscan::formats {

struct Model {
  /// What every id starts with. Absent for a SceneEdit, whose ids are its author's.
  std::optional<std::string> name;
  v1::SceneEdit edit;
  Omissions left_out;
};

/// Reads OBJ, PLY, STL, glTF, GLB or a SceneEdit in JSON, by the file's extension.
///
/// Ids are `name/part`, or `name` alone for a part that has none, and a repeat gains `#2`, `#3`...
/// An empty `name` stands for the file's own. Throws `ReadError`.
[[nodiscard]] Model read_model(const std::filesystem::path& path, std::string_view name = {});

/// The name of the model that an id came from, if it came from one. A name holds no slash.
[[nodiscard]] std::string_view model_name_of(std::string_view id);

}  // namespace hitscan::formats
