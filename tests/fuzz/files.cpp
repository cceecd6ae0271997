// The libFuzzer target for the file reader that HITSCAN_FUZZ_FORMAT names. A reader may refuse its
// input with a `ReadError`, and in no other way.

#include <cstdlib>
#include <functional>
#include <map>

#include "client/formats/lines/line_work.h"
#include "client/formats/model_readers.h"
#include "client/formats/read_error.h"
#include "client/formats/scene_file.h"
#include "compat/protobuf.h"
#include "tests/support/process.h"

namespace hitscan::formats {
namespace {

using Reader = std::function<void(std::string_view)>;

Reader of_model(void (*read)(std::string_view, ModelBuilder&)) {
  return [read](std::string_view bytes) {
    ModelBuilder model("model");
    read(bytes, model);
    static_cast<void>(std::move(model).finish());
  };
}

Reader of_lines(LineWork (*read)(std::string_view, const LineOptions&)) {
  return [read](std::string_view bytes) { read(bytes, {.keep_attributes = true}); };
}

void read_lone_gltf(std::string_view bytes, ModelBuilder& model) {
  read_gltf(bytes, std::nullopt, model);
}

void read_scene_file(std::string_view bytes) {
  static const test::ScratchFolder folder;
  SceneFileReader reader(folder.write("scene.hitscan", std::string(bytes)));
  while (reader.next()) {
  }
}

Reader chosen_reader() {
  compat::route_protobuf_log<[](std::string_view, std::string_view) {}>();
  const std::map<std::string, Reader> readers{
      {"3mf", of_model(read_3mf)},         {"collada", of_model(read_collada)},
      {"csv", of_lines(read_csv)},         {"fbx", of_model(read_fbx)},
      {"geojson", of_lines(read_geojson)}, {"gltf", of_model(read_lone_gltf)},
      {"hitscan", read_scene_file},        {"obj", of_model(read_obj)},
      {"off", of_model(read_off)},         {"ply", of_model(read_ply)},
      {"stl", of_model(read_stl)},         {"wkt", of_lines(read_wkt)},
      {"xyz", of_model(read_xyz)}};
  const char* const format = std::getenv("HITSCAN_FUZZ_FORMAT");
  return readers.at(format != nullptr ? format : "");
}

}  // namespace
}  // namespace hitscan::formats

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  static const auto read = hitscan::formats::chosen_reader();
  try {
    read({bytes, size});
  } catch (const hitscan::formats::ReadError&) {  // NOLINT(bugprone-empty-catch)
  }
  return 0;
}
