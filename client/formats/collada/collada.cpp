#include <algorithm>
#include <glm/ext/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <span>
#include <utility>

#include "client/formats/collada/document.h"
#include "client/formats/collada/holes.h"
#include "client/formats/model_readers.h"
#include "client/formats/node_graph.h"
#include "client/formats/zip_archive.h"

namespace hitscan::formats {
namespace {

/// Of several sets, the first.
XmlNode input_of(XmlNode element, const char* semantic) {
  return element.find_child_by_attribute("input", "semantic", semantic);
}

std::vector<std::uint32_t> indices_in(XmlNode element) {
  std::vector<std::uint32_t> indices;
  for_each_word(element, [&](std::string_view word) {
    indices.push_back(index_from(word, "a count or an index"));
  });
  return indices;
}

/// Joins the primitives of one <mesh>, in the file's order.
class MeshReader {
 public:
  MeshReader(ColladaDocument& document, ModelBuilder& model) : document_(document), model_(model) {}

  Primitives read(XmlNode mesh) && {
    const XmlNode vertices = mesh.child("vertices");
    if (!vertices) return {};
    const ColladaSource& positions = document_.source_of(input_of(vertices, "POSITION"));
    vertex_uvs_ = input_of(vertices, "TEXCOORD");
    for (const XmlNode element : mesh.children()) {
      if (element.child("p")) read_primitive(element);
    }
    // These come last, so that they change no other face's number.
    for (const XmlNode element : mesh.children("polygons")) {
      if (!element.child("ph")) continue;
      const Layout layout = enter(element);
      for (const XmlNode polygon : element.children("ph")) add_holed(polygon, layout, positions);
    }
    for (v1::Mesh* const part : primitives_.all()) {
      for (const std::size_t vertex : renumber_vertices(*part)) {
        const glm::dvec3 position = position_of(vertex, positions);
        for (int axis = 0; axis < 3; ++axis) part->add_positions(position[axis]);
      }
    }
    if (!face_uvs_.empty()) {
      model_.set_corner_uvs(primitives_.faces, [&](std::size_t corner) {
        return corner < face_uvs_.size() ? face_uvs_[corner] : no_uv;
      });
    }
    return std::move(primitives_);
  }

 private:
  struct Corner {
    std::uint32_t vertex;
    std::uint32_t uv;
  };

  /// Where a corner's numbers are among a primitive's indices.
  struct Layout {
    std::size_t vertex_offset;
    std::size_t uv_offset;
    std::size_t stride = 1;
  };

  Layout enter(XmlNode primitive) {
    const XmlNode vertex_input = input_of(primitive, "VERTEX");
    if (!vertex_input) throw ReadError("a <{}> has no VERTEX input", primitive.name());
    const XmlNode own_uvs = input_of(primitive, "TEXCOORD");
    choose_uvs(own_uvs ? own_uvs : vertex_uvs_);
    Layout layout{index_attribute(vertex_input, "offset"),
                  index_attribute(own_uvs ? own_uvs : vertex_input, "offset")};
    for (const XmlNode input : primitive.children("input"))
      layout.stride = std::max(layout.stride, std::size_t{1} + index_attribute(input, "offset"));
    return layout;
  }

  static void add_corners(XmlNode list, const Layout& layout, std::vector<Corner>& corners) {
    const std::vector<std::uint32_t> indices = indices_in(list);
    if (indices.size() % layout.stride != 0) {
      throw ReadError("a <{}> ends within a corner", list.parent().name());
    }
    for (std::size_t i = 0; i < indices.size(); i += layout.stride)
      corners.push_back({indices[i + layout.vertex_offset], indices[i + layout.uv_offset]});
  }

  void read_primitive(XmlNode primitive) {
    const std::string_view kind = primitive.name();
    const Layout layout = enter(primitive);
    const bool is_one_list = kind == "triangles" || kind == "lines" || kind == "polylist";
    std::vector<Corner> corners;
    for (const XmlNode list : primitive.children("p")) {
      add_corners(list, layout, corners);
      if (!is_one_list) add_run(kind, std::exchange(corners, {}));
    }
    if (is_one_list) add_list(primitive, corners);
  }

