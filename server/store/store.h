#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/scene/scene.h"
#include "failure.h"

namespace hitscan {

using Revision = std::uint64_t;

/// One commit of a scene. A database that is restored, or that fails over and loses commits, uses
/// revisions again, so only the id tells two histories apart.
struct Version {
  Revision revision = 0;
  /// Random. 0 if the scene is missing.
  std::int64_t commit_id = 0;

  friend bool operator==(const Version&, const Version&) = default;
};

/// Takes a scene to its next revision, and creates it if it is missing.
struct Change {
  std::string_view scene;
  Revision revision = 0;
  /// One that `Scene::edited` has accepted. Null removes the scene.
  const Edit* edit = nullptr;
  /// What the edit leads to, for a store that lists scenes without loading them.
  const Scene* result = nullptr;
};

/// What a list of scenes says of each.
struct SceneSummary {
  Revision revision = 0;
  std::size_t objects = 0;
  std::size_t meshes = 0;
  std::size_t groups = 0;
  std::size_t triangles = 0;
  std::size_t placed_triangles = 0;
  std::size_t lines = 0;
  std::size_t points = 0;
  Box bounds{};
  SceneOptions options{};
};

[[nodiscard]] inline SceneSummary summary_of(Revision revision, const Scene& scene) {
  return {.revision = revision,
          .objects = scene.objects().size(),
          .meshes = scene.meshes().size(),
          .groups = scene.groups().size(),
          .triangles = scene.triangle_count(),
          .placed_triangles = scene.placed_triangle_count(),
          .lines = scene.line_count(),
          .points = scene.point_count(),
          .bounds = scene.bounds(),
          .options = scene.options()};
}

/// Some scenes that are next to each other by name, and how many there are in all.
struct ScenePage {
  PersistentMap<SceneSummary> scenes;
  std::size_t total = 0;
};

struct StoredScene {
  Revision revision = 0;
  /// Makes the scene from an empty one.
  Edit contents;
};

/// Keeps scenes beyond the life of the process. Safe for any number of threads.
class Store {
 public:
  struct Listing {
    std::vector<std::string> scenes;
    /// Of all that were ever committed, those of removed scenes too.
    Revision highest_revision = 0;
  };

  virtual ~Store() = default;

  [[nodiscard]] virtual Listing list() = 0;

  /// A listed scene, with every bit as it was committed.
  [[nodiscard]] virtual StoredScene load(const std::string& scene) = 0;

  /// Applies the changes in order, and returns once all are durable. Otherwise it applies none, and
  /// throws `Failure`: RESOURCE_EXHAUSTED for want of room, or else UNAVAILABLE.
  virtual void commit(std::span<const Change> changes) = 0;
};

}  // namespace hitscan
