#include "store/postgres/postgres_store.h"

#include <fmt/format.h>

#include <mutex>
#include <utility>

#include "store/postgres/schema.h"
#include "store/postgres/tables.h"

namespace hitscan::store::postgres {
namespace {

constexpr const char* begin_edit = "BEGIN ISOLATION LEVEL READ COMMITTED";

constexpr std::string_view cannot_read = "the database cannot be read";
constexpr std::string_view cannot_store = "the edit could not be stored in the database";

/// Returns what `work` does, and turns what goes wrong in the database into a caller's `Failure`.
template <class Work>
auto or_fail(std::string_view outcome, const Work& work) try {
  return work();
} catch (const Error& error) {
  throw Failure(
      error.is_disk_full() ? Failure::Code::resource_exhausted : Failure::Code::unavailable,
      fmt::format("{}: {}", outcome, error.what()), Failure::Blame::server);
} catch (const Damage& damage) {
  throw Failure(Failure::Code::internal, fmt::format("the database is damaged: {}", damage.what()),
                Failure::Blame::server);
}

void commit_edits(ConnectionPool::Session& session) {
  or_fail(
      "the database did not confirm the commit, so the edit is there whole or not at all; to send "
      "it again safely, set expected_revision",
      [&] { session.commit(); });
}

class PostgresTurn final : public SharedStore::Turn {
 public:
  PostgresTurn(ConnectionPool& pool, const std::string& scene,
               const CancellationCheck& check_cancelled)
      : session_(pool, ConnectionPool::Work::editing, check_cancelled) {
    session_.run_script(begin_edit);
    head_ = lock_head(session_, scene);
  }

  [[nodiscard]] Version version() const override { return head_.version; }
  [[nodiscard]] SceneOptions options() const override { return head_.options; }
  [[nodiscard]] Revision highest_removed() const override { return head_.highest_removed; }

  SharedStore::Delta since(Version known) override {
    return or_fail(cannot_store,
                   [&] { return read_since(session_, head_, known, never_cancelled); });
  }

  Version commit(const Change& change, Version parent) override {
    const Version version =
        or_fail(cannot_store, [&] { return write(session_, head_, change, parent); });
    commit_edits(session_);
    return version;
  }

 private:
  ConnectionPool::Session session_;
  Head head_;
};

class PostgresStore final : public SharedStore {
 public:
  PostgresStore(const std::string& url, OnAbsence on_absence) : pool_(url) {
    Connection first = pool_.open(unhurried_);
    migrate(first, IfMissing::create, unhurried_);
    // A dump of an older format may be restored under a running server. Tables that are missing
    // then are about to come back.
    const auto migrate_again = [](Connection& connection,
                                  const CancellationCheck& check_cancelled) {
      migrate(connection, IfMissing::fail, check_cancelled);
    };
    pool_.listen({.prepare = migrate_again,
                  .notice = std::bind_front(&PostgresStore::notice, this),
                  .heartbeat = std::bind_front(&PostgresStore::heartbeat, this),
                  .change = std::move(on_absence)});
  }

  Listing list() override { return reading(unhurried_, read_listing); }

  StoredScene load(const std::string& scene) override {
    return since(scene, {}, unhurried_, unhurried_).arrays.build(unhurried_);
  }

  void commit(std::span<const Change> changes) override {
    or_fail(cannot_store, [&] {
      ConnectionPool::Session session(pool_, ConnectionPool::Work::editing, unhurried_);
      session.run_script(begin_edit);
      for (const Change& change : changes) {
        const Head head = lock_head(session, change.scene);
        write(session, head, change, head.version);
      }
      commit_edits(session);
    });
  }

  Delta since(const std::string& scene, Version known, const CancellationCheck& check_cancelled,
              const CancellationCheck& check_memory) override {
    return reading(check_cancelled, [&](ConnectionPool::Session& session) {
      session.run_script("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
      Delta news = read_since(session, read_head(session, scene), known, check_memory);
      session.commit();
      return news;
    });
  }

  std::unique_ptr<Turn> take_turn(const std::string& scene,
                                  const CancellationCheck& check_cancelled) override {
    return or_fail(cannot_store,
                   [&] { return std::make_unique<PostgresTurn>(pool_, scene, check_cancelled); });
  }

  ScenePage page(const std::string& after, std::size_t count,
                 const CancellationCheck& check_cancelled) override {
    return reading(check_cancelled, [&](ConnectionPool::Session& session) {
      return read_page(session, after, count);
    });
  }

  void watch(Watcher watcher) override {
    const std::scoped_lock lock(mutex_);
    watcher_ = std::move(watcher);
  }

  [[nodiscard]] bool is_away() const override { return pool_.is_away(); }

 private:
  template <class Read>
  std::invoke_result_t<Read, ConnectionPool::Session&> reading(
      const CancellationCheck& check_cancelled, Read read) {
    return or_fail(cannot_read, [&] {
      ConnectionPool::Session session(pool_, ConnectionPool::Work::reading, check_cancelled);
      return read(session);
    });
  }

  void notice(std::string_view payload) {
    const std::scoped_lock lock(mutex_);
    if (watcher_.hear) read_notice(payload, watcher_.hear);
  }

  void heartbeat(Connection& connection, const CancellationCheck& check_cancelled) {
    std::unique_lock lock(mutex_);
    const std::vector scenes = watcher_.scenes ? watcher_.scenes() : std::vector<std::string>();
    lock.unlock();
    read_versions(connection, scenes, check_cancelled,
                  [&](const std::string& scene, Version version) {
                    const std::scoped_lock relock(mutex_);
                    if (watcher_.hear) watcher_.hear(scene, version);
                  });
  }

  const CancellationCheck unhurried_ = never_cancelled;
  std::mutex mutex_;
  Watcher watcher_;
  ConnectionPool pool_;  // Last, so that its thread ends first.
};

}  // namespace
}  // namespace hitscan::store::postgres

namespace hitscan {

std::unique_ptr<SharedStore> open_postgres_store(const std::string& url, OnAbsence on_absence) try {
  store::postgres::Connection::check_url(url);
  return std::make_unique<store::postgres::PostgresStore>(url, std::move(on_absence));
} catch (const store::postgres::Error& error) {
  throw std::runtime_error(fmt::format("cannot use the database: {}", error.what()));
}

}  // namespace hitscan
