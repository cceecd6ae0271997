#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "client/cli/commands/commands.h"
#include "client/cli/commands/pages.h"
#include "client/cli/output/terminal.h"

namespace hitscan::cli {
namespace {

using Names = std::set<std::string>;

Names ids_in(const v1::ObjectSet& set) { return {set.ids().begin(), set.ids().end()}; }

/// Such as "2 objects and the group walls (12 objects)". Throws if a group has no object.
std::string describe_present(const v1::ObjectSet& set, const Client& client,
                             const std::string& scene) {
  std::vector<std::string> phrases;
  if (!set.ids().empty()) phrases.push_back(counted(ids_in(set).size(), "object"));
  if (set.groups().empty()) return phrases.front();
  const auto sizes = group_sizes(client, scene);
  for (const std::string& name : Names(set.groups().begin(), set.groups().end())) {
    require_group(sizes, scene, name);
    phrases.push_back(fmt::format("the group {} ({})", name, counted(sizes.at(name), "object")));
  }
  return fmt::format("{}", fmt::join(phrases, " and "));
}

void send_edit(const v1::SceneEdit& edit, const std::string& report, const Client& client,
               const Settings& settings) {
  v1::UpdateSceneRequest request;
  request.set_scene(settings.scene);
  *request.mutable_edit() = edit;
  const v1::UpdateSceneResponse response = client.update_scene(request);
  if (settings.json) return print_json(response);
  fmt::print("{} {}\n", printable(report), printable(settings.scene));
}

void delete_scene(const Client& client, const Settings& settings) {
  v1::DeleteSceneRequest request;
  request.set_scene(settings.scene);
  const v1::DeleteSceneResponse response = client.delete_scene(request);
  if (settings.json) return print_json(response);
  fmt::print("Deleted the scene {}\n", printable(settings.scene));
}

}  // namespace

void run(const EditObjects& edit, const Settings& settings) {
  const v1::ObjectChange& change = edit.change;
  const v1::ObjectSet& objects = change.objects();
  const bool changes = !change.move_by().empty() || change.has_layers() || change.has_hidden() ||
                       !change.set_metadata().empty() || !change.remove_metadata().empty() ||
                       !change.add_groups().empty() || !change.remove_groups().empty();
  if (!change.has_objects()) throw UsageError("edit: name an --object or a --group");
  if (!changes && !edit.transform)
    throw UsageError("edit: name a change, such as --move or --hide");
  if (edit.transform && !objects.groups().empty()) {
    throw UsageError("--set-transform: takes no --group; --move-by moves one as a whole");
  }

  v1::SceneEdit whole;
  if (edit.transform) {
    v1::ObjectTransforms& placed = *whole.mutable_set_transforms();
    for (const std::string& id : ids_in(objects)) {
      placed.add_ids(id);
      placed.mutable_transforms()->Add(edit.transform->begin(), edit.transform->end());
    }
  }
  if (changes) *whole.add_change_objects() = change;
  const Client client(settings.connection);
  send_edit(whole, "Changed " + describe_present(objects, client, settings.scene) + " in", client,
            settings);
}

void run(const Delete& deletion, const Settings& settings) {
  const Client client(settings.connection);
  if (deletion.is_of_scene()) return delete_scene(client, settings);

  const v1::ObjectSet& objects = deletion.objects;
  require_objects(client, settings.scene, objects.ids());
  v1::SceneEdit edit;
  *edit.mutable_delete_objects() = objects.ids();
  *edit.mutable_delete_groups() = objects.groups();
  edit.set_delete_orphaned_meshes(!deletion.keep_meshes);
  send_edit(edit, "Deleted " + describe_present(objects, client, settings.scene) + " from", client,
            settings);
}

}  // namespace hitscan::cli
