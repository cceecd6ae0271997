#include "store/record_bodies.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <bit>
#include <iterator>

#include "core/overloaded.h"
#include "records.pb.h"

namespace hitscan::store {
namespace {

/// The most entries of each array in one part of a mesh. Readers take parts of any length.
constexpr std::size_t part_length = 1 << 16;

using Doubles = google::protobuf::RepeatedField<double>;

void append(Doubles& numbers, std::initializer_list<Vec3> vectors) {
  for (const Vec3& vector : vectors) {
    for (const double number : {vector.x, vector.y, vector.z}) numbers.Add(number);
  }
}

/// Unlike ==, this tells -0 from 0.
bool is_identity(const Affine& map) {
  using Bits = std::array<std::uint64_t, 12>;
  return std::bit_cast<Bits>(map) == std::bit_cast<Bits>(Affine());
}

decltype(Object::shape) shape_of(const records::Object& record) {
  const Doubles& numbers = record.dimensions();
  const auto is = [&](records::Object::Shape shape, int count) {
    return record.shape() == shape && numbers.size() == count;
  };
  if (is(records::Object::SPHERE, 4)) return Sphere{vector_at(&numbers[0]), numbers[3]};
  if (is(records::Object::BOX, 6)) return Box{vector_at(&numbers[0]), vector_at(&numbers[3])};
  if (is(records::Object::CYLINDER, 7)) {
    return Cylinder{vector_at(&numbers[0]), vector_at(&numbers[3]), numbers[6]};
  }
  if (is(records::Object::CAPSULE, 7)) {
    return Capsule{vector_at(&numbers[0]), vector_at(&numbers[3]), numbers[6]};
  }
  if (is(records::Object::MESH, 0)) return MeshId{record.mesh_id()};
  throw Damage("an object has no known shape");
}

Affine affine_of(const Doubles& numbers) {
  if (numbers.empty()) return {};
  if (numbers.size() != 12) throw Damage("an object's transform is not whole");
  return {{vector_at(&numbers[0]), vector_at(&numbers[3]), vector_at(&numbers[6])},
          vector_at(&numbers[9])};
}

Object decode(std::string_view id, const records::Object& record) {
  Object object{std::string(id), shape_of(record), affine_of(record.world_from_local()),
                record.layers(), record.hidden()};
  for (const auto& entry : record.metadata()) object.metadata.emplace(entry.key(), entry.value());
  object.groups.assign(record.groups().begin(), record.groups().end());
  object.double_sided = record.double_sided();
  return object;
}

void write(const SceneOptions& options, records::Options& record) {
  // As for an object. An ephemeral scene is in no store.
  const auto& [ephemeral, keep_revisions, up] = options;
  record.set_keep_revisions(keep_revisions);
  append(*record.mutable_up(), {up});
}

SceneOptions decode(const records::Options& record) {
  return {.keep_revisions = record.keep_revisions(),
          .up = record.up_size() == 3 ? vector_at(record.up().data()) : Vec3(0)};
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
  extend(mesh.double_sided_faces, 0, part.double_sided_faces());
  mesh.reversed_winding |= part.reversed_winding();
  if (part.topology() == records::MeshPart::LINES) mesh.topology = Topology::lines;
  if (part.topology() == records::MeshPart::POINTS) mesh.topology = Topology::points;
}

}  // namespace

std::string encode(const Object& object) {
  // Names every member, so that a new one does not compile until it is stored.
  const auto& [id, shape, world_from_local, layers, hidden, metadata, groups, double_sided] =
      object;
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
                        [&](const Capsule& capsule) {
                          record.set_shape(records::Object::CAPSULE);
                          append(dimensions, {capsule.start, capsule.end});
                          dimensions.Add(capsule.radius);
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
  record.set_double_sided(double_sided);
  return record.SerializeAsString();
}

std::string encode(const SceneOptions& options) {
  records::Options record;
  write(options, record);
  return record.SerializeAsString();
}

void encode(const MeshArrays& mesh, const PutPart& put) {
  // As for an object.
  const auto& [positions, indices, face_sizes, topology, uvs, reversed_winding,
               double_sided_faces] = mesh;
  records::MeshPart part;
  part.set_positions_length(positions.size());
  part.set_indices_length(indices.size());
  part.set_face_sizes_length(face_sizes.size());
  part.set_uvs_length(uvs.size());
  part.set_reversed_winding(reversed_winding);
  if (topology == Topology::lines) part.set_topology(records::MeshPart::LINES);
  if (topology == Topology::points) part.set_topology(records::MeshPart::POINTS);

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
    copy(double_sided_faces, *part.mutable_double_sided_faces());
    put(number, part.SerializeAsString());
    part.Clear();
  }
}

std::string encode(const SceneSummary& summary) {
  records::Summary record;
  record.set_objects(summary.objects);
  record.set_meshes(summary.meshes);
  record.set_groups(summary.groups);
  record.set_triangles(summary.triangles);
  record.set_placed_triangles(summary.placed_triangles);
  record.set_lines(summary.lines);
  record.set_points(summary.points);
  append(*record.mutable_bounds(), {summary.bounds.min, summary.bounds.max});
  write(summary.options, *record.mutable_options());
  return record.SerializeAsString();
}

SceneSummary decode_summary(Revision revision, std::string_view body) {
  const auto record = parse<records::Summary>(body);
  if (record.bounds_size() != 6) throw Damage("a scene's bounds are not whole");
  return {.revision = revision,
          .objects = record.objects(),
          .meshes = record.meshes(),
          .groups = record.groups(),
          .triangles = record.triangles(),
          .placed_triangles = record.placed_triangles(),
          .lines = record.lines(),
          .points = record.points(),
          .bounds = {vector_at(&record.bounds()[0]), vector_at(&record.bounds()[3])},
          .options = decode(record.options())};
}

void SceneArrays::put(const RecordKey& key, std::string_view body) {
  if (key.kind == RecordKind::object) {
    edit_.put_objects.push_back(decode(key.id, parse<records::Object>(body)));
  } else if (key.kind == RecordKind::mesh_part) {
    if (meshes_.empty() || key.part == 0) meshes_.emplace_back(key.id, MeshArrays());
    join(meshes_.back().second, parse<records::MeshPart>(body));
  } else if (key.kind == RecordKind::options) {
    edit_.options = decode(parse<records::Options>(body));
  } else {
    throw Damage("a record is of no known kind");
  }
}

void SceneArrays::erase(const RecordKey& key) {
  (key.kind == RecordKind::object ? edit_.delete_objects : edit_.delete_meshes)
      .emplace_back(key.id);
}

std::vector<Object> SceneArrays::take_objects_without_mesh() {
  const auto is_whole = [&](const Object& object) {
    const auto* mesh = std::get_if<MeshId>(&object.shape);
    return mesh == nullptr ||
           std::ranges::binary_search(meshes_, mesh->id, {}, &decltype(meshes_)::value_type::first);
  };
  std::vector<Object> taken;
  std::ranges::remove_copy_if(edit_.put_objects, std::back_inserter(taken), is_whole);
  if (!taken.empty()) std::erase_if(edit_.put_objects, std::not_fn(is_whole));
  return taken;
}

std::size_t SceneArrays::bytes_to_build() const {
  std::size_t bytes = Scene::entry_bytes * (meshes_.size() + edit_.put_objects.size());
  for (const auto& [id, mesh] : meshes_)
    bytes += Mesh::most_primitive_bytes * mesh.primitive_count();
  return bytes;
}

StoredScene SceneArrays::build(const CancellationCheck& check_cancelled) && {
  edit_.put_meshes.resize(meshes_.size());
  tbb::parallel_for(std::size_t{0}, meshes_.size(), [&](std::size_t i) {
    auto& [id, mesh] = meshes_[i];
    edit_.put_meshes[i] = {std::move(id),
                           std::make_shared<const Mesh>(std::move(mesh), check_cancelled)};
  });
  return {revision, std::move(edit_)};
}

}  // namespace hitscan::store
