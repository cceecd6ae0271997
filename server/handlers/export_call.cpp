#include <algorithm>
#include <set>
#include <span>

#include "handlers/handlers.h"
#include "handlers/messages/meshes.h"
#include "handlers/messages/objects.h"
#include "handlers/part_writer.h"

namespace hitscan::api {
namespace {

class Exporter {
 public:
  Exporter(Call& call, Revision revision) : parts_(call, revision) {}

  void add(const std::string& id, const MeshArrays& mesh) {
    v1::Mesh& first = *make_room(id.size()).add_put_meshes();
    first.set_id(id);
    first.set_topology(message_of(mesh.topology));
    first.set_reversed_winding(mesh.reversed_winding);
    add(id, std::span(mesh.positions), &v1::Mesh::mutable_positions);
    add(id, std::span(mesh.indices), &v1::Mesh::mutable_indices);
    add(id, std::span(mesh.face_sizes), &v1::Mesh::mutable_face_sizes);
    add(id, std::span(mesh.uvs), &v1::Mesh::mutable_uvs);
    add(id, std::span(mesh.double_sided_faces), &v1::Mesh::mutable_double_sided_faces);
  }

  void add(const Object& object) {
    v1::Object message;
    write(object, message);
    make_room(message.ByteSizeLong()).add_put_objects()->Swap(&message);
  }

  void add_up(const Vec3& up) {
    if (up != Vec3(0)) write(SceneOptions{.up = up}, *make_room(sizeof up).mutable_options());
  }

  void finish() { parts_.finish(); }

 private:
  template <class Value>
  void add(const std::string& id, std::span<const Value> values,
           google::protobuf::RepeatedField<Value>* (v1::Mesh::*array)()) {
    while (!values.empty()) {
      const std::span piece =
          values.first(std::min(values.size(), max_entry_bytes / sizeof(Value)));
      auto& meshes = *make_room(piece.size_bytes()).mutable_put_meshes();
      if (meshes.empty()) meshes.Add()->set_id(id);
      (*meshes.rbegin().*array)()->Add(piece.begin(), piece.end());
      values = values.subspan(piece.size());
    }
  }

  v1::SceneEdit& make_room(std::size_t bytes) { return *parts_.make_room(bytes).mutable_part(); }

  PartWriter<v1::ExportSceneResponse> parts_;
};

}  // namespace

void export_scene(Call& call) {
  v1::ExportSceneRequest request;
  call.read_first(request);
  const SnapshotPtr snapshot = find_scene(call, request);
  Exporter exporter(call, snapshot->revision);
  const Scene& scene = snapshot->scene;
  if (request.mesh_ids().empty()) {
    exporter.add_up(scene.options().up);
    scene.meshes().for_each(
        [&](const std::string& id, const MeshPtr& mesh) { exporter.add(id, mesh->arrays()); });
    scene.objects().for_each(
        [&](const std::string& /*id*/, const auto& object) { exporter.add(object->object()); });
  }
  const std::vector<std::string> named = read_ids(request.mesh_ids(), "mesh_ids");
  for (const std::string& id : std::set(named.begin(), named.end())) {
    if (const MeshPtr* mesh = scene.meshes().find(id)) exporter.add(id, (*mesh)->arrays());
  }
  exporter.finish();
}

}  // namespace hitscan::api
