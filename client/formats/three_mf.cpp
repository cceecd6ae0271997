#include <map>
#include <string>
#include <utility>

#include "client/formats/model_readers.h"
#include "client/formats/node_graph.h"
#include "client/formats/xml.h"
#include "client/formats/zip_archive.h"

namespace hitscan::formats {
namespace {

/// The production extension spreads objects over several parts, and materials are only looks.
void require_readable(XmlNode model) {
  std::map<std::string_view, std::string_view> namespaces;
  for (const pugi::xml_attribute attribute : model.attributes()) {
    const std::string_view name = attribute.name();
    if (name.starts_with("xmlns:")) namespaces[local_name(name)] = attribute.value();
  }
  std::string_view prefixes = model.attribute("requiredextensions").value();
  for (auto prefix = take_word(prefixes); !prefix.empty(); prefix = take_word(prefixes)) {
    std::string_view name = namespaces.contains(prefix) ? namespaces[prefix] : prefix;
    constexpr std::string_view family = "/3dmanufacturing/";
    if (const auto at = name.find(family); at != std::string_view::npos)
      name.remove_prefix(at + family.size());
    if (name.starts_with("core/") || name.starts_with("production/") ||
        name.starts_with("material/"))
      continue;
    throw ReadError("it needs the extension {}, which cannot be read", excerpt(name));
  }
}

/// Twelve numbers: where the three axes go, then the origin.
glm::dmat4 transform_of(XmlNode placement) {
  glm::dmat4 matrix(1);
  const std::string_view text = trim(placement.attribute("transform").value());
  if (text.empty()) return matrix;
  const std::vector<double> numbers = numbers_from(text, 12, "transform");
  for (int i = 0; i < 12; ++i) matrix[i / 3][i % 3] = numbers[i];
  return matrix;
}

/// Of an object, or of an item of the build.
Metadata metadata_of(XmlNode element) {
  Metadata metadata;
  if (const auto number = element.attribute("partnumber")) metadata["partnumber"] = number.value();
  for (const XmlNode entry : element.child("metadatagroup").children("metadata")) {
    metadata[entry.attribute("name").value()] = entry.child_value();
  }
  return metadata;
}

class PackageReader {
 public:
  PackageReader(std::string_view bytes, ModelBuilder& model) : archive_(bytes), model_(model) {}

  void read() && {
    model_.set_up_axis(2);
    const ModelDocument& root = part_named(root_part_name());
    const XmlNode build = root.document.document_element().child("build");
    Graph::place(
        *graph_.node(build, [&] { return Node{.children = placements(build, "item", root)}; }),
        model_);
    model_.leave_out("unplaced mesh", unplaced_meshes_);
  }

 private:
  using Graph = NodeGraph<XmlNode>;
  using Node = Graph::Node;

  struct ModelDocument {
    pugi::xml_document document;
    std::map<std::uint32_t, XmlNode> objects;
  };

  std::string root_part_name() {
    const auto relationships = parse_xml(archive_.unpack("_rels/.rels"), "Relationships");
    for (const XmlNode link : relationships.document_element().children("Relationship")) {
      if (std::string_view(link.attribute("Type").value()).ends_with("/3dmodel")) {
        return ZipArchive::entry_name(link.attribute("Target").value());
      }
    }
    throw ReadError("the archive names no 3D model");
  }

  const ModelDocument& part_named(const std::string& name) {
    const auto [entry, is_new] = parts_.try_emplace(name);
    ModelDocument& part = entry->second;
    if (!is_new) return part;
    part.document = parse_xml(archive_.unpack(name), "model");
    const XmlNode model = part.document.document_element();
    require_readable(model);
    const std::string_view unit = model.attribute("unit").as_string("millimeter");
    if (parts_.size() == 1) unit_ = unit;
    if (unit != unit_) model_.leave_out("unit change");
    for (const XmlNode object : model.child("resources").children("object")) {
      const std::uint32_t id = index_attribute(object, "id");
      if (!part.objects.emplace(id, object).second)
        throw ReadError("two objects have the id {}", id);
      if (object.child("mesh")) ++unplaced_meshes_;
    }
    for ([[maybe_unused]] const XmlNode uvs : model.child("resources").children("texture2dgroup"))
      model_.leave_out("uv set");
    return part;
  }

  /// The items of the build, or the components of an object.
  std::vector<const Node*> placements(XmlNode list, const char* kind, const ModelDocument& part) {
    std::vector<const Node*> nodes;
    for (const XmlNode placement : list.children(kind)) {
      nodes.push_back(graph_.node(placement, [&] {
        return Node{.parent_from_local = transform_of(placement),
                    .children = {object_of(placement, part)},
                    .metadata = metadata_of(placement),
                    .is_part_of_parent = true};
      }));
    }
    return nodes;
  }

  const Node* object_of(XmlNode placement, const ModelDocument& own_part) {
    const pugi::xml_attribute path = placement.find_attribute(
        [](pugi::xml_attribute attribute) { return local_name(attribute.name()) == "path"; });
    const ModelDocument& part = path ? part_named(ZipArchive::entry_name(path.value())) : own_part;
    const std::uint32_t id = index_attribute(placement, "objectid");
    if (!part.objects.contains(id)) throw ReadError("object {} is used, but does not exist", id);
    const XmlNode object = part.objects.at(id);
    return graph_.node(object, [&]() -> Node {
      Node node{.name = object.attribute("name").value(),
                .is_assembly = !object.child("components").empty(),
                .metadata = metadata_of(object),
                .is_part_of_parent = true};
      if (node.name.empty()) node.name = fmt::format("object{}", id);
      // Slicers keep cutters and modifiers in these, which are no part of the solid.
      if (std::string_view(object.attribute("type").value()) == "other") {
        if (object.child("mesh")) --unplaced_meshes_;
        model_.leave_out(R"("other" object)");
        return {};
      }
      if (const XmlNode mesh = object.child("mesh")) {
        node.pieces = add_mesh(node.name, mesh);
      } else if (!object.child("components")) {
        model_.leave_out("unknown shape");
      }
      node.children = placements(object.child("components"), "component", part);
      return node;
    });
  }

  std::vector<PartMesh> add_mesh(const std::string& name, XmlNode mesh) try {
    --unplaced_meshes_;
    Primitives primitives;
    for (const XmlNode vertex : mesh.child("vertices").children("vertex")) {
      for (const char* axis : {"x", "y", "z"})
        primitives.faces.add_positions(coordinate_from(trim(vertex.attribute(axis).value())));
    }
    for (const XmlNode triangle : mesh.child("triangles").children("triangle")) {
      for (const char* corner : {"v1", "v2", "v3"})
        primitives.faces.add_indices(index_attribute(triangle, corner));
    }
    if (mesh.child("beamlattice")) model_.leave_out("beam lattice");
    return model_.add_meshes(name, std::move(primitives));
  } catch (const ReadError& error) {
    throw ReadError("the object {}: {}", excerpt(name), error.what());
  }

  ZipArchive archive_;
  std::map<std::string, ModelDocument> parts_;
  std::string unit_;
  std::size_t unplaced_meshes_ = 0;
  Graph graph_;
  ModelBuilder& model_;
};

}  // namespace

void read_3mf(std::string_view bytes, ModelBuilder& model) { PackageReader(bytes, model).read(); }

}  // namespace hitscan::formats
