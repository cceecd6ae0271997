#include <algorithm>
#include <array>
#include <glm/ext/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <map>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "client/formats/assimp_import.h"
#include "client/formats/gltf_accessors.h"
#include "client/formats/json.h"
#include "client/formats/little_endian.h"
#include "client/formats/model_readers.h"

// Assimp decodes the meshes. The nodes come from the document itself, because Assimp rounds their
// transforms to floats, which moves a part at Earth-centred coordinates by up to half a metre.
namespace hitscan::formats {
namespace {

/// Assimp descends by recursion.
constexpr int deepest_node = 1000;

/// A GLB is a magic word, a version and its length, then the length and type of a chunk of JSON.
std::string_view json_chunk(std::string_view glb) {
  constexpr std::size_t header_bytes = 20;
  if (glb.size() < header_bytes) throw ReadError("the file is cut short in its header");
  if (const std::size_t declared = uint32_at(glb, 8); glb.size() < declared) {
    throw ReadError("the file is cut short: it has {} of its {} bytes", glb.size(), declared);
  }
  return glb.substr(header_bytes, uint32_at(glb, 12));
}

/// An array that may be absent.
const Json::array_t& list_in(const Json& object, const char* key) {
  static const Json::array_t none;
  return object.contains(key) ? object[key].get_ref<const Json::array_t&>() : none;
}

bool affects_only_looks(std::string_view extension) {
  return std::ranges::any_of(
      std::array{"_materials_", "_texture_", "_lights_", "_technique"},
      [&](const char* topic) { return extension.find(topic) != std::string_view::npos; });
}

/// glTF 1 need not state its version, but it keeps its meshes by name, where glTF 2 has an array.
std::string major_version(const Json& document) {
  if (document.contains("meshes") && document["meshes"].is_object()) return "1";
  const Json& version = document.at("asset").at("version");
  const std::string text =
      version.is_string() ? version.get<std::string>() : std::to_string(version.get<double>());
  return text.substr(0, text.find('.'));
}

/// Assimp reads some files that need an extension as if they did not, and gets them wrong.
void require_readable(const Json& document) {
  const std::string version = major_version(document);
  if (version == "1") throw ReadError("it is glTF 1, not 2; convert it, or export it as glTF 2.0");
  if (version != "2") throw ReadError("it is glTF {}, not 2", excerpt(version));
  for (const Json& required : list_in(document, "extensionsRequired")) {
    const std::string extension = required;
    if (!affects_only_looks(extension)) {
      throw ReadError("it needs the extension {}, which cannot be read", excerpt(extension));
    }
  }
}

glm::dmat4 parent_from_local(const Json& node) {
  if (node.contains("matrix")) {
    return glm::make_mat4(node["matrix"].get<std::array<double, 16>>().data());
  }
  const auto t = node.value("translation", std::array{0.0, 0.0, 0.0});
  const auto r = node.value("rotation", std::array{0.0, 0.0, 0.0, 1.0});
  const auto s = node.value("scale", std::array{1.0, 1.0, 1.0});
  return glm::translate(glm::dmat4(1), glm::make_vec3(t.data())) *
         glm::mat4_cast(glm::dquat(r[3], r[0], r[1], r[2])) *
         glm::scale(glm::dmat4(1), glm::make_vec3(s.data()));
}

class GltfReader {
 public:
  GltfReader(const Json& document, ModelBuilder& model) : document_(document), model_(model) {}

  void read(std::string_view bytes, const std::string& extension,
            const std::filesystem::path& folder) && {
    require_readable(document_);
    const Json::array_t& scenes = list_in(document_, "scenes");
    if (scenes.empty())
      return model_.leave_out("unplaced mesh", list_in(document_, "meshes").size());
    model_.leave_out("other scene", scenes.size() - 1);
    model_.leave_out("animation", list_in(document_, "animations").size());
    const Json::array_t& roots =
        list_in(document_["scenes"].at(document_.value("scene", std::size_t{0})), "nodes");
    std::vector<bool> seen(list_in(document_, "nodes").size());
    require_trees(roots, seen, 0);
    const std::set<std::size_t> meshes = meshes_of(seen);
    if (meshes.empty()) return;
    for (const std::size_t mesh : meshes) require_sound_accessors(document_, mesh);

    imported_ = import_scene(bytes, extension, folder);
    // Assimp adds a root of its own, unless there is exactly one.
    const aiNode& root = *imported_->mRootNode;
    if (roots.size() == 1) {
      add_node(roots[0], root, glm::dmat4(1));
    } else {
      add_children(roots, root, glm::dmat4(1));
    }
  }

