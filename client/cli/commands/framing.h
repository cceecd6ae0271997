#pragma once

#include <functional>
#include <optional>
#include <string>

#include "hitscan/camera.h"
#include "hitscan/client.h"

namespace hitscan::cli {

struct Size {
  double width = 800;
  double height = 600;
};

/// What the camera flags say. Any of it may be missing.
struct Viewpoint {
  std::optional<Size> size;
  std::optional<std::string> camera_file;
  /// Which camera of a glTF file. Empty: its only one.
  std::string camera_node;
  std::optional<client::Vector> eye;
  std::optional<client::Vector> target;
  std::optional<client::Vector> up;
  double fov_degrees = 45;
};

/// Whether the camera's matrices and clip space are the user's own.
[[nodiscard]] bool holds_matrices(const Viewpoint& viewpoint);

/// The camera of every command that has one. Without a target it looks at the centre of the
/// scene's bounds, and without an eye it stands where they are all in view; `scene_bounds` is
/// called only then.
[[nodiscard]] v1::Camera camera_for(const Viewpoint& viewpoint,
                                    const std::function<v1::Box()>& scene_bounds);

/// The same, asking a server for the bounds and for what is up.
[[nodiscard]] v1::Camera camera_for(const Viewpoint& viewpoint, const Client& client,
                                    const std::string& scene);

}  // namespace hitscan::cli
