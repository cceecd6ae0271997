#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>

struct sqlite3;
struct sqlite3_stmt;

/// As much of SQLite as the store needs. What fails throws `Damage` or `DatabaseError`.
namespace hitscan::store {

class DatabaseError : public std::runtime_error {
 public:
  /// From SQLite's extended result code, and `errno`.
  DatabaseError(int code, int system_code, const std::string& message);

  [[nodiscard]] static DatabaseError disk_full();

  [[nodiscard]] bool is_disk_full() const;
  [[nodiscard]] bool is_failed_write() const;
  [[nodiscard]] bool is_no_database() const;

 private:
  int code_;
  int system_code_;
};

/// A statement that is running.
class Rows {
 public:
  explicit Rows(sqlite3_stmt* statement);

  /// Moves to the next row, if there is one.
  bool next();

  [[nodiscard]] std::int64_t integer(int column) const;
  /// Good until the next row.
  [[nodiscard]] std::string_view bytes(int column) const;

 private:
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
};

class Statement {
 public:
  /// Bytes are bound as a blob, and must outlive the run.
  using Arguments = std::initializer_list<std::variant<std::int64_t, std::string_view>>;

  explicit Statement(sqlite3_stmt* statement);

  [[nodiscard]] Rows rows(Arguments arguments = {});
  void run(Arguments arguments = {});
  /// The first column of the first row; 0 if there is none.
  [[nodiscard]] std::int64_t integer(Arguments arguments = {});

 private:
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
};

/// A connection, for one thread at a time.
class Database {
 public:
  enum class OpenMode : std::uint8_t {
    /// Reads what is committed, and makes, changes and locks no file.
    inspect,
    write,
    create,
  };

  /// `file` is an absolute path.
  Database(const std::filesystem::path& file, OpenMode access);

  [[nodiscard]] Statement prepare(const char* sql);
  void execute(const char* sql);

  /// Ends the open transaction, if a failure has left one.
  void roll_back() noexcept;

  /// Moves what is committed from the write-ahead log to the database, and cuts the log to nothing.
  /// Where it cannot, the log stays as it is.
  void empty_log() noexcept;

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

[[nodiscard]] inline std::filesystem::path log_of(std::filesystem::path file) {
  return file += "-wal";
}

}  // namespace hitscan::store
