#include "handlers/messages/edit_reader.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "handlers/messages/geometry.h"
#include "handlers/messages/meshes.h"
#include "handlers/messages/objects.h"

namespace hitscan::api {
namespace {

constexpr std::size_t entry_bytes = Scene::entry_bytes;

/// What each of an object's groups and entries of metadata takes.
constexpr std::size_t metadata_entry_bytes = 128;

}  // namespace

std::size_t EditReader::IdIndex::claim(const std::string& id, std::size_t part, const Field& list,
                                       const char* member) {
  const Field entry = list.at(places_.size());
  const auto [found, is_new] =
      places_.try_emplace(read_id(id, entry / member), Slot{places_.size(), part});
  Slot& place = found->second;
  if (!is_new && std::exchange(place.part, part) == part) {
    (entry / member).refuse("is \"{}\", which {} puts too", id, list.at(place.index).path());
  }
  return place.index;
}

void EditReader::add(const v1::SceneEdit& part) {
  add_deletes(part);
  for (const v1::Mesh& mesh : part.put_meshes()) add_mesh(mesh);
  for (const v1::Object& object : part.put_objects()) add_object(object);
  for (const v1::MeshPositions& positions : part.set_positions()) add_positions(positions);
  add_changes(part);
  if (part.has_options())
    read(part.options(), partial_.options ? *partial_.options : partial_.options.emplace());
  ++part_count_;
}

void EditReader::add_deletes(const v1::SceneEdit& part) {
  const auto refuse_if_late = [&](bool is_set, const Field& field) {
    if (is_set && part_count_ > 0) field.refuse("belongs in the first part of an upload alone");
  };
  const auto take = [&](const auto& ids, std::vector<std::string>& list, const Field& field) {
    refuse_if_late(!ids.empty(), field);
    if (!ids.empty()) list = read_ids(ids, field);
  };
  refuse_if_late(part.clear(), "edit.clear");
  edit_.clear |= part.clear();
  take(part.delete_objects(), edit_.delete_objects, "edit.delete_objects");
  take(part.delete_groups(), partial_.delete_groups, "edit.delete_groups");
  take(part.delete_meshes(), edit_.delete_meshes, "edit.delete_meshes");
}

void EditReader::add_mesh(const v1::Mesh& mesh) {
  const Field list("edit.put_meshes");
  const std::size_t index = mesh_places_.claim(mesh.id(), part_count_, list);
  if (index == arrays_.size()) {
    edit_.put_meshes.push_back({mesh.id(), nullptr});
    arrays_.emplace_back().topology = read(mesh.topology(), list.at(index) / "topology");
    arrays_.back().reversed_winding = mesh.reversed_winding();
  }
  append(mesh, arrays_[index], list.at(index));
  array_bytes_ += array_bytes_of(mesh);
}

void EditReader::add_positions(const v1::MeshPositions& part) {
  const Field list("edit.set_positions");
  const std::size_t index = position_places_.claim(part.mesh_id(), part_count_, list, "mesh_id");
  if (index == partial_.set_positions.size())
    partial_.set_positions.push_back({part.mesh_id(), {}});
  std::vector<double>& positions = partial_.set_positions[index].positions;
  const std::span more = span_of(part.positions());
  const Field entry = list.at(index);
  check_numbers(more, entry / "positions", positions.size());
  positions.insert(positions.end(), more.begin(), more.end());
  array_bytes_ += more.size_bytes();
}

void EditReader::add_changes(const v1::SceneEdit& part) {
  const Field packed("edit.set_transforms");
  const Field matrices = packed / "transforms";
  const auto& ids = part.set_transforms().ids();
  std::span numbers = span_of(part.set_transforms().transforms());
  if (numbers.size() != std::size_t{16} * ids.size()) {
    matrices.refuse("has {} numbers, but {} ids need 16 each", numbers.size(), ids.size());
  }
  auto& transforms = partial_.set_transforms;
  check_numbers(numbers, matrices, 16 * transforms.size());
  for (const std::string& id : ids) {
    transforms.emplace_back(read_id(id, (packed / "ids").at(transforms.size())),
                            read_affine(numbers.first(16), matrices.at(16 * transforms.size())));
    numbers = numbers.subspan(16);
  }

  const Field list("edit.change_objects");
  auto& changes = partial_.change_objects;
  for (const auto& change : part.change_objects()) {
    changes.push_back(read(change, list.at(changes.size())));
  }
  partial_.delete_orphaned_meshes |= part.delete_orphaned_meshes();
}

void EditReader::add_object(const v1::Object& object) {
  const Field list("edit.put_objects");
  const std::size_t index = object_places_.claim(object.id(), part_count_, list);
  if (index == edit_.put_objects.size()) edit_.put_objects.emplace_back();
  edit_.put_objects[index] = read(object, list.at(index));
}

std::size_t EditReader::bytes_to_add(const v1::SceneEdit& part) const {
  // An array that grows is copied.
  std::size_t bytes = part.put_meshes().empty() && part.set_positions().empty() ? 0 : array_bytes_;
  for (const v1::MeshPositions& mesh : part.set_positions())
    bytes += entry_bytes + span_of(mesh.positions()).size_bytes();
  for (const v1::Mesh& mesh : part.put_meshes()) bytes += entry_bytes + array_bytes_of(mesh);
  for (const v1::Object& object : part.put_objects()) {
    bytes += entry_bytes + object.ByteSizeLong() +
             metadata_entry_bytes * (object.metadata_size() + 2 * object.groups_size());
  }
  // These are small, but the parts of an upload add up.
  if (part_count_ > 0) {
    bytes += 2 * part.set_transforms().ByteSizeLong() + entry_bytes * part.change_objects_size();
  }
  return bytes;
}

std::size_t EditReader::entry_bytes_of_puts() const {
  return entry_bytes * (arrays_.size() + edit_.put_objects.size());
}

std::size_t EditReader::bytes_to_finish() const {
  std::size_t bytes = array_bytes_ + entry_bytes_of_puts();
  for (const MeshArrays& mesh : arrays_) {
    const std::size_t corners = mesh.corner_count();
    const std::size_t sides = std::min(2 * mesh.face_sizes.size(), corners);  // Not yet checked.
    bytes += Mesh::most_primitive_bytes *
             (sides == 0 ? corners / mesh.primitive_size() : corners - sides);
  }
  return bytes;
}

std::pair<Edit, PartialEdit> EditReader::finish(const CancellationCheck& check_cancelled) && {
  const Field list("edit.put_meshes");
  for (std::size_t i = 0; i < arrays_.size(); ++i) check_mesh(arrays_[i], list.at(i));
  tbb::parallel_for(std::size_t{0}, arrays_.size(), [&](std::size_t i) {
    check_cancelled();
    MeshArrays& arrays = arrays_[i];
    arrays.positions.shrink_to_fit();
    arrays.indices.shrink_to_fit();
    arrays.face_sizes.shrink_to_fit();
    arrays.uvs.shrink_to_fit();
    arrays.double_sided_faces.shrink_to_fit();
    edit_.put_meshes[i].mesh = std::make_shared<const Mesh>(std::move(arrays), check_cancelled);
  });
  return {std::move(edit_), std::move(partial_)};
}

}  // namespace hitscan::api