  void add_holed(XmlNode polygon, const Layout& layout, const ColladaSource& positions) {
    std::vector<Corner> corners;
    add_corners(polygon.child("p"), layout, corners);
    if (corners.size() < 3) return add(corners);
    std::vector ring_sizes{corners.size()};
    for (const XmlNode hole : polygon.children("h")) {
      const std::size_t first = corners.size();
      add_corners(hole, layout, corners);
      ring_sizes.push_back(corners.size() - first);
    }
    std::vector<glm::dvec3> points;
    points.reserve(corners.size());
    for (const Corner corner : corners) points.push_back(position_of(corner.vertex, positions));
    const std::vector<Ring> rings = bridge_holes(points, ring_sizes);
    if (rings.empty()) model_.leave_out("holed polygon");
    for (const Ring& ring : rings) {
      std::vector<Corner> joined(ring.size());
      std::ranges::transform(ring, joined.begin(), [&](std::size_t i) { return corners[i]; });
      add(joined);
    }
  }

  static glm::dvec3 position_of(std::size_t vertex, const ColladaSource& positions) {
    if (vertex >= positions.rows)
      throw ReadError("vertex {} is used, but there are only {}", vertex, positions.rows);
    return {positions.at(vertex, 0), positions.at(vertex, 1), positions.at(vertex, 2)};
  }

  /// A fault in the uvs costs only them.
  void choose_uvs(XmlNode input) try {
    uvs_ = input ? &document_.source_of(input) : nullptr;
  } catch (const ReadError&) {
    static const ColladaSource unreadable;
    uvs_ = &unreadable;
  }

  void add_list(XmlNode primitive, std::span<const Corner> corners) {
    const std::string_view kind = primitive.name();
    const std::size_t count = index_attribute(primitive, "count");
    const std::vector<std::uint32_t> sizes = indices_in(primitive.child("vcount"));
    const auto refuse = [&] {
      throw ReadError("the indices of a <{}> disagree with its count of {}", kind, count);
    };
    if (kind == "polylist" && sizes.size() != count) refuse();
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t size = kind == "polylist" ? sizes[i] : kind == "lines" ? 2 : 3;
      if (size > corners.size()) refuse();
      add(corners.first(size));
      corners = corners.subspan(size);
    }
    if (!corners.empty()) refuse();
  }

  /// One <p> of the kinds that have one for each polygon, strip or fan.
  void add_run(std::string_view kind, const std::vector<Corner>& run) {
    if (kind == "polygons") {
      add(run);
    } else if (kind == "linestrips") {
      for (std::size_t i = 1; i < run.size(); ++i) add(std::array{run[i - 1], run[i]});
    } else if (kind == "trifans") {
      for (std::size_t i = 2; i < run.size(); ++i) add(std::array{run[0], run[i - 1], run[i]});
    } else if (kind == "tristrips") {
      // Every second triangle is turned over, so that all face one way.
      for (std::size_t i = 2; i < run.size(); ++i)
        add(std::array{run[i - 2 + i % 2], run[i - 1 - i % 2], run[i]});
    } else {
      model_.leave_out("unknown primitive");
    }
  }

  void add(std::span<const Corner> corners) {
    if (uvs_ != nullptr && corners.size() > 2) {
      face_uvs_.resize(primitives_.faces.indices_size(), no_uv);
      for (const auto [vertex, uv] : corners)
        face_uvs_.push_back(uv < uvs_->rows ? Uv{uvs_->at(uv, 0), uvs_->at(uv, 1)} : no_uv);
    }
    vertices_.clear();
    for (const Corner corner : corners) vertices_.push_back(corner.vertex);
    primitives_.add_polygon(vertices_);
  }

