#include "handlers/call.h"

#include <fmt/format.h>

#include <thread>

#include "core/camera/camera.h"
#include "handlers/limits.h"
#include "handlers/messages/field.h"
#include "handlers/size_prescan.h"

namespace hitscan::api {
namespace {

/// Asking about the caller, and about memory, costs system calls.
constexpr std::chrono::milliseconds check_interval(5);

/// A pick that needs a busy processor waits this long, and not to the end of a time slice.
constexpr std::chrono::microseconds yield_interval(250);

/// A message up to this size needs no claim, so a server that is full still answers picks.
constexpr std::size_t small_message_bytes = 16 * limits::kib;

/// An eighth of the least that gRPC has for its buffers.
constexpr std::size_t max_held_bytes = 16 * limits::mib;

}  // namespace

/// Stops the call's clock while it waits for its caller.
class Call::Pause {
 public:
  explicit Pause(Call& call)
      : call_(call), used_(Clock::now() - call.start_.exchange(Clock::time_point::max())) {}
  Pause(const Pause&) = delete;
  Pause& operator=(const Pause&) = delete;
  ~Pause() { call_.start_ = Clock::now() - used_; }

 private:
  Call& call_;
  Clock::duration used_;
};

Call::Call(const Resources& resources, Transport& transport, bool has_time_limit)
    : resources_(resources),
      transport_(transport),
      claim_(resources.memory),
      cancellation_([this] { check_cancelled(); }),
      has_time_limit_(has_time_limit),
      start_(Clock::now()),
      next_check_(start_.load() + check_interval) {}

void Call::run(absl::FunctionRef<void(Call&)> handler) try {
  handler(*this);
} catch (const CameraError& error) {
  using enum CameraError::Subject;
  const char* const matrix = error.subject == view ? "camera.view" : "camera.projection";
  Field(error.subject == whole ? "camera" : matrix).refuse("{}", error.what());
}

void Call::read_first(google::protobuf::Message& message) {
  parse(receive_first(message), message);
}

ScatteredBytes Call::receive_first(const google::protobuf::Message& of_type) {
  if (std::optional<ScatteredBytes> bytes = receive()) return *std::move(bytes);
  throw Failure(Failure::Code::invalid_argument,
                fmt::format("the call ended before any {} was sent", of_type.GetTypeName()));
}

bool Call::read_next(google::protobuf::Message& message) {
  const std::optional<ScatteredBytes> bytes = receive();
  if (bytes) parse(*bytes, message);
  return bytes.has_value();
}

ScatteredBytes Call::hold(const ScatteredBytes& bytes) {
  if (resources_.held_bytes.fetch_add(bytes.size()) + bytes.size() <= max_held_bytes) {
    held_bytes_ = bytes.size();
    return bytes;
  }
  resources_.held_bytes -= bytes.size();
  claim(bytes.size(), MemoryBudget::Use::arrays);
  return bytes.copied();
}

std::optional<ScatteredBytes> Call::receive() {
  claim(0);
  const Pause pause(*this);
  return transport_.receive();
}

void Call::parse(const ScatteredBytes& scattered, google::protobuf::Message& message) {
  // In one piece, each packed array is sized once, and not grown as its pieces come.
  const ScatteredBytes joined = scattered.joined();
  const std::string_view bytes = joined.view();
  if (bytes.size() > small_message_bytes) claim(bytes_once_parsed(bytes, *message.GetDescriptor()));
  if (!message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    throw Failure(Failure::Code::invalid_argument,
                  fmt::format("the request is not a valid {}, or has text that is not UTF-8",
                              message.GetTypeName()));
  }
}

void Call::write(const google::protobuf::Message& message, bool is_last) {
  const std::size_t bytes = message.ByteSizeLong();
  check_answer_size(bytes);
  if (bytes > limits::part_bytes) claim(bytes, MemoryBudget::Use::arrays);
  const Pause pause(*this);
  transport_.send(message, is_last);
}

void Call::check_request_size(std::size_t bytes) {
  if (bytes <= limits::message_bytes) return;
  throw Failure(
      Failure::Code::resource_exhausted,
      fmt::format("the request has {} bytes, and the limit is {} MiB; send fewer rays at a time, "
                  "or use UploadScene, StreamIntersections or StreamPieces",
                  bytes, limits::message_bytes / limits::mib));
}

void Call::check_answer_size(std::size_t bytes, std::string_view way_around) {
  if (bytes <= limits::message_bytes) return;
  throw Failure(Failure::Code::resource_exhausted,
                fmt::format("the answer has more than the limit of {} MiB; {}",
                            limits::message_bytes / limits::mib, way_around));
}

void Call::check_cancelled() {
  const Clock::time_point now = Clock::now();
  thread_local Clock::time_point next_yield;
  if (now >= next_yield) {
    next_yield = now + yield_interval;
    std::this_thread::yield();
  }

  if (now < next_check_.load(std::memory_order_relaxed)) return;
  transport_.check_caller();
  if (has_time_limit_ && now - resources_.max_query_time > start_.load()) {
    throw Failure(Failure::Code::deadline_exceeded,
                  fmt::format("the query has taken more than the limit of {} s; ask for less at a "
                              "time, or raise --max-query-time",
                              std::chrono::duration<double>(resources_.max_query_time).count()));
  }
  if (has_claimed_) resources_.memory.check();
  next_check_.store(now + check_interval, std::memory_order_relaxed);
}

}  // namespace hitscan::api
