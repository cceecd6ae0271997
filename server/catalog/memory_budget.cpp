#include "catalog/memory_budget.h"

#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "catalog/process_resources.h"

namespace hitscan {
namespace {

using namespace std::chrono_literals;
using Bytes = AdmissionQueue::Bytes;

constexpr auto between_measurements = 5ms;
/// While memory rises near the limit. A message can arrive at 2 MB a millisecond.
constexpr auto between_urgent_measurements = 1ms;

/// How long gRPC may keep the buffers of a call that has ended.
constexpr auto settling_time = 20ms;

/// If resident memory stays level for this long, no large message is arriving.
constexpr auto level_time = 50ms;
constexpr Bytes level_bytes = 32 * limits::kib;
constexpr auto longest_reservation = 5s;

Bytes resident() { return static_cast<Bytes>(resident_memory()); }

/// The allocator keeps freed pages for itself until it is asked.
void return_free_pages() { malloc_trim(0); }

}  // namespace

std::size_t MemoryBudget::default_limit() { return usable_memory() / 4 * 3; }

MemoryBudget::MemoryBudget(std::size_t limit, Clock::duration max_wait)
    : limit_(limit), max_wait_(max_wait), queue_(limit) {
  if (!is_unlimited()) monitor_ = std::jthread(std::bind_front(&MemoryBudget::monitor, this));
}

void MemoryBudget::when_short(std::function<bool()> give_up) {
  const std::scoped_lock lock(relief_mutex_);
  give_up_ = std::move(give_up);
}

void MemoryBudget::check() {
  if (relieve([&] { return resident_memory() > limit_; })) throw queue_.shortage(resident(), 0);
}

MemoryBudget::Statistics MemoryBudget::statistics() const {
  const std::scoped_lock lock(mutex_);
  Clock::duration time_waited = statistics_.time_waited;
  for (const AdmissionQueue::Ticket& ticket : queue_.tickets) {
    if (ticket.waiting_since) time_waited += Clock::now() - *ticket.waiting_since;
  }
  return {queue_.waiting_count(), static_cast<std::size_t>(queue_.claimed()), statistics_.waits,
          time_waited};
}

void MemoryBudget::admit() {
  if (queue_.waiting_count() > 0) queue_.admit(resident(), Clock::now());
}

bool MemoryBudget::relieve(const std::function<bool()>& is_short) {
  if (!is_short()) return false;
  const std::scoped_lock lock(relief_mutex_);
  do {
    return_free_pages();
    if (!is_short()) return false;
  } while (give_up_ && give_up_());
  return true;
}

void MemoryBudget::monitor(const std::stop_token& stop) {
  const Bytes high_mark = (queue_.ceiling() + static_cast<Bytes>(limit_)) / 2;
  const auto is_short = [&] {
    const std::scoped_lock lock(mutex_);
    return resident() > queue_.ceiling() || queue_.is_short(resident());
  };
  Bytes before = 0;
  Bytes level = 0;
  Clock::time_point before_at;
  Clock::time_point level_since;
  Clock::time_point relieved_at;
  Clock::time_point next_relief;
  while (!stop.stop_requested()) {
    if (const Clock::time_point start = Clock::now(); start >= next_relief) {
      relieve(is_short);
      relieved_at = start;
      next_relief = start + 4 * (Clock::now() - start);
    }

    std::unique_lock lock(mutex_);
    const Clock::time_point now = Clock::now();
    const Bytes measured = resident();
    if (std::abs(measured - level) > level_bytes) {
      level = measured;
      level_since = now;
    }
    queue_.lapse_reservations(now -
                              (now - level_since > level_time ? level_time : longest_reservation));
    const bool is_rising = measured > before + AdmissionQueue::small;
    if (is_rising || now >= before_at + between_measurements) {
      before = measured;
      before_at = now;
    }
    if (is_rising) last_change_ = now;
    if (is_rising && measured > high_mark) queue_.end_incoming_message(now);
    queue_.admit(measured, now);
    queue_.resolve_shortage(measured, now, relieved_at > last_change_ + settling_time);

    is_monitor_asleep_ = queue_.tickets.empty() && now > last_claim_ + 1s;
    monitor_woken_.wait(lock, stop, [&] { return !is_monitor_asleep_; });
    const bool is_urgent = measured > high_mark / 4 * 3 && now < last_change_ + settling_time;
    lock.unlock();
    std::this_thread::sleep_for(is_urgent ? between_urgent_measurements : between_measurements);
  }
}

MemoryBudget::Claim::Claim(MemoryBudget& budget, CancellationCheck check_cancelled, Lane lane,
                           std::function<void(const Failure&)> cancel)
    : budget_(budget), check_cancelled_(std::move(check_cancelled)) {
  const std::scoped_lock lock(budget_.mutex_);
  ticket_ = budget_.queue_.tickets.emplace(budget_.queue_.tickets.end());
  ticket_->lane = lane;
  ticket_->has_begun = lane == Lane::none;
  ticket_->cancel = std::move(cancel);
}

MemoryBudget::Claim::~Claim() {
  if (most_ > 32 * limits::mib) return_free_pages();
  const std::scoped_lock lock(budget_.mutex_);
  budget_.last_claim_ = Clock::now();
  if (ticket_->footprint > AdmissionQueue::small || ticket_->verdict) {
    budget_.last_change_ = budget_.last_claim_;
  }
  const bool frees_room = ticket_->footprint + ticket_->claimed > AdmissionQueue::small;
  if (set_aside_.empty()) budget_.queue_.tickets.erase(ticket_);
  if (frees_room) budget_.admit();
}

std::unique_lock<std::mutex> MemoryBudget::Claim::enter(State state) {
  std::unique_lock lock(budget_.mutex_);
  budget_.queue_.tickets.splice(budget_.queue_.tickets.end(), set_aside_);
  if (std::exchange(budget_.is_monitor_asleep_, false)) budget_.monitor_woken_.notify_one();
  ticket_->state = state;
  ticket_->since = Clock::now();
  ticket_->claimed = 0;
  ticket_->in_transit = 0;
  return lock;
}

void MemoryBudget::Claim::wait(std::unique_lock<std::mutex>& lock, Bytes wanted) {
  AdmissionQueue::Ticket& ticket = *ticket_;
  ticket.wanted = wanted;
  budget_.admit();
  if (!ticket.is_waiting()) return;

  const Clock::time_point start = ticket.since;
  budget_.last_change_ = std::max(budget_.last_change_, start - settling_time);
  ++budget_.statistics_.waits;
  ticket.waiting_since = start;
  try {
    while (!ticket.woken.wait_for(lock, 20ms, [&] { return !ticket.is_waiting(); })) {
      lock.unlock();
      check_cancelled_();
      if (Clock::now() - start > budget_.max_wait_) {
        throw Failure(Failure::Code::resource_exhausted,
                      fmt::format("the call has waited {} s for memory that other calls hold; try "
                                  "later, or raise --max-memory or --max-query-time",
                                  std::chrono::duration<double>(budget_.max_wait_).count()));
      }
      lock.lock();
    }
  } catch (const Failure& failure) {
    lock.lock();
    ticket.state = State::working;
    ticket.verdict = failure;
  }
  ticket.waiting_since.reset();
  budget_.statistics_.time_waited += Clock::now() - start;
  if (ticket.verdict) throw Failure(*ticket.verdict);
}

void MemoryBudget::Claim::set(std::size_t bytes, Use use) {
  if (budget_.is_unlimited()) return;
  if (use == Use::any) most_ = std::max(most_, bytes);
  const auto wanted = static_cast<Bytes>(bytes);
  const bool is_small = wanted == 0 || (wanted <= AdmissionQueue::small &&
                                        resident() + wanted <= budget_.queue_.ceiling());
  std::unique_lock lock = enter(is_small ? State::working : State::wants_room);
  has_everything_ = false;
  ticket_->is_growing = false;
  if (is_small) return;
  // The room that it has just released is its own to take again.
  auto& tickets = budget_.queue_.tickets;
  if (ticket_->has_begun) tickets.splice(tickets.begin(), tickets, ticket_);
  wait(lock, wanted);
}

void MemoryBudget::Claim::begin_receiving(std::size_t max_bytes) {
  await_message(max_bytes, /*is_exact=*/false);
}

void MemoryBudget::Claim::begin_receiving_exactly(std::size_t bytes) {
  await_message(bytes, /*is_exact=*/true);
}

void MemoryBudget::Claim::await_message(std::size_t bytes, bool is_exact) {
  const bool is_large = is_exact && std::cmp_greater(bytes, AdmissionQueue::small);
  const bool is_free =
      budget_.is_unlimited() || bytes == 0 || (ticket_->lane == Lane::none && !is_large);
  std::unique_lock lock = enter(is_free ? State::receiving : State::wants_message);
  if (is_exact) ticket_->in_transit = static_cast<Bytes>(bytes);
  if (is_free) return;
  auto& tickets = budget_.queue_.tickets;
  tickets.splice(tickets.end(), tickets, ticket_);
  wait(lock, static_cast<Bytes>(bytes));
}

void MemoryBudget::Claim::end_receiving(std::size_t bytes) {
  const std::unique_lock lock = enter(State::working);
  if (ticket_->verdict) throw Failure(*ticket_->verdict);
  ++ticket_->messages;
  ticket_->received += static_cast<Bytes>(bytes);
  ticket_->footprint = std::max(ticket_->footprint, ticket_->received);
  // A large message has its work claimed first.
  if (ticket_->lane != Lane::none && std::cmp_less_equal(bytes, AdmissionQueue::small))
    budget_.admit();
}

void MemoryBudget::Claim::begin_sending(std::size_t bytes) {
  const std::unique_lock lock = enter(State::sending);
  ticket_->in_transit = static_cast<Bytes>(bytes);
}

void MemoryBudget::Claim::end_sending() { enter(State::working); }

void MemoryBudget::Claim::leave_queue() {
  if (!set_aside_.empty()) return;
  const std::scoped_lock lock(budget_.mutex_);
  budget_.last_claim_ = Clock::now();
  ticket_->footprint = 0;
  set_aside_.splice(set_aside_.end(), budget_.queue_.tickets, ticket_);
}

void MemoryBudget::Claim::begin_growing() {
  if (budget_.is_unlimited()) return;
  resident_before_growth_ = resident();
  const std::scoped_lock lock(budget_.mutex_);
  ticket_->is_growing = true;
}

void MemoryBudget::Claim::check_growth() {
  if (budget_.is_unlimited()) return;
  AdmissionQueue& queue = budget_.queue_;
  std::unique_lock lock(budget_.mutex_);
  const bool may_give_way = !has_everything_ && queue.is_shared(*ticket_);
  const Bytes others = may_give_way ? queue.claimed() - queue.reserved() - ticket_->claimed : 0;
  lock.unlock();
  // Between two checks an array may be copied, which adds up to half of the growth so far.
  const auto is_short = [&] {
    const Bytes now = resident();
    return now + std::max<Bytes>(now - resident_before_growth_, 0) / 2 + others > queue.ceiling();
  };
  if (!budget_.relieve(is_short)) return;
  if (may_give_way) throw Crowded();
  throw queue.shortage(resident(), (resident() - resident_before_growth_) / 2);
}

void MemoryBudget::Claim::set_to_everything() {
  return_free_pages();
  std::unique_lock lock = enter(State::wants_room);
  has_everything_ = true;
  wait(lock, AdmissionQueue::everything);
  lock.unlock();
  return_free_pages();
  resident_before_growth_ = resident();
}

}  // namespace hitscan
