#include <fmt/format.h>
#include <fmt/ranges.h>

#include "client/cli/commands/commands.h"
#include "client/cli/output/terminal.h"

namespace hitscan::cli {
namespace {

std::string describe(const v1::WatchSceneResponse& changes) {
  if (changes.scene_deleted()) return "the scene is deleted";
  if (changes.reset()) return "anything may have changed";
  std::vector<std::string> phrases;
  const auto add = [&](const char* action, const char* noun, const auto& ids) {
    constexpr int most_named = 5;
    if (ids.size() > most_named) {
      phrases.push_back(fmt::format("{} {}", action, counted(ids.size(), noun)));
    } else if (!ids.empty()) {
      phrases.push_back(fmt::format("{} {} {}", action, noun, fmt::join(ids, ", ")));
    }
  };
  add("changed", "object", changes.changed_objects());
  add("deleted", "object", changes.deleted_objects());
  add("changed", "mesh", changes.changed_meshes());
  add("deleted", "mesh", changes.deleted_meshes());
  if (changes.changed_options()) phrases.emplace_back("changed the options");
  return phrases.empty() ? "no change" : fmt::format("{}", fmt::join(phrases, "; "));
}

}  // namespace

void run(const Watch& watch, const Settings& settings) {
  v1::WatchSceneRequest request;
  request.set_scene(settings.scene);
  request.set_after_revision(watch.after_revision);
  Client(settings.connection).watch_scene(request, [&](const v1::WatchSceneResponse& changes) {
    if (settings.json) {
      print_json(changes);
    } else {
      fmt::print("{}  {}\n", changes.revision(), printable(describe(changes)));
    }
    flush_stdout();
  });
}

}  // namespace hitscan::cli
