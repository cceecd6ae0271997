#include "catalog/local_catalog.h"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <chrono>
#include <random>
#include <utility>
#include <vector>

namespace hitscan {

namespace {

std::int64_t random_id() {
  std::random_device device;
  return std::uniform_int_distribution<std::int64_t>(1)(device);
}

/// Whether the scene is ephemeral, which only the edit that creates it can say.
bool is_ephemeral(const std::string& name, const Snapshot* before,
                  const std::optional<OptionsChange>& options) {
  const std::optional<bool> wanted = options ? options->ephemeral : std::nullopt;
  if (before == nullptr) return wanted.value_or(false);
  const bool is_so = before->scene.options().ephemeral;
  if (wanted.value_or(is_so) == is_so) return is_so;
  throw Failure(
      Failure::Code::failed_precondition,
      fmt::format(
          "edit.options.ephemeral is {}, but scene \"{}\" was created as {}; delete it first",
          *wanted, name, is_so ? "ephemeral" : "durable"));
}

}  // namespace

/// The right to edit one scene.
class LocalCatalog::Turn {
 public:
  Turn(LocalCatalog& catalog, const std::string& name, const CancellationCheck& check_cancelled)
      : catalog_(catalog), name_(name) {
    std::unique_lock lock(catalog_.editors_mutex_);
    while (!catalog_.being_edited_.insert(name_).second) {
      catalog_.turn_ended_.wait_for(lock, std::chrono::milliseconds(20));
      lock.unlock();
      check_cancelled();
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
  LocalCatalog& catalog_;
  const std::string& name_;
};

LocalCatalog::LocalCatalog(std::unique_ptr<Store> store)
    : history_(random_id()), store_(std::move(store)) {
  if (!store_) return;
  const Store::Listing listing = store_->list();
  std::vector<SnapshotPtr> loaded(listing.scenes.size());
  tbb::parallel_for(std::size_t{0}, loaded.size(), [&](std::size_t i) {
    const auto [revision, contents] = store_->load(listing.scenes[i]);
    loaded[i] = std::make_shared<const Snapshot>(Snapshot{revision, Scene().edited(contents)});
  });
  for (std::size_t i = 0; i < loaded.size(); ++i)
    publish({{listing.scenes[i], loaded[i]->revision}, loaded[i]});
  highest_revision_ = listing.highest_revision;
}

PersistentMap<SnapshotPtr> LocalCatalog::scenes() const {
  const std::scoped_lock lock(scenes_mutex_);
  return scenes_;
}

ScenePage LocalCatalog::list(const std::string& after, std::size_t count,
                             const CancellationCheck& /*check_cancelled*/) {
  const PersistentMap<SnapshotPtr> all = scenes();
  ScenePage page{.scenes = {}, .total = all.size()};
  all.visit_after(after, [&](const std::string& name, const SnapshotPtr& snapshot) {
    page.scenes[name] = summary_of(snapshot->revision, snapshot->scene);
    return page.scenes.size() < count;
  });
  return page;
}

SnapshotPtr LocalCatalog::reach(const std::string& name, Revision /*min_revision*/,
                                const CancellationCheck& /*check_cancelled*/) {
  return latest(name);
}

std::shared_ptr<void> LocalCatalog::keep_following(const std::string& /*name*/,
                                                   const CancellationCheck& /*check_cancelled*/) {
  return nullptr;
}

SnapshotPtr LocalCatalog::nearest_kept(const std::string& name, Revision revision) const {
  const std::scoped_lock lock(scenes_mutex_);
  const auto found = kept_.find(name);
  if (found == kept_.end()) return nullptr;
  const std::deque<SnapshotPtr>& kept = found->second;
  return kept[std::clamp(revision, kept.front()->revision, kept.back()->revision) -
              kept.front()->revision];
}

SnapshotPtr LocalCatalog::latest(const std::string& name) const {
  const std::scoped_lock lock(scenes_mutex_);
  const SnapshotPtr* found = scenes_.find(name);
  return found != nullptr ? *found : nullptr;
}

Revision LocalCatalog::change(const EditRequest& request,
                              const CancellationCheck& check_cancelled) {
  Edit expanded;
  while (true) {
    if (const CommitQueue::Ticket ticket = stage(request, expanded, check_cancelled)) {
      const CommitQueue::CommitOutcome outcome = queue_.wait(ticket);
      if (outcome == CommitQueue::CommitOutcome::committed) return ticket->change.revision;
      if (outcome == CommitQueue::CommitOutcome::refused) {
        std::rethrow_exception(std::exchange(ticket->refusal, nullptr));
      }
    }
    check_cancelled();
  }
}

CommitQueue::Ticket LocalCatalog::stage(const EditRequest& request, Edit& expanded,
                                        const CancellationCheck& check_cancelled) {
  const std::string& name = request.name;
  CommitQueue::Ticket base;
  SnapshotPtr before;  // May be the last to hold a scene, so it is freed after the turn.
  try {
    const Turn turn(*this, name, check_cancelled);
    base = queue_.newest(name);
    before = base ? base->result : latest(name);
    check(request, before ? before->revision : 0, check_cancelled);
    const bool skips_store = is_ephemeral(name, before.get(), request.partial.options);
    if (skips_store && base) {  // A durable scene of this name is being removed.
      queue_.wait(base);
      return nullptr;
    }

    const Edit* edit = nullptr;
    Scene scene = before ? before->scene : Scene();
    if (request.edit != nullptr) edit = apply(request, scene, expanded, check_cancelled);
    const Change change{name, revision_after(before.get()), edit};
    SnapshotPtr after =
        edit != nullptr
            ? std::make_shared<const Snapshot>(Snapshot{change.revision, std::move(scene)})
            : nullptr;
    if (!skips_store) return queue_.add(change, std::move(after), base);
    auto done = std::make_shared<CommitQueue::Entry>(
        CommitQueue::Entry{change, std::move(after), CommitQueue::CommitOutcome::committed});
    publish(*done);
    return done;
  } catch (const Failure&) {
    // A refusal stands only if the revision that it was judged by does.
    if (base && queue_.wait(base) != CommitQueue::CommitOutcome::committed) return nullptr;
    throw;
  }
}

Revision LocalCatalog::revision_after(const Snapshot* before) {
  const std::scoped_lock lock(editors_mutex_);
  const Revision revision =
      next_revision(before != nullptr ? before->revision : 0, highest_revision_);
  highest_revision_ = std::max(highest_revision_, revision);
  return revision;
}

void LocalCatalog::commit(std::span<const CommitQueue::Ticket> batch) {
  std::vector<Change> changes;
  for (const CommitQueue::Ticket& entry : batch) changes.push_back(entry->change);
  if (store_) store_->commit(changes);
  for (const CommitQueue::Ticket& entry : batch) publish(*entry);
}

void LocalCatalog::publish(const CommitQueue::Entry& entry) {
  const std::string name(entry.change.scene);
  // These three end outside the lock.
  PersistentMap<SnapshotPtr> old_scenes;
  std::vector<SnapshotPtr> dropped;
  ChangeFeed::Wakeup wakeup;
  const std::scoped_lock lock(scenes_mutex_);
  old_scenes = scenes_;
  if (entry.result) {
    scenes_[name] = entry.result;
  } else {
    scenes_.erase(name);
  }

  std::deque<SnapshotPtr>& kept = kept_[name];
  if (const SnapshotPtr* before = old_scenes.find(name)) kept.push_back(*before);
  for (const std::size_t count = entry.result ? entry.result->scene.options().keep_revisions : 0;
       kept.size() > count; kept.pop_front()) {
    dropped.push_back(std::move(kept.front()));
  }
  if (kept.empty()) kept_.erase(name);
  wakeup = feed().publish(name, {entry.change.revision, entry.result ? history_ : 0},
                          entry.change.edit, entry.change.revision - 1);
}

}  // namespace hitscan
