#include <absl/strings/str_replace.h>

#include <cmath>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "client/formats/fbx/deformers.h"
#include "client/formats/fbx/records.h"
#include "client/formats/fbx/transform.h"
#include "client/formats/model_readers.h"
#include "client/formats/text.h"

namespace hitscan::formats {
namespace {

constexpr int deepest_node = 1000;

/// Binary files write `Name\0\1Class`, and text files `Class::Name`.
std::string name_of(const FbxRecord& object) {
  const std::string_view text = object.text(1);
  if (const auto end = text.find('\0'); end != std::string_view::npos)
    return std::string(text.substr(0, end));
  const auto colons = text.find("::");
  return absl::StrReplaceAll(
      std::string(text.substr(colons == std::string_view::npos ? 0 : colons + 2)),
      {{"&quot;", "\""}});
}

/// Calls `use` with the vertices of each polygon or polyline, and the place in `indices` of its
/// first. The last of each is written as its complement.
template <class Use>
void for_each_run(const std::vector<double>& indices, Use use) {
  std::vector<std::uint32_t> run;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const double vertex = indices[i] < 0 ? -1 - indices[i] : indices[i];
    if (!(vertex <= std::numeric_limits<std::int32_t>::max()) || vertex != std::trunc(vertex)) {
      throw ReadError("{} is not a vertex number", indices[i]);
    }
    run.push_back(static_cast<std::uint32_t>(vertex));
    if (indices[i] >= 0 && i + 1 < indices.size()) continue;
    use(run, i + 1 - run.size());
    run.clear();
  }
}

const FbxRecord& node_defaults(const FbxRecord& file) {
  for (const FbxRecord& type : file.child("Definitions").children) {
    if (type.text() == "Model") return type.child("PropertyTemplate");
  }
  return file.child("PropertyTemplate");
}

class FbxReader {
 public:
  FbxReader(std::string_view bytes, ModelBuilder& model)
      : file_(parse_fbx(bytes)),
        defaults_(node_defaults(file_)),
        objects_(file_),
        allowance_(bytes.size()),
        model_(model) {}

  void read() && {
    const FbxProperties settings(file_.child("GlobalSettings"));
    const double axis = settings.number("UpAxis", 1);
    model_.set_up_axis(axis == 0   ? 0
                       : axis == 2 ? 2
                                   : 1,
                       settings.number("UpAxisSign", 1) < 0 ? -1 : 1);
    for (const char* section : {"Objects", "Connections"}) {
      if (file_.child(section).name.empty())
        throw ReadError("the file is cut short: it has no {}", section);
    }
    for (const FbxRecord& object : file_.child("Objects").children) note_object(object);
    // A skin's bones may come after its mesh.
    pose_children(root, FbxPose(), 0);
    add_children(root, {});
    model_.leave_out("unplaced mesh", geometry_count_ - placed_geometries_.size());
  }

 private:
  using Id = FbxObjects::Id;
  using Entry = FbxObjects::Entry;
  using Positions = google::protobuf::RepeatedField<double>;
  static constexpr Id root = 0;

  static bool is_drawn(const FbxRecord& geometry) {
    return geometry.text(2) == "Mesh" || geometry.text(2) == "Line";
  }

  void note_object(const FbxRecord& object) {
    const std::string_view kind = object.text(2);
    if (object.name == "Geometry" && is_drawn(object)) {
      ++geometry_count_;
    } else if (object.name == "Geometry" && kind != "Shape") {
      model_.leave_out(kind == "NurbsCurve" ? "free-form curve" : "free-form surface");
    } else if (object.name == "Deformer" &&
               object.child("SkinningType").text() == "DualQuaternion") {
      model_.leave_out("dual-quaternion blend");
    } else if (object.name == "AnimationCurve") {
      model_.leave_out("animation channel");
    }
  }

  void pose_children(Id parent, const FbxPose& parent_pose, int depth) {
    if (depth > deepest_node) throw ReadError("its nodes nest more than {} deep", deepest_node);
    for (const auto& [id, node] : objects_.children_of(parent, "Model")) {
      const auto [pose, is_new] =
          poses_.try_emplace(id, parent_pose, FbxProperties(*node, &defaults_));
      if (!is_new) {
        throw ReadError("the node {} has two parents, or is its own ancestor",
                        excerpt(name_of(*node)));
      }
      pose_children(id, pose->second, depth + 1);
    }
  }

  void add_children(Id parent, const Ancestry& above) {
    for (const Entry& node : objects_.children_of(parent, "Model")) {
      const FbxProperties properties(*node.record, &defaults_);
      Ancestry ancestry = above;
      ancestry.is_hidden = properties.number("Visibility", 1) <= 0 ||
                           (above.is_hidden && properties.number("Visibility Inheritance", 1) != 0);
      if (!objects_.children_of(node.id, "Model").empty()) {
        const std::string name = name_of(*node.record);
        model_.enter_assembly(name.empty() ? "node" : name, ancestry);
      }
      for (const Entry& geometry : objects_.children_of(node.id, "Geometry")) {
        if (is_drawn(*geometry.record)) place(geometry, node, properties, ancestry);
      }
      add_children(node.id, ancestry);
    }
  }

