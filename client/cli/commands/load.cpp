#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "client/cli/commands/backup.h"
#include "client/cli/commands/commands.h"
#include "client/cli/commands/pages.h"
#include "client/cli/output/progress.h"
#include "client/cli/output/terminal.h"
#include "client/formats/coordinate_range.h"
#include "client/formats/labels.h"
#include "client/formats/model.h"
#include "client/formats/scene_file.h"

namespace hitscan::cli {
namespace {

std::string describe(const v1::SceneEdit& edit) {
  std::uint64_t triangles = 0;
  std::uint64_t lines = 0;
  std::uint64_t points = 0;
  for (const v1::Mesh& mesh : edit.put_meshes()) {
    const int corners = mesh.indices().empty() ? mesh.positions_size() / 3 : mesh.indices_size();
    if (mesh.topology() == v1::TOPOLOGY_POINTS) {
      points += corners;
    } else if (mesh.topology() == v1::TOPOLOGY_LINES) {
      lines += corners / 2;
    } else {
      triangles += mesh.face_sizes().empty() ? corners / 3 : corners - 2 * mesh.face_sizes_size();
    }
  }
  const auto hidden = std::ranges::count_if(edit.put_objects(), &v1::Object::hidden);
  std::string text = counted(edit.put_objects_size(), "object") +
                     (hidden > 0 ? fmt::format(" ({} hidden), ", grouped(hidden)) : ", ") +
                     counted(edit.put_meshes_size(), "mesh");
  if (triangles > 0 || lines + points == 0) text += ", " + counted(triangles, "triangle");
  if (lines > 0) text += ", " + counted(lines, "line");
  if (points > 0) text += ", " + counted(points, "point");
  return text;
}

struct Stage {
  std::string_view action;
  bool is_used;
};

/// What an edit does, in the order in which the server does it.
std::array<Stage, 4> stages_of(const v1::SceneEdit& edit) {
  return {
      {{"clears or deletes", edit.clear() || !edit.delete_objects().empty() ||
                                 !edit.delete_groups().empty() || !edit.delete_meshes().empty()},
       {"puts",
        !edit.put_meshes().empty() || !edit.put_objects().empty() || !edit.set_positions().empty()},
       {"sets transforms", !edit.set_transforms().ids().empty()},
       {"changes objects", !edit.change_objects().empty()}}};
}

void add_to_groups(formats::Model& model, std::set<std::string> groups) {
  groups.insert(*model.name);
  std::set<std::string> left_out;
  for (v1::Object& object : *model.edit.mutable_put_objects()) {
    google::protobuf::RepeatedPtrField<std::string> assemblies;
    assemblies.Swap(object.mutable_groups());
    object.mutable_groups()->Add(groups.begin(), groups.end());
    for (std::string& assembly : assemblies) {
      if (groups.contains(assembly)) continue;
      if (std::cmp_less(object.groups_size(), formats::most_groups)) {
        object.add_groups(std::move(assembly));
      } else {
        left_out.insert(std::move(assembly));
      }
    }
  }
  if (!left_out.empty()) model.left_out["group"] += left_out.size();
}

void place(formats::Model& model, const Placement& placement) {
  if (!model.name) {
    throw UsageError(
        "a SceneEdit has its own transforms; load it, then use edit to move its objects");
  }
  const glm::dmat4 world_from_model = placement.matrix();
  for (v1::Object& object : *model.edit.mutable_put_objects()) {
    glm::dmat4 transform(1);
    std::ranges::copy(object.transform(), glm::value_ptr(transform));
    transform = world_from_model * transform + 0.0;  // Adding zero turns -0 into 0.
    object.mutable_transform()->Assign(glm::value_ptr(transform), glm::value_ptr(transform) + 16);
    formats::require_in_range(object.transform(), "once placed, the transform of " + object.id());
  }
}

/// The files of one command, joined into one edit so that all are loaded or none.
class JoinedEdit {
 public:
  void add(const std::string& file, formats::Model model) {
    require_in_order(file, model.edit);
    if (model.name) claim(model_files_, "the name", *model.name, file);
    for (const auto& mesh : model.edit.put_meshes())
      claim(mesh_files_, "the mesh", mesh.id(), file);
    for (const auto& object : model.edit.put_objects()) {
      claim(object_files_, "the object", object.id(), file);
    }
    // The meshes are moved, and only the rest is copied.
    for (v1::Mesh& mesh : *model.edit.mutable_put_meshes()) {
      *edit_.add_put_meshes() = std::move(mesh);
    }
    model.edit.clear_put_meshes();
    edit_.MergeFrom(model.edit);
  }

  /// Makes the edit delete the group of each model, and the meshes that nothing then places.
  /// Returns the names of those groups.
  std::set<std::string> replace_earlier_models() {
    std::set<std::string> names;
    for (const auto& [name, file] : model_files_) names.insert(name);
    edit_.mutable_delete_groups()->Add(names.begin(), names.end());
    if (!names.empty()) edit_.set_delete_orphaned_meshes(true);
    return names;
  }

  v1::SceneEdit& edit() { return edit_; }

