#pragma once

#include <string>
#include <vector>

/// Each section of the benchmark prints a table.
namespace hitscan::bench {

struct Settings {
  int rounds = 5;
  /// A triangle mesh in OBJ. The large scan is this with each triangle split in sixteen.
  std::string scan = "/usr/share/glmark2/models/bunny.obj";
  /// A model file of many parts.
  std::string assembly =
      "/usr/share/assimp/models/glTF2/2CylinderEngine-glTF-Binary/2CylinderEngine.glb";
  /// Files of real line work.
  std::vector<std::string> maps;
  /// A part of the name of each row that is wanted.
  std::string only;

  [[nodiscard]] bool wants(const std::string& row) const {
    return row.find(only) != std::string::npos;
  }
};

void compare_rays(const Settings& settings);
void compare_python(const Settings& settings);
void compare_render(const Settings& settings);
void compare_latency(const Settings& settings);
void compare_editing(const Settings& settings);
void compare_live_scenes(const Settings& settings);
void compare_upload(const Settings& settings);
void compare_storage(const Settings& settings);
void compare_processors(const Settings& settings);
void compare_scene_sizes(const Settings& settings);
void compare_awkward_input(const Settings& settings);
void compare_volumes(const Settings& settings);
void compare_segments(const Settings& settings);
void compare_noding(const Settings& settings);
void compare_segment_sizes(const Settings& settings);

/// Times nothing. Two builds that print the same table gave the same bits.
void hash_answers(const Settings& settings);

/// Answers every PickRay with nothing, as a generated synchronous service, until it is killed.
void serve_empty_picks();

}  // namespace hitscan::bench
