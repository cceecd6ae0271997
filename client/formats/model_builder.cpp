#include "client/formats/model_builder.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "client/formats/read_error.h"
#include "client/formats/text.h"

namespace hitscan::formats {
namespace {

std::string_view element_of(const v1::Mesh& mesh) {
  if (mesh.topology() == v1::TOPOLOGY_POINTS) return "point";
  return mesh.topology() == v1::TOPOLOGY_LINES ? "line" : "face";
}

void require_sound(const v1::Mesh& mesh) {
  for (int i = 0; i < mesh.positions_size(); ++i) {
    if (!std::isfinite(mesh.positions(i))) {
      throw ReadError("vertex {} has the coordinate {}", i / 3, mesh.positions(i));
    }
  }
  const auto vertices = static_cast<std::uint32_t>(mesh.positions_size() / 3);
  for (const std::uint32_t index : mesh.indices()) {
    if (index >= vertices) {
      throw ReadError("a {} uses vertex {}, but there are only {}", element_of(mesh), index,
                      vertices);
    }
  }
}

/// A mesh of points has no indices: it has the vertices that they name, in their order.
v1::Mesh without_indices(const v1::Mesh& indexed) {
  require_sound(indexed);
  v1::Mesh points;
  points.set_topology(v1::TOPOLOGY_POINTS);
  for (const std::size_t vertex : indexed.indices()) {
    const double* const xyz = indexed.positions().data() + 3 * vertex;
    points.mutable_positions()->Add(xyz, xyz + 3);
    if (indexed.uvs().empty()) continue;
    const double* const uv = indexed.uvs().data() + 2 * vertex;
    points.mutable_uvs()->Add(uv, uv + 2);
  }
  return points;
}

}  // namespace

ModelBuilder::ModelBuilder(std::string_view name) { model_.name = valid_utf8(name); }

std::string ModelBuilder::add_mesh(std::string_view part_name, v1::Mesh mesh) {
  require_sound(mesh);
  if (std::ranges::all_of(mesh.face_sizes(), [](auto corners) { return corners == 3; })) {
    mesh.clear_face_sizes();
  }
  mesh.set_id(new_id(part_name, mesh_ids_));
  return (*model_.edit.add_put_meshes() = std::move(mesh)).id();
}

std::vector<Piece> ModelBuilder::add_meshes(const std::string& part_name, Primitives primitives) {
  primitives.lines.set_topology(v1::TOPOLOGY_LINES);
  primitives.points.set_topology(v1::TOPOLOGY_POINTS);
  std::vector<Piece> pieces;
  for (v1::Mesh* const mesh : primitives.all()) {
    if (mesh->indices().empty()) continue;
    if (mesh == &primitives.points) *mesh = without_indices(*mesh);
    const std::string suffix = pieces.empty() ? "" : fmt::format("#{}s", element_of(*mesh));
    pieces.push_back({suffix, add_mesh(part_name + suffix, std::move(*mesh))});
  }
  return pieces;
}

v1::Object& ModelBuilder::add_object(std::string_view part_name, const std::string& mesh_id) {
  v1::Object& object = *model_.edit.add_put_objects();
  object.set_id(new_id(part_name, object_ids_));
  object.set_mesh_id(mesh_id);
  return object;
}

void ModelBuilder::add_part(std::string_view part_name, v1::Mesh mesh) {
  add_object(part_name, add_mesh(part_name, std::move(mesh)));
}

void ModelBuilder::leave_out(const std::string& kind, std::size_t count) {
  if (count > 0) model_.left_out[kind] += count;
}

Model ModelBuilder::finish() && {
  if (!model_.edit.put_objects().empty()) return std::move(model_);
  std::string others;
  for (const auto& [kind, count] : model_.left_out) {
    others += fmt::format("{} {} ({})", others.empty() ? "; left out:" : ",", kind, count);
  }
  throw ReadError("the file has no faces, lines or points{}", others);
}

std::string ModelBuilder::new_id(std::string_view part_name, TakenIds& taken) const {
  const std::string named = *model_.name + '/' + valid_utf8(part_name);
  std::string id = part_name.empty() ? *model_.name : named;
  const auto [first, is_new] = taken.try_emplace(id, 1);
  if (is_new) return id;
  std::size_t& number = first->second;
  do {
    id = fmt::format("{}#{}", named, ++number);
  } while (!taken.try_emplace(id, 1).second);
  return id;
}

}  // namespace hitscan::formats