  /// A geometry or a node without a name takes the other's.
  void place(const Entry& geometry, const Entry& node, const FbxProperties& properties,
             const Ancestry& ancestry) {
    const std::string node_name = name_of(*node.record);
    std::string name = name_of(*geometry.record);
    if (name.empty()) name = node_name.empty() ? "mesh" : node_name;
    const FbxPose& pose = poses_.at(node.id);
    const FbxDeformers deformers{objects_, poses_, allowance_};
    const bool has_skin = deformers.has_skin(geometry.id);
    const auto [pieces, is_new] = pieces_.try_emplace({geometry.id, has_skin ? node.id : root});
    if (is_new) try {
        const bool is_line = geometry.record->text(2) == "Line";
        Positions positions = positions_in(*geometry.record, is_line ? "Points" : "Vertices");
        const std::span numbers(positions.mutable_data(), positions.size());
        deformers.apply_blend_shapes(geometry.id, numbers);
        if (has_skin) {
          allowance_.spend(numbers.size_bytes());
          deformers.apply_skin(geometry.id, pose.world_from_node(),
                               FbxPose().world_from_geometry(properties), numbers);
        }
        pieces->second =
            model_.add_meshes(name, is_line ? read_line(*geometry.record, std::move(positions))
                                            : read_mesh(*geometry.record, std::move(positions)));
      } catch (const ReadError& error) {
        throw ReadError("the geometry {}: {}", excerpt(name), error.what());
      }
    placed_geometries_.insert(geometry.id);
    model_.place(node_name.empty() ? name : node_name, pieces->second,
                 has_skin ? glm::dmat4(1) : pose.world_from_geometry(properties), ancestry,
                 properties.user_defined());
  }

  Positions positions_in(const FbxRecord& owner, std::string_view name) {
    const std::vector<double> numbers = owner.array(name, allowance_);
    if (numbers.size() % 3 != 0) throw ReadError("its {} end within a vertex", name);
    return {numbers.begin(), numbers.end()};
  }

  Primitives read_line(const FbxRecord& geometry, Positions positions) {
    Primitives primitives;
    for_each_run(geometry.array("PointsIndex", allowance_),
                 [&](std::span<const std::uint32_t> run, std::size_t /*first*/) {
                   if (run.size() == 1) primitives.add_polygon(run);
                   for (std::size_t i = 1; i < run.size(); ++i)
                     primitives.add_polygon(run.subspan(i - 1, 2));
                 });
    primitives.share(std::move(positions));
    return primitives;
  }

  Primitives read_mesh(const FbxRecord& geometry, Positions positions) {
    const std::vector<double> indices = geometry.array("PolygonVertexIndex", allowance_);
    if (!indices.empty() && indices.back() >= 0) throw ReadError("its last polygon has no end");
    const FbxRecord& layer = geometry.child("LayerElementUV");
    const std::string_view mapping = layer.child("MappingInformationType").text();
    const bool is_by_corner = mapping == "ByPolygonVertex";
    Primitives primitives;
    std::vector<std::size_t> uv_slots;
    for_each_run(indices, [&](std::span<const std::uint32_t> run, std::size_t first) {
      primitives.add_polygon(run);
      if (run.size() < 3 || mapping.empty()) return;
      for (std::size_t i = 0; i < run.size(); ++i)
        uv_slots.push_back(is_by_corner ? first + i : run[i]);
    });
    primitives.share(std::move(positions));
    if (uv_slots.empty()) return primitives;
    if (is_by_corner || mapping.starts_with("ByVert") || mapping == "ByControlPoint") {
      set_uvs(primitives.faces, layer, uv_slots);
    } else {
      model_.leave_out("uv set");
    }
    return primitives;
  }

  /// Each corner's slot is in the layer's uvs, or in its indices into them.
  void set_uvs(v1::Mesh& faces, const FbxRecord& layer, const std::vector<std::size_t>& slots) {
    const std::vector<double> uvs = layer.array("UV", allowance_);
    const std::vector<double> indices = layer.array("UVIndex", allowance_);
    const bool is_direct = layer.child("ReferenceInformationType").text() == "Direct";
    model_.set_corner_uvs(faces, [&](std::size_t corner) {
      if (is_direct) return uv_at(uvs, slots[corner]);
      const double index = slots[corner] < indices.size() ? indices[slots[corner]] : -1;
      return index >= 0 && index < static_cast<double>(uvs.size())
                 ? uv_at(uvs, static_cast<std::size_t>(index))
                 : no_uv;
    });
  }

  FbxRecord file_;
  FbxProperties defaults_;
  FbxObjects objects_;
  UnpackingAllowance allowance_;
  std::map<Id, FbxPose> poses_;
  std::size_t geometry_count_ = 0;
  std::set<Id> placed_geometries_;
  /// By geometry, and for one with a skin, by node.
  std::map<std::pair<Id, Id>, std::vector<PartMesh>> pieces_;
  ModelBuilder& model_;
};

}  // namespace

void read_fbx(std::string_view bytes, ModelBuilder& model) { FbxReader(bytes, model).read(); }

}  // namespace hitscan::formats
