#include <map>
#include <set>

#include "client/cli/commands.h"
#include "client/cli/pages.h"
#include "client/cli/terminal.h"
#include "client/formats/model.h"

namespace hitscan::cli {
namespace {

std::string shape_of(const v1::Object& object) {
  if (object.has_sphere()) return "sphere";
  if (object.has_box()) return "box";
  if (object.has_cylinder()) return "cylinder";
  if (object.mesh_id() == object.id()) return "mesh";
  return "mesh " + object.mesh_id();
}

/// Whatever sets an object apart from a plain one.
std::string notes_on(const v1::Object& object) {
  std::string notes;
  if (object.hidden()) notes += "hidden  ";
  if (object.has_layers() && object.layers() != 1) {
    notes += fmt::format("layers {:#x}  ", object.layers());
  }
  for (const auto& [key, value] :
       std::map<std::string, std::string>(object.metadata().begin(), object.metadata().end())) {
    notes += fmt::format("{}: {}  ", key, value);
  }
  return notes;
}

void print_scene(const v1::SceneInfo& scene) {
  Table rows = {{"revision", std::to_string(scene.revision())},
                {"objects", grouped(scene.object_count())},
                {"meshes", grouped(scene.mesh_count())},
                {"triangles", fmt::format("{} ({} as placed)", grouped(scene.triangle_count()),
                                          grouped(scene.placed_triangle_count()))}};
  if (scene.has_bounds()) {
    rows.push_back({"min", numbers(scene.bounds().min())});
    rows.push_back({"max", numbers(scene.bounds().max())});
  }
  fmt::print("{}\n{}", printable(scene.name()), format_table(rows, "  "));
}

void print_objects(const v1::ListObjectsResponse& list) {
  Table rows = {{"OBJECT", "SHAPE"}};
  for (const v1::Object& object : list.objects()) {
    rows.push_back({object.id(), shape_of(object), notes_on(object)});
  }
  fmt::print("{}", list.objects().empty() ? "No objects\n" : format_table(rows));
}

void delete_scene(const Client& client, const Settings& settings) {
  v1::DeleteSceneRequest request;
  request.set_scene(settings.scene);
  const v1::DeleteSceneResponse response = client.delete_scene(request);
  if (settings.json) return print_json(response);
  fmt::print("Deleted the scene {}\n", printable(settings.scene));
}

/// The meshes that came from the same model as one of the `deleted` objects that places them, and
/// that no other object places.
std::set<std::string> meshes_freed_by(const std::set<std::string>& deleted,
                                      const v1::ListObjectsResponse& present) {
  std::set<std::string> meshes;
  for (const v1::Object& object : present.objects()) {
    if (deleted.contains(object.id()) && object.has_mesh_id() &&
        formats::model_name_of(object.mesh_id()) == formats::model_name_of(object.id())) {
      meshes.insert(object.mesh_id());
    }
  }
  for (const v1::Object& object : present.objects()) {
    if (!deleted.contains(object.id())) meshes.erase(object.mesh_id());
  }
  return meshes;
}

/// The server lets a missing id or scene pass. From a keyboard, it is more likely a slip.
void delete_objects(const std::set<std::string>& ids, const Client& client,
                    const Settings& settings) {
  std::set<std::string> missing = ids;
  const v1::ListObjectsResponse present = all_objects(client, settings.scene);
  for (const v1::Object& object : present.objects()) missing.erase(object.id());
  if (!missing.empty()) {
    throw std::runtime_error(
        fmt::format(R"(scene "{}" has no object "{}")", settings.scene, *missing.begin()));
  }

  v1::UpdateSceneRequest request;
  request.set_scene(settings.scene);
  request.mutable_edit()->mutable_delete_objects()->Add(ids.begin(), ids.end());
  const std::set<std::string> meshes = meshes_freed_by(ids, present);
  request.mutable_edit()->mutable_delete_meshes()->Add(meshes.begin(), meshes.end());
  const v1::UpdateSceneResponse response = client.update_scene(request);
  if (settings.json) return print_json(response);
  fmt::print("Deleted {} from {}\n", counted(ids.size(), "object"), printable(settings.scene));
}

}  // namespace

void run(const List& /*list*/, const Settings& settings) {
  const v1::ListScenesResponse list = all_scenes(Client(settings.connection));
  if (settings.json) return print_json(list);
  Table rows = {{"SCENE", "OBJECTS", "MESHES", "TRIANGLES"}};
  for (const v1::SceneInfo& scene : list.scenes()) {
    rows.push_back({scene.name(), grouped(scene.object_count()), grouped(scene.mesh_count()),
                    grouped(scene.triangle_count())});
  }
  fmt::print("{}", list.scenes().empty() ? "No scenes; `hitscan load FILE` makes one\n"
                                         : format_table(rows));
}

void run(const Show& show, const Settings& settings) {
  const Client client(settings.connection);
  if (!show.objects_only) {
    v1::GetSceneRequest request;
    request.set_scene(settings.scene);
    const v1::GetSceneResponse response = client.get_scene(request);
    if (settings.json) return print_json(response);
    print_scene(response.scene());
    fmt::print("\n");
  }
  const v1::ListObjectsResponse list = all_objects(client, settings.scene);
  if (settings.json) return print_json(list);
  print_objects(list);
}

void run(const Delete& deletion, const Settings& settings) {
  const Client client(settings.connection);
  if (deletion.objects.empty()) return delete_scene(client, settings);
  delete_objects({deletion.objects.begin(), deletion.objects.end()}, client, settings);
}

}  // namespace hitscan::cli
