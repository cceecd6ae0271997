#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "catalog/catalog.h"
#include "catalog/commit_queue.h"

namespace hitscan {

/// The catalog of a server that has its store to itself, and so holds every scene. Edits that
/// arrive together share a commit.
class LocalCatalog final : public Catalog {
 public:
  /// Loads every scene of the store. With none, scenes are kept in memory alone.
  explicit LocalCatalog(std::unique_ptr<Store> store = nullptr);

  [[nodiscard]] PersistentMap<SnapshotPtr> scenes() const override;
  [[nodiscard]] ScenePage list(const std::string& after, std::size_t count,
                               const CancellationCheck& check_cancelled) override;
  [[nodiscard]] std::shared_ptr<void> keep_following(
      const std::string& name, const CancellationCheck& check_cancelled) override;

 private:
  class Turn;

  [[nodiscard]] SnapshotPtr reach(const std::string& name, Revision min_revision,
                                  const CancellationCheck& check_cancelled) override;
  Revision change(const EditRequest& request, const CancellationCheck& check_cancelled) override;
  [[nodiscard]] SnapshotPtr nearest_kept(const std::string& name, Revision revision) const override;

  /// Null if there is no such scene.
  [[nodiscard]] SnapshotPtr latest(const std::string& name) const;

  /// Makes the next revision, and queues it unless it is ephemeral. Null if that must be tried
  /// again. The ticket may point to `expanded`.
  [[nodiscard]] CommitQueue::Ticket stage(const EditRequest& request, Edit& expanded,
                                          const CancellationCheck& check_cancelled);

  [[nodiscard]] Revision revision_after(const Snapshot* before);
  void commit(std::span<const CommitQueue::Ticket> batch);

  /// Lets queries and watchers see a revision.
  void publish(const CommitQueue::Entry& entry);

  /// As a commit id, it tells this server's revisions from those that an earlier one had.
  std::int64_t history_;
  std::unique_ptr<Store> store_;
  CommitQueue queue_{[this](auto batch) { commit(batch); }};

  /// The only lock that a query takes. It is held to find a scene, or to publish a revision.
  mutable std::mutex scenes_mutex_;
  PersistentMap<SnapshotPtr> scenes_;
  /// The revisions before the latest, oldest first and without gaps.
  std::map<std::string, std::deque<SnapshotPtr>> kept_;

  std::mutex editors_mutex_;
  Revision highest_revision_ = 0;
  std::set<std::string> being_edited_;
  std::condition_variable turn_ended_;
};

}  // namespace hitscan
