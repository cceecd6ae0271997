#include "handlers/messages/hits.h"

#include <algorithm>
#include <string>
#include <vector>

#include "handlers/limits.h"
#include "handlers/messages/geometry.h"

namespace hitscan::api {
namespace {

Detail read_detail(v1::Detail detail) {
  switch (detail) {
    case v1::DETAIL_UNSPECIFIED:
    case v1::DETAIL_SURFACE:
      return Detail::surface;
    case v1::DETAIL_BOUNDING_SPHERE:
      return Detail::bounding_sphere;
    case v1::DETAIL_BOUNDING_BOX:
      return Detail::bounding_box;
    default:
      Field("detail").refuse("is {}, which is no Detail", static_cast<int>(detail));
  }
}

double read_distance(double distance, const Field& field) {
  if (!(distance >= 0)) field.refuse("is {}, but must be 0 or more", distance);
  return distance;
}

}  // namespace

ObjectSet read(const v1::ObjectSet& set, const Field& field) {
  const std::vector<std::string> ids = read_ids(set.ids(), field / "ids");
  const std::vector<std::string> groups = read_ids(set.groups(), field / "groups");
  return {{ids.begin(), ids.end()}, {groups.begin(), groups.end()}};
}

Filter read_filter(const v1::Filter& filter, v1::Detail detail) {
  const Field field("filter");
  Filter result{.detail = read_detail(detail)};
  if (filter.has_layers()) result.layers = filter.layers();
  if (filter.has_only()) result.only = read(filter.only(), field / "only");
  result.skip = read(filter.skip(), field / "skip");
  if (filter.cull_back_faces()) result.sides = Sides::front;

  const Field planes = field / "clip_planes";
  planes.check_size(filter.clip_planes_size(), limits::clip_planes, "planes", "use fewer");
  for (int i = 0; i < filter.clip_planes_size(); ++i) {
    result.clip_planes.push_back(api::read(filter.clip_planes(i), planes.at(i)));
  }
  if (filter.cap_clip_planes()) result.capped_planes = result.clip_planes.size();

  const Field min = field / "min_distance";
  result.min_distance = read_distance(filter.min_distance(), min);
  if (result.min_distance == infinity) min.refuse("is inf, but must be a finite number");
  if (filter.has_max_distance()) {
    result.max_distance = read_distance(filter.max_distance(), field / "max_distance");
  }
  if (result.min_distance > result.max_distance) {
    min.refuse("is {}, which is above max_distance, {}", result.min_distance, result.max_distance);
  }
  return result;
}

Snapping read(const v1::Snapping& snapping, const Field& field) {
  Snapping result{.radius = read_length(snapping.radius(), field / "radius")};
  const Field kinds = field / "kinds";
  for (int i = 0; i < snapping.kinds_size(); ++i) {
    const v1::Snap named = snapping.kinds(i);
    if (named != v1::SNAP_VERTEX && named != v1::SNAP_EDGE) {
      kinds.at(i).refuse("is {}, but must be SNAP_VERTEX or SNAP_EDGE", static_cast<int>(named));
    }
    const Snap kind = named == v1::SNAP_VERTEX ? Snap::vertex : Snap::edge;
    if (std::ranges::count(result.kinds, kind) == 0) result.kinds.push_back(kind);
  }
  if (result.kinds.empty() && result.radius > 0) result.kinds = {Snap::vertex, Snap::edge};
  if (!result.kinds.empty() && result.radius == 0) {
    (field / "radius").refuse("is 0, so nothing would be in reach; 8 suits a mouse");
  }
  if (snapping.has_crease_angle()) {
    result.crease_angle = snapping.crease_angle();
    if (!(*result.crease_angle >= 0 && *result.crease_angle <= 180)) {
      (field / "crease_angle").refuse("is {}, but must be from 0 to 180", *result.crease_angle);
    }
  }
  return result;
}

void write(const Hit& hit, v1::Hit& message) {
  message.set_object_id(hit.object->id());
  message.set_distance(hit.distance);
  write(hit.position, *message.mutable_position());
  if (hit.normal != Vec3(0)) write(hit.normal, *message.mutable_normal());
  message.set_front_face(hit.front_face);
  write(hit.local_position, *message.mutable_local_position());
  if (const auto& on = hit.on_mesh) {
    message.set_face(on->face);
    message.mutable_vertices()->Add(on->vertices.data(), on->vertices.data() + on->vertex_count);
    message.set_u(on->u);
    message.set_v(on->v);
    if (on->texture_uv) write(*on->texture_uv, *message.mutable_texture_uv());
  }
  if (hit.snapped_to) {
    message.set_snapped_to(hit.snapped_to == Snap::vertex ? v1::SNAP_VERTEX : v1::SNAP_EDGE);
  }
  message.set_cursor_distance(hit.cursor_distance);
  message.set_on_cap(hit.on_cap);
  message.mutable_metadata()->insert(hit.object->metadata().begin(), hit.object->metadata().end());
}

}  // namespace hitscan::api
