#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "failure.h"

struct pg_conn;
struct pg_result;

/// Just enough of libpq. All values travel in binary, and every wait can be interrupted.
namespace hitscan::store::postgres {

/// What the database or libpq says is wrong. It never holds a password.
class Error : public std::runtime_error {
 public:
  explicit Error(std::string_view message, std::string_view sql_state = "");

  [[nodiscard]] bool is_disk_full() const { return sql_state_ == "53100"; }

 private:
  std::string sql_state_;
};

/// A `bigint`, a `bytea`, or an array of either.
struct Parameter {
  template <std::integral Integer>
  Parameter(Integer integer) : Parameter(Number{static_cast<std::int64_t>(integer)}) {}
  Parameter(std::string_view text);
  Parameter(const std::string& text) : Parameter(std::string_view(text)) {}
  Parameter(const std::vector<std::int64_t>& integers);
  Parameter(const std::vector<std::string>& texts);

  unsigned type;
  std::string bytes;

 private:
  struct Number {
    std::int64_t value;
  };
  explicit Parameter(Number number);
};

class Row {
 public:
  explicit Row(const pg_result* result) : result_(result) {}

  [[nodiscard]] bool is_null(int column) const;
  /// Of any width. 0 for null.
  [[nodiscard]] std::int64_t integer(int column) const;
  [[nodiscard]] std::string_view bytes(int column) const;

 private:
  const pg_result* result_;
};

/// One of the hosts that a URL lists.
struct Host {
  std::string name;
  /// Empty for a Unix socket.
  std::string address;
  std::string port;
};

/// One thread uses it at a time. Each method throws `Error`, or what the cancellation check throws,
/// after which the connection is no longer `is_ready`.
class Connection {
 public:
  /// `url` has passed `check_url`. Without `host`, its hosts are tried in order.
  explicit Connection(const std::string& url, const std::optional<Host>& host = std::nullopt);

  [[nodiscard]] Host host() const;

  /// Throws `Error`, without quoting it, if `url` is one that libpq would misread. Its own
  /// complaint could then hold a part of the password.
  static void check_url(const std::string& url);

  /// Whether it is open, and outside any command or transaction.
  [[nodiscard]] bool is_ready();

  /// One statement. Calls `visit` for each row as it comes.
  void run(const char* sql, std::initializer_list<Parameter> values,
           const CancellationCheck& check_cancelled,
           const std::function<void(const Row&)>& visit = {});

  /// Any number of statements without values.
  void run_script(const char* sql, const CancellationCheck& check_cancelled);

  /// Ends a transaction that was left open between statements, if that can be done at once.
  void roll_back() noexcept;

  /// The payload of the next notification. Empty if none comes within a moment.
  [[nodiscard]] std::optional<std::string> next_notice();

 private:
  void finish(const CancellationCheck& check_cancelled,
              const std::function<void(const Row&)>& visit);

  /// Waits a moment for the socket, and takes in what has come.
  void wait(bool is_writing);

  void require(bool succeeded) const;

  std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
};

}  // namespace hitscan::store::postgres
