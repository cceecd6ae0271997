#pragma once

#include <array>
#include <filesystem>
#include <functional>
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
  /// Zero unless the file says that it is other than y.
  std::array<double, 3> up{};
};

/// Told now and then how much of an OBJ, PLY, STL or OFF file has been parsed, from 0 to 1.
using OnProgress = std::function<void(double fraction)>;

/// Reads a model or a SceneEdit in JSON, by the file's extension.
///
/// Ids are `name/part`, or `name` alone for a part that has none, and a repeat gains `#2`, `#3`...
/// A part with several topologies is an object for each: the later ones end in `#lines`, `#points`.
/// An empty `name` stands for the file's own. Throws `ReadError`.
[[nodiscard]] Model read_model(const std::filesystem::path& path, std::string_view name = {},
                               OnProgress on_progress = {});

}  // namespace hitscan::formats
