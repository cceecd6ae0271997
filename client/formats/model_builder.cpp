#include "client/formats/model_builder.h"

#include <algorithm>
#include <bit>
#include <boost/container_hash/hash.hpp>
#include <cmath>
#include <glm/gtc/type_ptr.hpp>
#include <unordered_set>
#include <utility>

#include "client/formats/coordinate_range.h"
#include "client/formats/read_error.h"
#include "client/formats/text.h"
#include "compat/protobuf.h"

namespace hitscan::formats {
namespace {

bool is_usable(double number) { return std::abs(number) <= largest_coordinate; }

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

/// Whether a transform takes space to a plane, as far as doubles can tell.
bool flattens(const glm::dmat3& m) {
  const double most = std::ranges::max({glm::length(m[0]), glm::length(m[1]), glm::length(m[2])});
  const glm::dmat3 unit = m / most;
  const double area = glm::length(glm::cross(unit[0], unit[1])) +
                      glm::length(glm::cross(unit[1], unit[2])) +
                      glm::length(glm::cross(unit[2], unit[0]));
  return area > 0 && std::abs(glm::determinant(unit)) <= 0x1p-48 * area;
}

/// `name`, or if that is taken, `stem` with the next free number.
std::string unique_name(const std::string& name, const std::string& stem,
                        std::unordered_map<std::string, std::size_t>& taken) {
  const auto [first, is_new] = taken.try_emplace(name, 1);
  if (is_new) return name;
  std::size_t& number = first->second;
  while (true) {
    std::string numbered = fmt::format("{}#{}", stem, ++number);
    if (taken.try_emplace(numbered, 1).second) return numbered;
  }
}

}  // namespace

void Primitives::add_polygon(std::span<const std::uint32_t> corners) {
  v1::Mesh& mesh = corners.size() > 2 ? faces : corners.size() == 2 ? lines : points;
  for (const std::uint32_t vertex : corners) mesh.add_indices(vertex);
  if (corners.size() > 2) mesh.add_face_sizes(static_cast<std::uint32_t>(corners.size()));
}

void Primitives::share(google::protobuf::RepeatedField<double> positions,
                       google::protobuf::RepeatedField<double> uvs) {
  if (faces.indices().empty() && lines.indices().empty() && points.indices().empty()) {
    for (int vertex = 0; vertex < positions.size() / 3; ++vertex) points.add_indices(vertex);
  }
  const v1::Mesh* first = nullptr;
  for (v1::Mesh* const mesh : all()) {
    if (mesh->indices().empty()) continue;
    if (first == nullptr) {
      mesh->mutable_positions()->Swap(&positions);
      mesh->mutable_uvs()->Swap(&uvs);
      first = mesh;
    } else {
      *mesh->mutable_positions() = first->positions();
      *mesh->mutable_uvs() = first->uvs();
    }
  }
}

std::vector<std::uint32_t> renumber_vertices(v1::Mesh& mesh) {
  std::vector<std::uint32_t> used(mesh.indices().begin(), mesh.indices().end());
  std::ranges::sort(used);
  used.erase(std::ranges::unique(used).begin(), used.end());
  for (std::uint32_t& index : *mesh.mutable_indices()) {
    index = static_cast<std::uint32_t>(std::ranges::lower_bound(used, index) - used.begin());
  }
  return used;
}

ModelBuilder::ModelBuilder(std::string_view name, OnProgress on_progress)
    : on_progress_(std::move(on_progress)) {
  model_.name = valid_utf8(name);
}

std::string ModelBuilder::add_mesh(std::string_view part_name, v1::Mesh mesh) {
  require_sound(mesh);
  if (std::ranges::all_of(mesh.face_sizes(), [](auto corners) { return corners == 3; })) {
    mesh.clear_face_sizes();
  }
  mesh.set_id(new_id(part_name, mesh_ids_));
  mesh_numbers_[mesh.id()] = model_.edit.put_meshes_size();
  copy_bytes_left_ += mesh.SpaceUsedLong();
  return (*model_.edit.add_put_meshes() = std::move(mesh)).id();
}

std::vector<PartMesh> ModelBuilder::add_meshes(const std::string& part_name,
                                               Primitives primitives) {
  primitives.lines.set_topology(v1::TOPOLOGY_LINES);
  primitives.points.set_topology(v1::TOPOLOGY_POINTS);
  std::vector<PartMesh> pieces;
  for (v1::Mesh* const mesh : primitives.all()) {
    if (mesh->indices().empty()) continue;
    drop_unusable_uvs(*mesh);
    if (mesh == &primitives.points) *mesh = without_indices(*mesh);
    const std::string suffix = pieces.empty() ? "" : fmt::format("#{}s", element_of(*mesh));
    pieces.push_back({suffix, add_mesh(part_name + suffix, std::move(*mesh))});
  }
  return pieces;
}

void ModelBuilder::enter_assembly(std::string_view name, Ancestry& ancestry) {
  const std::string path =
      (ancestry.groups.empty() ? *model_.name : ancestry.groups.back()) + '/' + valid_utf8(name);
  // One group is the model's own, and a repeated name gains a number.
  ancestry.is_cut |= ancestry.groups.size() + 1 == most_groups || path.size() + 10 > longest_id ||
                     path.size() > label_bytes_left_;
  if (ancestry.is_cut) return leave_out("group");
  label_bytes_left_ -= path.size();
  ancestry.groups.push_back(unique_name(path, path, group_names_));
}

void ModelBuilder::place(const std::string& part_name, const std::vector<PartMesh>& pieces,
                         const glm::dmat4& world_from_local, const Ancestry& ancestry,
                         const Metadata& metadata) {
  const bool is_flat = !pieces.empty() && flattens(world_from_local);
  glm::dmat4 transform = is_flat ? glm::dmat4(1) : world_from_local;
  transform[3] = world_from_local[3];
  for (const auto& [suffix, mesh_id] : pieces) {
    v1::Object& object =
        add_object(part_name + suffix, is_flat ? flattened(mesh_id, world_from_local) : mesh_id);
    label(object, ancestry, metadata);
    if (transform == glm::dmat4(1)) continue;
    object.mutable_transform()->Add(glm::value_ptr(transform), glm::value_ptr(transform) + 16);
  }
}

void ModelBuilder::label(v1::Object& object, const Ancestry& ancestry, const Metadata& metadata) {
  const auto fits = [&](std::size_t bytes) {
    bytes += sizeof(std::string);
    if (bytes > label_bytes_left_) return false;
    label_bytes_left_ -= bytes;
    return true;
  };
  label_bytes_left_ += 128;
  object.set_hidden(ancestry.is_hidden);
  for (const std::string& group : ancestry.groups) {
    if (!fits(group.size())) return leave_out("object's label list");
    object.add_groups(group);
  }
  std::size_t room = most_metadata_bytes;
  for (const auto& [key, value] : metadata) {
    const bool may_fit = key.size() + value.size() <= room && fits(key.size() + value.size());
    const std::string valid_key = may_fit ? valid_utf8(key) : "";
    const std::string valid_value = may_fit ? valid_utf8(value) : "";
    if (valid_key.empty() || valid_key.size() + valid_value.size() > room) {
      leave_out("metadata value");
      continue;
    }
    room -= valid_key.size() + valid_value.size();
    (*object.mutable_metadata())[valid_key] = valid_value;
  }
}

const std::string& ModelBuilder::flattened(const std::string& mesh_id, const glm::dmat3& linear) {
  const auto [entry, is_new] =
      flattened_ids_.try_emplace({mesh_id, std::bit_cast<std::array<double, 9>>(linear)});
  if (!is_new) return entry->second;
  v1::Mesh mesh = model_.edit.put_meshes(mesh_numbers_.at(mesh_id));
  if (mesh.SpaceUsedLong() > copy_bytes_left_) {
    throw ReadError("its nodes that are scaled to 0 need too many copies of their meshes");
  }
  copy_bytes_left_ -= mesh.SpaceUsedLong();
  for (int i = 0; i < mesh.positions_size(); i += 3) {
    double* const xyz = mesh.mutable_positions()->mutable_data() + i;
    const glm::dvec3 flat = linear * glm::make_vec3(xyz);
    std::copy_n(glm::value_ptr(flat), 3, xyz);
  }
  mesh.set_id(unique_name(mesh_id + "#flat", mesh_id + "#flat", mesh_ids_));
  return entry->second = (*model_.edit.add_put_meshes() = std::move(mesh)).id();
}

void ModelBuilder::set_corner_uvs(v1::Mesh& mesh, const std::function<Uv(std::size_t)>& uv_of) {
  require_sound(mesh);
  for (int corner = 0; corner < mesh.indices_size(); ++corner) {
    if (!std::ranges::all_of(uv_of(corner), is_usable)) return leave_out("uv set");
  }
  std::vector<bool> has_uv(mesh.positions_size() / 3);
  compat::resize(*mesh.mutable_uvs(), mesh.positions_size() / 3 * 2, 0);
  using Copy = std::pair<int, Uv>;
  std::unordered_map<Copy, std::uint32_t, boost::hash<Copy>> copies;
  for (int corner = 0; corner < mesh.indices_size(); ++corner) {
    const auto vertex = static_cast<int>(mesh.indices(corner));
    const Uv uv = uv_of(corner);
    if (!has_uv[vertex]) {
      has_uv[vertex] = true;
      mesh.set_uvs(2 * vertex, uv[0]);
      mesh.set_uvs(2 * vertex + 1, uv[1]);
    } else if (uv != Uv{mesh.uvs(2 * vertex), mesh.uvs(2 * vertex + 1)}) {
      const auto [copy, is_new] = copies.try_emplace({vertex, uv}, mesh.positions_size() / 3);
      mesh.set_indices(corner, copy->second);
      if (!is_new) continue;
      for (int axis = 0; axis < 3; ++axis) mesh.add_positions(mesh.positions(3 * vertex + axis));
      for (const double number : uv) mesh.add_uvs(number);
    }
  }
}

/// A mesh has uvs for every vertex, or for none.
void ModelBuilder::drop_unusable_uvs(v1::Mesh& mesh) {
  const bool complete = mesh.uvs_size() / 2 == mesh.positions_size() / 3;
  if (mesh.uvs().empty() || (complete && std::ranges::all_of(mesh.uvs(), is_usable))) return;
  mesh.clear_uvs();
  leave_out("uv set");
}

void ModelBuilder::report_progress(std::size_t bytes_done, std::size_t bytes) {
  constexpr std::size_t reports = 200;
  next_report_ = bytes_done + bytes / reports + 1;
  if (on_progress_ && bytes > 0)
    on_progress_(static_cast<double>(bytes_done) / static_cast<double>(bytes));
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
  if (!flattened_ids_.empty()) {
    std::unordered_set<std::string> placed;
    for (const v1::Object& object : model_.edit.put_objects()) placed.insert(object.mesh_id());
    auto& meshes = *model_.edit.mutable_put_meshes();
    const auto unused = std::ranges::remove_if(
        meshes, [&](const v1::Mesh& mesh) { return !placed.contains(mesh.id()); });
    meshes.erase(unused.begin(), unused.end());
  }
  if (!model_.edit.put_objects().empty()) return std::move(model_);
  std::string others;
  for (const auto& [kind, count] : model_.left_out) {
    others += fmt::format("{} {} ({})", others.empty() ? "; left out:" : ",", kind, count);
  }
  throw ReadError("the file has no faces, lines or points{}", others);
}

std::string ModelBuilder::new_id(std::string_view part_name, TakenIds& taken) const {
  const std::string named = *model_.name + '/' + valid_utf8(part_name);
  const std::string id = part_name.empty() ? *model_.name : named;
  if (id.size() > longest_id)
    throw ReadError("the id {} is longer than {} bytes", excerpt(id), longest_id);
  return unique_name(id, named, taken);
}

}  // namespace hitscan::formats
