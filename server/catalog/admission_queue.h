#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <list>
#include <optional>

#include "core/limits.h"
#include "failure.h"

namespace hitscan {

/// Decides which calls may take memory and which must wait. `MemoryBudget` gives it the
/// measurements and the time, and holds the lock.
///
/// A call takes memory in two ways. It reads a message, for which room is reserved: over gRPC,
/// whose messages have no size until they are whole, room for the largest. And it claims room for
/// each step of its work.
///
/// A call that waits keeps what it holds, so calls that each fit could deadlock. Messages are
/// therefore let in sparingly: while work waits in their lane, no new call's is.
class AdmissionQueue {
 public:
  using Clock = std::chrono::steady_clock;
  /// Room is negative when claims have been counted that are resident by now.
  using Bytes = std::int64_t;

  /// Work that takes no more than this waits for no other, and none waits for it.
  static constexpr Bytes small = 256 * limits::kib;

  /// As a claim: all the room that there is, once no other work has any.
  static constexpr Bytes everything = INT64_MAX / 4;

  /// Calls of one lane do not wait behind those of another to be read. A call in no lane is nearly
  /// always small, and is read at once. Pictures, which keep their memory for as long as their
  /// callers take to read them, share a quarter of it.
  enum class Lane : std::uint8_t { none, queries, edits, pictures };
  static constexpr std::size_t lane_count = 4;

  enum class State : std::uint8_t { working, wants_message, receiving, wants_room, sending };

  /// One call.
  struct Ticket {
    [[nodiscard]] bool is_waiting() const {
      return state == State::wants_message || state == State::wants_room;
    }

    Lane lane = Lane::none;
    State state = State::working;
    Clock::time_point since{};
    /// Until its thread has woken from a wait.
    std::optional<Clock::time_point> waiting_since{};
    /// While it waits.
    Bytes wanted = 0;
    /// Granted, and perhaps not yet resident.
    Bytes claimed = 0;
    /// Of the message that it is sending or receiving; 0 if that is not known.
    Bytes in_transit = 0;
    /// Of its messages so far.
    Bytes received = 0;
    std::size_t messages = 0;
    /// About the most that it has held.
    Bytes footprint = 0;
    /// It has had a claim that was not small. To finish it frees that, so it goes ahead of others.
    bool has_begun = false;
    /// Its work takes memory that could not be foreseen.
    bool is_growing = false;
    /// Set when it must end.
    std::optional<Failure> verdict{};
    /// Ends its wait for its caller.
    std::function<void(const Failure&)> cancel{};
    std::condition_variable woken{};
  };

  explicit AdmissionQueue(std::size_t limit);

  /// What calls may fill. The rest of the limit is for what they do not claim, and for the time
  /// between two measurements.
  [[nodiscard]] Bytes ceiling() const { return limit_ - limit_ / 16; }

  [[nodiscard]] Bytes claimed() const;
  /// The part of that which is for messages.
  [[nodiscard]] Bytes reserved() const;
  [[nodiscard]] std::size_t waiting_count() const;

  /// Grants what can be granted, in order, and wakes those calls.
  void admit(Bytes resident, Clock::time_point now);

  /// Whether a call waits that would fit if something else were freed.
  [[nodiscard]] bool is_short(Bytes resident) const;

  /// Whether a call holds memory, other than `one`.
  [[nodiscard]] bool is_shared(const Ticket& one) const;

  /// Takes back the reservations for messages of unknown size, awaited since before `time`.
  void lapse_reservations(Clock::time_point time);

  /// Ends a call, if the first that waits for room would wait in vain: that one if it cannot fit,
  /// or else one whose caller has stalled. `is_settled`: all that ended calls held is back.
  void resolve_shortage(Bytes resident, Clock::time_point now, bool is_settled);

  /// Ends the call whose message is likeliest to be what is filling the memory.
  void end_incoming_message(Clock::time_point now);

  /// The refusal of a call for which there is no room.
  [[nodiscard]] Failure shortage(Bytes taken, Bytes wanted) const;

  /// In the order in which they are served.
  std::list<Ticket> tickets;

 private:
  /// Of calls that do not wait for memory: all, and those whose callers have not stalled.
  [[nodiscard]] Bytes room_in_use() const;
  [[nodiscard]] Bytes soon_free(Clock::time_point now) const;
  /// Kept free for the work on messages that are about to be whole.
  [[nodiscard]] Bytes room_for_coming_work(Clock::time_point now) const;
  [[nodiscard]] bool exceeds_picture_share(const Ticket& ticket) const;
  [[nodiscard]] bool may_read_on(const Ticket& stream, Bytes resident, Clock::time_point now) const;
  /// Ends the call that holds most, among those whose callers have stalled. False if there is none.
  bool end_stalled(Clock::time_point now);

  Bytes limit_;
};

}  // namespace hitscan
