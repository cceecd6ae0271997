#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "store/damage.h"
#include "store/store.h"

/// Meshes and objects as the messages of records.proto, which every store keeps.
namespace hitscan::store {

/// What a record's body is. The numbers are part of the formats.
enum class RecordKind : std::uint8_t {
  root = 0,
  scene_head = 1,
  mesh_part = 2,
  object = 3,
  options = 4
};

struct RecordKey {
  RecordKind kind;
  std::string_view id{};
  std::int64_t part = 0;
};

template <class Message>
[[nodiscard]] Message parse(std::string_view body) {
  Message message;
  if (!message.ParseFromArray(body.data(), static_cast<int>(body.size()))) {
    throw Damage("a record cannot be parsed");
  }
  return message;
}

[[nodiscard]] std::string encode(const Object& object);

[[nodiscard]] std::string encode(const SceneOptions& options);

/// Takes each part of a mesh, numbered from 0. There is at least one.
using PutPart = std::function<void(std::int64_t part, const std::string& body)>;

void encode(const MeshArrays& mesh, const PutPart& put);

[[nodiscard]] std::string encode(const SceneSummary& summary);
[[nodiscard]] SceneSummary decode_summary(Revision revision, std::string_view body);

/// A scene or a change to one as it is read, before its meshes have their trees.
class SceneArrays {
 public:
  Revision revision = 0;

  /// Takes records in the order of their keys. Throws `Damage`.
  void put(const RecordKey& key, std::string_view body);
  void erase(const RecordKey& key);

  /// For a whole scene: takes out each object whose mesh is not there, and returns them.
  [[nodiscard]] std::vector<Object> take_objects_without_mesh();

  /// About what `build` takes, with putting its result in a scene.
  [[nodiscard]] std::size_t bytes_to_build() const;

  [[nodiscard]] StoredScene build(const CancellationCheck& check_cancelled) &&;

 private:
  std::vector<std::pair<std::string, MeshArrays>> meshes_;
  Edit edit_;
};

}  // namespace hitscan::store
