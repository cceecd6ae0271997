#include "catalog/admission_queue.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

namespace hitscan {
namespace {

using namespace std::chrono_literals;
using Bytes = AdmissionQueue::Bytes;
using Clock = AdmissionQueue::Clock;
using State = AdmissionQueue::State;
using Ticket = AdmissionQueue::Ticket;

constexpr Bytes mib = limits::mib;

/// A caller that has kept its call waiting this long loses it, when others need its memory. It gets
/// a second more for each MiB of the message.
constexpr auto stall_time = 2s;

/// A message that has been arriving for this long is not about to be whole.
constexpr auto slow_arrival = 250ms;

/// A message and the work on it take about this many times its size.
constexpr Bytes work_factor = 4;

bool holds_memory(const Ticket& ticket) {
  return ticket.footprint + ticket.claimed > AdmissionQueue::small || ticket.is_growing;
}

/// The room that its end would give back, at most: its claim may be resident too.
Bytes room_held_by(const Ticket& ticket) {
  return holds_memory(ticket) ? std::max(ticket.footprint + ticket.claimed, AdmissionQueue::small)
                              : 0;
}

bool waits_for_caller(const Ticket& ticket) {
  return ticket.state == State::sending ||
         (ticket.state == State::receiving && (ticket.claimed == 0 || ticket.in_transit > 0));
}

bool is_stalled(const Ticket& ticket, Clock::time_point now) {
  return waits_for_caller(ticket) &&
         now - ticket.since > stall_time + 1000ms * ticket.in_transit / mib;
}

void grant(Ticket& ticket, Bytes bytes, Clock::time_point now) {
  ticket.claimed = bytes;
  ticket.since = now;
  if (ticket.state == State::wants_message) {
    ticket.state = State::receiving;
  } else {
    ticket.state = State::working;
    ticket.has_begun = true;
    ticket.footprint = std::max(ticket.footprint, ticket.received + bytes);
  }
  ticket.woken.notify_one();
}

void end(Ticket& ticket, const Failure& verdict) {
  ticket.verdict = verdict;
  if (ticket.is_waiting()) {
    ticket.state = State::working;
    ticket.woken.notify_one();
  } else {
    ticket.cancel(verdict);
  }
}

/// The ticket that is greatest by `key` among those that pass `test`, or null.
template <class Test, class Key>
Ticket* greatest(std::list<Ticket>& tickets, const Test& test, const Key& key) {
  Ticket* best = nullptr;
  for (Ticket& ticket : tickets) {
    if (!ticket.verdict && test(ticket) && (best == nullptr || key(*best) < key(ticket))) {
      best = &ticket;
    }
  }
  return best;
}

}  // namespace

AdmissionQueue::AdmissionQueue(std::size_t limit)
    : limit_(static_cast<Bytes>(std::min<std::size_t>(limit, everything / 4))) {}

Bytes AdmissionQueue::claimed() const {
  Bytes sum = 0;
  for (const Ticket& ticket : tickets) sum += ticket.claimed;
  return sum;
}

std::size_t AdmissionQueue::waiting_count() const {
  return std::ranges::count_if(tickets, &Ticket::is_waiting);
}

bool AdmissionQueue::is_shared(const Ticket& one) const {
  return std::ranges::any_of(
      tickets, [&](const Ticket& other) { return &other != &one && holds_memory(other); });
}

Bytes AdmissionQueue::room_in_use() const {
  Bytes sum = 0;
  for (const Ticket& ticket : tickets) sum += ticket.is_waiting() ? 0 : room_held_by(ticket);
  return sum;
}

Bytes AdmissionQueue::room_for_coming_work(Clock::time_point now) const {
  Bytes sum = 0;
  for (const Ticket& ticket : tickets) {
    if (ticket.state == State::receiving && now - ticket.since < slow_arrival)
      sum += ticket.claimed;
  }
  return (work_factor - 1) * sum;
}

bool AdmissionQueue::exceeds_picture_share(const Ticket& ticket) const {
  if (ticket.lane != Lane::pictures || ticket.state != State::wants_room || ticket.has_begun)
    return false;
  Bytes held = 0;
  for (const Ticket& other : tickets) {
    if (other.lane == Lane::pictures && other.has_begun) held += other.footprint;
  }
  return held > 0 && held + ticket.wanted > ceiling() / 4;
}

Bytes AdmissionQueue::soon_free(Clock::time_point now) const {
  Bytes sum = 0;
  for (const Ticket& ticket : tickets) {
    if (!ticket.is_waiting() && !is_stalled(ticket, now)) sum += room_held_by(ticket);
  }
  return sum;
}

/// Uploads that all grew together could all run out. So the largest goes on, and the rest share an
/// eighth of the room.
bool AdmissionQueue::may_read_on(const Ticket& stream, Bytes resident,
                                 Clock::time_point now) const {
  if (stream.received <= mib) return true;
  Bytes sum = 0;
  Bytes largest = 0;
  for (const Ticket& ticket : tickets) {
    if (&ticket != &stream && (ticket.messages < 2 || is_stalled(ticket, now))) continue;
    sum += ticket.received;
    largest = std::max(largest, ticket.received);
  }
  return stream.received == largest || sum - largest <= (ceiling() - resident + sum) / 8;
}

void AdmissionQueue::admit(Bytes resident, Clock::time_point now) {
  Bytes room = ceiling() - resident - claimed();
  std::array<bool, lane_count> has_waiting_work{};
  std::array<bool, lane_count> has_reader{};
  const auto lane_of = [](const Ticket& ticket) { return static_cast<std::size_t>(ticket.lane); };

  for (Ticket& ticket : tickets) {
    has_reader[lane_of(ticket)] |= ticket.state == State::receiving && ticket.claimed > small;
    if (ticket.state != State::wants_room || exceeds_picture_share(ticket)) continue;
    const bool is_next = ticket.has_begun || std::ranges::count(has_waiting_work, true) == 0;
    if (is_next && (ticket.wanted == everything ? soon_free(now) == 0 : ticket.wanted <= room)) {
      grant(ticket, std::clamp<Bytes>(room, 0, ticket.wanted), now);
      room -= ticket.claimed;
    } else {
      has_waiting_work[lane_of(ticket)] = true;
    }
  }

  for (Ticket& ticket : tickets) {
    if (ticket.state != State::wants_message) continue;
    const std::size_t lane = lane_of(ticket);
    if (ticket.messages == 0 ? has_waiting_work[lane] : !may_read_on(ticket, resident, now))
      continue;
    if (ticket.wanted > small && work_factor * ticket.wanted > room - room_for_coming_work(now)) {
      // A lane's one reader needs less, since most messages are small: a full server takes deletes.
      if (has_reader[lane]) continue;
      const Bytes gain = room_in_use();
      if (gain > 0 && room < std::min(ticket.wanted, gain)) continue;
    }
    grant(ticket, ticket.wanted, now);
    room -= ticket.claimed;
    has_reader[lane] |= ticket.claimed > small;
  }
}

Bytes AdmissionQueue::reserved() const {
  Bytes sum = 0;
  for (const Ticket& ticket : tickets) sum += ticket.state == State::receiving ? ticket.claimed : 0;
  return sum;
}

bool AdmissionQueue::is_short(Bytes resident) const {
  const Bytes room = ceiling() - resident - (claimed() - reserved());
  return std::ranges::any_of(tickets, [&](const Ticket& ticket) {
    return ticket.is_waiting() && ticket.wanted > room && ticket.wanted < ceiling();
  });
}

void AdmissionQueue::lapse_reservations(Clock::time_point time) {
  for (Ticket& ticket : tickets) {
    if (ticket.state == State::receiving && ticket.in_transit == 0 && ticket.since < time)
      ticket.claimed = 0;
  }
}

bool AdmissionQueue::end_stalled(Clock::time_point now) {
  const auto wastes_memory = [&](const Ticket& ticket) {
    return holds_memory(ticket) && is_stalled(ticket, now);
  };
  Ticket* const stalled = greatest(tickets, wastes_memory, room_held_by);
  if (stalled == nullptr) return false;
  end(*stalled,
      {Failure::Code::resource_exhausted,
       fmt::format("the caller has stalled for over {} s, or moves less than 1 MiB a second, and "
                   "other calls need the memory that this one holds",
                   stall_time.count())});
  return true;
}

void AdmissionQueue::resolve_shortage(Bytes resident, Clock::time_point now, bool is_settled) {
  const Bytes taken = resident + claimed();
  const Bytes room = ceiling() - taken;
  const Bytes room_to_come = room + soon_free(now);
  const auto cannot_begin = [&](const Ticket& ticket) {
    return (ticket.state == State::wants_message && ticket.wanted > room_to_come) ||
           exceeds_picture_share(ticket);
  };
  if (std::ranges::any_of(tickets, cannot_begin) && end_stalled(now)) return;

  const auto wants_room = [&](const Ticket& ticket) {
    return ticket.state == State::wants_room && ticket.wanted != everything &&
           !exceeds_picture_share(ticket);
  };
  const auto first = std::ranges::find_if(tickets, wants_room);
  if (first == tickets.end()) return;
  const auto refuse = [&](Ticket& ticket) { end(ticket, shortage(taken, ticket.wanted)); };
  if (first->wanted > ceiling()) return refuse(*first);
  if (!is_settled || first->wanted <= room_to_come) return;

  Bytes held = 0;
  bool may_change = false;
  for (const Ticket& ticket : tickets) {
    if (&ticket == &*first) continue;
    const bool is_size_unknown =
        ticket.state == State::working
            ? ticket.is_growing
            : ticket.state == State::receiving && !waits_for_caller(ticket);
    if (is_size_unknown) return;
    held += room_held_by(ticket);
    may_change |= holds_memory(ticket) && !ticket.is_waiting();
  }
  // Footprints are estimates, hence the slack.
  if (first->wanted > room + 2 * held) return refuse(*first);

  if (end_stalled(now) || may_change) return;

  // Only calls that wait hold memory. One that fits goes out of turn, or else the largest gives
  // way.
  for (Ticket& ticket : tickets) {
    if (wants_room(ticket) && ticket.wanted <= room) return grant(ticket, ticket.wanted, now);
  }
  refuse(*greatest(tickets, wants_room,
                   [](const Ticket& ticket) { return ticket.footprint + ticket.wanted; }));
}

void AdmissionQueue::end_incoming_message(Clock::time_point now) {
  const auto is_arriving = [&](const Ticket& ticket) {
    return ticket.state == State::receiving && ticket.in_transit == 0 && now - ticket.since > 10ms;
  };
  // A reservation that has not lapsed is that of a caller who is sending.
  const auto suspicion = [&](const Ticket& ticket) {
    return std::tuple(ticket.claimed > 0, ticket.messages == 0, now - ticket.since);
  };
  if (Ticket* suspect = greatest(tickets, is_arriving, suspicion)) {
    end(*suspect, {Failure::Code::resource_exhausted,
                   "the server is short of memory for a message that is still arriving; send "
                   "smaller ones, as UploadScene allows, or raise --max-memory"});
  }
}

Failure AdmissionQueue::shortage(Bytes taken, Bytes wanted) const {
  return {Failure::Code::resource_exhausted,
          fmt::format("the server is short of memory: {} MiB are taken of the {} that calls and "
                      "scenes may use, and the call needs {}more; ask for less at a time, delete a "
                      "scene, or raise --max-memory",
                      taken / mib, ceiling() / mib,
                      wanted < mib ? "" : fmt::format("{} ", wanted / mib))};
}

}  // namespace hitscan