  ColladaDocument& document_;
  ModelBuilder& model_;
  XmlNode vertex_uvs_;
  /// Of the current primitive, or null.
  const ColladaSource* uvs_ = nullptr;
  std::vector<Uv> face_uvs_;
  std::vector<std::uint32_t> vertices_;
  Primitives primitives_;
};

/// The identity for an element that is no transform.
glm::dmat4 transform_of(XmlNode element) {
  const std::string_view kind = element.name();
  const auto numbers = [&](std::size_t count) {
    return numbers_from(element.child_value(), count, fmt::format("<{}>", kind));
  };
  const glm::dmat4 identity(1);
  if (kind == "translate") return glm::translate(identity, glm::make_vec3(numbers(3).data()));
  if (kind == "scale") return glm::scale(identity, glm::make_vec3(numbers(3).data()));
  if (kind == "rotate") {
    const std::vector<double> axis_and_angle = numbers(4);
    const glm::dvec3 axis = glm::make_vec3(axis_and_angle.data());
    if (axis == glm::dvec3(0) || axis_and_angle[3] == 0) return identity;
    return glm::rotate(identity, glm::radians(axis_and_angle[3]), axis);
  }
  if (kind == "matrix" || kind == "bind_shape_matrix") {
    const glm::dmat4 rows = glm::make_mat4(numbers(16).data());
    if (rows[3] != identity[3]) throw ReadError("the last row of a <{}> is not 0 0 0 1", kind);
    return glm::transpose(rows);
  }
  if (kind == "lookat") {
    const glm::dmat3 eye_target_up = glm::make_mat3(numbers(9).data());
    const glm::dvec3 back = glm::normalize(eye_target_up[0] - eye_target_up[1]);
    const glm::dvec3 right = glm::normalize(glm::cross(eye_target_up[2], back));
    return {glm::dvec4(right, 0), glm::dvec4(glm::cross(back, right), 0), glm::dvec4(back, 0),
            glm::dvec4(eye_target_up[0], 1)};
  }
  if (kind == "skew" && numbers(7)[0] != 0)
    throw ReadError("it has a <skew>, which cannot be read; export it with baked matrices");
  return identity;
}

std::string name_of(XmlNode element) {
  const std::string_view name = element.attribute("name").value();
  // Each instance has a copy, so it is cut, though to a length that is still refused as an id.
  return std::string((name.empty() ? element.attribute("id").value() : name).substr(0, longest_id));
}

/// The elements of its <extra> that hold text, by their names.
Metadata extras_of(XmlNode element) {
  Metadata metadata;
  for (const XmlNode extra : element.children("extra")) {
    for_each_descendant(extra, [&](XmlNode item) {
      const std::string_view text = trim(item.child_value());
      if (!text.empty()) metadata.try_emplace(item.attribute("name").as_string(item.name()), text);
    });
  }
  return metadata;
}

class SceneReader {
 public:
  SceneReader(std::string_view bytes, ModelBuilder& model) : document_(bytes), model_(model) {}

  void read() && {
    model_.set_up_axis(up_axis_ == "X_UP" ? 0 : up_axis_ == "Z_UP" ? 2 : 1);
    const XmlNode chosen = document_.root().child("scene").child("instance_visual_scene");
    const XmlNode scene =
        chosen ? document_.find("visual_scene", chosen.attribute("url").value())
               : document_.root().child("library_visual_scenes").child("visual_scene");
    if (scene) {
      Graph::place(*node_of(scene), model_);
      model_.leave_out("other scene", document_.count("visual_scene") - 1);
    }
    model_.leave_out("unplaced mesh", document_.count("geometry") - geometries_.size());
    model_.leave_out("animation channel", document_.count("channel"));
  }

 private:
  using Graph = NodeGraph<XmlNode>;
  using Node = Graph::Node;

  const Node* node_of(XmlNode element) {
    return graph_.node(element, [&] {
      note_units(element);
      Node node{.name = name_of(element), .metadata = extras_of(element)};
      node.is_assembly = std::string_view(element.name()) == "node" && !node.name.empty() &&
                         (element.child("node") || element.child("instance_node"));
      for (const XmlNode child : element.children()) {
        const std::string_view kind = child.name();
        const std::string_view url = child.attribute("url").value();
        const bool places_shape = kind == "instance_geometry" || kind == "instance_controller";
        if (kind == "node") {
          node.children.push_back(node_of(child));
        } else if (!places_shape && kind != "instance_node") {
          node.parent_from_local *= transform_of(child);
        } else if (const auto hash = url.find('#'); hash != 0 && hash != std::string_view::npos) {
          model_.leave_out("external reference");
        } else if (places_shape) {
          node.children.push_back(graph_.node(
              child, [&] { return shape_of(kind == "instance_controller", url, node.name); }));
        } else {
          node.children.push_back(node_of(document_.find("node", url)));
        }
      }
      return node;
    });
  }

