#include "catalog/catalog.h"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <chrono>
#include <utility>
#include <vector>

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
    std::unique_lock lock(catalog_.editors_mutex_);
    while (!catalog_.being_edited_.insert(name_).second) {
      catalog_.turn_ended_.wait_for(lock, std::chrono::milliseconds(20));
      lock.unlock();
      checkpoint();
      lock.lock();
    }
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

  ~Turn() {
    const std::scoped_lock lock(catalog_.editors_mutex_);
    catalog_.being_edited_.erase(name_);
    catalog_.turn_ended_.notify_all();
  }

 private:
  Catalog& catalog_;
  const std::string& name_;
};

Catalog::Catalog(std::unique_ptr<Store> store) : store_(std::move(store)) {
  if (!store_) return;
  const Store::Listing listing = store_->list();
  std::vector<SnapshotPtr> loaded(listing.scenes.size());
  tbb::parallel_for(std::size_t{0}, loaded.size(), [&](std::size_t i) {
    const auto [revision, contents] = store_->load(listing.scenes[i]);
    loaded[i] = std::make_shared<const Snapshot>(Snapshot{revision, Scene().edited(contents)});
  });
  for (std::size_t i = 0; i < loaded.size(); ++i) scenes_[listing.scenes[i]] = loaded[i];
  highest_revision_ = listing.highest_revision;
}

PersistentMap<SnapshotPtr> Catalog::scenes() const {
  const std::scoped_lock lock(scenes_mutex_);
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
                         std::optional<Revision> expected, const Checkpoint& checkpoint,
                         const Shorthand& shorthand) {
  return change({name, &edit, shorthand, expected}, checkpoint);
}

void Catalog::remove(const std::string& name, std::optional<Revision> expected,
                     const Checkpoint& checkpoint) {
  change({name, nullptr, {}, expected}, checkpoint);
}

SnapshotPtr Catalog::latest(const std::string& name) const {
  const std::scoped_lock lock(scenes_mutex_);
  const SnapshotPtr* found = scenes_.find(name);
  return found != nullptr ? *found : nullptr;
}

Revision Catalog::change(const Order& order, const Checkpoint& checkpoint) {
  Edit written_out;
  while (true) {
    if (const CommitQueue::Ticket ticket = stage(order, written_out, checkpoint)) {
      const CommitQueue::Fate fate = queue_.wait(ticket);
      if (fate == CommitQueue::Fate::committed) return ticket->change.revision;
      if (fate == CommitQueue::Fate::refused) {
        std::rethrow_exception(std::exchange(ticket->refusal, nullptr));
      }
    }
    checkpoint();
  }
}

CommitQueue::Ticket Catalog::stage(const Order& order, Edit& written_out,
                                   const Checkpoint& checkpoint) {
  auto [name, edit, shorthand, expected] = order;
  CommitQueue::Ticket base;
  SnapshotPtr before;  // May be the last to hold a scene, so it is freed after the turn.
  try {
    const Turn turn(*this, name, checkpoint);
    base = queue_.newest(name);
    before = base ? base->result : latest(name);
    if (edit == nullptr && !before) throw no_such_scene(name, scenes());
    check_revision(name, before.get(), expected);
    if (edit == nullptr) return queue_.add({name}, nullptr, base);

    Scene scene = before ? before->scene : Scene();
    if (!shorthand.empty()) {
      written_out = write_out(scene, *edit, shorthand, checkpoint);
      edit = &written_out;
    }
    scene = scene.edited(*edit, checkpoint);
    const Revision revision = revision_after(before.get());
    return queue_.add({name, revision, edit},
                      std::make_shared<const Snapshot>(Snapshot{revision, std::move(scene)}), base);
  } catch (const Failure&) {
    // A refusal stands only if the revision that it was judged by does.
    if (base && queue_.wait(base) != CommitQueue::Fate::committed) return nullptr;
    throw;
  }
}

Revision Catalog::revision_after(const Snapshot* before) {
  const Revision now =
      std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
  const std::scoped_lock lock(editors_mutex_);
  const Revision revision =
      before != nullptr ? before->revision + 1 : std::max(now, highest_revision_ + 1);
  highest_revision_ = std::max(highest_revision_, revision);
  return revision;
}

void Catalog::commit(std::span<const CommitQueue::Ticket> batch) {
  // All that can fail comes before the store's commit, so that memory always follows it.
  PersistentMap<SnapshotPtr> changed = scenes();  // Ends as the old map, freed outside the lock.
  std::vector<Change> changes;
  for (const CommitQueue::Ticket& entry : batch) {
    changes.push_back(entry->change);
    if (entry->result) {
      changed[entry->change.scene] = entry->result;
    } else {
      changed.erase(entry->change.scene);
    }
  }
  if (store_) store_->commit(changes);
  const std::scoped_lock lock(scenes_mutex_);
  std::swap(scenes_, changed);
}

}  // namespace hitscan
