#include "catalog/catalog.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <utility>

namespace hitscan {
namespace {

Failure no_such_scene(const std::string& name, const PersistentMap<SnapshotPtr>& scenes) {
  constexpr std::size_t most_named = 3;
  std::string others;
  std::size_t named = 0;
  scenes.visit_after("", [&](const std::string& other, const SnapshotPtr& /*snapshot*/) {
    others += fmt::format("{}\"{}\"", named == 0 ? "" : ", ", other);
    return ++named < most_named;
  });
  if (scenes.size() > named) others += fmt::format(" and {} more", scenes.size() - named);
  return {Failure::Code::not_found, fmt::format("scene \"{}\" does not exist; the server has {}",
                                                name, scenes.empty() ? "no scenes" : others)};
}

void check_revision(const std::string& name, const Snapshot* found,
                    std::optional<Revision> expected) {
  if (!expected || *expected == (found != nullptr ? found->revision : 0)) return;
  throw Failure(
      Failure::Code::aborted,
      fmt::format("expected_revision is {}, but scene \"{}\" {}", *expected, name,
                  found != nullptr ? fmt::format("is at {}", found->revision) : "does not exist"));
}

}  // namespace

/// The right to edit one scene.
class Catalog::Turn {
 public:
  Turn(Catalog& catalog, const std::string& name, const Checkpoint& checkpoint)
      : catalog_(catalog), name_(name) {
    std::unique_lock lock(catalog_.mutex_);
    while (!catalog_.being_edited_.insert(name_).second) {
      catalog_.turn_ended_.wait_for(lock, std::chrono::milliseconds(20));
      checkpoint();
    }
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

  ~Turn() {
    const std::lock_guard lock(catalog_.mutex_);
    catalog_.being_edited_.erase(name_);
    catalog_.turn_ended_.notify_all();
  }

 private:
  Catalog& catalog_;
  const std::string& name_;
};

PersistentMap<SnapshotPtr> Catalog::scenes() const {
  const std::lock_guard lock(mutex_);
  return scenes_;
}

SnapshotPtr Catalog::find(const std::string& name, Revision min_revision) const {
  SnapshotPtr found = latest(name);
  if (!found) throw no_such_scene(name, scenes());
  if (found->revision < min_revision) {
    throw Failure(Failure::Code::failed_precondition,
                  fmt::format("min_revision is {}, but scene \"{}\" is at {}", min_revision, name,
                              found->revision));
  }
  return found;
}

Revision Catalog::update(const std::string& name, const Edit& edit,
                         std::optional<Revision> expected, const Checkpoint& checkpoint) {
  const Turn turn(*this, name, checkpoint);
  const SnapshotPtr before = latest(name);
  check_revision(name, before.get(), expected);
  Scene scene = (before ? before->scene : Scene()).edited(edit, checkpoint);
  const Revision revision = before ? before->revision + 1 : first_revision();
  publish(name, std::make_shared<const Snapshot>(Snapshot{revision, std::move(scene)}));
  return revision;
}

void Catalog::remove(const std::string& name, std::optional<Revision> expected,
                     const Checkpoint& checkpoint) {
  const Turn turn(*this, name, checkpoint);
  const SnapshotPtr before = find(name);
  check_revision(name, before.get(), expected);
  publish(name, nullptr);
}

SnapshotPtr Catalog::latest(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const SnapshotPtr* found = scenes_.find(name);
  return found != nullptr ? *found : nullptr;
}

Revision Catalog::first_revision() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  const std::lock_guard lock(mutex_);
  return std::max<Revision>(now / std::chrono::microseconds(1), highest_revision_ + 1);
}

void Catalog::publish(const std::string& name, SnapshotPtr snapshot) {
  PersistentMap<SnapshotPtr> changed;  // Ends as the old map, which is freed outside the lock.
  const std::lock_guard lock(mutex_);
  changed = scenes_;
  if (snapshot) {
    highest_revision_ = std::max(highest_revision_, snapshot->revision);
    changed[name] = std::move(snapshot);
  } else {
    changed.erase(name);
  }
  std::swap(scenes_, changed);
}

}  // namespace hitscan
