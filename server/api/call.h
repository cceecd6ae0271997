#pragma once

#include <google/protobuf/message.h>

#include <atomic>
#include <chrono>

#include "catalog/catalog.h"
#include "core/failure.h"

namespace hitscan::api {

/// One call's connection to its caller, as a transport provides it.
class Wire {
 public:
  virtual ~Wire() = default;

  /// False once the caller has sent its last message. Throws `Failure` if the stream breaks, or if
  /// the bytes are no such message.
  virtual bool receive(google::protobuf::Message& message) = 0;

  /// The message has its size cached. Throws `Failure` if the caller has gone.
  virtual void send(const google::protobuf::Message& message, bool is_last) = 0;

  /// Throws `Failure` if the caller has gone, or its deadline has passed. Safe on any thread.
  virtual void check_caller() const = 0;
};

/// What a handler has to work with.
class Call {
 public:
  Call(Catalog& catalog, Wire& wire);

  [[nodiscard]] Catalog& catalog() const { return catalog_; }

  /// Throws when the call's work is no longer wanted.
  [[nodiscard]] const Checkpoint& checkpoint() const { return checkpoint_; }

  /// The only message of a request, or the first of a stream.
  void read_first(google::protobuf::Message& message);

  /// False after the last message.
  [[nodiscard]] bool read_next(google::protobuf::Message& message);

  void write(const google::protobuf::Message& message, bool is_last = false);

 private:
  using Clock = std::chrono::steady_clock;

  void check();

  Catalog& catalog_;
  Wire& wire_;
  Checkpoint checkpoint_;
  std::atomic<Clock::time_point> next_check_;
};

}  // namespace hitscan::api
