#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "core/cancellation.h"

namespace hitscan {

/// A request that cannot be met. Its message is for the caller, and names the cause.
class Failure : public std::runtime_error {
 public:
  /// Named and numbered as in gRPC.
  enum class Code : std::uint8_t {
    cancelled = 1,
    invalid_argument = 3,
    deadline_exceeded = 4,
    not_found = 5,
    permission_denied = 7,
    resource_exhausted = 8,
    failed_precondition = 9,
    aborted = 10,
    out_of_range = 11,
    internal = 13,
    unavailable = 14,
    unauthenticated = 16,
  };

  /// Who has something to put right.
  enum class Blame : std::uint8_t { caller, server };

  Failure(Code code, const std::string& message, Blame blame = Blame::caller)
      : std::runtime_error(message), code_(code), blame_(blame) {}

  [[nodiscard]] Code code() const { return code_; }
  [[nodiscard]] Blame blame() const { return blame_; }

 private:
  Code code_;
  Blame blame_;
};

[[nodiscard]] constexpr const char* name_of(Failure::Code code) {
  switch (code) {
    case Failure::Code::cancelled:
      return "CANCELLED";
    case Failure::Code::invalid_argument:
      return "INVALID_ARGUMENT";
    case Failure::Code::deadline_exceeded:
      return "DEADLINE_EXCEEDED";
    case Failure::Code::not_found:
      return "NOT_FOUND";
    case Failure::Code::permission_denied:
      return "PERMISSION_DENIED";
    case Failure::Code::resource_exhausted:
      return "RESOURCE_EXHAUSTED";
    case Failure::Code::failed_precondition:
      return "FAILED_PRECONDITION";
    case Failure::Code::aborted:
      return "ABORTED";
    case Failure::Code::out_of_range:
      return "OUT_OF_RANGE";
    case Failure::Code::internal:
      return "INTERNAL";
    case Failure::Code::unavailable:
      return "UNAVAILABLE";
    case Failure::Code::unauthenticated:
      return "UNAUTHENTICATED";
  }
  return "UNKNOWN";
}

}  // namespace hitscan
