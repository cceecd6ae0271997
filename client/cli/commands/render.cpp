#include <algorithm>

#include "client/cli/commands/commands.h"
#include "client/cli/output/output_file.h"
#include "client/cli/output/progress.h"
#include "client/cli/output/terminal.h"
#include "client/formats/file.h"

namespace hitscan::cli {

void run(const Render& render, const Settings& settings) {
  const std::string extension = formats::extension_of(render.file);
  const bool is_png = extension == ".png";
  if (!is_png && extension != ".pfm") throw UsageError("render: OUT must end in .png or .pfm");
  if (!is_png && render.mode.value_or(Mode::depth) != Mode::depth) {
    throw UsageError("--mode: a .pfm file holds depths");
  }
  const Mode mode = render.mode.value_or(is_png ? Mode::shaded : Mode::depth);
  OutputFile file(render.file);

  const Client client(settings.connection);
  v1::RenderRequest request;
  settings.aim(request);
  *request.mutable_camera() = camera_for(render.viewpoint, client, settings.scene);
  *request.mutable_filter() = render.filter;
  request.set_want_normals(mode == Mode::shaded || mode == Mode::normal);
  request.set_view_depth(render.view_depth);
  const v1::Viewport& viewport = request.camera().viewport();

  Progress progress;
  v1::RenderResponse whole;
  client.render(request, [&](const v1::RenderResponse& band) {
    progress.show(fmt::format("Rendering {:.0f}%", 100 * band.first_row() / viewport.height()));
    whole.mutable_hits()->MergeFrom(band.hits());
    whole.set_revision(band.revision());
  });
  const v1::HitColumns& hits = whole.hits();
  progress.show("Writing " + render.file);
  file.write(is_png ? encode_png(hits, request.camera(), mode)
                    : encode_pfm(hits, request.camera()));
  file.finish();
  progress.erase();

  if (settings.json) return print_json(whole);
  fmt::print("Wrote {}: {} x {}, with {} in {}\n", printable(render.file), viewport.width(),
             viewport.height(), counted(hits.object_ids_size(), "object"),
             counted(hits.objects_size() - std::ranges::count(hits.objects(), -1), "pixel"));
}

}  // namespace hitscan::cli
