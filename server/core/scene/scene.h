#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "core/scene/mesh.h"
#include "core/scene/object.h"
#include "core/scene/object_tree.h"
#include "core/scene/persistent_map.h"

namespace hitscan {

using MeshPtr = std::shared_ptr<const Mesh>;

struct NamedMesh {
  std::string id;
  MeshPtr mesh;
};

/// Applied in the order of its members. No id is empty, and none is put twice.
struct Edit {
  bool clear = false;
  std::vector<std::string> delete_objects{};
  std::vector<std::string> delete_meshes{};
  std::vector<NamedMesh> put_meshes{};
  std::vector<Object> put_objects{};
};

/// An immutable set of meshes and objects. An edit makes a new scene that shares with the old one
/// all that it left alone, so queries need no locks.
class Scene {
 public:
  /// Throws `Failure` if the edit would leave an object without its mesh.
  [[nodiscard]] Scene edited(const Edit& edit, const Checkpoint& checkpoint = never_stop) const;

  [[nodiscard]] const PersistentMap<ObjectPtr>& objects() const { return objects_; }
  [[nodiscard]] const PersistentMap<MeshPtr>& meshes() const { return meshes_; }
  [[nodiscard]] const ObjectTree& tree() const { return tree_; }

  /// Counting each mesh once, and once for each object that places it.
  [[nodiscard]] std::size_t triangle_count() const { return triangle_count_; }
  [[nodiscard]] std::size_t placed_triangle_count() const { return placed_triangle_count_; }

  /// Around every object that can be found.
  [[nodiscard]] Box bounds() const { return tree_.root() ? tree_.root()->bounds : Box(); }

 private:
  class Editor;

  PersistentMap<ObjectPtr> objects_;
  PersistentMap<MeshPtr> meshes_;
  /// For each mesh in use, the ids of the objects that place it.
  PersistentMap<PersistentMap<std::monostate>> placements_;
  ObjectTree tree_;
  std::size_t triangle_count_ = 0;
  std::size_t placed_triangle_count_ = 0;
};

}  // namespace hitscan
