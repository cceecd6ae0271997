#include "client/formats/gltf/mesh.h"

#include <map>
#include <numeric>
#include <vector>

#include "client/formats/gltf/accessors.h"
#include "client/formats/gltf/document.h"

namespace hitscan::formats {
namespace {

/// Numbered as in the format.
enum class Mode : std::uint8_t {
  points,
  lines,
  line_loop,
  line_strip,
  triangles,
  triangle_strip,
  triangle_fan,
};

std::size_t corners_in(Mode mode) {
  if (mode == Mode::points) return 1;
  return mode < Mode::triangles ? 2 : 3;
}

/// Strips, loops and fans become lists.
std::vector<std::uint32_t> as_list(Mode mode, std::vector<std::uint32_t> vertices) {
  const std::size_t corners = corners_in(mode);
  if (vertices.size() < corners) {
    throw ReadError("it needs {} vertices or more, but has {}", corners, vertices.size());
  }
  if (mode == Mode::points || mode == Mode::lines || mode == Mode::triangles) {
    if (vertices.size() % corners == 0) return vertices;
    throw ReadError("the {} mode cannot have {} vertices",
                    mode == Mode::lines ? "LINES" : "TRIANGLES", vertices.size());
  }
  if (mode == Mode::line_loop) vertices.push_back(vertices.front());
  std::vector<std::uint32_t> list;
  for (std::size_t i = 0; i + corners <= vertices.size(); ++i) {
    // Every second triangle of a strip is turned over.
    const std::size_t turned = mode == Mode::triangle_strip ? i % 2 : 0;
    list.push_back(vertices[mode == Mode::triangle_fan ? 0 : i + turned]);
    list.push_back(vertices[i + 1 - turned]);
    if (corners == 3) list.push_back(vertices[i + 2]);
  }
  return list;
}

class MeshReader {
 public:
  MeshReader(const Json& document, GltfBuffers& buffers, const GltfPose& pose, ModelBuilder& model)
      : document_(document), buffers_(buffers), pose_(pose), model_(model) {}

  void add_primitive(const Json& source) {
    if (!member_of(source, "attributes").contains("POSITION"))
      return model_.leave_out("empty primitive");
    const std::size_t code = source.value("mode", static_cast<std::size_t>(Mode::triangles));
    if (code > static_cast<std::size_t>(Mode::triangle_fan)) {
      throw ReadError("there is no mode {}", source["mode"].dump());
    }
    const GltfVertices vertices(document_, buffers_, source);
    std::vector<std::uint32_t> indices = vertices.decoded_triangles();
    const Mode mode = indices.empty() ? static_cast<Mode>(code) : Mode::triangles;
    v1::Mesh& mesh = *primitives.all()[3 - corners_in(mode)];

    const auto [shared, is_new] = vertex_ranges_.try_emplace(key_of(source, mode));
    if (is_new) shared->second = add_vertices(vertices, source["attributes"], mesh);
    const auto [first, count] = shared->second;

    if (indices.empty()) indices = as_list(mode, indices_of(source, count));
    if (corners_in(mode) == 3 && is_double_sided(source)) {
      mesh.add_double_sided_faces(mesh.indices_size() / 3);
      mesh.add_double_sided_faces(static_cast<std::uint32_t>(indices.size() / 3));
    }
    for (const std::uint32_t vertex : indices) {
      if (vertex >= count) {
        throw ReadError("it has out-of-range indices: {}, with {} vertices", vertex, count);
      }
      mesh.add_indices(first + vertex);
    }
  }

  Primitives primitives;

 private:
  struct VertexRange {
    std::uint32_t first;
    std::uint32_t count;
  };

  /// The same for primitives whose vertices are: its topology, and the accessors that it reads.
  using Key = std::vector<std::int64_t>;

  [[nodiscard]] Key key_of(const Json& source, Mode mode) const {
    Key key{static_cast<std::int64_t>(corners_in(mode))};
    const auto add = [&](const Json& index) {
      key.push_back(index.is_number() ? index.get<std::int64_t>() : -1);
    };
    add(member_of(extension_in(source, "KHR_draco_mesh_compression"), "bufferView"));
    for (const auto& [name, accessor] : source["attributes"].items()) {
      const bool is_for_skin = name.starts_with("JOINTS_") || name.starts_with("WEIGHTS_");
      if (name == "POSITION" || name == "TEXCOORD_0" || (is_for_skin && !pose_.joints.empty())) {
        add(accessor);
      }
    }
    if (pose_.weights.empty()) return key;
    for (const Json& target : list_in(source, "targets")) add(member_of(target, "POSITION"));
    return key;
  }

  [[nodiscard]] bool is_double_sided(const Json& source) const {
    const Json& materials = member_of(document_, "materials");
    const Json& index = member_of(source, "material");
    if (!materials.is_array() || !index.is_number_unsigned() || index >= materials.size()) {
      return false;
    }
    return member_of(materials[index.get<std::size_t>()], "doubleSided") == true;
  }

  VertexRange add_vertices(const GltfVertices& vertices, const Json& attributes, v1::Mesh& mesh) {
    const std::vector positions = vertices.positions(pose_);
    const VertexRange range{static_cast<std::uint32_t>(mesh.positions_size() / 3),
                            static_cast<std::uint32_t>(positions.size() / 3)};
    mesh.mutable_positions()->Add(positions.begin(), positions.end());
    if (!attributes.contains("TEXCOORD_0")) return range;
    if (const std::vector uvs = uvs_of(vertices); uvs.size() / 2 == range.count) {
      mesh.mutable_uvs()->Add(uvs.begin(), uvs.end());
    } else {
      model_.leave_out("uv set");
    }
    return range;
  }

  /// Empty if they cannot be read, since a mesh is of use without them.
  static std::vector<double> uvs_of(const GltfVertices& vertices) try {
    return vertices.attribute("TEXCOORD_0", 2, "uvs");
  } catch (const ReadError&) {
    return {};
  } catch (const Json::exception&) {
    return {};
  }

  std::vector<std::uint32_t> indices_of(const Json& source, std::size_t vertex_count) {
    if (source.contains("indices"))
      return GltfAccessor(document_, buffers_, source["indices"]).indices();
    buffers_.allowance().spend(vertex_count * sizeof(std::uint32_t));
    std::vector<std::uint32_t> indices(vertex_count);
    std::iota(indices.begin(), indices.end(), 0);
    return indices;
  }

  const Json& document_;
  GltfBuffers& buffers_;
  const GltfPose& pose_;
  ModelBuilder& model_;
  std::map<Key, VertexRange> vertex_ranges_;
};

}  // namespace

Primitives read_gltf_mesh(const Json& document, GltfBuffers& buffers, std::size_t index,
                          const GltfPose& pose, ModelBuilder& model) try {
  MeshReader reader(document, buffers, pose, model);
  for (const Json& source : list_in(item_in(document, "meshes", index), "primitives")) {
    reader.add_primitive(source);
  }
  return std::move(reader.primitives);
} catch (const ReadError& error) {
  throw ReadError("a primitive of meshes[{}]: {}", index, error.what());
} catch (const Json::exception& error) {
  throw ReadError("meshes[{}] or its data: {}", index, cause_of(error));
}

}  // namespace hitscan::formats
