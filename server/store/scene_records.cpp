#include "store/scene_records.h"

#include <fmt/format.h>

#include <algorithm>

#include "records.pb.h"
#include "store/damage.h"

namespace hitscan::store {
namespace {

/// Scenes are numbered from 1.
constexpr std::int64_t owner_of_root = -1;
constexpr std::int64_t owner_of_heads = 0;

void apply(RecordTable& table, RecordSet& record_set, const Edit& edit) {
  // Names every member, so that a new one does not compile until it is stored.
  const auto& [clear, delete_objects, delete_meshes, put_meshes, put_objects, options] = edit;
  if (clear) table.clear(record_set);
  for (const std::string& id : delete_objects) table.erase(record_set, RecordKind::object, id);
  for (const std::string& id : delete_meshes) table.erase(record_set, RecordKind::mesh_part, id);
  for (const NamedMesh& named : put_meshes) {
    table.erase(record_set, RecordKind::mesh_part, named.id);
    encode(named.mesh->arrays(), [&](std::int64_t part, const std::string& body) {
      table.put(record_set, {RecordKind::mesh_part, named.id, part}, body);
    });
  }
  for (const Object& object : put_objects) {
    table.put(record_set, {RecordKind::object, object.id}, encode(object));
  }
  if (options) table.put(record_set, {RecordKind::options}, encode(*options));
}

records::Root read_root(RecordTable& table) {
  const std::optional<std::string> body = table.find(owner_of_root, {RecordKind::root});
  if (!body) throw Damage("its root record is missing");
  return parse<records::Root>(*body);
}

void put_root(RecordTable& table, const records::Root& root) {
  RecordSet record_set{owner_of_root};
  table.put(record_set, {RecordKind::root}, root.SerializeAsString());
}

std::optional<records::SceneHead> find_head(RecordTable& table, std::string_view scene) {
  const std::optional<std::string> body =
      table.find(owner_of_heads, {RecordKind::scene_head, scene});
  return body ? std::optional(parse<records::SceneHead>(*body)) : std::nullopt;
}

/// Visits a scene's meshes and objects, and returns its revision.
Revision visit_scene(RecordTable& table, const std::string& scene,
                     const RecordTable::Visit& visit) try {
  const std::optional<records::SceneHead> head = find_head(table, scene);
  if (!head) throw Damage("its head record is missing");
  table.for_each({head->number(), head->digest()}, visit);
  return head->revision();
} catch (const Damage& damage) {
  throw Damage(fmt::format("in scene \"{}\", {}", scene, damage.what()));
}

}  // namespace

void SceneRecords::create(Database& database) {
  RecordTable::create(database);
  RecordTable table(database);
  put_root(table, {});
}

void SceneRecords::verify() {
  for (const std::string& scene : list().scenes) {
    visit_scene(table_, scene, [](const RecordKey& /*key*/, std::string_view /*body*/) {});
  }
}

std::uint64_t SceneRecords::commit_count() { return read_root(table_).commit_count(); }

Store::Listing SceneRecords::list() {
  const records::Root root = read_root(table_);
  Store::Listing listing{{}, root.highest_revision()};
  table_.for_each({owner_of_heads, root.digest()},
                  [&](const RecordKey& key, std::string_view /*body*/) {
                    listing.scenes.emplace_back(key.id);
                  });
  return listing;
}

SceneArrays SceneRecords::read(const std::string& scene) {
  SceneArrays arrays;
  arrays.revision = visit_scene(table_, scene, std::bind_front(&SceneArrays::put, &arrays));
  return arrays;
}

std::uint64_t SceneRecords::write(std::span<const Change> changes) {
  records::Root root = read_root(table_);
  RecordSet heads{owner_of_heads, root.digest()};
  for (const auto& [scene, revision, edit, result] : changes) {
    records::SceneHead head = find_head(table_, scene).value_or(records::SceneHead());
    if (head.number() == 0) {
      root.set_scene_count(root.scene_count() + 1);
      head.set_number(root.scene_count());
    }
    RecordSet record_set{head.number(), head.digest()};
    if (edit != nullptr) {
      apply(table_, record_set, *edit);
      head.set_revision(revision);
      head.set_digest(record_set.digest);
      table_.put(heads, {RecordKind::scene_head, scene}, head.SerializeAsString());
    } else {
      root.add_removed_scenes(head.number());
      table_.erase(heads, RecordKind::scene_head, scene);
    }
    root.set_highest_revision(std::max(root.highest_revision(), revision));
  }
  root.set_digest(heads.digest);
  root.set_commit_count(root.commit_count() + 1);
  put_root(table_, root);
  return root.commit_count();
}

bool SceneRecords::has_removed_records() { return !read_root(table_).removed_scenes().empty(); }

void SceneRecords::erase_removed_records(std::int64_t max_count) {
  records::Root root = read_root(table_);
  if (!table_.erase_some(*root.removed_scenes().rbegin(), max_count)) return;
  root.mutable_removed_scenes()->RemoveLast();
  put_root(table_, root);
}

}  // namespace hitscan::store
