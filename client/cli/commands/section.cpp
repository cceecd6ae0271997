#include <algorithm>
#include <array>

#include "client/cli/commands/commands.h"
#include "client/cli/output/section_drawing.h"
#include "client/cli/output/terminal.h"

namespace hitscan::cli {
namespace {

/// With each outline whole.
v1::SectionResponse ask(const Client& client, const v1::SectionRequest& request) {
  v1::SectionResponse whole;
  auto& outlines = *whole.mutable_outlines();
  client.section(request, [&](const v1::SectionResponse& part) {
    whole.set_revision(part.revision());
    for (const v1::Outline& outline : part.outlines()) {
      if (outlines.empty() || !outlines.rbegin()->continues()) outlines.Add();
      outlines.rbegin()->MergeFrom(outline);
      outlines.rbegin()->set_continues(outline.continues());
    }
  });
  return whole;
}

}  // namespace

void run(const Section& section, const Settings& settings) {
  if (!section.request.has_plane()) {
    throw UsageError("section: name the plane, with --x, --y, --z or --plane");
  }
  constexpr std::array offered{ResultFormat::table, ResultFormat::svg, ResultFormat::geojson};
  const ResultPlan plan = plan_result(section.result, settings.json, {}, offered);
  if (plan.format && std::ranges::count(offered, *plan.format) == 0) {
    throw UsageError("section: a result is a table (.txt), SVG or GeoJSON; --json gives JSON");
  }
  const DrawingAxes axes = axes_for(section.request.plane(), section.up);
  Output out(section.result.output_file, plan.format);
  v1::SectionRequest request = section.request;
  settings.aim(request);
  const v1::SectionResponse answer = ask(Client(settings.connection), request);

  const SectionDrawing drawing(answer, axes);
  if (plan.format == ResultFormat::table) drawing.write_table(out);
  if (plan.format == ResultFormat::svg) drawing.write_svg(out);
  if (plan.format == ResultFormat::geojson) drawing.write_geojson(out);
  out.finish();
  if (settings.json) print_json(answer);
  if (plan.prints_summary) fmt::print("{}", drawing.summary());
}

}  // namespace hitscan::cli
