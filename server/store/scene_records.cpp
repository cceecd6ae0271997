#include "store/scene_records.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "core/overloaded.h"
#include "records.pb.h"
#include "store/damage.h"

namespace hitscan::store {
namespace {

/// Scenes are numbered from 1.
constexpr std::int64_t owner_of_root = -1;
constexpr std::int64_t owner_of_heads = 0;

/// The most entries of each array in one part of a mesh. Readers take parts of any length.
constexpr std::size_t part_length = 1 << 16;

using Doubles = google::protobuf::RepeatedField<double>;

template <class Message>
Message parse(std::string_view body) {
  Message message;
  if (!message.ParseFromArray(body.data(), static_cast<int>(body.size()))) {
    throw Damage("a record cannot be parsed");
  }
  return message;
}

void append(Doubles& numbers, std::initializer_list<Vec3> vectors) {
  for (const Vec3& vector : vectors) {
    for (const double number : {vector.x, vector.y, vector.z}) numbers.Add(number);
  }
}

Vec3 vector_at(const Doubles& numbers, int first) {
  return {numbers[first], numbers[first + 1], numbers[first + 2]};
}

/// Unlike ==, this tells -0 from 0.
bool is_identity(const Affine& map) {
  using Bits = std::array<std::uint64_t, 12>;
  return std::bit_cast<Bits>(map) == std::bit_cast<Bits>(Affine());
}

std::string encode(const Object& object) {
  // Names every member, so that a new one does not compile until it is stored.
  const auto& [id, shape, world_from_local, layers, hidden, metadata, groups] = object;
  records::Object record;
  Doubles& dimensions = *record.mutable_dimensions();
  std::visit(Overloaded{[&](const Sphere& sphere) {
                          record.set_shape(records::Object::SPHERE);
                          append(dimensions, {sphere.center});
                          dimensions.Add(sphere.radius);
                        },
                        [&](const Box& box) {
                          record.set_shape(records::Object::BOX);
                          append(dimensions, {box.min, box.max});
                        },
                        [&](const Cylinder& cylinder) {
                          record.set_shape(records::Object::CYLINDER);
                          append(dimensions, {cylinder.start, cylinder.end});
                          dimensions.Add(cylinder.radius);
                        },
                        [&](const MeshId& mesh) {
                          record.set_shape(records::Object::MESH);
                          record.set_mesh_id(mesh.id);
                        }},
             shape);
  if (!is_identity(world_from_local)) {
    const auto& [linear, translation] = world_from_local;
    append(*record.mutable_world_from_local(), {linear[0], linear[1], linear[2], translation});
  }
  record.set_layers(layers);
  record.set_hidden(hidden);
  for (const auto& [key, value] : metadata) {
    records::Object::Entry& entry = *record.add_metadata();
    entry.set_key(key);
    entry.set_value(value);
  }
  record.mutable_groups()->Add(groups.begin(), groups.end());
  return record.SerializeAsString();
}

decltype(Object::shape) shape_of(const records::Object& record) {
  const Doubles& numbers = record.dimensions();
  const auto is = [&](records::Object::Shape shape, int count) {
    return record.shape() == shape && numbers.size() == count;
  };
  if (is(records::Object::SPHERE, 4)) return Sphere{vector_at(numbers, 0), numbers[3]};
  if (is(records::Object::BOX, 6)) return Box{vector_at(numbers, 0), vector_at(numbers, 3)};
  if (is(records::Object::CYLINDER, 7)) {
    return Cylinder{vector_at(numbers, 0), vector_at(numbers, 3), numbers[6]};
  }
  if (is(records::Object::MESH, 0)) return MeshId{record.mesh_id()};
  throw Damage("an object has no known shape");
}

Affine affine_of(const Doubles& numbers) {
  if (numbers.empty()) return {};
  if (numbers.size() != 12) throw Damage("an object's transform is not whole");
  return {{vector_at(numbers, 0), vector_at(numbers, 3), vector_at(numbers, 6)},
          vector_at(numbers, 9)};
}

Object decode(std::string_view id, const records::Object& record) {
  Object object{std::string(id), shape_of(record), affine_of(record.world_from_local()),
                record.layers(), record.hidden()};
  for (const auto& entry : record.metadata()) object.metadata.emplace(entry.key(), entry.value());
  object.groups.assign(record.groups().begin(), record.groups().end());
  return object;
}

void put_mesh(RecordTable& table, Shelf& shelf, std::string_view id, const MeshArrays& mesh) {
  // As in `encode`.
  const auto& [positions, indices, face_sizes, topology, uvs] = mesh;
  records::MeshPart part;
  part.set_positions_length(positions.size());
  part.set_indices_length(indices.size());
  part.set_face_sizes_length(face_sizes.size());
  part.set_uvs_length(uvs.size());
  if (topology == Topology::lines) part.set_topology(records::MeshPart::LINES);
  if (topology == Topology::points) part.set_topology(records::MeshPart::POINTS);

  table.erase(shelf, Kind::mesh_part, id);
  bool has_more = true;
  for (std::int64_t number = 0; std::exchange(has_more, false); ++number) {
    const auto copy = [&](const auto& array, auto& field) {
      const std::size_t begin = std::min(array.size(), number * part_length);
      const std::size_t end = std::min(array.size(), begin + part_length);
      field.Add(array.data() + begin, array.data() + end);
      has_more |= end < array.size();
    };
    copy(positions, *part.mutable_positions());
    copy(indices, *part.mutable_indices());
    copy(face_sizes, *part.mutable_face_sizes());
    copy(uvs, *part.mutable_uvs());
    table.put(shelf, {Kind::mesh_part, id, number}, part.SerializeAsString());
    part.Clear();
  }
}

void join(MeshArrays& mesh, const records::MeshPart& part) {
  const auto extend = [](auto& array, std::size_t whole_length, const auto& field) {
    array.reserve(whole_length);
    array.insert(array.end(), field.data(), field.data() + field.size());
  };
  extend(mesh.positions, part.positions_length(), part.positions());
  extend(mesh.indices, part.indices_length(), part.indices());
  extend(mesh.face_sizes, part.face_sizes_length(), part.face_sizes());
  extend(mesh.uvs, part.uvs_length(), part.uvs());
  if (part.topology() == records::MeshPart::LINES) mesh.topology = Topology::lines;
  if (part.topology() == records::MeshPart::POINTS) mesh.topology = Topology::points;
}

void apply(RecordTable& table, Shelf& shelf, const Edit& edit) {
  // As in `encode`.
  const auto& [clear, delete_objects, delete_meshes, put_meshes, put_objects] = edit;
  if (clear) table.clear(shelf);
  for (const std::string& id : delete_objects) table.erase(shelf, Kind::object, id);
  for (const std::string& id : delete_meshes) table.erase(shelf, Kind::mesh_part, id);
  for (const auto& [id, mesh] : put_meshes) put_mesh(table, shelf, id, mesh->arrays());
  for (const Object& object : put_objects) {
    table.put(shelf, {Kind::object, object.id}, encode(object));
  }
}

records::Root read_root(RecordTable& table) {
  const std::optional<std::string> body = table.find(owner_of_root, {Kind::root});
  if (!body) throw Damage("its root record is missing");
  return parse<records::Root>(*body);
}

void put_root(RecordTable& table, const records::Root& root) {
  Shelf shelf{owner_of_root};
  table.put(shelf, {Kind::root}, root.SerializeAsString());
}

std::optional<records::SceneHead> find_head(RecordTable& table, std::string_view scene) {
  const std::optional<std::string> body = table.find(owner_of_heads, {Kind::scene_head, scene});
  return body ? std::optional(parse<records::SceneHead>(*body)) : std::nullopt;
}

/// Visits a scene's meshes and objects, and returns its revision.
Revision visit_scene(RecordTable& table, const std::string& scene,
                     const RecordTable::Visit& visit) try {
  const std::optional<records::SceneHead> head = find_head(table, scene);
  if (!head) throw Damage("its head record is missing");
  table.for_each({head->number(), head->digest()}, visit);
  return head->revision();
} catch (const Damage& damage) {
  throw Damage(fmt::format("in scene \"{}\", {}", scene, damage.what()));
}

}  // namespace

void SceneRecords::create(Database& database) {
  RecordTable::create(database);
  RecordTable table(database);
  put_root(table, {});
}

void SceneRecords::verify() {
  for (const std::string& scene : list().scenes) {
    visit_scene(table_, scene, [](const Key& /*key*/, std::string_view /*body*/) {});
  }
}

std::uint64_t SceneRecords::commit_count() { return read_root(table_).commit_count(); }

Store::Listing SceneRecords::list() {
  const records::Root root = read_root(table_);
  Store::Listing listing{{}, root.highest_revision()};
  table_.for_each({owner_of_heads, root.digest()}, [&](const Key& key, std::string_view /*body*/) {
    listing.scenes.emplace_back(key.id);
  });
  return listing;
}

SceneArrays SceneRecords::read(const std::string& scene) {
  SceneArrays arrays;
  arrays.revision = visit_scene(table_, scene, [&](const Key& key, std::string_view body) {
    if (key.kind == Kind::object) {
      arrays.objects.push_back(decode(key.id, parse<records::Object>(body)));
    } else if (key.kind == Kind::mesh_part) {
      if (arrays.meshes.empty() || key.part == 0) arrays.meshes.emplace_back(key.id, MeshArrays());
      join(arrays.meshes.back().second, parse<records::MeshPart>(body));
    } else {
      throw Damage("a record is of no known kind");
    }
  });
  return arrays;
}

std::uint64_t SceneRecords::write(std::span<const Change> changes) {
  records::Root root = read_root(table_);
  Shelf heads{owner_of_heads, root.digest()};
  for (const auto& [scene, revision, edit] : changes) {
    records::SceneHead head = find_head(table_, scene).value_or(records::SceneHead());
    if (head.number() == 0) {
      root.set_scene_count(root.scene_count() + 1);
      head.set_number(root.scene_count());
    }
    Shelf shelf{head.number(), head.digest()};
    if (edit != nullptr) {
      apply(table_, shelf, *edit);
      head.set_revision(revision);
      head.set_digest(shelf.digest);
      table_.put(heads, {Kind::scene_head, scene}, head.SerializeAsString());
    } else {
      table_.clear(shelf);
      table_.erase(heads, Kind::scene_head, scene);
    }
    root.set_highest_revision(std::max(root.highest_revision(), revision));
  }
  root.set_digest(heads.digest);
  root.set_commit_count(root.commit_count() + 1);
  put_root(table_, root);
  return root.commit_count();
}

}  // namespace hitscan::store
