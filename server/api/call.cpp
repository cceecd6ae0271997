#include "api/call.h"

#include <fmt/core.h>

#include <thread>

#include "core/limits.h"

namespace hitscan::api {
namespace {

/// Asking the transport about the caller costs a system call.
constexpr std::chrono::milliseconds check_interval(5);

/// A pick that needs a busy processor waits this long, and not to the end of a time slice.
constexpr std::chrono::microseconds yield_interval(250);

}  // namespace

Call::Call(Catalog& catalog, Wire& wire)
    : catalog_(catalog),
      wire_(wire),
      checkpoint_([this] { check(); }),
      next_check_(Clock::now() + check_interval) {}

void Call::read_first(google::protobuf::Message& message) {
  if (read_next(message)) return;
  throw Failure(Failure::Code::invalid_argument,
                fmt::format("the call ended before any {} was sent", message.GetTypeName()));
}

bool Call::read_next(google::protobuf::Message& message) { return wire_.receive(message); }

void Call::write(const google::protobuf::Message& message, bool is_last) {
  if (const std::size_t bytes = message.ByteSizeLong(); bytes > limits::message_bytes) {
    throw Failure(Failure::Code::resource_exhausted,
                  fmt::format("the answer has {} bytes, and the limit is {} MiB; ask for fewer "
                              "hits or rays at a time",
                              bytes, limits::message_bytes / limits::mib));
  }
  wire_.send(message, is_last);
}

void Call::check() {
  const Clock::time_point now = Clock::now();
  thread_local Clock::time_point next_yield;
  if (now >= next_yield) {
    next_yield = now + yield_interval;
    std::this_thread::yield();
  }
  if (now < next_check_.load(std::memory_order_relaxed)) return;
  wire_.check_caller();
  next_check_.store(now + check_interval, std::memory_order_relaxed);
}

}  // namespace hitscan::api
