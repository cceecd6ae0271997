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
  /// Of the transports' own buffers, by calls that are at work.
  mutable std::atomic<std::size_t> held_bytes = 0;
};

/// One call's connection to its caller, as a transport provides it.
class Transport {
 public:
  virtual ~Transport() = default;

  /// The caller's address, for the log.
  [[nodiscard]] virtual std::string peer() const = 0;

  /// The Authorization header; empty if absent.
  [[nodiscard]] virtual std::string_view authorization() const = 0;

  /// The next message, unparsed. Empty once the caller has sent its last.
  /// Throws `Failure` if the stream breaks, or the message is too large.
  [[nodiscard]] virtual std::optional<ScatteredBytes> receive() = 0;

  /// The message has its size cached. Throws `Failure` if the caller has gone.
  virtual void send(const google::protobuf::Message& message, bool is_last) = 0;

  /// Throws `Failure` if the caller has gone, or its deadline has passed. Safe on any thread.
  virtual void check_caller() const = 0;
};

/// What a handler has to work with. It holds the call to the limits on size, memory and time.
class Call {
 public:
  /// The time for its work leaves out what it spends waiting for its caller.
  Call(const Resources& resources, Transport& transport, bool has_time_limit);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() { resources_.held_bytes -= held_bytes_; }

  /// Runs a handler, and turns the core's refusals into `Failure`s that name a field.
  void run(absl::FunctionRef<void(Call&)> handler);

  [[nodiscard]] Catalog& catalog() const { return resources_.catalog; }

  /// Throws when the call's work is no longer wanted, or has passed a limit.
  [[nodiscard]] const CancellationCheck& cancellation() const { return cancellation_; }
  void check_cancelled();

  /// Says how much more memory the next step will take. Throws if there is not that much.
  /// From then on, the cancellation check also throws if the server runs out.
  void claim(std::size_t bytes, MemoryBudget::Use use = MemoryBudget::Use::any) {
    claim_.set(bytes, use);
    if (bytes > 0) has_claimed_ = true;
  }

  /// For work that is nearly always small: it starts even on a full server, but cannot go on there.
  void watch_memory() { has_claimed_ = true; }

  /// The only message of a request, or the first of a stream.
  void read_first(google::protobuf::Message& message);

  /// The same in two steps, for a handler that reads some of the message where it lies.
  [[nodiscard]] ScatteredBytes receive_first(const google::protobuf::Message& of_type);
  void parse(const ScatteredBytes& scattered, google::protobuf::Message& message);

  /// The same bytes, for a handler to keep while it works. gRPC cancels calls when its buffers run
  /// short, so beyond a share of those they are a copy. At most once in a call.
  [[nodiscard]] ScatteredBytes hold(const ScatteredBytes& bytes);

  /// False after the last message.
  [[nodiscard]] bool read_next(google::protobuf::Message& message);

  void write(const google::protobuf::Message& message, bool is_last = false);

  /// Each throws if a message of this size is past the limit.
  static void check_request_size(std::size_t bytes);
  static void check_answer_size(
      std::size_t bytes, std::string_view way_around = "ask for fewer hits or rays at a time");

 private:
  class Pause;

  [[nodiscard]] std::optional<ScatteredBytes> receive();

  const Resources& resources_;
  Transport& transport_;
  MemoryBudget::Claim claim_;
  std::size_t held_bytes_ = 0;
  std::atomic<bool> has_claimed_ = false;
  CancellationCheck cancellation_;
  bool has_time_limit_;
  /// When the work would have begun, had it never waited. `time_point::max()` while it waits.
  std::atomic<Clock::time_point> start_;
  std::atomic<Clock::time_point> next_check_;
};

}  // namespace hitscan::api
