#include <algorithm>
#include <array>
#include <glm/ext/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "client/formats/gltf/accessors.h"
#include "client/formats/gltf/document.h"
#include "client/formats/gltf/extras.h"
#include "client/formats/gltf/mesh.h"
#include "client/formats/model_readers.h"

namespace hitscan::formats {
namespace {

constexpr int deepest_node = 1000;

/// About what an object takes, for the allowance.
constexpr std::size_t instance_bytes = 512;

/// Whether an extension is read, or does not bear on geometry.
bool is_readable(std::string_view extension) {
  return std::ranges::any_of(
      std::array{"KHR_draco_mesh_compression", "_meshopt_compression", "KHR_mesh_quantization",
                 "EXT_mesh_gpu_instancing", "CESIUM_RTC", "KHR_node_", "_material", "_texture_",
                 "_lights_", "_technique", "_animation_", "_audio", "_interactivity", "_physics",
                 "_metadata", "_features", "_xmp", "_blend", "_outline"},
      [&](const char* topic) { return extension.find(topic) != std::string_view::npos; });
}

void require_readable(const Json& document) {
  require_version_2(document);
  for (const Json& required : list_in(document, "extensionsRequired")) {
    const std::string extension = required;
    if (!is_readable(extension)) {
      throw ReadError("it needs the extension {}, which cannot be read", excerpt(extension));
    }
  }
}

/// CESIUM_RTC's centre has z up. Here it is turned to glTF's axes, so that tiles fit together.
glm::dmat4 world_from_scene(const Json& document) {
  const Json& tile = extension_in(document, "CESIUM_RTC");
  if (tile.is_null()) return glm::identity<glm::dmat4>();
  const auto [x, y, z] = tile.at("center").get<std::array<double, 3>>();
  return glm::translate(glm::dmat4(1), {x, z, 0 - y});
}

class GltfReader {
 public:
  GltfReader(const Json& document, GltfBuffers buffers, ModelBuilder& model)
      : document_(document),
        buffers_(std::move(buffers)),
        model_(model),
        nodes_(list_in(document, "nodes")),
        world_from_scene_(world_from_scene(document)),
        scene_from_nodes_(nodes_.size()) {}

  void read() && {
    if (const Json::array_t& scenes = list_in(document_, "scenes"); !scenes.empty()) {
      model_.leave_out("other scene", scenes.size() - 1);
      model_.leave_out("animation", member_of(document_, "animations").size());
      const Json& scene = item_in(document_, "scenes", document_.value("scene", std::size_t{0}));
      // A skin's joints may come after its mesh.
      for (const Json& root : list_in(scene, "nodes")) locate(root, glm::dmat4(1), 0);
      for (const Json& root : list_in(scene, "nodes")) add_node(root, {});
    }
    model_.leave_out("unplaced mesh", list_in(document_, "meshes").size() - placed_meshes_.size());
  }

 private:
  /// Finds where a node and those below it are.
  void locate(std::size_t index, const glm::dmat4& scene_from_parent, int depth) try {
    if (depth >= deepest_node) throw ReadError("its nodes nest more than {} deep", deepest_node);
    if (index >= nodes_.size()) throw ReadError("node {} is used, but does not exist", index);
    // Nodes that share a child would multiply it at every level.
    std::optional<glm::dmat4>& located = scene_from_nodes_[index];
    if (located) throw ReadError("node {} has two parents, or is its own ancestor", index);
    located = scene_from_parent * parent_from_local(nodes_[index]);
    for (const Json& child : list_in(nodes_[index], "children")) locate(child, *located, depth + 1);
  } catch (const Json::exception& error) {
    throw ReadError("nodes[{}]: {}", index, cause_of(error));
  }

  /// Exporters sometimes leave a skeleton out of the scene.
  void locate_other_trees() {
    if (std::exchange(has_located_all_, true)) return;
    std::vector<bool> has_parent(nodes_.size());
    for (const Json& node : nodes_) {
      for (const std::size_t child : list_in(node, "children")) {
        if (child < nodes_.size()) has_parent[child] = true;
      }
    }
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
      if (!has_parent[index] && !scene_from_nodes_[index]) locate(index, glm::dmat4(1), 0);
    }
  }

  void add_node(std::size_t index, Ancestry ancestry) try {
    const Json& node = nodes_[index];
    ancestry.is_hidden |= member_of(extension_in(node, "KHR_node_visibility"), "visible") == false;
    const std::string name = name_in(node);
    const Json& instancing = extension_in(node, "EXT_mesh_gpu_instancing");
    if (!list_in(node, "children").empty() || !instancing.is_null()) {
      model_.enter_assembly(name.empty() ? fmt::format("node{}", index) : name, ancestry);
    }
    if (node.contains("mesh")) place_mesh(index, instancing, ancestry);
    for (const Json& child : list_in(node, "children")) add_node(child, ancestry);
  } catch (const Json::exception& error) {
    throw ReadError("nodes[{}] or its mesh: {}", index, cause_of(error));
  }

