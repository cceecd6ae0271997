#include "client/cli/commands/backup.h"

#include <algorithm>
#include <utility>

#include "client/cli/output/output_file.h"
#include "client/cli/output/progress.h"
#include "client/cli/output/terminal.h"
#include "client/formats/scene_file.h"

namespace hitscan::cli {
namespace {

/// Counts what the parts of a scene hold. The pieces of a mesh follow one another.
class Tally {
 public:
  void add(const v1::SceneEdit& part) {
    objects_ += part.put_objects_size();
    for (const v1::Mesh& mesh : part.put_meshes()) {
      if (std::exchange(last_mesh_, mesh.id()) != mesh.id()) ++meshes_;
    }
  }

  [[nodiscard]] std::string text() const {
    return counted(objects_, "object") + ", " + counted(meshes_, "mesh");
  }

 private:
  std::uint64_t objects_ = 0;
  std::uint64_t meshes_ = 0;
  std::string last_mesh_;
};

}  // namespace

void run(const Export& backup, const Settings& settings) {
  if (!formats::is_scene_file(backup.file)) throw UsageError("OUT: the name must end in .hitscan");

  Progress progress;
  OutputFile file(backup.file);
  std::uint64_t size = 0;
  formats::SceneFileWriter writer([&](std::string_view bytes) {
    file.write(bytes);
    size += bytes.size();
  });
  Tally tally;
  v1::ExportSceneResponse summary;
  v1::ExportSceneRequest request;
  settings.aim(request);
  Client(settings.connection).export_scene(request, [&](const v1::ExportSceneResponse& response) {
    writer.add(response.part());
    tally.add(response.part());
    summary.set_revision(response.revision());
    progress.show(fmt::format("Written {} MiB", grouped(size >> 20)));
  });
  writer.finish();
  file.finish();
  progress.erase();

  if (settings.json) return print_json(summary);
  fmt::print("Exported {} to {}: {}, {}\n", printable(settings.scene), printable(backup.file),
             tally.text(), counted(size, "byte"));
}

void restore(const Load& load, const Settings& settings) {
  if (load.files.size() > 1) throw UsageError("a .hitscan file is loaded by itself");
  if (!load.name.empty()) throw UsageError("--name: a .hitscan file has its own ids");
  if (!load.groups.empty()) throw UsageError("--group: a .hitscan file has its own groups");
  if (load.up) throw UsageError("--up: a .hitscan file has its own");
  if (load.placement) {
    throw UsageError(
        "a .hitscan file is restored as it was; load it, then use edit to move its objects");
  }

  const std::string& file = load.files.front();
  formats::SceneFileReader reader(file);
  std::error_code no_size;  // A pipe has none, and its bar stays empty.
  const auto size = static_cast<double>(std::filesystem::file_size(file, no_size));
  Progress progress;
  const Client::OnProgress on_progress = progress.while_sending("Building the scene");
  Tally tally;

  v1::UploadSceneRequest first;
  first.set_scene(settings.scene);
  first.mutable_edit()->set_clear(load.clear);
  const auto response = Client(settings.connection).upload_parts(first, [&] {
    std::optional<v1::SceneEdit> part = reader.next();
    if (part) tally.add(*part);
    on_progress(std::min(static_cast<double>(reader.bytes_read()) / size, 1.0));
    return part;
  });
  progress.erase();

  if (settings.json) return print_json(response);
  fmt::print("Loaded {} into {}: {}\n", printable(file), printable(settings.scene), tally.text());
}

}  // namespace hitscan::cli
