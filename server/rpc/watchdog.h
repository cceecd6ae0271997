#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <thread>

#include "failure.h"

namespace hitscan::api {

/// Ends calls whose callers keep them waiting, since each holds a thread and some memory.
///
/// A call may wait for `stall_timeout` in all, and earns that time back by moving bytes. So a
/// trickle ends as surely as a stall, and a large transfer may take any time. When too many calls
/// wait at once, the one with least left goes early, so there is always room for a pick.
class Watchdog {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Watchdog(Clock::duration stall_timeout);

  /// Watches one call, for as long as it lives.
  class Watch {
   public:
    /// `cancel` is called at most once, from any thread, and makes the call's wait return.
    Watch(Watchdog& watchdog, std::function<void(const Failure&)> cancel);
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch();

    void begin_waiting() { deadline_ = Clock::now() + time_left_; }
    void end_waiting(std::size_t bytes_moved);

    /// It no longer counts among the open calls, and is ended only if its caller stalls.
    void mark_long_lived();

    /// Ends the call now. Safe on any thread.
    void end(const Failure& verdict);

    /// Why the watchdog ended the call, if it did.
    [[nodiscard]] std::optional<Failure> verdict() const;

   private:
    friend Watchdog;

    Watchdog& watchdog_;
    std::function<void(const Failure&)> cancel_;
    Clock::duration time_left_;
    /// `time_point::max()` while the call is not waiting.
    std::atomic<Clock::time_point> deadline_ = Clock::time_point::max();

    // Under the watchdog's lock.
    std::list<Watch*>* list_;
    std::list<Watch*>::iterator place_;
    std::optional<Failure> verdict_;
  };

 private:
  void watch_all(const std::stop_token& stop);

  // With the lock held.
  void make_room();
  void end(Watch& watch, const Failure& verdict);

  Clock::duration stall_timeout_;
  std::mutex mutex_;
  /// Those that have not been ended.
  std::list<Watch*> watches_;
  std::list<Watch*> long_lived_;
  std::jthread thread_;
};

}  // namespace hitscan::api
