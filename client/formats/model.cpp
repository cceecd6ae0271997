#include "client/formats/model.h"

#include <utility>

#include "client/formats/file.h"
#include "client/formats/model_readers.h"
#include "client/formats/proto_json.h"

namespace hitscan::formats {

Model read_model(const std::filesystem::path& path, std::string_view name) {
  return read_file(path, [&](std::string bytes) {
    const std::string extension = extension_of(path);
    if (extension == ".json") {
      Model model;
      parse_proto_json(bytes, model.edit);
      return model;
    }
    ModelBuilder builder(name.empty() ? path.filename().string() : name);
    if (extension == ".obj") {
      read_obj(bytes, builder);
    } else if (extension == ".ply") {
      read_ply(std::move(bytes), builder);
    } else if (extension == ".stl") {
      read_stl(bytes, builder);
    } else if (extension == ".gltf" || extension == ".glb") {
      read_gltf(bytes, path.parent_path(), builder);
    } else {
      throw ReadError("a model's name must end in .obj, .ply, .stl, .gltf, .glb or .json");
    }
    return std::move(builder).finish();
  });
}

std::string_view model_name_of(std::string_view id) { return id.substr(0, id.find('/')); }

}  // namespace hitscan::formats
