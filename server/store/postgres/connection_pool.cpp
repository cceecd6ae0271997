#include "store/postgres/connection_pool.h"

#include <utility>

namespace hitscan::store::postgres {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t connections_for_each_work = 8;
constexpr auto longest_idle = 30s;
constexpr auto between_pulses = 3s;
constexpr auto longest_pulse = 10s;
constexpr auto between_tries = 250ms;

constexpr const char* settings =
    // An acknowledged edit is durable. A stricter setting is left alone.
    "SELECT set_config('synchronous_commit', 'on', false)"
    "  WHERE current_setting('synchronous_commit') = 'off';"
    // A server that vanishes or freezes during its turn must not keep a scene from the others.
    "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;"
    "SET idle_in_transaction_session_timeout = '5min';"
    // Otherwise an edit that gives up waiting for its turn keeps its connection until that comes.
    // PostgreSQL on Windows refuses the setting.
    "DO $$ BEGIN PERFORM set_config('client_connection_check_interval', '250', false);"
    "  EXCEPTION WHEN invalid_parameter_value OR undefined_object THEN NULL; END $$;"
    // No statement runs long enough to repay compiling it.
    "SET jit = off";

}  // namespace

ConnectionPool::Session::Session(ConnectionPool& pool, Work work,
                                 const CancellationCheck& check_cancelled)
    : pool_(pool), leased_(pool.leased_[static_cast<std::size_t>(work)]), check_cancelled_([&] {
        check_cancelled();
        pool.require_presence();
      }) {
  pool_.require_presence();
  std::unique_lock lock(pool_.mutex_);
  while (
      !pool_.returned_.wait_for(lock, 20ms, [&] { return leased_ < connections_for_each_work; })) {
    lock.unlock();
    check_cancelled_();
    lock.lock();
  }
  for (; !connection_ && !pool_.idle_.empty(); pool_.idle_.pop_back()) {
    Connection& latest = pool_.idle_.back().connection;
    if (latest.is_ready()) connection_ = std::move(latest);
  }
  ++leased_;
  lock.unlock();
  try {
    if (!connection_) connection_ = pool_.open(check_cancelled_);
  } catch (...) {
    lock.lock();
    --leased_;
    throw;
  }
}

ConnectionPool::Session::~Session() {
  connection_->roll_back();
  const std::scoped_lock lock(pool_.mutex_);
  if (connection_->is_ready()) pool_.idle_.push_back({std::move(*connection_), Clock::now()});
  --leased_;
  pool_.returned_.notify_all();
}

void ConnectionPool::Session::run(const char* sql, std::initializer_list<Parameter> values,
                                  const std::function<void(const Row&)>& visit) {
  connection_->run(sql, values, check_cancelled_, visit);
}

void ConnectionPool::Session::run_script(const char* sql) {
  connection_->run_script(sql, check_cancelled_);
}

void ConnectionPool::Session::commit() {
  connection_->run_script("COMMIT", [&] { pool_.require_presence(); });
}

void ConnectionPool::listen(Listener listener) {
  listening_ = std::jthread([this, kept = std::move(listener)](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      try {
        keep_listening(kept, stop);
      } catch (const std::exception& error) {
        if (stop.stop_requested()) return;
        note(kept, error.what());
        std::this_thread::sleep_for(between_tries);
      }
    }
  });
}

bool ConnectionPool::is_away() const {
  const std::scoped_lock lock(mutex_);
  return absence_.has_value();
}

Connection ConnectionPool::open(const CancellationCheck& check_cancelled) const {
  std::unique_lock lock(mutex_);
  const std::optional<Host> host = host_;
  lock.unlock();
  Connection connection(url_, host);
  connection.run_script(settings, check_cancelled);
  return connection;
}

void ConnectionPool::require_presence() const {
  const std::scoped_lock lock(mutex_);
  if (absence_) throw Error(*absence_);
}

void ConnectionPool::keep_listening(const Listener& listener, const std::stop_token& stop) {
  // Connecting has its own timeout, for each host of the URL.
  Connection connection(url_);
  Clock::time_point pulse_began = Clock::now();
  const CancellationCheck is_prompt = [&] {
    if (stop.stop_requested() || Clock::now() > pulse_began + longest_pulse) {
      throw Error("it does not answer");
    }
  };
  connection.run_script(settings, is_prompt);
  listener.prepare(connection, is_prompt);
  connection.run_script("LISTEN hitscan", is_prompt);
  {
    const std::scoped_lock lock(mutex_);
    host_ = connection.host();
  }
  note(listener, std::nullopt);
  while (!stop.stop_requested()) {
    pulse_began = Clock::now();
    listener.heartbeat(connection, is_prompt);
    while (!stop.stop_requested() && Clock::now() < pulse_began + between_pulses) {
      if (const auto payload = connection.next_notice()) listener.notice(*payload);
    }
    const std::scoped_lock lock(mutex_);
    std::erase_if(idle_, [&](const Idle& idle) { return idle.since + longest_idle < pulse_began; });
  }
}

void ConnectionPool::note(const Listener& listener, const std::optional<std::string>& absence) {
  std::unique_lock lock(mutex_);
  const bool is_change = std::exchange(absence_, absence).has_value() != absence.has_value();
  if (absence) idle_.clear();
  lock.unlock();
  if (is_change) listener.change(absence);
}

}  // namespace hitscan::store::postgres
