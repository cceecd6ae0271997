#include "store/postgres/tables.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <zlib.h>

#include <random>

#include "compat/abseil.h"
#include "store/postgres/schema.h"

namespace hitscan::store::postgres {
namespace {

/// Commits, and deleted records without their bodies, stay for one to two times this many
/// revisions. A replica that is farther behind reads the whole scene.
constexpr Revision history_length = 1024;

constexpr std::size_t batch_bytes = 2 << 20;

std::int64_t number_of(RecordKind kind) { return static_cast<std::int64_t>(kind); }

/// Never 0. A sequence would not do: a restore sets it back, and logical replication leaves it out.
std::int64_t random_id() {
  thread_local std::random_device device;
  return std::uniform_int_distribution<std::int64_t>(1)(device);
}

Version version_at(const Row& row, int column) {
  return {static_cast<Revision>(row.integer(column)), row.integer(column + 1)};
}

/// Puts records many to a statement.
class InsertBatch {
 public:
  InsertBatch(ConnectionPool::Session& session, const Head& head)
      : session_(session), head_(head) {}

  void put(const RecordKey& key, std::string body) {
    bytes_ += key.id.size() + body.size() + 64;
    kinds_.push_back(number_of(key.kind));
    ids_.emplace_back(key.id);
    parts_.push_back(key.part);
    bodies_.push_back(std::move(body));
    if (bytes_ >= batch_bytes) flush();
  }

  void flush() {
    if (std::exchange(bytes_, 0) == 0) return;
    session_.run(
        "INSERT INTO hitscan_records (scene, revision, kind, id, part, body)"
        "  SELECT $1, $2, * FROM unnest($3, $4, $5, $6)"
        "  ON CONFLICT (scene, kind, id, part)"
        "  DO UPDATE SET revision = excluded.revision, body = excluded.body",
        {head_.number, head_.version.revision, std::exchange(kinds_, {}), std::exchange(ids_, {}),
         std::exchange(parts_, {}), std::exchange(bodies_, {})});
  }

