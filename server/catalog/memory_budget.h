#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>

namespace hitscan {

/// Keeps the process within a limit of memory. Safe for any number of threads.
///
/// What is in use is measured, so nothing escapes it: scenes, old revisions that a stream still
/// holds, the transport's buffers, the allocator's waste. Work only has to say what it is about to
/// add. Growth that cannot be foreseen, such as the pairs of segments that meet, is caught by
/// `check`.
class MemoryBudget {
 public:
  /// Three quarters of what the machine has, or of what this process's control group may use.
  [[nodiscard]] static std::size_t default_limit();

  /// The resident memory of the process.
  [[nodiscard]] static std::size_t bytes_in_use();

  explicit MemoryBudget(std::size_t limit) : limit_(limit) {}

  [[nodiscard]] std::size_t limit() const { return limit_; }

  /// `give_up` frees something that can be had again, or returns false. It is called when there is
  /// no room, and must not use this budget.
  void when_short(std::function<bool()> give_up);

  /// Throws `Failure` if the process has passed the limit.
  void check();

  /// The limit in a process that is not ours. Nothing is then measured, claimed or returned.
  static constexpr std::size_t unlimited = SIZE_MAX;

  /// After work that may have left many small blocks free, their pages are returned to the system.
  /// That takes milliseconds, and a few large arrays need none of it.
  enum class Use : std::uint8_t { any, arrays };

  /// One piece of work's right to memory that it has not yet taken.
  class Claim {
   public:
    explicit Claim(MemoryBudget& budget) : budget_(budget) {}
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;
    ~Claim();

    /// Takes the place of what was claimed before, which by now is in use or not needed.
    /// Throws `Failure` unless it fits beside all that is in use or claimed.
    void set(std::size_t bytes, Use use = Use::any);

   private:
    void release();

    MemoryBudget& budget_;
    std::size_t bytes_ = 0;
    std::size_t most_ = 0;
  };

 private:
  /// With the lock held.
  void require_room(std::size_t claimed, std::size_t wanted);

  std::size_t limit_;
  std::mutex mutex_;
  std::function<bool()> give_up_;
  std::size_t claimed_ = 0;
  std::chrono::steady_clock::time_point next_trim_;
};

}  // namespace hitscan
