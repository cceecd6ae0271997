#include "handlers/call.h"

#include <fmt/format.h>

#include <algorithm>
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

}  // namespace

/// Stops the call's clock while it waits. One pause may lie within another.
class Call::Pause {
 public:
  explicit Pause(Call& call)
      : call_(call), start_(call.start_.exchange(Clock::time_point::max())) {}
  Pause(const Pause&) = delete;
  Pause& operator=(const Pause&) = delete;

  ~Pause() {
    if (start_ != Clock::time_point::max()) call_.start_ = start_ + (Clock::now() - paused_at_);
  }

 private:
  Call& call_;
  Clock::time_point start_;
  Clock::time_point paused_at_ = Clock::now();
};

Call::Growth::Growth(Call& call) : call_(call) {
  call_.claim_.begin_growing();
  call_.is_growing_ = true;
}

Call::Call(const Resources& resources, Transport& transport, bool has_time_limit,
           MemoryBudget::Lane lane)
    : resources_(resources),
      transport_(transport),
      claim_(
          resources.memory, [&transport] { transport.check_caller(); }, lane,
          [&transport](const Failure& verdict) { transport.cancel(verdict); }),
      cancellation_([this] { check_cancelled(); }),
      has_time_limit_(has_time_limit),
      start_(Clock::now()),
      next_check_(start_.load() + check_interval) {}

void Call::claim(std::size_t bytes, MemoryBudget::Use use) {
  const Pause pause(*this);
  claim_.set(bytes, use);
}

void Call::claim_everything() {
  const Pause pause(*this);
  claim_.set_to_everything();
}

bool Call::idle(absl::FunctionRef<bool()> wait) {
  const Pause pause(*this);
  transport_.mark_long_lived();
  claim_.leave_queue();
  if (wait()) return true;
  transport_.check_caller();
  return false;
}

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

std::optional<ScatteredBytes> Call::receive() {
  const Pause pause(*this);
  // A stream's first message may be only its head, but the later ones are much alike.
  const std::size_t most = message_count_++ < 2
                               ? limits::message_bytes
                               : std::min(2 * largest_message_, limits::message_bytes);
  claim_.begin_receiving(transport_.knows_sizes() ? 0 : std::max<std::size_t>(most, 1));
  std::optional<ScatteredBytes> bytes = transport_.receive(*this);
  const std::size_t size = bytes ? bytes->size() : 0;
  largest_message_ = std::max(largest_message_, size);
  claim_.end_receiving(size);
  return bytes;
}

void Call::parse(const ScatteredBytes& scattered, google::protobuf::Message& message) {
  // In one piece, each packed array is sized once, and not grown as its pieces come.
  if (scattered.size() > small_message_bytes) claim(scattered.size(), MemoryBudget::Use::arrays);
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
  const std::size_t needed = transport_.bytes_to_send(bytes);
  if (needed > limits::part_bytes) claim(needed, MemoryBudget::Use::arrays);
  const Pause pause(*this);
  transport_.send(message, is_last, [&] { claim_.begin_sending(bytes); });
  claim_.end_sending();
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
    if (is_growing_) claim_.check_growth();
  }

  if (now < next_check_.load(std::memory_order_relaxed)) return;
  transport_.check_caller();
  if (has_time_limit_ && now - resources_.max_query_time > start_.load()) {
    throw Failure(Failure::Code::deadline_exceeded,
                  fmt::format("the query has taken more than the limit of {} s; ask for less at a "
                              "time, or raise --max-query-time",
                              std::chrono::duration<double>(resources_.max_query_time).count()));
  }
  if (is_watching_memory_) resources_.memory.check();
  next_check_.store(now + check_interval, std::memory_order_relaxed);
}

}  // namespace hitscan::api