 private:
  ConnectionPool::Session& session_;
  const Head& head_;
  std::vector<std::int64_t> kinds_;
  std::vector<std::string> ids_;
  std::vector<std::int64_t> parts_;
  std::vector<std::string> bodies_;
  std::size_t bytes_ = 0;
};

/// Leaves a tombstone for each of `ids` that is there: its first part, without a body.
void erase(ConnectionPool::Session& session, const Head& head, RecordKind kind,
           const std::vector<std::string>& ids) {
  if (ids.empty()) return;
  session.run(
      "WITH later_parts AS ("
      "  DELETE FROM hitscan_records WHERE scene = $1 AND kind = $2 AND id = ANY($3) AND part > 0)"
      "UPDATE hitscan_records SET body = NULL, revision = $4"
      "  WHERE scene = $1 AND kind = $2 AND id = ANY($3) AND part = 0 AND body IS NOT NULL",
      {head.number, number_of(kind), ids, head.version.revision});
}

/// This leaves no tombstones, so no earlier commit can be caught up from.
void clear(ConnectionPool::Session& session, const Head& head) {
  session.run(
      "WITH commits AS (DELETE FROM hitscan_commits WHERE scene = $1)"
      "DELETE FROM hitscan_records WHERE scene = $1",
      {head.number});
}

void write_records(ConnectionPool::Session& session, const Head& head, const Edit& edit) {
  // Names every member, so that a new one does not compile until it is stored.
  const auto& [clears, delete_objects, delete_meshes, put_meshes, put_objects, options] = edit;
  if (clears) clear(session, head);
  std::vector<std::string> old_meshes = delete_meshes;
  for (const NamedMesh& named : put_meshes) old_meshes.push_back(named.id);
  erase(session, head, RecordKind::object, delete_objects);
  erase(session, head, RecordKind::mesh_part, old_meshes);

  InsertBatch batch(session, head);
  for (const NamedMesh& named : put_meshes) {
    encode(named.mesh->arrays(), [&](std::int64_t part, const std::string& body) {
      batch.put({RecordKind::mesh_part, named.id, part}, body);
    });
  }
  for (const Object& object : put_objects)
    batch.put({RecordKind::object, object.id}, encode(object));
  if (options) batch.put({RecordKind::options}, encode(*options));
  batch.flush();
}

void remove_old_history(ConnectionPool::Session& session, const Head& head) {
  if (head.version.revision % history_length != 0) return;
  session.run(
      "WITH commits AS (DELETE FROM hitscan_commits WHERE scene = $1 AND revision < $2)"
      "DELETE FROM hitscan_records"
      "  WHERE scene = $1 AND revision > $2 - $3 AND revision <= $2 AND body IS NULL",
      {head.number, head.version.revision - history_length, history_length});
}

void move_head(ConnectionPool::Session& session, const Head& head, const Change& change,
               Version parent) {
  const auto [revision, commit_id] = head.version;
  bool has_moved = false;
  session.run(
      "WITH moved AS ("
      "  UPDATE hitscan_scenes SET revision = $2, commit_id = $3, summary = $4"
      "  WHERE name = $1 AND commit_id = $5 RETURNING number)"
      "INSERT INTO hitscan_commits SELECT number, $2, $3 FROM moved RETURNING true",
      {change.scene, revision, commit_id,
       encode(summary_of(revision, change.result != nullptr ? *change.result : Scene())),
       parent.commit_id},
      [&](const Row& /*row*/) { has_moved = true; });
  if (has_moved) return;
  throw Failure(Failure::Code::aborted,
                fmt::format("the edit was built on a revision {} of scene \"{}\" that is not the "
                            "database's; send it again",
                            parent.revision, change.scene));
}

bool is_ancestor(ConnectionPool::Session& session, const Head& head, Version known) {
  bool is_found = false;
  session.run("SELECT FROM hitscan_commits WHERE scene = $1 AND revision = $2 AND id = $3",
              {head.number, known.revision, known.commit_id},
              [&](const Row& /*row*/) { is_found = true; });
  return is_found;
}

}  // namespace

Head read_head(ConnectionPool::Session& session, std::string_view scene) {
  static const std::string query = fmt::format(
      "SELECT number, revision, commit_id, highest_removed, format, {}, summary"
      "  FROM hitscan_store LEFT JOIN hitscan_scenes ON name = $1",
      is_restored);
  Head head;
  TablesState state;
  session.run(query.c_str(), {scene}, [&](const Row& row) {
    head = {row.integer(0), version_at(row, 1), static_cast<Revision>(row.integer(3))};
    state = {row.integer(4), row.integer(5) != 0};
    if (!row.is_null(6)) head.options = decode_summary(0, row.bytes(6)).options;
  });
  state.require_usable();
  return head;
}

Head lock_head(ConnectionPool::Session& session, std::string_view scene) {
  // A scene that is yet to be made has no row to lock. Two that share a number only take turns.
  const auto number = static_cast<std::int64_t>(
      crc32_z(0, reinterpret_cast<const Bytef*>(scene.data()), scene.size()));
  session.run("SELECT pg_advisory_xact_lock($1)", {lock_of_tables + 1 + number});
  return read_head(session, scene);
}

SharedStore::Delta read_since(ConnectionPool::Session& session, const Head& head, Version known,
                              const CancellationCheck& check_memory) {
  using enum SharedStore::Scope;
  if (head.number == 0) return {missing, {head.highest_removed}};
  if (known == head.version) return {changes, known};
  SharedStore::Delta news{is_ancestor(session, head, known) ? changes : whole, head.version};
  news.arrays.revision = head.version.revision;

  std::size_t unchecked_bytes = 0;
  session.run(
      "SELECT kind, id, part, body FROM hitscan_records WHERE scene = $1 AND revision > $2"
      "  ORDER BY kind, id, part",
      {head.number, news.scope == changes ? known.revision : 0}, [&](const Row& row) {
        const RecordKey key{static_cast<RecordKind>(row.integer(0)), row.bytes(1), row.integer(2)};
        if (row.is_null(3)) return news.arrays.erase(key);
        news.arrays.put(key, row.bytes(3));
        unchecked_bytes += row.bytes(3).size() + Scene::entry_bytes;
        if (unchecked_bytes < batch_bytes) return;
        unchecked_bytes = 0;
        check_memory();
      });
  return news;
}

Version write(ConnectionPool::Session& session, Head head, const Change& change, Version parent) {
  const Version version{change.revision, change.edit != nullptr ? random_id() : 0};
  if (change.edit == nullptr) {
    clear(session, head);
    session.run("DELETE FROM hitscan_scenes WHERE name = $1", {change.scene});
    session.run("UPDATE hitscan_store SET highest_removed = greatest(highest_removed, $1, $2)",
                {head.version.revision, change.revision});
  } else {
    head.version = version;
    if (head.number == 0) {
      head.number = random_id();
      session.run(
          "INSERT INTO hitscan_scenes (name, number, revision, commit_id, summary)"
          "  VALUES ($1, $2, 0, 0, '')",
          {change.scene, head.number});
    }
    write_records(session, head, *change.edit);
    remove_old_history(session, head);
    move_head(session, head, change, parent);
  }
  session.run("SELECT pg_notify('hitscan', $1 || ' ' || $2 || ' ' || encode($3, 'hex'))",
              {version.revision, version.commit_id, change.scene});
  return version;
}

ScenePage read_page(ConnectionPool::Session& session, const std::string& after, std::size_t count) {
  ScenePage page;
  session.run(
      "SELECT name, revision, summary, (SELECT count(*) FROM hitscan_scenes)"
      "  FROM hitscan_scenes WHERE name > $1 ORDER BY name LIMIT $2",
      {after, count}, [&](const Row& row) {
        page.scenes[row.bytes(0)] = decode_summary(row.integer(1), row.bytes(2));
        page.total = row.integer(3);
      });
  return page;
}

Store::Listing read_listing(ConnectionPool::Session& session) {
  Store::Listing listing;
  session.run(
      "SELECT name, greatest(revision, highest_removed)"
      "  FROM hitscan_store LEFT JOIN hitscan_scenes ON true ORDER BY name",
      {}, [&](const Row& row) {
        if (!row.is_null(0)) listing.scenes.emplace_back(row.bytes(0));
        listing.highest_revision = std::max<Revision>(listing.highest_revision, row.integer(1));
      });
  return listing;
}

void read_versions(Connection& connection, const std::vector<std::string>& scenes,
                   const CancellationCheck& check_cancelled, const Hear& hear) {
  connection.run(
      "SELECT name, revision, commit_id"
      "  FROM unnest($1) AS held (name) LEFT JOIN hitscan_scenes USING (name)",
      {scenes}, check_cancelled,
      [&](const Row& row) { hear(std::string(row.bytes(0)), version_at(row, 1)); });
}

void read_notice(std::string_view payload, const Hear& hear) {
  const std::vector<std::string> words = absl::StrSplit(std::string(payload), ' ');
  Version version;
  if (words.size() == 3 && absl::SimpleAtoi(words[0], &version.revision) &&
      absl::SimpleAtoi(words[1], &version.commit_id)) {
    hear(compat::bytes_of_hex(words[2]), version);
  }
}

}  // namespace hitscan::store::postgres
