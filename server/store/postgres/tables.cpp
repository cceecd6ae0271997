#include "store/postgres/tables.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <zlib.h>

#include <array>
#include <charconv>

namespace hitscan::store::postgres {
namespace {

/// Step n takes the tables from format n to n + 1. A step never changes once it is released.
constexpr std::array migrations{
    "CREATE TABLE hitscan_store (format bigint NOT NULL, highest_removed bigint NOT NULL);"
    "INSERT INTO hitscan_store VALUES (0, 0);"
    "CREATE TABLE hitscan_scenes ("
    "  name bytea PRIMARY KEY, number bigint GENERATED ALWAYS AS IDENTITY,"
    "  revision bigint NOT NULL, horizon bigint NOT NULL, summary bytea NOT NULL);"
    "CREATE TABLE hitscan_records ("
    "  scene bigint, kind bigint, id bytea, part bigint, revision bigint NOT NULL, body bytea,"
    "  PRIMARY KEY (scene, kind, id, part));"
    "CREATE INDEX hitscan_changes ON hitscan_records (scene, revision);"
    // Doubles hardly compress, and trying takes longer than writing them.
    "ALTER TABLE hitscan_records ALTER body SET STORAGE EXTERNAL"};

/// Advisory locks are numbered for the whole database, so the high half of each is "Hits".
constexpr std::int64_t lock_of_tables = 0x48697473'00000000;

/// A deleted record stays, without its body, for one to two times this many revisions. A replica
/// that is farther behind reads the whole scene.
constexpr Revision tombstone_life = 1024;

constexpr std::size_t batch_bytes = 2 << 20;

std::int64_t number_of(Kind kind) { return static_cast<std::int64_t>(kind); }

void lock(Link::Session& session, std::int64_t number) {
  session.run("SELECT pg_advisory_xact_lock($1)", {number});
}

/// Puts records many to a statement.
class Batch {
 public:
  Batch(Link::Session& session, const Head& head) : session_(session), head_(head) {}

  void put(const Key& key, std::string body) {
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
        {head_.number, head_.revision, std::exchange(kinds_, {}), std::exchange(ids_, {}),
         std::exchange(parts_, {}), std::exchange(bodies_, {})});
  }

 private:
  Link::Session& session_;
  const Head& head_;
  std::vector<std::int64_t> kinds_;
  std::vector<std::string> ids_;
  std::vector<std::int64_t> parts_;
  std::vector<std::string> bodies_;
  std::size_t bytes_ = 0;
};

/// Leaves a tombstone for each of `ids` that is there: its first part, without a body.
void erase(Link::Session& session, const Head& head, Kind kind,
           const std::vector<std::string>& ids) {
  if (ids.empty()) return;
  session.run(
      "WITH later_parts AS ("
      "  DELETE FROM hitscan_records WHERE scene = $1 AND kind = $2 AND id = ANY($3) AND part > 0)"
      "UPDATE hitscan_records SET body = NULL, revision = $4"
      "  WHERE scene = $1 AND kind = $2 AND id = ANY($3) AND part = 0 AND body IS NOT NULL",
      {head.number, number_of(kind), ids, head.revision});
}

void clear(Link::Session& session, const Head& head) {
  session.run("DELETE FROM hitscan_records WHERE scene = $1", {head.number});
}

void write_records(Link::Session& session, Head& head, const Edit& edit) {
  // Names every member, so that a new one does not compile until it is stored.
  const auto& [clears, delete_objects, delete_meshes, put_meshes, put_objects] = edit;
  if (clears) {
    clear(session, head);
    head.horizon = head.revision;
  }
  std::vector<std::string> old_meshes = delete_meshes;
  for (const NamedMesh& named : put_meshes) old_meshes.push_back(named.id);
  erase(session, head, Kind::object, delete_objects);
  erase(session, head, Kind::mesh_part, old_meshes);

  Batch batch(session, head);
  for (const NamedMesh& named : put_meshes) {
    encode(named.mesh->arrays(), [&](std::int64_t part, const std::string& body) {
      batch.put({Kind::mesh_part, named.id, part}, body);
    });
  }
  for (const Object& object : put_objects) batch.put({Kind::object, object.id}, encode(object));
  batch.flush();
}

void remove_old_tombstones(Link::Session& session, Head& head) {
  if (head.revision % tombstone_life != 0) return;
  session.run(
      "WITH removed AS ("
      "  DELETE FROM hitscan_records"
      "  WHERE scene = $1 AND revision > $2 - $3 AND revision <= $2 AND body IS NULL"
      "  RETURNING revision)"
      "SELECT max(revision) FROM removed",
      {head.number, head.revision - tombstone_life, tombstone_life},
      [&](const Row& row) { head.horizon = std::max<Revision>(head.horizon, row.integer(0)); });
}

}  // namespace

