#include "client/cli/commands/commands.h"
#include "client/cli/output/terminal.h"

namespace hitscan::cli {
namespace {

template <class Request>
Request for_scene(Request request, const Settings& settings) {
  if (request.volume().shape_case() == v1::Volume::SHAPE_NOT_SET) {
    throw UsageError("name the volume, with --sphere, --capsule or --box");
  }
  settings.aim(request);
  return request;
}

}  // namespace

void run(const Sweep& sweep, const Settings& settings) {
  const v1::SweepRequest request = for_scene(sweep.request, settings);
  const v1::SweepResponse response = Client(settings.connection).sweep(request);
  if (settings.json) return print_json(response);
  const v1::HitColumns& hits = response.hits();
  Table rows = {{"PATH", "OBJECT", "STOP", "DISTANCE", "FACE", "CONTACT", "NORMAL"}};
  for (int i = 0; i < hits.objects_size(); ++i) {
    const std::string stop = triple_at(response.stops(), i);
    if (hits.objects(i) < 0) {
      rows.push_back({std::to_string(i), "none", stop});
      continue;
    }
    const int face = hits.faces().at(i);
    rows.push_back({std::to_string(i), hits.object_ids().at(hits.objects(i)), stop,
                    number(hits.distances().at(i)), face < 0 ? "-" : std::to_string(face),
                    triple_at(response.positions(), i), triple_at(response.normals(), i)});
  }
  fmt::print("{}", format_table(rows));
}

void run(const Overlaps& overlaps, const Settings& settings) {
  const v1::FindOverlapsRequest request = for_scene(overlaps.request, settings);
  const v1::FindOverlapsResponse response = Client(settings.connection).find_overlaps(request);
  settings.json ? print_json(response) : print_ids(response.object_ids());
}

}  // namespace hitscan::cli
