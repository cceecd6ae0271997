#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "core/failure.h"
#include "core/scene/persistent_map.h"
#include "core/scene/scene.h"

namespace hitscan {

using Revision = std::uint64_t;

/// One whole revision of a scene. It stays as it is for as long as it is held.
struct Snapshot {
  Revision revision;
  Scene scene;
};

using SnapshotPtr = std::shared_ptr<const Snapshot>;

/// The live scenes, by name. Edits of one scene take turns, and nothing else waits for them.
/// Safe for any number of threads. What cannot be done throws `Failure`, and changes nothing.
class Catalog {
 public:
  [[nodiscard]] PersistentMap<SnapshotPtr> scenes() const;

  /// The scene's latest revision, which must be `min_revision` or later.
  [[nodiscard]] SnapshotPtr find(const std::string& name, Revision min_revision = 0) const;

  /// Creates the scene if it is missing, and returns its new revision. A missing scene counts as
  /// being at revision 0.
  Revision update(const std::string& name, const Edit& edit,
                  std::optional<Revision> expected = std::nullopt,
                  const Checkpoint& checkpoint = never_stop);

  void remove(const std::string& name, std::optional<Revision> expected = std::nullopt,
              const Checkpoint& checkpoint = never_stop);

 private:
  class Turn;

  /// Null if there is no such scene.
  [[nodiscard]] SnapshotPtr latest(const std::string& name) const;
  [[nodiscard]] Revision first_revision();
  void publish(const std::string& name, SnapshotPtr snapshot);

  /// Held only for moments, never during an edit.
  mutable std::mutex mutex_;
  PersistentMap<SnapshotPtr> scenes_;
  Revision highest_revision_ = 0;
  std::set<std::string> being_edited_;
  std::condition_variable turn_ended_;
};

}  // namespace hitscan
