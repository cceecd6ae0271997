#include <algorithm>
#include <cmath>

#include "core/queries/select/area.h"
#include "core/queries/select/outline.h"
#include "handlers/handlers.h"
#include "handlers/limits.h"
#include "handlers/messages/cameras.h"
#include "handlers/messages/columns.h"
#include "handlers/messages/geometry.h"
#include "handlers/messages/hits.h"

namespace hitscan::api {
namespace {

Area read_area(const v1::PickAreaRequest& request) {
  const Field field("outline");
  if (request.outline_size() < 2) {
    field.refuse("has {} corners, but a rectangle has 2 and a lasso 3 or more",
                 request.outline_size());
  }
  field.check_size(request.outline_size(), limits::polygon_corners, "corners",
                   "thin the lasso out");
  Area area{{}, request.fully_inside(), request.visible_only()};
  for (const v1::Vec2& corner : request.outline()) {
    area.outline.push_back(read(corner, field.at(area.outline.size())));
  }
  if (area.visible_only) {
    const auto [min, max] = Rectangle::around(area.outline);
    const double side = std::ceil(std::min(std::max(max.x - min.x, max.y - min.y), 1e18));
    field.check_size(static_cast<std::size_t>(side), limits::image_side, "units on a side",
                     "visible_only takes a sample for each, so select in pieces");
  }
  return area;
}

}  // namespace

void pick_area(Call& call, const v1::PickAreaRequest& request, v1::PickAreaResponse& response) {
  const Camera camera = read_camera(request.camera());
  const Area area = read_area(request);
  const Filter filter = read_filter(request.filter());
  const SnapshotPtr snapshot = find_scene(call, request);
  const double row = area.visible_only ? area.pixels_in(camera.viewport()).width : 0;
  const std::size_t samples = static_cast<std::size_t>(row) * Area::rows_at_a_time;
  call.claim(samples * ColumnRoom::most_entry_bytes);
  call.watch_memory();
  const Scene scene = snapshot->scene.narrowed(filter, /*max_count=*/64);
  write_ids(call, objects_in(scene, camera, area, filter, call.cancellation()),
            *response.mutable_object_ids());
  response.set_revision(snapshot->revision);
}

}  // namespace hitscan::api
