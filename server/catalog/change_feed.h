#pragma once

#include <atomic>
#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "store/store.h"

namespace hitscan {

/// What leads from one version of a scene to a later one.
struct SceneChanges {
  /// Its commit id is 0 if the scene is missing.
  Version version;
  /// The lists are not known.
  bool is_reset = false;
  bool has_new_options = false;
  std::vector<std::string> changed_objects{};
  std::vector<std::string> deleted_objects{};
  std::vector<std::string> changed_meshes{};
  std::vector<std::string> deleted_meshes{};
};

/// Tells watchers what has changed in each scene. Safe for any number of threads.
///
/// A scene's log holds each id once, with the revision that last touched it. So a watcher has no
/// queue, and a game that moves the same objects for hours keeps a log of one tick's size. The ids
/// that were touched longest ago are forgotten, and a watcher from before them is reset.
class ChangeFeed {
  struct Log;

 public:
  /// Wakes a scene's watchers when it is destroyed, which can be outside the publisher's lock.
  using Wakeup = std::shared_ptr<void>;

  /// `edit` leads to `version` from the revision `parent`. If it is null, that is not known.
  /// Versions of one scene are published one at a time.
  [[nodiscard]] Wakeup publish(const std::string& scene, Version version, const Edit* edit,
                               Revision parent);

  /// For a scene that is no longer in memory.
  void forget(const std::string& scene);

  /// From now on, a watcher that has heard everything gets UNAVAILABLE.
  void close();

  class Subscription {
   public:
    Subscription(ChangeFeed& feed, std::string scene);
    Subscription(const Subscription&) = delete;
    Subscription& operator=(const Subscription&) = delete;
    ~Subscription();

    [[nodiscard]] Version latest() const;

    /// A commit id of 0 with a revision stands for that revision of the present history.
    [[nodiscard]] SceneChanges since(Version heard) const;

    /// False if the scene is still at `heard` after `time`.
    [[nodiscard]] bool wait_past(Version heard, std::chrono::steady_clock::duration time) const;

   private:
    ChangeFeed& feed_;
    std::string scene_;
    std::shared_ptr<Log> log_;
  };

 private:
  /// Drops the log of a missing scene that nobody watches. With the lock held.
  void drop_if_unused(const std::string& scene);

  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Log>> logs_;
  std::atomic<bool> is_closed_ = false;
};

}  // namespace hitscan
