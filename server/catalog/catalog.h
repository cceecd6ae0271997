#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "catalog/commit_queue.h"
#include "catalog/snapshot.h"
#include "core/failure.h"
#include "core/scene/persistent_map.h"
#include "core/scene/shorthand.h"
#include "store/store.h"

namespace hitscan {

/// The live scenes, by name. Edits of one scene take turns, and nothing else waits for them. A
/// revision is seen, and its edit returns, only once the store has it.
///
/// Safe for any number of threads. What cannot be done throws `Failure`, and changes nothing.
class Catalog {
 public:
  /// Loads every scene of the store. With none, scenes are kept in memory alone.
  explicit Catalog(std::unique_ptr<Store> store = nullptr);

  [[nodiscard]] PersistentMap<SnapshotPtr> scenes() const;

  /// The scene's latest revision, which must be `min_revision` or later.
  [[nodiscard]] SnapshotPtr find(const std::string& name, Revision min_revision = 0) const;

  /// Creates the scene if it is missing, and returns its new revision. A missing scene counts as
  /// being at revision 0. The checkpoint cannot stop an edit that has gone to be committed.
  Revision update(const std::string& name, const Edit& edit,
                  std::optional<Revision> expected = std::nullopt,
                  const Checkpoint& checkpoint = never_stop, const Shorthand& shorthand = {});

  void remove(const std::string& name, std::optional<Revision> expected = std::nullopt,
              const Checkpoint& checkpoint = never_stop);

 private:
  class Turn;

  /// Null if there is no such scene.
  [[nodiscard]] SnapshotPtr latest(const std::string& name) const;

  struct Order {
    const std::string& name;
    /// Null removes the scene.
    const Edit* edit;
    const Shorthand& shorthand;
    std::optional<Revision> expected;
  };

  Revision change(const Order& order, const Checkpoint& checkpoint);

  /// Makes the next revision, and queues it. Null if that must be tried again. The ticket may point
  /// to `written_out`.
  [[nodiscard]] CommitQueue::Ticket stage(const Order& order, Edit& written_out,
                                          const Checkpoint& checkpoint);

  [[nodiscard]] Revision revision_after(const Snapshot* before);
  void commit(std::span<const CommitQueue::Ticket> batch);

  std::unique_ptr<Store> store_;
  CommitQueue queue_{[this](auto batch) { commit(batch); }};

  /// The only lock that a query takes. It is held to find a scene, or to swap the map.
  mutable std::mutex scenes_mutex_;
  PersistentMap<SnapshotPtr> scenes_;

  std::mutex editors_mutex_;
  Revision highest_revision_ = 0;
  std::set<std::string> being_edited_;
  std::condition_variable turn_ended_;
};

}  // namespace hitscan
