#include "core/queries/closest/closest.h"
#include "handlers/handlers.h"
#include "handlers/limits.h"
#include "handlers/messages/columns.h"
#include "handlers/messages/hits.h"

namespace hitscan::api {

void find_closest_points(Call& call, const v1::FindClosestPointsRequest& request,
                         v1::FindClosestPointsResponse& response) {
  const Field field("points");
  const std::span points = span_of(request.points());
  if (points.size() % 3 != 0) field.refuse("has {} numbers, but a point has 3", points.size());
  const std::size_t count = points.size() / 3;
  field.check_size(count, limits::closest_points, "points", "send them in several calls");
  check_numbers(points, field);
  const Filter filter = read_filter(request.filter());
  if (filter.min_distance != 0) {
    Field("filter.min_distance")
        .refuse("is {}, but must be 0 for closest points", filter.min_distance);
  }
  const SnapshotPtr snapshot = find_scene(call, request);

  call.claim(count * ColumnRoom::most_entry_bytes + points.size_bytes(), MemoryBudget::Use::arrays);
  ColumnRoom room;
  const HitColumns columns = room.make(*response.mutable_hits(), count, request.want_normals());
  hitscan::find_closest_points(snapshot->scene, points, filter, columns,
                               make_room(response.mutable_positions(), points.size()),
                               call.cancellation());
  if (request.signed_distances()) {
    negate_inside(snapshot->scene, points, filter, columns.distances, call.cancellation());
  }
  ObjectNumbers().write(room, *response.mutable_hits());
  response.set_revision(snapshot->revision);
}

}  // namespace hitscan::api
