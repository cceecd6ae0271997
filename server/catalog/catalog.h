#pragma once

#include <optional>
#include <string>

#include "catalog/change_feed.h"
#include "catalog/snapshot.h"
#include "core/persistent_map.h"
#include "core/scene/partial_edit.h"
#include "failure.h"
#include "store/store.h"

namespace hitscan {

/// The live scenes, by name. Edits of one scene take turns, and nothing else waits for them. A
/// revision is seen, and its edit returns, only once the store has it, unless it is ephemeral.
///
/// Safe for any number of threads. What cannot be done throws `Failure`, and changes nothing.
class Catalog {
 public:
  virtual ~Catalog() = default;

  /// Those that are in memory.
  [[nodiscard]] virtual PersistentMap<SnapshotPtr> scenes() const = 0;

  /// Up to `count` of all scenes, which is at least 1, from the first whose name is above `after`.
  [[nodiscard]] virtual ScenePage list(const std::string& after, std::size_t count,
                                       const CancellationCheck& check_cancelled) = 0;

  /// The scene's latest known revision, which must be `min_revision` or later.
  [[nodiscard]] SnapshotPtr find(const std::string& name, Revision min_revision = 0,
                                 const CancellationCheck& check_cancelled = never_cancelled);

  /// Exactly this revision, which must be the latest or one that is kept.
  [[nodiscard]] SnapshotPtr find_at(const std::string& name, Revision revision,
                                    const CancellationCheck& check_cancelled = never_cancelled);

  [[nodiscard]] ChangeFeed& feed() { return feed_; }

  /// Brings the feed up to date with a scene, which need not exist, and keeps it so for as long as
  /// the result is held.
  [[nodiscard]] virtual std::shared_ptr<void> keep_following(
      const std::string& name, const CancellationCheck& check_cancelled) = 0;

  [[nodiscard]] Failure no_such_scene(const std::string& name,
                                      const CancellationCheck& check_cancelled);

  /// Returns the scene's new revision. A missing scene counts as being at revision 0, and is
  /// created unless the edit only deletes or changes, and expects no revision. The cancellation
  /// check cannot stop an edit that has gone to be committed.
  Revision update(const std::string& name, const Edit& edit,
                  std::optional<Revision> expected = std::nullopt,
                  const CancellationCheck& check_cancelled = never_cancelled,
                  const PartialEdit& partial = {});

  /// Returns one more than the scene's last revision. A later scene of that name starts above it.
  Revision remove(const std::string& name, std::optional<Revision> expected = std::nullopt,
                  const CancellationCheck& check_cancelled = never_cancelled);

 protected:
  struct EditRequest {
    const std::string& name;
    /// Null removes the scene.
    const Edit* edit;
    const PartialEdit& partial;
    std::optional<Revision> expected;
  };

  /// Throws unless the request can be carried out on a scene at `revision`.
  void check(const EditRequest& request, Revision revision,
             const CancellationCheck& check_cancelled);

  /// Edits `scene`. Returns the edit to be stored, which may be `expanded`.
  static const Edit* apply(const EditRequest& request, Scene& scene, Edit& expanded,
                           const CancellationCheck& check_cancelled);

  /// A new scene starts from the clock, and above `highest`, which no scene of its name has passed.
  [[nodiscard]] static Revision next_revision(Revision revision, Revision highest);

 private:
  /// Null if there is no such scene. Below `min_revision` only if the store has none so late.
  [[nodiscard]] virtual SnapshotPtr reach(const std::string& name, Revision min_revision,
                                          const CancellationCheck& check_cancelled) = 0;

  virtual Revision change(const EditRequest& request, const CancellationCheck& check_cancelled) = 0;

  /// The kept revision that is nearest to one before the latest. Null if none is kept.
  [[nodiscard]] virtual SnapshotPtr nearest_kept(const std::string& name,
                                                 Revision revision) const = 0;

  ChangeFeed feed_;
};

}  // namespace hitscan
