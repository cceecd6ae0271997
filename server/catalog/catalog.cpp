#include "catalog/catalog.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

namespace hitscan {
namespace {

/// An edit that only deletes or changes must not leave an empty scene under a mistyped name.
bool creates_scene(const Edit& edit, const PartialEdit& partial) {
  return edit.clear || !edit.put_meshes.empty() || !edit.put_objects.empty() ||
         (edit.delete_objects.empty() && edit.delete_meshes.empty() && !partial.changes_contents());
}

Failure refusal_of(const EditError& error) {
  const auto refusal = [&](const char* text,
                           Failure::Code code = Failure::Code::failed_precondition) {
    return Failure(
        code, fmt::format(fmt::runtime(text), fmt::arg("index", error.index),
                          fmt::arg("object", error.object_id), fmt::arg("mesh", error.mesh_id)));
  };
  switch (error.cause) {
    case EditError::Cause::mesh_in_use:
      return refusal(R"(edit.delete_meshes has "{mesh}", which object "{object}" still places; )"
                     "delete or replace the object in the same edit");
    case EditError::Cause::missing_mesh:
      return refusal(R"(edit.put_objects[{index}].mesh_id is "{mesh}", but the scene would have )"
                     R"(no such mesh for object "{object}")");
    case EditError::Cause::missing_transformed_object:
      return refusal(R"(edit.set_transforms.ids[{index}] is "{object}", but the scene would have )"
                     "no such object");
    case EditError::Cause::missing_changed_object:
      return refusal(R"(edit.change_objects[{index}].objects.ids has "{object}", but the scene )"
                     "would have no such object");
    case EditError::Cause::too_much_metadata:
      return refusal(
          R"(edit.change_objects[{index}].set_metadata takes object "{object}" past the )"
          "limit of 16 KiB of metadata",
          Failure::Code::resource_exhausted);
    case EditError::Cause::too_many_groups:
      return refusal(R"(edit.change_objects[{index}].add_groups takes object "{object}" past the )"
                     "limit of 64 groups",
                     Failure::Code::resource_exhausted);
    case EditError::Cause::missing_deformed_mesh:
      return refusal(R"(edit.set_positions[{index}].mesh_id is "{mesh}", but the scene would have )"
                     "no such mesh");
    case EditError::Cause::wrong_position_count:
      return refusal(R"(edit.set_positions[{index}].positions has not as many vertices as mesh )"
                     R"("{mesh}"; to change their number, put the mesh again)");
    case EditError::Cause::moved_too_far:
      break;
  }
  return refusal(R"(edit.change_objects[{index}].move_by takes the transform of object "{object}" )"
                 "past the coordinate limit of 1e30",
                 Failure::Code::invalid_argument);
}

}  // namespace

SnapshotPtr Catalog::find(const std::string& name, Revision min_revision,
                          const CancellationCheck& check_cancelled) {
  SnapshotPtr found = reach(name, min_revision, check_cancelled);
  if (!found) throw no_such_scene(name, check_cancelled);
  if (found->revision < min_revision) {
    throw Failure(Failure::Code::failed_precondition,
                  fmt::format("min_revision is {}, but scene \"{}\" is at {}", min_revision, name,
                              found->revision));
  }
  return found;
}

SnapshotPtr Catalog::find_at(const std::string& name, Revision revision,
                             const CancellationCheck& check_cancelled) {
  SnapshotPtr latest = reach(name, revision, check_cancelled);
  if (!latest) throw no_such_scene(name, check_cancelled);
  if (latest->revision == revision) return latest;
  SnapshotPtr kept = nearest_kept(name, revision);
  if (kept && kept->revision == revision) return kept;
  const SnapshotPtr oldest = nearest_kept(name, 0);
  throw Failure(
      Failure::Code::out_of_range,
      fmt::format("at_revision is {}, but scene \"{}\" has revisions {} to {}{}", revision, name,
                  std::min((oldest ? oldest : latest)->revision, latest->revision),
                  latest->revision,
                  revision < latest->revision ? "; options.keep_revisions keeps more" : ""));
}

Revision Catalog::update(const std::string& name, const Edit& edit,
                         std::optional<Revision> expected, const CancellationCheck& check_cancelled,
                         const PartialEdit& partial) {
  return change({name, &edit, partial, expected}, check_cancelled);
}

Revision Catalog::remove(const std::string& name, std::optional<Revision> expected,
                         const CancellationCheck& check_cancelled) {
  return change({name, nullptr, {}, expected}, check_cancelled);
}

void Catalog::check(const EditRequest& request, Revision revision,
                    const CancellationCheck& check_cancelled) {
  if (request.edit == nullptr && revision == 0) throw no_such_scene(request.name, check_cancelled);
  if (!request.expected && revision == 0 && !creates_scene(*request.edit, request.partial)) {
    throw no_such_scene(request.name, check_cancelled);
  }
  if (!request.expected || *request.expected == revision) return;
  throw Failure(
      Failure::Code::aborted,
      fmt::format("expected_revision is {}, but scene \"{}\" {}", *request.expected, request.name,
                  revision != 0 ? fmt::format("is at {}", revision) : "does not exist"));
}

const Edit* Catalog::apply(const EditRequest& request, Scene& scene, Edit& expanded,
                           const CancellationCheck& check_cancelled) try {
  const Edit* edit = request.edit;
  const bool must_restate_options = edit->clear && scene.options() != SceneOptions();
  if (request.partial.changes_contents() || request.partial.options || must_restate_options) {
    expanded = expand(scene, *edit, request.partial, check_cancelled);
    edit = &expanded;
  }
  scene = scene.edited(*edit, check_cancelled);
  return edit;
} catch (const EditError& error) {
  throw refusal_of(error);
}

Revision Catalog::next_revision(Revision revision, Revision highest) {
  if (revision != 0) return revision + 1;
  const Revision now =
      std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
  return std::max(now, highest + 1);
}

Failure Catalog::no_such_scene(const std::string& name, const CancellationCheck& check_cancelled) {
  constexpr std::size_t most_named = 3;
  const auto [named, total] = list("", most_named, check_cancelled);
  std::string others;
  named.for_each([&](const std::string& other, const SceneSummary& /*summary*/) {
    others += fmt::format("{}\"{}\"", others.empty() ? "" : ", ", other);
  });
  if (total > named.size()) others += fmt::format(" and {} more", total - named.size());
  return {Failure::Code::not_found, fmt::format("scene \"{}\" does not exist; the server has {}",
                                                name, total == 0 ? "no scenes" : others)};
}

}  // namespace hitscan
