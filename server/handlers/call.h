#pragma once

#include <absl/functional/function_ref.h>
#include <google/protobuf/message.h>

#include <atomic>
#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "catalog/catalog.h"
#include "catalog/memory_budget.h"
#include "failure.h"
#include "handlers/scattered_bytes.h"

namespace hitscan::api {

using Clock = std::chrono::steady_clock;

/// What all calls share.
struct Resources {
  Catalog& catalog;
  MemoryBudget& memory;
  /// How long a query may work.
  Clock::duration max_query_time;
};

class Call;

/// One call's connection to its caller, as a transport provides it.
class Transport {
 public:
  virtual ~Transport() = default;

  /// The caller's address, for the log.
  [[nodiscard]] virtual std::string peer() const = 0;

  /// The Authorization header; empty if absent.
  [[nodiscard]] virtual std::string_view authorization() const = 0;

  /// The next message, unparsed. Empty once the caller has sent its last.
  /// Throws `Failure` if the stream breaks, or the message is too large. What it takes to decode
  /// the message, it claims from `call`.
  [[nodiscard]] virtual std::optional<ScatteredBytes> receive(Call& call) = 0;

  /// Whether `receive` learns a message's size before reading it, and tells `Call::await_message`.
  [[nodiscard]] virtual bool knows_sizes() const { return false; }

  /// The memory that it takes to send a message of this size.
  [[nodiscard]] virtual std::size_t bytes_to_send(std::size_t size) const { return size; }

  /// The message has its size cached. Calls `on_encoded` before it waits for the caller, and throws
  /// `Failure` if that has gone.
  virtual void send(const google::protobuf::Message& message, bool is_last,
                    absl::FunctionRef<void()> on_encoded) = 0;

  /// Throws `Failure` if the caller has gone, or its deadline has passed. Safe on any thread.
  virtual void check_caller() const = 0;

  /// Makes a `receive` or a `send` that waits for the caller throw. Safe on any thread.
  virtual void cancel(const Failure& /*verdict*/) {}

  /// From now on the call is not among the open ones that make room for each other.
  virtual void mark_long_lived() {}
};

/// What a handler has to work with. It holds the call to the limits on size, memory and time.
class Call {
 public:
  /// The time for its work leaves out what it spends waiting for its caller or for memory.
  Call(const Resources& resources, Transport& transport, bool has_time_limit,
       MemoryBudget::Lane lane = MemoryBudget::Lane::none);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  /// Runs a handler, and turns the core's refusals into `Failure`s that name a field.
  void run(absl::FunctionRef<void(Call&)> handler);

  [[nodiscard]] Catalog& catalog() const { return resources_.catalog; }

  /// Throws when the call's work is no longer wanted, or has passed a limit.
  [[nodiscard]] const CancellationCheck& cancellation() const { return cancellation_; }
  void check_cancelled();

  /// Says how much more memory the next step will take, and waits until there is that much.
  void claim(std::size_t bytes, MemoryBudget::Use use = MemoryBudget::Use::any);

  /// For a transport: waits until there is room to read a message of this size.
  void await_message(std::size_t bytes) { claim_.begin_receiving_exactly(bytes); }

  /// For work that is nearly always small: it starts even on a full server, but from now on the
  /// cancellation check throws if the server is past its limit.
  void watch_memory() { is_watching_memory_ = true; }

  /// Returns `work()`, whose memory cannot be foreseen. If that runs out beside other calls, it is
  /// run again alone.
  template <class Work>
  [[nodiscard]] auto with_growing_memory(const Work& work) {
    const Growth growth(*this);
    try {
      return work();
    } catch (const MemoryBudget::Crowded&) {
      claim_everything();
    }
    return work();
  }

  /// Returns `wait()`. Meanwhile the call counts toward no limit. Throws if `wait` is false and the
  /// caller has gone.
  [[nodiscard]] bool idle(absl::FunctionRef<bool()> wait);

  /// The only message of a request, or the first of a stream.
  void read_first(google::protobuf::Message& message);

  /// The same in two steps, for a handler that reads some of the message where it lies.
  [[nodiscard]] ScatteredBytes receive_first(const google::protobuf::Message& of_type);
  void parse(const ScatteredBytes& scattered, google::protobuf::Message& message);

  /// False after the last message.
  [[nodiscard]] bool read_next(google::protobuf::Message& message);

  void write(const google::protobuf::Message& message, bool is_last = false);

  /// Each throws if a message of this size is past the limit.
  static void check_request_size(std::size_t bytes);
  static void check_answer_size(
      std::size_t bytes, std::string_view way_around = "ask for fewer hits or rays at a time");

 private:
  class Pause;

  /// While it lives, the cancellation check watches the growth of memory.
  class Growth {
   public:
    explicit Growth(Call& call);
    Growth(const Growth&) = delete;
    Growth& operator=(const Growth&) = delete;
    ~Growth() { call_.is_growing_ = false; }

   private:
    Call& call_;
  };

  [[nodiscard]] std::optional<ScatteredBytes> receive();
  void claim_everything();

  const Resources& resources_;
  Transport& transport_;
  MemoryBudget::Claim claim_;
  std::size_t message_count_ = 0;
  std::size_t largest_message_ = 0;
  std::atomic<bool> is_watching_memory_ = false;
  std::atomic<bool> is_growing_ = false;
  CancellationCheck cancellation_;
  bool has_time_limit_;
  /// When the work would have begun, had it never waited. `time_point::max()` while it waits.
  std::atomic<Clock::time_point> start_;
  std::atomic<Clock::time_point> next_check_;
};

}  // namespace hitscan::api