void migrate(Link::Session& session) {
  session.run_script("BEGIN ISOLATION LEVEL READ COMMITTED");
  lock(session, lock_of_tables);
  bool has_tables = false;
  session.run(
      "SELECT FROM pg_tables"
      "  WHERE tablename = 'hitscan_store' AND schemaname = ANY(current_schemas(false))",
      {}, [&](const Row& /*row*/) { has_tables = true; });
  std::size_t format = 0;
  if (has_tables) {
    session.run("SELECT format FROM hitscan_store", {},
                [&](const Row& row) { format = row.integer(0); });
  }
  if (format > migrations.size()) {
    throw Error(fmt::format(
        "its tables have format {}, and this server reads up to format {}; use a newer Hitscan",
        format, migrations.size()));
  }
  for (; format < migrations.size(); ++format) {
    session.run_script(migrations[format]);
    session.run("UPDATE hitscan_store SET format = $1", {format + 1});
  }
  session.commit();
}

Head read_head(Link::Session& session, std::string_view scene) {
  Head head;
  session.run(
      "SELECT number, revision, horizon, highest_removed"
      "  FROM hitscan_store LEFT JOIN hitscan_scenes ON name = $1",
      {scene}, [&](const Row& row) {
        const auto revision = [&](int column) {
          return static_cast<Revision>(row.integer(column));
        };
        head = {row.integer(0), revision(1), revision(2), revision(3)};
      });
  return head;
}

Head lock_head(Link::Session& session, std::string_view scene) {
  // A scene that is yet to be made has no row to lock. Two that share a number only take turns.
  lock(session, lock_of_tables + 1 +
                    static_cast<std::int64_t>(
                        crc32_z(0, reinterpret_cast<const Bytef*>(scene.data()), scene.size())));
  return read_head(session, scene);
}

SharedStore::News read_since(Link::Session& session, const Head& head, Revision known,
                             const Checkpoint& check_memory) {
  using enum SharedStore::Extent;
  SharedStore::News news{known >= head.horizon && known <= head.revision ? changes : whole, {}};
  if (head.number == 0) news.extent = missing;
  news.arrays.revision = head.number == 0 ? head.highest_removed : head.revision;
  if (news.extent == missing || known == head.revision) return news;

  std::size_t unchecked_bytes = 0;
  session.run(
      "SELECT kind, id, part, body FROM hitscan_records WHERE scene = $1 AND revision > $2"
      "  ORDER BY kind, id, part",
      {head.number, news.extent == changes ? known : 0}, [&](const Row& row) {
        const Key key{static_cast<Kind>(row.integer(0)), row.bytes(1), row.integer(2)};
        if (row.is_null(3)) return news.arrays.erase(key);
        news.arrays.put(key, row.bytes(3));
        unchecked_bytes += row.bytes(3).size() + Scene::entry_bytes;
        if (unchecked_bytes < batch_bytes) return;
        unchecked_bytes = 0;
        check_memory();
      });
  return news;
}

void write(Link::Session& session, Head head, const Change& change) {
  if (change.edit == nullptr) {
    clear(session, head);
    session.run("DELETE FROM hitscan_scenes WHERE name = $1", {change.scene});
    session.run("UPDATE hitscan_store SET highest_removed = greatest(highest_removed, $1, $2)",
                {head.revision, change.revision});
  } else {
    head.revision = change.revision;
    if (head.number == 0) {
      head.horizon = head.revision;
      session.run(
          "INSERT INTO hitscan_scenes (name, revision, horizon, summary) VALUES ($1, 0, 0, '')"
          "  RETURNING number",
          {change.scene}, [&](const Row& row) { head.number = row.integer(0); });
    }
    write_records(session, head, *change.edit);
    remove_old_tombstones(session, head);
    session.run(
        "UPDATE hitscan_scenes SET revision = $2, horizon = $3, summary = $4 WHERE name = $1",
        {change.scene, head.revision, head.horizon,
         encode(summary_of(head.revision, change.result != nullptr ? *change.result : Scene()))});
  }
  session.run("SELECT pg_notify('hitscan', $1 || ' ' || encode($2, 'hex'))",
              {change.revision, change.scene});
}

ScenePage read_page(Link::Session& session, const std::string& after, std::size_t count) {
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

Store::Listing read_listing(Link::Session& session) {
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

void read_revisions(Connection& connection, const std::vector<std::string>& scenes,
                    const Checkpoint& checkpoint, const Hear& hear) {
  connection.run(
      "SELECT name, revision FROM unnest($1) AS held (name) LEFT JOIN hitscan_scenes USING (name)",
      {scenes}, checkpoint,
      [&](const Row& row) { hear(std::string(row.bytes(0)), row.integer(1)); });
}

void read_notice(std::string_view payload, const Hear& hear) {
  Revision revision = 0;
  const auto [space, error] = std::from_chars(payload.begin(), payload.end(), revision);
  if (error != std::errc() || space == payload.end()) return;
  hear(absl::HexStringToBytes(std::string(space + 1, payload.end())), revision);
}

}  // namespace hitscan::store::postgres
