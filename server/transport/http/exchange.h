#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace hitscan::http {

/// One request and its answer. What waits for the caller throws `Failure` if it has gone or
/// stalled.
class Exchange {
 public:
  virtual ~Exchange() = default;

  /// The caller's address, for the log.
  [[nodiscard]] virtual std::string peer() const = 0;

  [[nodiscard]] virtual std::string_view method() const = 0;

  /// Without its query.
  [[nodiscard]] virtual std::string_view path() const = 0;

  /// Empty if the request has none of that name.
  [[nodiscard]] virtual std::string_view header(std::string_view name) const = 0;

  /// Fills `room` from the request's body, unless that ends first. Returns how much it filled.
  virtual std::size_t read(std::span<char> room) = 0;

  /// Throws `Failure` if the caller has gone. Safe on any thread.
  virtual void check_caller() const = 0;

  /// Closes the connection, so that what waits for the caller throws this. Safe on any thread.
  virtual void cancel(const Failure& verdict) = 0;

  /// As in `api::Watchdog::Watch`, until the exchange ends.
  virtual void mark_long_lived() = 0;

  /// For the answer.
  virtual void set_header(std::string_view name, std::string_view value) = 0;

  /// The whole answer. `type` is empty if it has no body.
  virtual void answer(int status, std::string_view type, std::string_view body) = 0;

  /// Or the next part of one whose status is 200, and whose length is not yet known.
  virtual void answer_in_part(std::string_view type, std::string_view part, bool is_last) = 0;
};

using Handler = std::function<void(Exchange&)>;

}  // namespace hitscan::http
