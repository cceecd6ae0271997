#include <charconv>
#include <chrono>

#include "handlers/handlers.h"

namespace hitscan::api {
namespace {

/// An idle watcher wakes this often, to see whether its caller has gone.
constexpr std::chrono::seconds between_checks(15);

/// A version that no scene has.
constexpr Version unknown_history{0, -1};

std::string token_of(Version version) {
  return fmt::format("{}-{:x}", version.revision, version.commit_id);
}

Version read_token(std::string_view token) {
  Version version;
  const auto [dash, error] = std::from_chars(token.begin(), token.end(), version.revision);
  if (dash != token.end()) std::from_chars(dash + 1, token.end(), version.commit_id, 16);
  if (token != token_of(version)) Field("resume_token").refuse("is none that a server has given");
  return version.commit_id != 0 ? version : unknown_history;
}

v1::WatchSceneResponse message_of(const SceneChanges& changes) {
  v1::WatchSceneResponse message;
  const auto copy = [](const std::vector<std::string>& ids, auto* field) {
    field->Add(ids.begin(), ids.end());
  };
  message.set_revision(changes.version.revision);
  copy(changes.changed_objects, message.mutable_changed_objects());
  copy(changes.deleted_objects, message.mutable_deleted_objects());
  copy(changes.changed_meshes, message.mutable_changed_meshes());
  copy(changes.deleted_meshes, message.mutable_deleted_meshes());
  message.set_changed_options(changes.has_new_options);
  message.set_reset(changes.is_reset);
  message.set_scene_deleted(changes.version.commit_id == 0);
  message.set_resume_token(token_of(changes.version));
  return message;
}

}  // namespace

void watch_scene(Call& call) {
  v1::WatchSceneRequest request;
  call.read_first(request);
  const std::string name = read_scene_name(request.scene());
  Version heard = request.resume_token().empty() ? Version{request.after_revision()}
                                                 : read_token(request.resume_token());
  const ChangeFeed::Subscription feed(call.catalog().feed(), name);
  [[maybe_unused]] const std::shared_ptr<void> following =
      call.catalog().keep_following(name, call.cancellation());
  if (heard == Version()) {
    heard = feed.latest();
    if (heard.commit_id == 0) throw call.catalog().no_such_scene(name, call.cancellation());
  }

  while (true) {
    {
      const SceneChanges changes = feed.since(heard);
      heard = changes.version;
      call.write(message_of(changes));
    }
    while (!call.idle([&] { return feed.wait_past(heard, between_checks); })) {
    }
  }
}

}  // namespace hitscan::api
