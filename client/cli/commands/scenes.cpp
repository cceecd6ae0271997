#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "client/cli/commands/commands.h"
#include "client/cli/commands/pages.h"
#include "client/cli/output/terminal.h"

namespace hitscan::cli {
namespace {

std::string shape_of(const v1::Object& object) {
  if (object.has_sphere()) return "sphere";
  if (object.has_box()) return "box";
  if (object.has_cylinder()) return "cylinder";
  if (object.has_capsule()) return "capsule";
  if (object.mesh_id() == object.id()) return "mesh";
  return "mesh " + object.mesh_id();
}

/// Whatever sets an object apart from a plain one.
std::string notes_on(const v1::Object& object) {
  std::string notes;
  if (object.hidden()) notes += "hidden  ";
  if (object.double_sided()) notes += "double-sided  ";
  if (object.has_layers() && object.layers() != 1) {
    notes += fmt::format("layers {:#x}  ", object.layers());
  }
  if (!object.groups().empty()) notes += fmt::format("in {}  ", fmt::join(object.groups(), ", "));
  for (const auto& [key, value] :
       std::map<std::string, std::string>(object.metadata().begin(), object.metadata().end())) {
    notes += fmt::format("{}: {}  ", key, value);
  }
  return notes;
}

void print_scene(const v1::SceneInfo& scene) {
  Table rows = {{"revision", std::to_string(scene.revision())},
                {"objects", grouped(scene.object_count())},
                {"groups", grouped(scene.group_count())},
                {"meshes", grouped(scene.mesh_count())},
                {"triangles", fmt::format("{} ({} as placed)", grouped(scene.triangle_count()),
                                          grouped(scene.placed_triangle_count()))},
                {"lines", grouped(scene.line_count())},
                {"points", grouped(scene.point_count())}};
  if (scene.options().ephemeral()) rows.push_back({"ephemeral", "yes"});
  if (const auto count = scene.options().keep_revisions())
    rows.push_back({"keeps", counted(count, "revision")});
  if (scene.options().has_up()) rows.push_back({"up", numbers(scene.options().up())});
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

void print_groups(const v1::ListGroupsResponse& list) {
  Table rows = {{"GROUP", "OBJECTS"}};
  for (const v1::GroupInfo& group : list.groups()) {
    rows.push_back({group.name(), grouped(group.object_count())});
  }
  fmt::print("{}", list.groups().empty() ? "No groups\n" : format_table(rows));
}

}  // namespace

void run(const List& /*list*/, const Settings& settings) {
  const v1::ListScenesResponse list = all_scenes(Client(settings.connection));
  if (settings.json) return print_json(list);
  Table rows = {{"SCENE", "OBJECTS", "GROUPS", "MESHES", "TRIANGLES", "LINES", "POINTS"}};
  for (const v1::SceneInfo& scene : list.scenes()) {
    rows.push_back({scene.name(), grouped(scene.object_count()), grouped(scene.group_count()),
                    grouped(scene.mesh_count()), grouped(scene.triangle_count()),
                    grouped(scene.line_count()), grouped(scene.point_count())});
  }
  fmt::print("{}", list.scenes().empty() ? "No scenes; `hitscan load FILE` makes one\n"
                                         : format_table(rows));
}

void run(const Show& show, const Settings& settings) {
  const Client client(settings.connection);
  if (show.part == Show::Listing::groups) {
    const v1::ListGroupsResponse list = all_groups(client, settings.scene);
    return settings.json ? print_json(list) : print_groups(list);
  }
  if (show.part == Show::Listing::whole) {
    v1::GetSceneRequest request;
    request.set_scene(settings.scene);
    const v1::GetSceneResponse response = client.get_scene(request);
    if (const auto& ids = response.left_out_object_ids(); !ids.empty()) {
      print_notice(fmt::format("left out objects whose meshes the database has lost: {}",
                               fmt::join(ids, ", ")));
    }
    if (settings.json) return print_json(response);
    print_scene(response.scene());
    fmt::print("\n");
  }
  const v1::ListObjectsResponse list = all_objects(client, settings.scene, show.group);
  if (settings.json) return print_json(list);
  print_objects(list);
}

}  // namespace hitscan::cli