 private:
  /// The file that each name or id came from.
  using Sources = std::unordered_map<std::string, std::string>;

  static void claim(Sources& sources, std::string_view what, const std::string& id,
                    const std::string& file) {
    const auto [source, is_new] = sources.try_emplace(id, file);
    if (is_new) return;
    if (source->second == file) {
      throw std::runtime_error(fmt::format(R"({}: {} "{}" comes twice)", file, what, id));
    }
    throw std::runtime_error(
        fmt::format(R"({} and {} both have {} "{}"; load a model alone to give it another --name)",
                    source->second, file, what, id));
  }

  /// One edit goes through its stages once, whatever the order of its files.
  void require_in_order(const std::string& file, const v1::SceneEdit& next) const {
    const auto earlier = stages_of(edit_);
    const auto later = stages_of(next);
    for (std::size_t i = 0; i < later.size(); ++i) {
      for (std::size_t j = i + 1; j < earlier.size(); ++j) {
        if (!later[i].is_used || !earlier[j].is_used) continue;
        throw std::runtime_error(
            fmt::format("{} {}, which would happen before an earlier file {}; name it first, or "
                        "load it by itself",
                        file, later[i].action, earlier[j].action));
      }
    }
  }

  v1::SceneEdit edit_;
  Sources model_files_;
  Sources mesh_files_;
  Sources object_files_;
};

std::map<std::string, std::uint64_t> groups_if_any(const Client& client, const std::string& scene) {
  try {
    return group_sizes(client, scene);
  } catch (const RpcError& error) {
    if (error.code() != grpc::NOT_FOUND) throw;
    return {};
  }
}

/// Whether the scene has no objects but for so many.
bool has_at_most(std::uint64_t count, const Client& client, const std::string& scene) try {
  v1::GetSceneRequest request;
  request.set_scene(scene);
  return client.get_scene(request).scene().object_count() <= count;
} catch (const RpcError& error) {
  if (error.code() != grpc::NOT_FOUND) throw;
  return true;
}

void set_up(v1::SceneEdit& edit, const glm::dvec3& up) {
  v1::Vec3& message = *edit.mutable_options()->mutable_up();
  message.set_x(up.x + 0.0);
  message.set_y(up.y + 0.0);
  message.set_z(up.z + 0.0);
}

}  // namespace

void run(const Load& load, const Settings& settings) {
  if (std::ranges::any_of(load.files, formats::is_scene_file)) return restore(load, settings);
  if (!load.name.empty() && load.files.size() > 1) throw UsageError("--name: takes one file only");

  Progress progress;
  JoinedEdit batch;
  std::string report;
  std::optional<glm::dvec3> first_up;
  for (const std::string& file : load.files) {
    formats::Model model = formats::read_model(file, load.name, progress.while_reading(file));
    progress.erase();
    if (!load.name.empty() && !model.name) throw UsageError("--name: a SceneEdit has its own ids");
    if (model.name) {
      add_to_groups(model, load.groups);
    } else if (!load.groups.empty()) {
      throw UsageError("--group: a SceneEdit has its own groups");
    }
    if (load.placement) place(model, *load.placement);
    if (model.name && !first_up) {
      const bool is_turned = load.placement && load.placement->turns();
      first_up = is_turned ? glm::dvec3(0) : glm::make_vec3(model.up.data());
    }
    print_omissions(file, model.left_out);
    report += fmt::format("Loaded {} into {}: {}\n", printable(model.name.value_or(file)),
                          printable(settings.scene), describe(model.edit));
    batch.add(file, std::move(model));
  }

  const Client client(settings.connection);
  if (load.clear) batch.edit().set_clear(true);
  std::map<std::string, std::uint64_t> replaced;  // For the notices alone.
  if (const auto names = batch.replace_earlier_models(); !names.empty() && !batch.edit().clear()) {
    replaced = groups_if_any(client, settings.scene);
    std::erase_if(replaced, [&](const auto& group) { return !names.contains(group.first); });
  }

  // A model says what is up only in a scene that it begins, and only if it is not turned.
  std::uint64_t replaced_objects = 0;
  for (const auto& [name, count] : replaced) replaced_objects += count;
  if (load.up) {
    set_up(batch.edit(), glm::make_vec3(load.up->data()));
  } else if (first_up && !batch.edit().options().has_up() &&
             (batch.edit().clear() || (*first_up != glm::dvec3(0) &&
                                       has_at_most(replaced_objects, client, settings.scene)))) {
    set_up(batch.edit(), *first_up);
  }

  v1::UploadSceneRequest request;
  request.set_scene(settings.scene);
  *request.mutable_edit() = std::move(batch.edit());
  const auto response = client.upload_scene(request, progress.while_sending("Building the scene"));
  progress.erase();

  for (const auto& [name, count] : replaced) {
    print_notice(fmt::format("replaced the earlier {} ({}); with --name, both are kept", name,
                             counted(count, "object")));
  }
  if (settings.json) return print_json(response);
  fmt::print("{}", report);
}

}  // namespace hitscan::cli
