#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/scene/scene.h"

namespace hitscan {

/// Changes, once, each object that has one of the ids or is in one of the groups.
struct ObjectChange {
  std::vector<std::string> ids{};
  std::vector<std::string> groups{};
  /// In world space, after the object's own transform.
  std::optional<Affine> move_by{};
  std::optional<std::uint64_t> layers{};
  std::optional<bool> hidden{};
  std::vector<std::string> remove_metadata{};
  std::map<std::string, std::string> set_metadata{};
  std::vector<std::string> remove_groups{};
  std::vector<std::string> add_groups{};
};

struct MeshPositions {
  std::string mesh_id;
  std::vector<double> positions;
};

/// What is absent stays as it is.
struct OptionsChange {
  std::optional<bool> ephemeral{};
  std::optional<std::uint32_t> keep_revisions{};
  std::optional<Vec3> up{};
};

/// The parts of an edit that mean something only against the scene that it is applied to. Groups
/// are deleted with the edit's own deletes. The rest follows its puts, in the order of the members.
struct PartialEdit {
  std::vector<std::string> delete_groups{};
  std::vector<std::pair<std::string, Affine>> set_transforms{};
  std::vector<ObjectChange> change_objects{};
  /// Those whose last object the edit takes away, unless it puts them.
  bool delete_orphaned_meshes = false;
  /// No mesh is named twice.
  std::vector<MeshPositions> set_positions{};
  std::optional<OptionsChange> options{};

  /// Is told about how much memory the copies of objects and meshes will take. It may throw.
  std::function<void(std::size_t bytes)> before_copying = [](std::size_t /*bytes*/) {};

  [[nodiscard]] bool changes_contents() const {
    return !delete_groups.empty() || !set_transforms.empty() || !change_objects.empty() ||
           delete_orphaned_meshes || !set_positions.empty();
  }
};

/// The edit of whole objects that does all that `edit` and `partial` would do to `scene`, so that
/// scenes and stores need know no other kind. It restates the options that `clear` would take away.
/// Throws `EditError` for a change to a missing id, or one that passes a limit.
[[nodiscard]] Edit expand(const Scene& scene, Edit edit, const PartialEdit& partial,
                          const CancellationCheck& check_cancelled = never_cancelled);

}  // namespace hitscan
