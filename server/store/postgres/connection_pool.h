#pragma once

#include <array>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "store/postgres/connection.h"

namespace hitscan::store::postgres {

/// A server's connections to its database: a pool for work, and one that listens.
///
/// The listening one also carries a heartbeat. While it is down the database counts as away, and
/// all work fails at once; it is opened again until it is back. Safe for any number of threads.
class ConnectionPool {
 public:
  using Clock = std::chrono::steady_clock;

  /// Edits may wait long for their turns, so each kind of work has its own share of the pool.
  enum class Work : std::uint8_t { reading, editing };

  /// All are called on the pool's own thread.
  struct Listener {
    /// Runs on each new listening connection. The database stays away for as long as it throws.
    std::function<void(Connection&, const CancellationCheck&)> prepare;
    /// Takes a notification's payload.
    std::function<void(std::string_view)> notice;
    /// Runs a query, as soon as the pool listens and every few seconds after.
    std::function<void(Connection&, const CancellationCheck&)> heartbeat;
    /// The database has gone away for a cause, or with none is back.
    std::function<void(const std::optional<std::string>& cause)> change;
  };

  /// The use of one connection. A transaction that it leaves open is rolled back.
  class Session {
   public:
    /// Waits for a free connection. The cancellation check must outlast the session.
    Session(ConnectionPool& pool, Work work, const CancellationCheck& check_cancelled);
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session();

    /// These are as in `Connection`, but also throw `Error` once the database is away.
    void run(const char* sql, std::initializer_list<Parameter> values,
             const std::function<void(const Row&)>& visit = {});
    void run_script(const char* sql);

    /// Heeds no cancellation check, since the outcome of a commit that is left is unknown.
    void commit();

   private:
    ConnectionPool& pool_;
    std::size_t& leased_;
    CancellationCheck check_cancelled_;
    std::optional<Connection> connection_;
  };

  explicit ConnectionPool(std::string url) : url_(std::move(url)) {}

  /// A connection outside the pool.
  [[nodiscard]] Connection open(const CancellationCheck& check_cancelled) const;

  /// Call once.
  void listen(Listener listener);

  [[nodiscard]] bool is_away() const;

 private:
  struct Idle {
    Connection connection;
    Clock::time_point since;
  };

  void require_presence() const;
  void keep_listening(const Listener& listener, const std::stop_token& stop);
  void note(const Listener& listener, const std::optional<std::string>& absence);

  std::string url_;
  mutable std::mutex mutex_;
  std::condition_variable returned_;
  std::array<std::size_t, 2> leased_{};  // By kind of work.
  std::vector<Idle> idle_;               // The longest idle first.
  /// Where the listening connection is. Others go straight there, past hosts that do not answer.
  std::optional<Host> host_;
  /// Why the database is away, if it is.
  std::optional<std::string> absence_;
  std::jthread listening_;
};

}  // namespace hitscan::store::postgres
