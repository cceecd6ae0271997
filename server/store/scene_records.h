#pragma once

#include <string>

#include "store/record_table.h"
#include "store/store.h"

namespace hitscan::store {

/// Scenes as records, in three levels: the root, a head for each scene, and the scene's meshes and
/// objects. Each level holds the digest of the next. Nothing is remembered between calls.
///
///     kind  body in records.proto          owner               id
///     0     Root                           -1                  empty
///     1     SceneHead                      0                   the scene's name
///     2     MeshPart, numbered by `part`   the scene's number  the mesh's id
///     3     Object                         the scene's number  the object's id
///     4     Options                        the scene's number  empty
class SceneRecords {
 public:
  /// Gives a new database its table, with no scenes.
  static void create(Database& database);

  explicit SceneRecords(Database& database) : table_(database) {}

  /// Reads every record, and throws `Damage` unless all are as they were written.
  void verify();

  [[nodiscard]] std::uint64_t commit_count();
  [[nodiscard]] Store::Listing list();
  [[nodiscard]] SceneArrays read(const std::string& scene);

  /// Call once in a transaction. Returns the count of commits, with this one.
  std::uint64_t write(std::span<const Change> changes);

  /// A removed scene loses only its head at first. To erase the rest can take as much room in the
  /// log as the scene has, so it can be done in many transactions.
  [[nodiscard]] bool has_removed_records();
  void erase_removed_records(std::int64_t max_count);

 private:
  RecordTable table_;
};

}  // namespace hitscan::store
