#include "client/formats/model.h"

#include <array>
#include <utility>

#include "client/formats/coordinate_range.h"
#include "client/formats/file.h"
#include "client/formats/model_readers.h"
#include "client/formats/proto_json.h"
#include "client/formats/text.h"

namespace hitscan::formats {
namespace {

Model within_range(Model model) {
  for (const v1::Mesh& mesh : model.edit.put_meshes()) {
    require_in_range(mesh.positions(), "the mesh " + excerpt(mesh.id()));
  }
  for (const v1::Object& object : model.edit.put_objects()) {
    require_in_range(object.transform(), "the transform of " + excerpt(object.id()));
  }
  require_in_range(model.edit.set_transforms().transforms(), "set_transforms");
  for (const v1::ObjectChange& change : model.edit.change_objects()) {
    require_in_range(change.move_by(), "a move_by");
  }
  return model;
}

/// Refuses a format that another program turns into one that can be read.
void require_no_converter(const std::filesystem::path& path) {
  struct Converter {
    std::string_view extensions;
    std::string_view format;
    std::string_view program;
    std::string_view command;
  };
  // PDAL's text PLY keeps only six digits.
  constexpr std::array<Converter, 4> converters{{
      {".ifc .ifczip ", "IFC", "IfcOpenShell",
       "IfcConvert --use-element-guids --element-hierarchy FILE.ifc FILE.glb"},
      {".step .stp ", "STEP", "Gmsh", "gmsh FILE.step -2 -o FILE.stl"},
      {".las .laz ", "LAS", "PDAL",
       R"(pdal translate FILE.las FILE.ply --writers.ply.storage_mode="little endian")"},
      {".e57 ", "E57", "PDAL",
       R"(pdal translate FILE.e57 FILE.ply --writers.ply.storage_mode="little endian")"},
  }};
  for (const auto& [extensions, format, program, command] : converters) {
    if (!path.has_extension() ||
        extensions.find(extension_of(path) + ' ') == std::string_view::npos)
      continue;
    throw ReadError("{}: {} cannot be read; convert it with {}: {}", path.string(), format, program,
                    command);
  }
}

}  // namespace

Model read_model(const std::filesystem::path& path, std::string_view name, OnProgress on_progress) {
  require_no_converter(path);
  return read_file(path, [&](std::string_view bytes) {
    const std::string extension = extension_of(path);
    if (extension == ".json") {
      Model model;
      parse_proto_json(bytes, model.edit);
      return within_range(std::move(model));
    }
    ModelBuilder builder(name.empty() ? path.filename().string() : name, std::move(on_progress));
    if (extension == ".obj") {
      read_obj(bytes, builder);
    } else if (extension == ".ply") {
      read_ply(bytes, builder);
    } else if (extension == ".stl") {
      read_stl(bytes, builder);
    } else if (extension == ".gltf" || extension == ".glb") {
      read_gltf(bytes, path.parent_path(), builder);
    } else if (extension == ".off") {
      read_off(bytes, builder);
    } else if (extension == ".fbx") {
      read_fbx(bytes, builder);
    } else if (extension == ".dae" || extension == ".zae") {
      read_collada(bytes, builder);
    } else if (extension == ".3mf") {
      read_3mf(bytes, builder);
    } else if (extension == ".xyz") {
      read_xyz(bytes, builder);
    } else {
      throw ReadError(
          "a model's name must end in .obj, .ply, .stl, .off, .xyz, .gltf, .glb, .fbx, .dae, .zae, "
          ".3mf, .json or .hitscan");
    }
    return within_range(std::move(builder).finish());
  });
}

}  // namespace hitscan::formats
