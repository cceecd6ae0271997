#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/bvh/filter.h"
#include "core/bvh/instance.h"
#include "core/bvh/mesh.h"
#include "core/bvh/tlas.h"
#include "core/persistent_map.h"
#include "core/scene/edit_error.h"

namespace hitscan {

using MeshPtr = std::shared_ptr<const Mesh>;

struct NamedMesh {
  std::string id;
  MeshPtr mesh;
};

/// How a scene is kept and shown. No query depends on it.
struct SceneOptions {
  bool ephemeral = false;
  std::uint32_t keep_revisions = 0;
  /// Zero if it is not known.
  Vec3 up{0};

  friend bool operator==(const SceneOptions&, const SceneOptions&) = default;
};

/// Applied in the order of its members. No id is empty, and none is put twice.
struct Edit {
  bool clear = false;
  std::vector<std::string> delete_objects{};
  std::vector<std::string> delete_meshes{};
  std::vector<NamedMesh> put_meshes{};
  std::vector<Object> put_objects{};
  std::optional<SceneOptions> options{};
};

/// For each of some names, the ids of its objects. No name is without one.
using ObjectIndex = PersistentMap<PersistentMap<std::monostate>>;

/// An immutable set of meshes and objects. An edit makes a new scene that shares with the old one
/// all that it left alone, so queries need no locks.
class Scene {
 public:
  /// About what an object or a mesh takes in a scene's maps and TLAS.
  static constexpr std::size_t entry_bytes = 1024;

  /// Throws `EditError` if the edit would leave an object without its mesh.
  [[nodiscard]] Scene edited(const Edit& edit,
                             const CancellationCheck& check_cancelled = never_cancelled) const;

  /// For queries with this filter: the same answers, from a TLAS over just the objects that it
  /// admits. Building that takes about a microsecond for each, so where finding them would take a
  /// look at more than `max_count`, the TLAS stays as it is.
  [[nodiscard]] Scene narrowed(const Filter& filter, std::size_t max_count) const;

  /// `narrowed`, if that costs less than the rays would spend on objects that they ignore.
  [[nodiscard]] Scene narrowed_for_rays(const Filter& filter, std::size_t ray_count) const {
    return narrowed(filter, std::min(ray_count / 16, objects().size() / 16));
  }

  [[nodiscard]] const PersistentMap<Tlas::Entry>& objects() const { return tlas_.instances(); }
  [[nodiscard]] const PersistentMap<MeshPtr>& meshes() const { return meshes_; }
  [[nodiscard]] const ObjectIndex& groups() const { return groups_; }
  /// By the id of their mesh.
  [[nodiscard]] const ObjectIndex& placements() const { return placements_; }
  [[nodiscard]] const SceneOptions& options() const { return options_; }
  [[nodiscard]] const Tlas& tlas() const { return tlas_; }

  /// Counting each mesh once.
  [[nodiscard]] std::size_t triangle_count() const { return triangle_count_; }
  [[nodiscard]] std::size_t line_count() const { return line_count_; }
  [[nodiscard]] std::size_t point_count() const { return point_count_; }

  /// Counting each mesh once for each object that places it.
  [[nodiscard]] std::size_t placed_triangle_count() const { return placed_triangle_count_; }

  /// Around every object that can be found.
  [[nodiscard]] Box bounds() const { return tlas_.bounds(); }

 private:
  class Editor;

  /// A superset of the objects that the filter admits. It gives up past `max_count`.
  [[nodiscard]] std::optional<std::vector<const Instance*>> candidates_for(
      const Filter& filter, std::size_t max_count) const;

  PersistentMap<MeshPtr> meshes_;
  ObjectIndex groups_;
  ObjectIndex placements_;
  Tlas tlas_;
  SceneOptions options_;
  std::size_t triangle_count_ = 0;
  std::size_t line_count_ = 0;
  std::size_t point_count_ = 0;
  std::size_t placed_triangle_count_ = 0;
};

}  // namespace hitscan
