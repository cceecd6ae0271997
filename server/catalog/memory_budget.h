#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>

#include "catalog/admission_queue.h"

namespace hitscan {

/// Keeps the process within a limit of memory. Safe for any number of threads.
///
/// What is in use is measured, so nothing escapes it: scenes, old revisions, the transport's
/// buffers, the allocator's waste. Work only has to say what it is about to add, and waits until
/// there is room. A thread measures while calls are open, and frees what can be freed.
class MemoryBudget {
 public:
  using Clock = AdmissionQueue::Clock;
  using Lane = AdmissionQueue::Lane;

  /// Three quarters of what the machine has, or of what this process's control group may use.
  [[nodiscard]] static std::size_t default_limit();

  /// The limit in a process that is not ours. Nothing is then measured, claimed or returned.
  static constexpr std::size_t unlimited = SIZE_MAX;

  /// `max_wait` limits each wait for room.
  explicit MemoryBudget(std::size_t limit, Clock::duration max_wait = std::chrono::minutes(1));

  [[nodiscard]] std::size_t limit() const { return limit_; }

  /// `give_up` frees something that can be had again, or returns false. It is called when there is
  /// no room, and must not use this budget.
  void when_short(std::function<bool()> give_up);

  /// Throws `Failure` if the process has passed the limit.
  void check();

  struct Statistics {
    std::size_t waiting_calls = 0;
    std::size_t claimed_bytes = 0;
    std::size_t waits = 0;
    Clock::duration time_waited{};
  };
  [[nodiscard]] Statistics statistics() const;

  /// After work that may have left many small blocks free, their pages are returned to the system.
  /// That takes milliseconds, and a few large arrays need none of it.
  enum class Use : std::uint8_t { any, arrays };

  /// Work of unforeseen size has met other calls' claims. It may fit by itself.
  struct Crowded : std::exception {};

  /// One piece of work's right to memory. What waits throws `Failure` if room cannot be had, and
  /// whatever the cancellation check throws.
  class Claim {
   public:
    /// `cancel` ends a wait for the caller, from any thread.
    Claim(MemoryBudget& budget, CancellationCheck check_cancelled, Lane lane = Lane::none,
          std::function<void(const Failure&)> cancel = {});
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;
    ~Claim();

    /// Takes the place of what was claimed before, which by now is in use or not needed. Waits
    /// until it fits beside all that is in use or claimed.
    void set(std::size_t bytes, Use use = Use::any);

    /// Waits until a message of `max_bytes` may be read.
    void begin_receiving(std::size_t max_bytes);
    /// The same for a message that is known to have this size.
    void begin_receiving_exactly(std::size_t bytes);
    void end_receiving(std::size_t bytes);
    void begin_sending(std::size_t bytes);
    void end_sending();

    /// For a call that holds nothing, and will do nothing for long. It is back with its next step.
    void leave_queue();

    /// From now on the work may grow past its claim.
    void begin_growing();
    /// Throws `Crowded`, or `Failure` if no other work is in the way, once there is no more room.
    /// Safe on any thread.
    void check_growth();
    /// Waits until no other work holds memory, and claims all the room.
    void set_to_everything();

   private:
    using State = AdmissionQueue::State;

    /// Releases the claim, and returns with the lock held.
    std::unique_lock<std::mutex> enter(State state);
    void await_message(std::size_t bytes, bool is_exact);
    void wait(std::unique_lock<std::mutex>& lock, AdmissionQueue::Bytes wanted);

    MemoryBudget& budget_;
    CancellationCheck check_cancelled_;
    std::list<AdmissionQueue::Ticket>::iterator ticket_;
    /// Holds the ticket while it is out of the queue.
    std::list<AdmissionQueue::Ticket> set_aside_;
    bool has_everything_ = false;
    AdmissionQueue::Bytes resident_before_growth_ = 0;
    std::size_t most_ = 0;
  };

 private:
  [[nodiscard]] bool is_unlimited() const { return limit_ == unlimited; }

  /// With the lock held.
  void admit();

  /// Frees pages and gives things up while `is_short()`. Returns whether it still is.
  bool relieve(const std::function<bool()>& is_short);

  void monitor(const std::stop_token& stop);

  std::size_t limit_;
  Clock::duration max_wait_;

  mutable std::mutex mutex_;
  AdmissionQueue queue_;
  Statistics statistics_;
  Clock::time_point last_claim_;
  /// When resident memory last rose, or work ended that held some.
  Clock::time_point last_change_;
  bool is_monitor_asleep_ = false;
  std::condition_variable_any monitor_woken_;

  /// Taken before `mutex_`, which is never held while memory is freed.
  std::mutex relief_mutex_;
  std::function<bool()> give_up_;

  std::jthread monitor_;
};

}  // namespace hitscan
