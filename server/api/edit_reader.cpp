#include "api/edit_reader.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "api/object_messages.h"
#include "core/limits.h"

namespace hitscan::api {
namespace {

template <class Value, class Repeated>
void append(std::vector<Value>& values, const Repeated& more) {
  values.insert(values.end(), more.data(), more.data() + more.size());
}

/// What an object or a mesh takes in a scene's maps and trees, and each entry of metadata.
constexpr std::size_t entry_bytes = 1024;
constexpr std::size_t metadata_entry_bytes = 128;

std::size_t array_bytes_of(const v1::Mesh& mesh) {
  return span_of(mesh.positions()).size_bytes() + span_of(mesh.indices()).size_bytes() +
         span_of(mesh.face_sizes()).size_bytes();
}

void check_faces(const MeshArrays& mesh, const Field& field) {
  if (mesh.face_sizes.empty()) {
    if (mesh.corner_count() % 3 == 0) return;
    if (mesh.indices.empty()) {
      (field / "positions")
          .refuse("has {} vertices, but with no indices every three are a triangle",
                  mesh.vertex_count());
    }
    (field / "indices")
        .refuse("has {} entries, but with no face_sizes every three are a triangle",
                mesh.indices.size());
  }
  const Field sizes = field / "face_sizes";
  std::size_t corners = 0;
  for (std::size_t face = 0; face < mesh.face_sizes.size(); ++face) {
    const std::size_t size = mesh.face_sizes[face];
    if (size < 3) sizes.at(face).refuse("is {}, but a face has at least 3 corners", size);
    sizes.at(face).check_size(size, limits::polygon_corners, "corners", "split the polygon");
    corners += size;
  }
  if (corners != mesh.corner_count()) {
    sizes.refuse("adds up to {}, but the mesh has {} {}", corners, mesh.corner_count(),
                 mesh.indices.empty() ? "vertices and no indices" : "indices");
  }
}

void check_mesh(const MeshArrays& mesh, const Field& field) {
  if (mesh.positions.size() % 3 != 0) {
    (field / "positions").refuse("has {} numbers, but each vertex has 3", mesh.positions.size());
  }
  const std::size_t vertex_count = mesh.vertex_count();
  const auto stray =
      std::ranges::find_if(mesh.indices, [&](std::size_t index) { return index >= vertex_count; });
  if (stray != mesh.indices.end()) {
    (field / "indices")
        .at(stray - mesh.indices.begin())
        .refuse("is {}, but the mesh has {} vertices", *stray, vertex_count);
  }
  check_faces(mesh, field);
  field.check_size(mesh.triangle_count(), limits::mesh_triangles, "triangles", "split the mesh");
}

}  // namespace

std::size_t EditReader::Places::claim(const std::string& id, std::size_t part, const Field& list) {
  const Field entry = list.at(places_.size());
  const auto [found, is_new] =
      places_.try_emplace(read_id(id, entry / "id"), Place{places_.size(), part});
  Place& place = found->second;
  if (!is_new && std::exchange(place.part, part) == part) {
    (entry / "id").refuse("is \"{}\", which {} puts too", id, list.at(place.index).path());
  }
  return place.index;
}

void EditReader::add(const v1::SceneEdit& part) {
  add_deletes(part);
  for (const v1::Mesh& mesh : part.put_meshes()) add_mesh(mesh);
  for (const v1::Object& object : part.put_objects()) add_object(object);
  ++part_count_;
}

void EditReader::add_deletes(const v1::SceneEdit& part) {
  const auto refuse_if_late = [&](bool is_set, const Field& field) {
    if (is_set && part_count_ > 0) field.refuse("belongs in the first part of an upload alone");
  };
  const auto read_ids = [&](const auto& ids, std::vector<std::string>& list, const Field& field) {
    refuse_if_late(!ids.empty(), field);
    for (const std::string& id : ids) list.push_back(read_id(id, field.at(list.size())));
  };
  refuse_if_late(part.clear(), "edit.clear");
  edit_.clear |= part.clear();
  read_ids(part.delete_objects(), edit_.delete_objects, "edit.delete_objects");
  read_ids(part.delete_meshes(), edit_.delete_meshes, "edit.delete_meshes");
}

void EditReader::add_mesh(const v1::Mesh& mesh) {
  const Field list("edit.put_meshes");
  const std::size_t index = mesh_places_.claim(mesh.id(), part_count_, list);
  if (index == arrays_.size()) {
    edit_.put_meshes.push_back({mesh.id(), nullptr});
    arrays_.emplace_back();
  }
  MeshArrays& arrays = arrays_[index];
  check_numbers(span_of(mesh.positions()), list.at(index) / "positions", arrays.positions.size());
  array_bytes_ += array_bytes_of(mesh);
  append(arrays.positions, mesh.positions());
  append(arrays.indices, mesh.indices());
  append(arrays.face_sizes, mesh.face_sizes());
}

void EditReader::add_object(const v1::Object& object) {
  const Field list("edit.put_objects");
  const std::size_t index = object_places_.claim(object.id(), part_count_, list);
  if (index == edit_.put_objects.size()) edit_.put_objects.emplace_back();
  edit_.put_objects[index] = read(object, list.at(index));
}

std::size_t EditReader::bytes_to_add(const v1::SceneEdit& part) const {
  // An array that grows is copied.
  std::size_t bytes = part.put_meshes().empty() ? 0 : array_bytes_;
  for (const v1::Mesh& mesh : part.put_meshes()) bytes += entry_bytes + array_bytes_of(mesh);
  for (const v1::Object& object : part.put_objects()) {
    bytes += entry_bytes + object.ByteSizeLong() + metadata_entry_bytes * object.metadata_size();
  }
  return bytes;
}

std::size_t EditReader::bytes_to_finish() const {
  std::size_t bytes = entry_bytes * (arrays_.size() + edit_.put_objects.size());
  for (const MeshArrays& mesh : arrays_) {
    const std::size_t corners = mesh.corner_count();
    const std::size_t sides = std::min(2 * mesh.face_sizes.size(), corners);  // Not yet checked.
    bytes += Mesh::most_triangle_bytes * (sides == 0 ? corners / 3 : corners - sides);
  }
  return bytes;
}

Edit EditReader::finish(const Checkpoint& checkpoint) && {
  const Field list("edit.put_meshes");
  for (std::size_t i = 0; i < arrays_.size(); ++i) check_mesh(arrays_[i], list.at(i));
  tbb::parallel_for(std::size_t{0}, arrays_.size(), [&](std::size_t i) {
    checkpoint();
    MeshArrays& arrays = arrays_[i];
    arrays.positions.shrink_to_fit();
    arrays.indices.shrink_to_fit();
    arrays.face_sizes.shrink_to_fit();
    edit_.put_meshes[i].mesh = std::make_shared<const Mesh>(std::move(arrays), checkpoint);
  });
  return std::move(edit_);
}

}  // namespace hitscan::api
