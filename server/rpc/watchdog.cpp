#include "rpc/watchdog.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "handlers/limits.h"

namespace hitscan::api {

Watchdog::Watchdog(Clock::duration stall_timeout)
    : stall_timeout_(stall_timeout),
      thread_([this](const std::stop_token& stop) { watch_all(stop); }) {}

void Watchdog::watch_all(const std::stop_token& stop) {
  const Failure too_slow(
      Failure::Code::deadline_exceeded,
      fmt::format(
          "the caller has stalled, taken over {} s with one message, or moves less than {} KiB a "
          "second; send smaller parts, as UploadScene allows, or raise --max-stall-time",
          std::chrono::duration<double>(stall_timeout_).count(),
          limits::least_bytes_a_second / limits::kib));
  std::condition_variable_any never_notified;
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    never_notified.wait_for(lock, stop, stall_timeout_ / 8, [] { return false; });
    const Clock::time_point now = Clock::now();
    for (std::list<Watch*>* list : {&watches_, &long_lived_}) {
      for (auto next = list->begin(); next != list->end();) {
        if (Watch& watch = **next++; watch.deadline_.load() < now) end(watch, too_slow);
      }
    }
  }
}

void Watchdog::make_room() {
  Watch& idlest = **std::ranges::min_element(watches_, {},
                                             [](Watch* watch) { return watch->deadline_.load(); });
  if (idlest.deadline_.load() == Clock::time_point::max()) return;
  end(idlest,
      {Failure::Code::resource_exhausted,
       fmt::format("the server has {} open calls, and this one had waited longest for its caller",
                   limits::open_calls)});
}

void Watchdog::end(Watch& watch, const Failure& verdict) {
  watch.list_->erase(watch.place_);
  watch.verdict_ = verdict;
  watch.cancel_(verdict);
}

Watchdog::Watch::Watch(Watchdog& watchdog, std::function<void(const Failure&)> cancel)
    : watchdog_(watchdog),
      cancel_(std::move(cancel)),
      time_left_(watchdog.stall_timeout_),
      list_(&watchdog.watches_) {
  const std::scoped_lock lock(watchdog_.mutex_);
  if (watchdog_.watches_.size() >= limits::open_calls) watchdog_.make_room();
  place_ = watchdog_.watches_.insert(watchdog_.watches_.end(), this);
}

Watchdog::Watch::~Watch() {
  const std::scoped_lock lock(watchdog_.mutex_);
  if (!verdict_) list_->erase(place_);
}

void Watchdog::Watch::end_waiting(std::size_t bytes_moved) {
  const auto earned = std::chrono::microseconds(std::chrono::seconds(1)) *
                      static_cast<std::int64_t>(bytes_moved) /
                      std::int64_t{limits::least_bytes_a_second};
  const Clock::duration left = deadline_.exchange(Clock::time_point::max()) - Clock::now();
  time_left_ = std::min(left + earned, watchdog_.stall_timeout_);
}

void Watchdog::Watch::mark_long_lived() {
  time_left_ = watchdog_.stall_timeout_;
  if (list_ == &watchdog_.long_lived_) return;
  const std::scoped_lock lock(watchdog_.mutex_);
  if (!verdict_) watchdog_.long_lived_.splice(watchdog_.long_lived_.end(), *list_, place_);
  list_ = &watchdog_.long_lived_;
}

void Watchdog::Watch::end(const Failure& verdict) {
  const std::scoped_lock lock(watchdog_.mutex_);
  if (!verdict_) watchdog_.end(*this, verdict);
}

std::optional<Failure> Watchdog::Watch::verdict() const {
  const std::scoped_lock lock(watchdog_.mutex_);
  return verdict_;
}

}  // namespace hitscan::api
