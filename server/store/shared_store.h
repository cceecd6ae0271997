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
  enum class Scope : std::uint8_t {
    /// There is no such scene. The revision is no lower than any that one of its name has had.
    missing,
    /// The arrays make the scene from an empty one.
    whole,
    /// They make it from the version that was known, and hold only what has changed.
    changes,
  };

  struct Delta {
    Scope scope;
    Version version;
    store::SceneArrays arrays{};
  };

  /// The right to edit one scene, which no other server has meanwhile.
  class Turn {
   public:
    virtual ~Turn() = default;

    /// All 0 if the scene is missing.
    [[nodiscard]] virtual Version version() const = 0;

    [[nodiscard]] virtual SceneOptions options() const = 0;

    /// Of all scenes that have been removed.
    [[nodiscard]] virtual Revision highest_removed() const = 0;

    [[nodiscard]] virtual Delta since(Version known) = 0;

    /// As `Store::commit`, but its failure may say that the outcome is unknown. It ends the turn.
    /// ABORTED unless `parent`, which the change was built on, is the scene's latest commit.
    virtual Version commit(const Change& change, Version parent) = 0;
  };

  /// Both are called on a thread of the store's, and must be quick.
  struct Watcher {
    /// A scene is or was at a version. This follows each commit of any server, and comes every few
    /// seconds for each of `scenes`, in case one went unheard or the database has gone back in
    /// time.
    std::function<void(const std::string& scene, Version version)> hear;
    std::function<std::vector<std::string>()> scenes;
  };

  /// What leads to the latest version: from `known` if that is a recent ancestor of it, or else
  /// from nothing. A long read calls `check_memory` now and then.
  [[nodiscard]] virtual Delta since(const std::string& scene, Version known,
                                    const CancellationCheck& check_cancelled,
                                    const CancellationCheck& check_memory) = 0;

  /// Waits for other servers' turns. The cancellation check must outlast the turn.
  [[nodiscard]] virtual std::unique_ptr<Turn> take_turn(
      const std::string& scene, const CancellationCheck& check_cancelled) = 0;

  /// As `Catalog::list`.
  [[nodiscard]] virtual ScenePage page(const std::string& after, std::size_t count,
                                       const CancellationCheck& check_cancelled) = 0;

  /// Takes the place of the watcher before, which is not called once this returns.
  virtual void watch(Watcher watcher) = 0;

  [[nodiscard]] virtual bool is_away() const = 0;
};

}  // namespace hitscan
