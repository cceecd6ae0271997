#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "catalog/catalog.h"
#include "catalog/memory_budget.h"
#include "store/shared_store.h"

namespace hitscan {

/// The catalog of one of many servers on one store, which holds the truth and orders the edits.
///
/// It keeps the scenes that it has been asked for, follows their changes, and drops the longest
/// idle when memory is short. A query that a scene in memory can answer asks nothing of the store.
/// Its own threads do the reading, so a load outlasts a caller whose deadline is too short for it.
///
/// An edit locks its scene in the store, catches up, is checked and applied, and commits, which
/// notifies the other replicas. Every 3 s each also compares its scenes' commits with the store's.
class Replica final : public Catalog {
 public:
  /// Is told when a scene has lost commits or objects, and once when one in memory cannot be
  /// brought up to date though the store is there.
  using Warn = std::function<void(const std::string& message)>;

  Replica(
      std::unique_ptr<SharedStore> store, MemoryBudget& memory,
      Warn warn = [](const auto& /*message*/) {});
  ~Replica() override;

  [[nodiscard]] PersistentMap<SnapshotPtr> scenes() const override;
  [[nodiscard]] ScenePage list(const std::string& after, std::size_t count,
                               const CancellationCheck& check_cancelled) override;
  [[nodiscard]] std::shared_ptr<void> keep_following(
      const std::string& name, const CancellationCheck& check_cancelled) override;

 private:
  struct CachedScene;
  class Pin;

  /// A scene at a version. If it did not exist, the snapshot is null.
  struct SceneState {
    Version version;
    SnapshotPtr snapshot{};
  };

  [[nodiscard]] SnapshotPtr reach(const std::string& name, Revision min_revision,
                                  const CancellationCheck& check_cancelled) override;
  Revision change(const EditRequest& request, const CancellationCheck& check_cancelled) override;
  [[nodiscard]] SnapshotPtr nearest_kept(const std::string& name, Revision revision) const override;

  /// Applies what `read` says has changed since the entry's state. Returns the new state.
  SceneState catch_up(CachedScene& entry, const std::function<SharedStore::Delta(Version)>& read,
                      const CancellationCheck& check_cancelled);

  /// `base` is the entry's version from before the store was asked for `state`. `edit`, if it is
  /// known, leads there from the revision `parent`.
  void publish(CachedScene& entry, SceneState state, Version base, const Edit* edit,
               Revision parent);

  /// The ids of the objects that it has taken out of `whole`.
  std::vector<std::string> leave_out_broken_objects(const CachedScene& entry,
                                                    store::SceneArrays& whole);
  void warn_of_lost_commits(const CachedScene& entry, Version held);

  void hear(const std::string& name, Version version);
  void follow(const std::stop_token& stop);
  bool drop_idlest();

  /// With the lock held.
  void ask_for_read(CachedScene& entry);

  std::unique_ptr<SharedStore> store_;
  MemoryBudget& memory_;
  Warn warn_;

  /// The only lock that a query takes. It is never held for long.
  mutable std::mutex mutex_;
  std::map<std::string, std::unique_ptr<CachedScene>> entries_;
  std::deque<std::unique_ptr<Pin>> to_read_;
  std::condition_variable_any read_wanted_;
  std::condition_variable entry_changed_;
  std::uint64_t uses_ = 0;

  std::vector<std::jthread> followers_;
};

}  // namespace hitscan