  /// A controller gives the geometry that it deforms, as it is bound.
  Node shape_of(bool is_controller, std::string_view url, const std::string& node_name) {
    constexpr int longest_chain = 16;
    Node shape{.is_part_of_parent = true};
    for (int link = 0; is_controller; ++link) {
      if (link == longest_chain)
        throw ReadError("its controllers nest more than {} deep", longest_chain);
      const XmlNode controller = document_.find("controller", url);
      const XmlNode skin = controller.child("skin");
      model_.leave_out(skin ? "skin" : "morph");
      shape.parent_from_local *= transform_of(skin.child("bind_shape_matrix"));
      url = (skin ? skin : controller.child("morph")).attribute("source").value();
      is_controller = !document_.has("geometry", url) && document_.has("controller", url);
    }
    const XmlNode geometry = document_.find("geometry", url);
    const auto [pieces, is_new] = geometries_.try_emplace(geometry);
    if (is_new) pieces->second = add_geometry(geometry);
    shape.pieces = pieces->second;
    shape.name = node_name.empty() ? name_of(geometry) : node_name;
    return shape;
  }

  std::vector<PartMesh> add_geometry(XmlNode geometry) try {
    note_units(geometry);
    const XmlNode mesh = geometry.child("mesh");
    if (!mesh) model_.leave_out(geometry.child("spline") ? "free-form curve" : "unknown shape");
    std::vector<PartMesh> pieces =
        model_.add_meshes(name_of(geometry), MeshReader(document_, model_).read(mesh));
    if (mesh && pieces.empty()) model_.leave_out("faceless mesh");
    return pieces;
  } catch (const ReadError& error) {
    throw ReadError("the geometry {}: {}", excerpt(name_of(geometry)), error.what());
  }

  /// A part may have a unit or an up axis other than the file's.
  void note_units(XmlNode element) {
    const XmlNode own = element.child("asset");
    if (const XmlNode unit = own.child("unit");
        unit && unit.attribute("meter").as_double(1) != metres_)
      model_.leave_out("unit change");
    if (const XmlNode up = own.child("up_axis"); up && trim(up.child_value()) != up_axis_)
      model_.leave_out("up-axis change");
  }

  ColladaDocument document_;
  XmlNode asset_ = document_.root().child("asset");
  double metres_ = asset_.child("unit").attribute("meter").as_double(1);
  std::string_view up_axis_ = trim(asset_.child("up_axis").text().as_string("Y_UP"));
  std::map<XmlNode, std::vector<PartMesh>> geometries_;
  Graph graph_;
  ModelBuilder& model_;
};

/// The document that the manifest names, or else the only one.
std::string unpack_document(std::string_view bytes) {
  ZipArchive archive(bytes);
  std::vector<std::string> names = archive.entry_names();
  if (std::ranges::find(names, "manifest.xml") != names.end()) {
    const auto manifest = parse_xml(archive.unpack("manifest.xml"), "dae_root");
    const std::string_view url = trim(manifest.document_element().child_value());
    return archive.unpack(ZipArchive::entry_name(url.substr(0, url.find('#'))));
  }
  std::erase_if(names, [](const std::string& name) { return !name.ends_with(".dae"); });
  if (names.size() != 1)
    throw ReadError("the archive has no manifest, and {} .dae files", names.size());
  return archive.unpack(names.front());
}

}  // namespace

void read_collada(std::string_view bytes, ModelBuilder& model) {
  if (ZipArchive::is_one(bytes)) return SceneReader(unpack_document(bytes), model).read();
  SceneReader(bytes, model).read();
}

}  // namespace hitscan::formats