 private:
  /// Nodes that share a child would multiply it at every level.
  void require_trees(const Json::array_t& nodes, std::vector<bool>& seen, int depth) const {
    if (depth > deepest_node) throw ReadError("its nodes nest more than {} deep", deepest_node);
    for (const std::size_t index : nodes) {
      if (index >= seen.size()) throw ReadError("node {} is used, but does not exist", index);
      if (seen[index]) throw ReadError("node {} has two parents, or is its own ancestor", index);
      seen[index] = true;
      require_trees(list_in(document_["nodes"][index], "children"), seen, depth + 1);
    }
  }

  [[nodiscard]] std::set<std::size_t> meshes_of(const std::vector<bool>& chosen_nodes) const {
    std::set<std::size_t> meshes;
    for (std::size_t i = 0; i < chosen_nodes.size(); ++i) {
      const Json& node = document_["nodes"][i];
      if (chosen_nodes[i] && node.contains("mesh")) meshes.insert(node["mesh"].get<std::size_t>());
    }
    return meshes;
  }

  void add_children(const Json::array_t& children, const aiNode& imported,
                    const glm::dmat4& world_from_parent) {
    if (children.size() != imported.mNumChildren) throw ReadError("its nodes are malformed");
    for (std::size_t i = 0; i < children.size(); ++i) {
      add_node(children[i], *imported.mChildren[i], world_from_parent);
    }
  }

  void add_node(std::size_t index, const aiNode& imported,
                const glm::dmat4& world_from_parent) try {
    const Json& node = document_["nodes"][index];
    const glm::dmat4 world_from_local = world_from_parent * parent_from_local(node);
    if (node.contains("mesh")) place_mesh(node, imported, world_from_local);
    add_children(list_in(node, "children"), imported, world_from_local);
  } catch (const Json::exception& error) {
    throw ReadError("nodes[{}] or its mesh: {}", index, cause_of(error));
  }

  void place_mesh(const Json& node, const aiNode& imported, const glm::dmat4& world_from_local) {
    const std::size_t mesh_index = node["mesh"];
    const Json& mesh = document_.at("meshes").at(mesh_index);
    std::string mesh_name = mesh.value("name", "");
    if (mesh_name.empty()) mesh_name = fmt::format("mesh{}", mesh_index);

    const auto [mesh_id, is_new] = mesh_ids_.try_emplace(mesh_index);
    if (is_new) mesh_id->second = add_mesh(mesh_name, mesh, imported);
    if (!mesh_id->second) return;

    const std::string name = node.value("name", "");
    v1::Object& object = model_.add_object(name.empty() ? mesh_name : name, *mesh_id->second);
    if (world_from_local != glm::dmat4(1)) {
      const double* const entries = glm::value_ptr(world_from_local);
      object.mutable_transform()->Add(entries, entries + 16);
    }
    if (node.contains("skin")) model_.leave_out("skin");
    if (node.contains("extensions") && node["extensions"].contains("EXT_mesh_gpu_instancing")) {
      model_.leave_out("GPU instance list");
    }
  }

  /// One mesh of all its primitives, which Assimp keeps apart. None if it has no faces.
  std::optional<std::string> add_mesh(const std::string& name, const Json& source,
                                      const aiNode& imported) {
    v1::Mesh mesh;
    for (const unsigned primitive : std::span(imported.mMeshes, imported.mNumMeshes)) {
      append_faces(*imported_->mMeshes[primitive], mesh, model_);
    }
    for (const Json& primitive : list_in(source, "primitives")) {
      model_.leave_out("morph target", list_in(primitive, "targets").size());
    }
    if (mesh.indices().empty()) return std::nullopt;
    return model_.add_mesh(name, std::move(mesh));
  }

  const Json& document_;
  ModelBuilder& model_;
  std::shared_ptr<const aiScene> imported_;
  std::map<std::size_t, std::optional<std::string>> mesh_ids_;
};

}  // namespace

void read_gltf(std::string_view bytes, const std::filesystem::path& folder, ModelBuilder& model) {
  const bool is_glb = bytes.starts_with("glTF");
  if (!is_glb) bytes = as_text(bytes);
  with_json(is_glb ? json_chunk(bytes) : bytes, [&](const Json& document) {
    GltfReader(document, model).read(bytes, is_glb ? ".glb" : ".gltf", folder);
  });
}

}  // namespace hitscan::formats
