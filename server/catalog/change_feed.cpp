#include "catalog/change_feed.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <deque>
#include <list>
#include <string_view>
#include <utility>

#include "core/limits.h"

namespace hitscan {
namespace {

/// Of the ids in a log, so that all fit in one message. With short ids that is 30,000 of them.
constexpr std::size_t most_log_bytes = 3 * limits::mib;
constexpr std::size_t entry_bytes = 96;

/// Commits of a shared store that a watcher can go on from.
constexpr std::size_t most_versions = 1024;

bool is_missing(Version version) { return version.commit_id == 0; }

}  // namespace

struct ChangeFeed::Log {
  struct Entry {
    std::string id;
    bool is_mesh;
    bool is_deleted;
    Revision revision;
  };

  void restart(Version version) {
    places = {};
    entries.clear();
    versions = {version};
    bytes = 0;
    earliest = version.revision;
    options_revision = 0;
    latest = version;
  }

  void add(Version version, const Edit& edit) {
    latest = version;
    if (version.commit_id != versions.back().commit_id) versions.push_back(version);
    if (versions.size() > most_versions) versions.pop_front();
    if (edit.options) options_revision = version.revision;
    for (const std::string& id : edit.delete_objects)
      touch(id, /*is_mesh=*/false, /*is_deleted=*/true);
    for (const std::string& id : edit.delete_meshes)
      touch(id, /*is_mesh=*/true, /*is_deleted=*/true);
    for (const NamedMesh& mesh : edit.put_meshes)
      touch(mesh.id, /*is_mesh=*/true, /*is_deleted=*/false);
    for (const Object& object : edit.put_objects)
      touch(object.id, /*is_mesh=*/false, /*is_deleted=*/false);
  }

  void touch(const std::string& id, bool is_mesh, bool is_deleted) {
    auto& index = places[is_mesh];
    if (const auto found = index.find(id); found != index.end()) {
      entries.splice(entries.end(), entries, found->second);
      entries.back().is_deleted = is_deleted;
      entries.back().revision = latest.revision;
      return;
    }
    const auto added = entries.insert(entries.end(), {id, is_mesh, is_deleted, latest.revision});
    index.emplace(added->id, added);
    bytes += entry_bytes + id.size();
    while (bytes > most_log_bytes) {
      const Entry& oldest = entries.front();
      places[oldest.is_mesh].erase(oldest.id);
      bytes -= entry_bytes + oldest.id.size();
      earliest = oldest.revision;
      entries.pop_front();
    }
  }

  [[nodiscard]] bool can_go_on_from(Version heard) const {
    if (heard.revision < earliest || heard.revision > latest.revision) return false;
    if (heard.commit_id == 0) return true;
    const auto later = std::ranges::upper_bound(versions, heard.revision, {}, &Version::revision);
    return later != versions.begin() && std::prev(later)->commit_id == heard.commit_id;
  }

  std::mutex mutex;
  std::condition_variable changed;
  Version latest;
  /// All that has changed after this revision is known.
  Revision earliest = 0;
  Revision options_revision = 0;
  /// The first revision of each commit id. A server that has its store to itself has one id.
  std::deque<Version> versions;
  /// The one that was touched longest ago is first.
  std::list<Entry> entries;
  /// For objects, and for meshes.
  std::array<absl::flat_hash_map<std::string_view, std::list<Entry>::iterator>, 2> places;
  std::size_t bytes = 0;

  /// Under the feed's lock.
  std::size_t watchers = 0;
};

ChangeFeed::Wakeup ChangeFeed::publish(const std::string& scene, Version version, const Edit* edit,
                                       Revision parent) {
  const std::scoped_lock feed_lock(mutex_);
  std::shared_ptr<Log>& place = logs_[scene];
  if (!place) place = std::make_shared<Log>();
  const std::shared_ptr<Log> log = place;
  {
    const std::scoped_lock lock(log->mutex);
    const bool follows = edit != nullptr && !edit->clear && !is_missing(log->latest) &&
                         parent <= log->latest.revision && version.revision > log->latest.revision;
    if (follows &&
        edit->put_objects.size() + edit->delete_objects.size() < most_log_bytes / entry_bytes) {
      log->add(version, *edit);
    } else if (version != log->latest) {
      log->restart(version);
    }
  }
  drop_if_unused(scene);
  return {nullptr, [log](void* /*nothing*/) { log->changed.notify_all(); }};
}

void ChangeFeed::forget(const std::string& scene) {
  const std::scoped_lock lock(mutex_);
  const auto found = logs_.find(scene);
  if (found != logs_.end() && found->second->watchers == 0) logs_.erase(found);
}

void ChangeFeed::drop_if_unused(const std::string& scene) {
  const auto found = logs_.find(scene);
  if (found->second->watchers == 0 && is_missing(found->second->latest)) logs_.erase(found);
}

void ChangeFeed::close() {
  is_closed_ = true;
  const std::scoped_lock feed_lock(mutex_);
  for (const auto& [scene, log] : logs_) {
    const std::scoped_lock lock(log->mutex);
    log->changed.notify_all();
  }
}

ChangeFeed::Subscription::Subscription(ChangeFeed& feed, std::string scene)
    : feed_(feed), scene_(std::move(scene)) {
  const std::scoped_lock lock(feed_.mutex_);
  std::shared_ptr<Log>& place = feed_.logs_[scene_];
  if (!place) place = std::make_shared<Log>();
  log_ = place;
  ++log_->watchers;
}

ChangeFeed::Subscription::~Subscription() {
  const std::scoped_lock lock(feed_.mutex_);
  --log_->watchers;
  feed_.drop_if_unused(scene_);
}

Version ChangeFeed::Subscription::latest() const {
  const std::scoped_lock lock(log_->mutex);
  return log_->latest;
}

SceneChanges ChangeFeed::Subscription::since(Version heard) const {
  std::unique_lock lock(log_->mutex);
  SceneChanges changes{log_->latest};
  if (is_missing(changes.version)) return changes;
  changes.is_reset = !log_->can_go_on_from(heard);
  if (changes.is_reset) return changes;

  changes.has_new_options = log_->options_revision > heard.revision;
  for (auto entry = log_->entries.rbegin();
       entry != log_->entries.rend() && entry->revision > heard.revision; ++entry) {
    auto& deleted = entry->is_mesh ? changes.deleted_meshes : changes.deleted_objects;
    auto& changed = entry->is_mesh ? changes.changed_meshes : changes.changed_objects;
    (entry->is_deleted ? deleted : changed).push_back(entry->id);
  }
  lock.unlock();
  const std::array lists{&changes.changed_objects, &changes.deleted_objects,
                         &changes.changed_meshes, &changes.deleted_meshes};
  for (std::vector<std::string>* list : lists) std::ranges::sort(*list);
  return changes;
}

bool ChangeFeed::Subscription::wait_past(Version heard,
                                         std::chrono::steady_clock::duration time) const {
  const auto has_moved = [&] {
    return log_->latest != heard && !(is_missing(log_->latest) && is_missing(heard));
  };
  std::unique_lock lock(log_->mutex);
  if (!log_->changed.wait_for(lock, time, [&] { return has_moved() || feed_.is_closed_; }))
    return false;
  if (!has_moved()) throw Failure(Failure::Code::unavailable, "the server is stopping");
  return true;
}

}  // namespace hitscan
