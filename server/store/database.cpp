#include "store/database.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <cerrno>
#include <system_error>

#include "core/overloaded.h"
#include "store/damage.h"

namespace hitscan::store {
namespace {

/// How long to wait for another program, such as a backup, to release a lock.
constexpr int lock_wait_ms = 2000;

int primary(int code) { return code & 0xff; }

/// Returns the result code of `call`, or throws if it is that of a failure.
template <class Call>
int checked(sqlite3* const& connection, const Call& call) {
  errno = 0;  // `sqlite3_system_errno` is not set by a failed COMMIT.
  const int code = call();
  if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return code;
  const bool is_from_system = primary(code) == SQLITE_IOERR || primary(code) == SQLITE_CANTOPEN;
  const int system_code = is_from_system ? errno : 0;
  std::string message = sqlite3_errmsg(connection);
  // The statements are fixed, so a plain error means that the schema has changed.
  if (primary(code) == SQLITE_CORRUPT || code == SQLITE_ERROR) throw Damage(message);
  if (code == SQLITE_IOERR_WRITE) message += " in a write";
  if (code == SQLITE_IOERR_FSYNC) message += " in a sync";
  if (system_code != 0) message += ": " + std::generic_category().message(system_code);
  throw DatabaseError(code, system_code, message);
}

std::string uri_of(const std::filesystem::path& file, Database::OpenMode access) {
  std::string uri = "file://";
  for (const unsigned char byte : file.string()) {
    uri += byte == '/' ? "/" : fmt::format("%{:02x}", byte);
  }
  if (access == Database::OpenMode::create) return uri + "?mode=rwc";
  if (access == Database::OpenMode::write) return uri + "?mode=rw";
  // A plain reader would make a log and its index. An immutable one does not, but is blind to a
  // log that is there; that takes exclusive mode, which keeps the index in memory.
  return uri + (exists(log_of(file)) ? "?mode=ro&vfs=unix-none" : "?mode=ro&immutable=1");
}

}  // namespace

DatabaseError::DatabaseError(int code, int system_code, const std::string& message)
    : std::runtime_error(message), code_(code), system_code_(system_code) {}

DatabaseError DatabaseError::disk_full() { return {SQLITE_FULL, 0, sqlite3_errstr(SQLITE_FULL)}; }

bool DatabaseError::is_disk_full() const {
  return code_ == SQLITE_FULL || system_code_ == ENOSPC || system_code_ == EDQUOT;
}

bool DatabaseError::is_failed_write() const {
  return code_ == SQLITE_FULL || code_ == SQLITE_IOERR_WRITE;
}

bool DatabaseError::is_no_database() const { return code_ == SQLITE_NOTADB; }

Rows::Rows(sqlite3_stmt* statement) : statement_(statement, sqlite3_reset) {}

bool Rows::next() {
  sqlite3_stmt* const statement = statement_.get();
  return checked(sqlite3_db_handle(statement), [&] { return sqlite3_step(statement); }) ==
         SQLITE_ROW;
}

std::int64_t Rows::integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

std::string_view Rows::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  if (data == nullptr) return "";
  return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

Statement::Statement(sqlite3_stmt* statement) : statement_(statement, sqlite3_finalize) {}

Rows Statement::rows(Arguments arguments) {
  sqlite3_stmt* const statement = statement_.get();
  int place = 0;
  const Overloaded bind{
      [&](std::int64_t number) { return sqlite3_bind_int64(statement, ++place, number); },
      [&](std::string_view bytes) {
        // A null pointer would bind NULL.
        return sqlite3_bind_blob64(statement, ++place, bytes.empty() ? "" : bytes.data(),
                                   bytes.size(), SQLITE_STATIC);
      }};
  for (const auto& argument : arguments) {
    checked(sqlite3_db_handle(statement), [&] { return std::visit(bind, argument); });
  }
  return Rows(statement);
}

void Statement::run(Arguments arguments) { rows(arguments).next(); }

std::int64_t Statement::integer(Arguments arguments) {
  Rows found = rows(arguments);
  return found.next() ? found.integer(0) : 0;
}

Database::Database(const std::filesystem::path& file, OpenMode access)
    : connection_(nullptr, sqlite3_close_v2) {
  constexpr int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI |
                        SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_EXRESCODE;
  const std::string uri = uri_of(file, access);
  sqlite3* connection = nullptr;
  checked(connection, [&] {
    const int code = sqlite3_open_v2(uri.c_str(), &connection, flags, nullptr);
    connection_.reset(connection);
    return code;
  });
  sqlite3_busy_timeout(connection, lock_wait_ms);
  if (access == OpenMode::inspect) {
    sqlite3_db_config(connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    execute("PRAGMA locking_mode = EXCLUSIVE");
  } else if (sqlite3_db_readonly(connection, "main") == 1) {
    throw DatabaseError(SQLITE_READONLY, 0, "it may be read, but not written");
  }
}

Statement Database::prepare(const char* sql) {
  sqlite3_stmt* statement = nullptr;
  checked(connection_.get(),
          [&] { return sqlite3_prepare_v2(connection_.get(), sql, -1, &statement, nullptr); });
  return Statement(statement);
}

void Database::execute(const char* sql) {
  checked(connection_.get(),
          [&] { return sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr); });
}

void Database::roll_back() noexcept {
  sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

void Database::empty_log() noexcept {
  sqlite3_wal_checkpoint_v2(connection_.get(), nullptr, SQLITE_CHECKPOINT_TRUNCATE, nullptr,
                            nullptr);
}

}  // namespace hitscan::store