  void place_mesh(std::size_t node_index, const Json& instancing, const Ancestry& ancestry) {
    const Json& node = nodes_[node_index];
    const std::size_t index = node["mesh"];
    const Json& mesh = item_in(document_, "meshes", index);
    std::string mesh_name = name_in(mesh);
    if (mesh_name.empty()) mesh_name = fmt::format("mesh{}", index);

    GltfPose pose{weights_of(node, mesh), {}, *scene_from_nodes_[node_index]};
    const bool has_skin = node.contains("skin");
    const auto [pieces, is_new] = pieces_.try_emplace(
        {index, has_skin ? std::optional(node_index) : std::nullopt, pose.weights});
    if (is_new) {
      if (has_skin) pose.joints = joints_of(node["skin"]);
      pieces->second =
          model_.add_meshes(mesh_name, read_gltf_mesh(document_, buffers_, index, pose, model_));
      placed_meshes_.insert(index);
    }

    Metadata metadata;
    add_extras(node, metadata, model_);
    add_extras(mesh, metadata, model_);
    const std::string name = name_in(node).empty() ? mesh_name : name_in(node);
    // A skinned mesh is where its joints are, whatever its own node's transform.
    const glm::dmat4 world_from_node =
        has_skin ? world_from_scene_ : world_from_scene_ * pose.world_from_node;
    if (instancing.is_null()) {
      return model_.place(name, pieces->second, world_from_node, ancestry, metadata);
    }
    for (const glm::dmat4& node_from_instance : instances_in(instancing.at("attributes"))) {
      model_.place(name, pieces->second, world_from_node * node_from_instance, ancestry, metadata);
    }
  }

  /// Empty if none morphs the mesh.
  static std::vector<double> weights_of(const Json& node, const Json& mesh) {
    auto weights = (node.contains("weights") ? node : mesh).value("weights", std::vector<double>());
    while (!weights.empty() && weights.back() == 0) weights.pop_back();
    return weights;
  }

  std::vector<glm::dmat4> joints_of(std::size_t index) {
    const Json& skin = item_in(document_, "skins", index);
    const Json::array_t& nodes = list_in(skin, "joints");
    std::vector<double> inverse_binds;
    if (skin.contains("inverseBindMatrices")) {
      inverse_binds = GltfAccessor(document_, buffers_, skin["inverseBindMatrices"])
                          .numbers(16, "inverse bind matrices");
    }
    if (nodes.empty() || (!inverse_binds.empty() && inverse_binds.size() < 16 * nodes.size())) {
      throw ReadError("skins[{}] has {} joints, and {} inverse bind matrices", index, nodes.size(),
                      inverse_binds.size() / 16);
    }
    buffers_.allowance().spend(nodes.size() * sizeof(glm::dmat4));
    std::vector<glm::dmat4> joints;
    for (const std::size_t node : nodes) {
      if (node < nodes_.size() && !scene_from_nodes_[node]) locate_other_trees();
      if (node >= nodes_.size() || !scene_from_nodes_[node]) {
        throw ReadError("skins[{}] uses node {}, which is in no tree of nodes", index, node);
      }
      const glm::dmat4 inverse_bind = inverse_binds.empty()
                                          ? glm::dmat4(1)
                                          : glm::make_mat4(&inverse_binds[16 * joints.size()]);
      joints.push_back(*scene_from_nodes_[node] * inverse_bind);
    }
    return joints;
  }

  std::vector<glm::dmat4> instances_in(const Json& attributes) {
    if (attributes.empty()) return {};
    const std::size_t count = item_in(document_, "accessors", attributes.front()).at("count");
    buffers_.allowance().spend(std::min<std::size_t>(count, UINT32_MAX) * instance_bytes);
    const auto column = [&](const char* name, std::initializer_list<double> absent) {
      std::vector<double> numbers;
      if (attributes.contains(name)) {
        numbers = GltfAccessor(document_, buffers_, attributes[name]).numbers(absent.size(), name);
      } else {
        for (std::size_t i = 0; i < count; ++i) numbers.insert(numbers.end(), absent);
      }
      if (numbers.size() == count * absent.size()) return numbers;
      throw ReadError("a node has {} GPU instances, but a {} for {}", count, name,
                      numbers.size() / absent.size());
    };
    const std::vector<double> translations = column("TRANSLATION", {0, 0, 0});
    const std::vector<double> rotations = column("ROTATION", {0, 0, 0, 1});
    const std::vector<double> scales = column("SCALE", {1, 1, 1});
    std::vector<glm::dmat4> instances(count);
    for (std::size_t i = 0; i < count; ++i) {
      instances[i] = composed(&translations[3 * i], &rotations[4 * i], &scales[3 * i]);
    }
    return instances;
  }

  const Json& document_;
  GltfBuffers buffers_;
  ModelBuilder& model_;
  const Json::array_t& nodes_;
  glm::dmat4 world_from_scene_;
  std::vector<std::optional<glm::dmat4>> scene_from_nodes_;
  bool has_located_all_ = false;
  std::set<std::size_t> placed_meshes_;
  /// By mesh, by the node if that has a skin, and by morph weights.
  std::map<std::tuple<std::size_t, std::optional<std::size_t>, std::vector<double>>,
           std::vector<PartMesh>>
      pieces_;
};

}  // namespace

void read_gltf(std::string_view bytes, const std::optional<std::filesystem::path>& folder,
               ModelBuilder& model) {
  if (!is_glb(bytes)) bytes = as_text(bytes);
  with_json(gltf_json(bytes), [&](const Json& document) {
    require_readable(document);
    GltfReader(document, {document, bytes, folder}, model).read();
  });
}

}  // namespace hitscan::formats
