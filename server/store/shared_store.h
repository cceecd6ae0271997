#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "store/record_bodies.h"
#include "store/store.h"

namespace hitscan {

/// A store that many servers use at once. What it cannot do throws `Failure`, and while it is away
/// that is a quick UNAVAILABLE.
class SharedStore : public Store {
 public:
  enum class Extent : std::uint8_t {
    /// There is no such scene. The revision is no lower than any that one of its name has had.
    missing,
    /// The arrays make the scene from an empty one.
    whole,
    /// They make it from the revision that was known, and hold only what has changed.
    changes,
  };

  struct News {
    Extent extent;
    store::SceneArrays arrays;
  };

  /// The right to edit one scene, which no other server has meanwhile.
  class Turn {
   public:
    virtual ~Turn() = default;

    /// 0 if the scene is missing.
    [[nodiscard]] virtual Revision revision() const = 0;

    /// Of all scenes that have been removed.
    [[nodiscard]] virtual Revision highest_removed() const = 0;

    [[nodiscard]] virtual News since(Revision known) = 0;

    /// As `Store::commit`, but its failure may say that the outcome is unknown. It ends the turn.
    virtual void commit(const Change& change) = 0;
  };

  /// Both are called on a thread of the store's, and must be quick.
  struct Watcher {
    /// A scene is or was at a revision, or at 0 if it is missing. This follows each commit of any
    /// server, and comes every few seconds for each of `scenes`, in case one went unheard.
    std::function<void(const std::string& scene, Revision revision)> hear;
    std::function<std::vector<std::string>()> scenes;
  };

  /// What leads from the revision `known`, or from nothing if that is 0, to the latest. A long read
  /// calls `check_memory` now and then.
  [[nodiscard]] virtual News since(const std::string& scene, Revision known,
                                   const Checkpoint& checkpoint,
                                   const Checkpoint& check_memory) = 0;

  /// Waits for other servers' turns. The checkpoint must outlast the turn.
  [[nodiscard]] virtual std::unique_ptr<Turn> take_turn(const std::string& scene,
                                                        const Checkpoint& checkpoint) = 0;

  /// As `Catalog::list`.
  [[nodiscard]] virtual ScenePage page(const std::string& after, std::size_t count,
                                       const Checkpoint& checkpoint) = 0;

  /// Takes the place of the watcher before, which is not called once this returns.
  virtual void watch(Watcher watcher) = 0;

  [[nodiscard]] virtual bool is_away() const = 0;
};

}  // namespace hitscan
