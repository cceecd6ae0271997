#include "store/record_table.h"

#include <fmt/format.h>
#include <zlib.h>

#include "store/damage.h"

namespace hitscan::store {
namespace {

std::int64_t number_of(RecordKind kind) { return static_cast<std::int64_t>(kind); }

std::int64_t checksum_of(std::int64_t owner, const RecordKey& key, std::string_view body) {
  const std::string numbers =
      fmt::format("{} {} {} {} ", owner, number_of(key.kind), key.part, key.id.size());
  uLong crc = 0;
  for (const std::string_view bytes : {std::string_view(numbers), key.id, body}) {
    // Given a null pointer, zlib starts afresh.
    if (bytes.empty()) continue;
    crc = crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  }
  return static_cast<std::int64_t>(crc);
}

/// The body of a row that starts with its checksum and body.
std::string_view checked_body(std::int64_t owner, const RecordKey& key, const Rows& row) {
  const std::string_view body = row.bytes(1);
  if (row.integer(0) != checksum_of(owner, key, body)) {
    throw Damage("a record does not match its checksum");
  }
  return body;
}

}  // namespace

void RecordTable::create(Database& database) {
  database.execute(
      "CREATE TABLE records ("
      "owner INTEGER NOT NULL, kind INTEGER NOT NULL, id BLOB NOT NULL, part INTEGER NOT NULL, "
      "checksum INTEGER NOT NULL, body BLOB NOT NULL, PRIMARY KEY (owner, kind, id, part))");
}

RecordTable::RecordTable(Database& database)
    : find_(database.prepare(
          "SELECT checksum, body FROM records WHERE (owner, kind, id, part) = (?, ?, ?, ?)")),
      list_(database.prepare("SELECT checksum, body, kind, id, part FROM records WHERE owner = ? "
                             "ORDER BY kind, id, part")),
      checksum_of_part_(database.prepare(
          "SELECT checksum FROM records WHERE (owner, kind, id, part) = (?, ?, ?, ?)")),
      checksum_of_parts_(database.prepare(
          "SELECT sum(checksum) FROM records WHERE (owner, kind, id) = (?, ?, ?)")),
      put_(database.prepare("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE "
                            "SET checksum = excluded.checksum, body = excluded.body")),
      erase_(database.prepare("DELETE FROM records WHERE (owner, kind, id) = (?, ?, ?)")),
      clear_(database.prepare("DELETE FROM records WHERE owner = ?")),
      erase_some_(database.prepare("DELETE FROM records WHERE rowid IN "
                                   "(SELECT rowid FROM records WHERE owner = ? LIMIT ?)")),
      has_any_(database.prepare("SELECT 1 FROM records WHERE owner = ?")) {}

std::optional<std::string> RecordTable::find(std::int64_t owner, const RecordKey& key) {
  Rows row = find_.rows({owner, number_of(key.kind), key.id, key.part});
  if (!row.next()) return std::nullopt;
  return std::string(checked_body(owner, key, row));
}

void RecordTable::for_each(const RecordSet& record_set, const Visit& visit) {
  std::uint64_t digest = 0;
  for (Rows row = list_.rows({record_set.owner}); row.next();) {
    const RecordKey key{static_cast<RecordKind>(row.integer(2)), row.bytes(3), row.integer(4)};
    visit(key, checked_body(record_set.owner, key, row));
    digest += row.integer(0);
  }
  if (digest != record_set.digest) throw Damage("a record is missing or out of date");
}

void RecordTable::put(RecordSet& record_set, const RecordKey& key, std::string_view body) {
  const std::int64_t kind = number_of(key.kind);
  const std::int64_t checksum = checksum_of(record_set.owner, key, body);
  record_set.digest +=
      checksum - checksum_of_part_.integer({record_set.owner, kind, key.id, key.part});
  put_.run({record_set.owner, kind, key.id, key.part, checksum, body});
}

void RecordTable::erase(RecordSet& record_set, RecordKind kind, std::string_view id) {
  record_set.digest -= checksum_of_parts_.integer({record_set.owner, number_of(kind), id});
  erase_.run({record_set.owner, number_of(kind), id});
}

void RecordTable::clear(RecordSet& record_set) {
  record_set.digest = 0;
  clear_.run({record_set.owner});
}

bool RecordTable::erase_some(std::int64_t owner, std::int64_t max_count) {
  erase_some_.run({owner, max_count});
  return has_any_.integer({owner}) == 0;
}

}  // namespace hitscan::store
