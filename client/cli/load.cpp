#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "client/cli/backup.h"
#include "client/cli/commands.h"
#include "client/cli/pages.h"
#include "client/cli/progress.h"
#include "client/cli/terminal.h"
#include "client/formats/model.h"
#include "client/formats/scene_file.h"

namespace hitscan::cli {
namespace {

std::uint64_t triangles_in(const v1::Mesh& mesh) {
  const int corners = mesh.indices().empty() ? mesh.positions_size() / 3 : mesh.indices_size();
  return mesh.face_sizes().empty() ? corners / 3 : corners - 2 * mesh.face_sizes_size();
}

std::string describe(const v1::SceneEdit& edit) {
  std::uint64_t triangles = 0;
  for (const v1::Mesh& mesh : edit.put_meshes()) triangles += triangles_in(mesh);
  return fmt::format("{}, {}, {}", counted(edit.put_objects_size(), "object"),
                     counted(edit.put_meshes_size(), "mesh"), counted(triangles, "triangle"));
}

/// The files of one command, joined into one edit so that all are loaded or none.
class Batch {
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

  [[nodiscard]] bool has_models() const { return !model_files_.empty(); }

  /// Deletes what earlier models of the same names left among `present`, but no mesh that another
  /// object still places. Returns how many objects each of those models had.
  std::map<std::string, std::size_t> replace_earlier(const v1::ListObjectsResponse& present) {
    std::map<std::string, std::size_t> replaced;
    std::set<std::string> stale_meshes;
    std::set<std::string> kept_meshes;
    for (const v1::Object& object : present.objects()) {
      if (!is_reloaded(object.id())) {
        kept_meshes.insert(object.mesh_id());
        continue;
      }
      ++replaced[std::string(formats::model_name_of(object.id()))];
      if (!object_files_.contains(object.id())) edit_.add_delete_objects(object.id());
      if (is_reloaded(object.mesh_id())) stale_meshes.insert(object.mesh_id());
    }
    for (const v1::Object& object : edit_.put_objects()) kept_meshes.insert(object.mesh_id());
    for (const std::string& id : stale_meshes) {
      if (!kept_meshes.contains(id)) edit_.add_delete_meshes(id);
    }
    return replaced;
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

  /// One edit clears and deletes before it puts, whatever the order of its files.
  void require_in_order(const std::string& file, const v1::SceneEdit& next) const {
    const bool removes =
        next.clear() || !next.delete_objects().empty() || !next.delete_meshes().empty();
    if (!removes || (edit_.put_objects().empty() && edit_.put_meshes().empty())) return;
    throw std::runtime_error(
        fmt::format("{} clears or deletes, which would happen before the earlier files are loaded; "
                    "name it first, or load it by itself",
                    file));
  }

  [[nodiscard]] bool is_reloaded(std::string_view id) const {
    return model_files_.contains(std::string(formats::model_name_of(id)));
  }

  v1::SceneEdit edit_;
  Sources model_files_;
  Sources mesh_files_;
  Sources object_files_;
};

v1::ListObjectsResponse objects_if_any(const Client& client, const std::string& scene) {
  try {
    return all_objects(client, scene);
  } catch (const RpcError& error) {
    if (error.code() != grpc::NOT_FOUND) throw;
    return {};
  }
}

}  // namespace

void run(const Load& load, const Settings& settings) {
  if (std::ranges::any_of(load.files, formats::is_scene_file)) return restore(load, settings);
  if (!load.name.empty() && load.files.size() > 1) throw UsageError("--name: takes one file only");

  Progress progress;
  Batch batch;
  std::string report;
  for (const std::string& file : load.files) {
    progress.show("Reading " + file);
    formats::Model model = formats::read_model(file, load.name);
    progress.erase();
    if (!load.name.empty() && !model.name) throw UsageError("--name: a SceneEdit has its own ids");
    print_omissions(file, model.left_out);
    report += fmt::format("Loaded {} into {}: {}\n", printable(model.name.value_or(file)),
                          printable(settings.scene), describe(model.edit));
    batch.add(file, std::move(model));
  }

  const Client client(settings.connection);
  if (load.clear) batch.edit().set_clear(true);
  std::map<std::string, std::size_t> replaced;
  if (batch.has_models() && !batch.edit().clear()) {
    replaced = batch.replace_earlier(objects_if_any(client, settings.scene));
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
