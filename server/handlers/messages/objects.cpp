#include "handlers/messages/objects.h"

#include "core/overloaded.h"
#include "handlers/limits.h"
#include "handlers/messages/geometry.h"

namespace hitscan::api {
namespace {

decltype(Object::shape) read_shape(const v1::Object& object, const Field& field) {
  switch (object.shape_case()) {
    case v1::Object::kSphere:
      return read(object.sphere(), field / "sphere");
    case v1::Object::kBox:
      return read(object.box(), field / "box");
    case v1::Object::kCylinder:
      return read(object.cylinder(), field / "cylinder");
    case v1::Object::kCapsule:
      return read(object.capsule(), field / "capsule");
    case v1::Object::kMeshId:
      return MeshId{read_id(object.mesh_id(), field / "mesh_id")};
    case v1::Object::SHAPE_NOT_SET:
      break;
  }
  field.refuse("has no shape; set its sphere, mesh_id, box, cylinder or capsule");
}

std::map<std::string, std::string> read_metadata(
    const google::protobuf::Map<std::string, std::string>& entries, const Field& field) {
  std::size_t bytes = 0;
  for (const auto& [key, value] : entries) bytes += key.size() + value.size();
  field.check_size(bytes, limits::metadata_bytes, "bytes",
                   "keep larger data elsewhere, under the object's id");
  return {entries.begin(), entries.end()};
}

}  // namespace

Object read(const v1::Object& object, const Field& field) {
  const Field groups = field / "groups";
  groups.check_size(object.groups_size(), limits::groups, "groups", "use fewer, or use layers");
  return {read_id(object.id(), field / "id"),
          read_shape(object, field),
          read_affine(span_of(object.transform()), field / "transform"),
          object.has_layers() ? object.layers() : 1,
          object.hidden(),
          read_metadata(object.metadata(), field / "metadata"),
          read_ids(object.groups(), groups),
          object.double_sided()};
}

void write(const Object& object, v1::Object& message) {
  message.set_id(object.id);
  std::visit(Overloaded{
                 [&](const Sphere& sphere) { write(sphere, *message.mutable_sphere()); },
                 [&](const Box& box) { write(box, *message.mutable_box()); },
                 [&](const Cylinder& cylinder) { write(cylinder, *message.mutable_cylinder()); },
                 [&](const Capsule& capsule) { write(capsule, *message.mutable_capsule()); },
                 [&](const MeshId& mesh) { message.set_mesh_id(mesh.id); },
             },
             object.shape);
  write(object.world_from_local, *message.mutable_transform());
  if (object.layers != 1) message.set_layers(object.layers);
  message.set_hidden(object.hidden);
  message.mutable_metadata()->insert(object.metadata.begin(), object.metadata.end());
  message.mutable_groups()->Add(object.groups.begin(), object.groups.end());
  message.set_double_sided(object.double_sided);
}

ObjectChange read(const v1::ObjectChange& change, const Field& field) {
  const Field objects = field / "objects";
  if (!change.has_objects()) objects.refuse("is missing; name the ids or groups to change");
  ObjectChange result{read_ids(change.objects().ids(), objects / "ids"),
                      read_ids(change.objects().groups(), objects / "groups")};
  if (!change.move_by().empty()) {
    result.move_by = read_affine(span_of(change.move_by()), field / "move_by");
  }
  if (change.has_layers()) result.layers = change.layers();
  if (change.has_hidden()) result.hidden = change.hidden();
  result.remove_metadata.assign(change.remove_metadata().begin(), change.remove_metadata().end());
  result.set_metadata = read_metadata(change.set_metadata(), field / "set_metadata");
  result.remove_groups = read_ids(change.remove_groups(), field / "remove_groups");
  const Field added = field / "add_groups";
  added.check_size(change.add_groups_size(), limits::groups, "groups", "use fewer, or use layers");
  result.add_groups = read_ids(change.add_groups(), added);
  return result;
}

void read(const v1::SceneOptions& message, OptionsChange& options) {
  const Field field("edit.options");
  if (message.has_ephemeral()) options.ephemeral = message.ephemeral();
  if (message.has_keep_revisions()) {
    (field / "keep_revisions")
        .check_size(message.keep_revisions(), limits::kept_revisions, "revisions", "keep fewer");
    options.keep_revisions = message.keep_revisions();
  }
  if (message.has_up()) options.up = read(message.up(), field / "up");
}

void write(const SceneOptions& options, v1::SceneOptions& message) {
  if (options.ephemeral) message.set_ephemeral(true);
  if (options.keep_revisions > 0) message.set_keep_revisions(options.keep_revisions);
  if (options.up != Vec3(0)) write(options.up, *message.mutable_up());
}

}  // namespace hitscan::api
