#include "store/sqlite_store.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <optional>
#include <tuple>
#include <utility>

#include "store/damage.h"
#include "store/data_folder.h"
#include "store/scene_records.h"

namespace hitscan::store {
namespace {

/// "Hits", in the file's header.
constexpr std::int64_t application_id = 0x48697473;
/// The records of each earlier format are valid in this one.
constexpr std::int64_t format_version = 2;

constexpr const char* database_name = "scenes.db";
constexpr const char* mark_name = "scenes.db-commits";

/// The log keeps this much of the disk, so that a scene can be deleted from a full one. It is twice
/// what the log reaches between SQLite's checkpoints.
constexpr std::int64_t log_reserve = 8 << 20;

/// Each record that is erased writes a page of the table and one of its index, at most.
constexpr std::int64_t records_within_reserve = 512;

constexpr const char* settings =
    "PRAGMA synchronous = FULL;"
    "PRAGMA journal_mode = WAL;"
    // Cuts the log back to 16 MiB after a large upload.
    "PRAGMA journal_size_limit = 16777216;"
    // Debian's default overwrites what is deleted, so that a delete needs as much room as it frees.
    "PRAGMA secure_delete = OFF;"
    // The data folder may be the only one that can be written.
    "PRAGMA temp_store = MEMORY;"
    // The first read makes the log.
    "PRAGMA user_version;";

/// Under another name until it is whole, so that a crash cannot leave half a store.
void create(const DataFolder& folder) {
  const std::filesystem::path draft = folder.path() / "scenes.db-draft";
  std::filesystem::remove(draft);
  {
    Database database(draft, Database::OpenMode::create);
    database.execute(fmt::format("PRAGMA journal_mode = OFF; PRAGMA synchronous = FULL; BEGIN;"
                                 "PRAGMA application_id = {}; PRAGMA user_version = {}",
                                 application_id, format_version)
                         .c_str());
    SceneRecords::create(database);
    database.execute("COMMIT");
  }
  // SQLite gives its log the same permissions.
  permissions(draft, std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
  std::filesystem::rename(draft, folder.path() / database_name);
  folder.sync();
}

bool is_hitscan_store(Database& database) try {
  return database.prepare("PRAGMA application_id").integer() == application_id;
} catch (const DatabaseError& error) {
  if (error.is_no_database()) return false;
  throw;
}

void check_format(Database& database) {
  if (!is_hitscan_store(database)) {
    throw std::runtime_error(fmt::format("{} is not a Hitscan store", database_name));
  }
  const std::int64_t version = database.prepare("PRAGMA user_version").integer();
  if (version > format_version) {
    throw std::runtime_error(
        fmt::format("it has format {}, and this server reads up to format {}; use a newer Hitscan",
                    version, format_version));
  }
}

/// Finds what no record's checksum covers, such as a page that is both free and in use.
void check_pages(Database& database) {
  Statement check = database.prepare("PRAGMA integrity_check(1)");
  Rows report = check.rows();
  if (report.next() && report.bytes(0) == "ok") return;
  const std::string_view lines = report.bytes(0);
  throw Damage(std::string(lines.substr(lines.rfind('\n') + 1)));
}

void inspect(const std::filesystem::path& file, std::uint64_t least_commit_count) {
  // SQLite would take this for a new database, and delete its log.
  if (file_size(file) == 0) throw Damage(fmt::format("{} is empty", database_name));
  Database database(file, Database::OpenMode::inspect);
  check_format(database);
  check_pages(database);
  SceneRecords records(database);
  records.verify();
  if (const std::uint64_t count = records.commit_count(); count < least_commit_count) {
    throw Damage(fmt::format("it has only {} of its {} commits (to accept the loss, delete {})",
                             count, least_commit_count, mark_name));
  }
}

/// The folder's database, once it is known to be sound.
Database open_database(const DataFolder& folder) {
  const std::filesystem::path file = folder.path() / database_name;
  const std::uint64_t least_commit_count = CommitMark::read(folder.path() / mark_name);
  if (exists(file)) {
    inspect(file, least_commit_count);
  } else if (least_commit_count > 0 || exists(log_of(file))) {
    throw Damage(fmt::format("{0} is missing (to start afresh, delete {0}-*)", database_name));
  } else {
    create(folder);
  }
  Database database(file, Database::OpenMode::write);
  database.execute(settings);
  if (database.prepare("PRAGMA user_version").integer() < format_version) {
    database.execute(fmt::format("PRAGMA user_version = {}", format_version).c_str());
  }
  return database;
}

class SqliteStore final : public Store {
 public:
  explicit SqliteStore(const std::filesystem::path& folder)
      : folder_(folder),
        database_(open_database(folder_)),
        database_size_(database_.prepare(
            "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()")),
        records_(database_),
        mark_(folder_.path() / mark_name),
        files_{FileIdentity(folder_.path() / database_name),
               FileIdentity(log_of(folder_.path() / database_name))} {
    database_file_.emplace(folder_.path() / database_name, O_WRONLY);
    log_file_.emplace(log_of(folder_.path() / database_name), O_WRONLY);
    std::ignore = log_file_->preallocate(log_reserve);
    erase_removed_records();
  }

  ~SqliteStore() override {
    if (is_in_doubt_) clean_log();
  }

  Listing list() override {
    const std::scoped_lock lock(mutex_);
    return records_.list();
  }

  StoredScene load(const std::string& scene) override {
    std::unique_lock lock(mutex_);
    SceneArrays arrays = records_.read(scene);
    lock.unlock();
    return std::move(arrays).build(never_cancelled);
  }

  void commit(std::span<const Change> changes) override {
    const std::scoped_lock lock(mutex_);
    const auto is_removal = [](const Change& change) { return change.edit == nullptr; };
    try {
      if (std::ranges::all_of(changes, is_removal)) empty_log();
      write(changes);
    } catch (const DatabaseError& error) {
      clean_log();
      throw refusal(
          error.is_disk_full() ? Failure::Code::resource_exhausted : Failure::Code::unavailable,
          error.what());
    } catch (const Damage& damage) {
      throw refusal(Failure::Code::unavailable,
                    fmt::format("the store is damaged: {}", damage.what()));
    }
    if (std::ranges::any_of(changes, is_removal)) erase_removed_records();
  }

 private:
  void write(std::span<const Change> changes) {
    std::uint64_t commit_count = 0;
    transact([&] { commit_count = records_.write(changes); });
    mark_.raise(commit_count);
  }

  template <class Work>
  void transact(const Work& work) try {
    for (const FileIdentity& file : files_) file.require_in_place();
    database_.execute("BEGIN IMMEDIATE");
    work();
    // A log that the database has no room to take in could never be emptied.
    if (!database_file_->preallocate(database_size_.integer())) throw DatabaseError::disk_full();
    try {
      database_.execute("COMMIT");
    } catch (const DatabaseError& error) {
      is_in_doubt_ |= !error.is_failed_write();
      throw;
    }
    is_in_doubt_ = false;
  } catch (...) {
    database_.roll_back();
    throw;
  }

  /// Removes what a failed commit left in the log, and gives back the room that it took.
  void clean_log() noexcept {
    // Each frame's checksum continues that of the one before. So an empty commit, which takes the
    // place of the failed one's first frame, voids them all.
    try {
      if (is_in_doubt_) write({});
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the doubt remains.
    }
    empty_log();
  }

  void empty_log() noexcept {
    database_.empty_log();
    std::ignore = log_file_->preallocate(log_reserve);
  }

  /// All at once, or on a full disk a few at a time. What a failure leaves is erased with the next
  /// removal, or at the next start.
  void erase_removed_records() noexcept {
    for (const std::int64_t max_count : {INT64_MAX, records_within_reserve}) {
      try {
        while (records_.has_removed_records()) {
          transact([&] { records_.erase_removed_records(max_count); });
        }
      } catch (const std::exception&) {
        clean_log();
      }
    }
  }

  [[nodiscard]] Failure refusal(Failure::Code code, std::string_view cause) const {
    return {code,
            fmt::format("the edit could not be stored: {}{}", cause,
                        is_in_doubt_ ? "; it may yet appear, whole, if the server restarts "
                                       "before the disk works again"
                                     : ""),
            Failure::Blame::server};
  }

  std::mutex mutex_;
  DataFolder folder_;
  /// They outlive the database, since to close one would release SQLite's locks on its file.
  std::optional<Descriptor> database_file_;
  std::optional<Descriptor> log_file_;
  Database database_;
  Statement database_size_;
  SceneRecords records_;
  CommitMark mark_;
  /// SQLite would go on writing to these if they were removed, and all of it would be lost.
  std::array<FileIdentity, 2> files_;
  /// Whether the log may end with a commit that was written whole but failed, as when its sync
  /// did. This connection does not see it, but recovery after a crash would.
  bool is_in_doubt_ = false;
};

}  // namespace
}  // namespace hitscan::store

namespace hitscan {

std::unique_ptr<Store> open_sqlite_store(const std::filesystem::path& folder) try {
  return std::make_unique<store::SqliteStore>(folder);
} catch (const store::Damage& damage) {
  throw std::runtime_error(
      fmt::format("the store in {} is damaged: {}. It is left as it is; restore a backup",
                  folder.string(), damage.what()));
} catch (const std::runtime_error& error) {
  throw std::runtime_error(
      fmt::format("cannot use the store in {}: {}", folder.string(), error.what()));
}

}  // namespace hitscan
