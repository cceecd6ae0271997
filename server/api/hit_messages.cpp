#include "api/hit_messages.h"

#include <string>
#include <unordered_set>

#include "api/geometry_messages.h"
#include "core/limits.h"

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

std::unordered_set<std::string> read(const v1::ObjectSet& set, const Field& field) {
  const Field list = field / "ids";
  std::unordered_set<std::string> ids;
  for (int i = 0; i < set.ids_size(); ++i) ids.insert(read_id(set.ids(i), list.at(i)));
  return ids;
}

double read_distance(double distance, const Field& field) {
  if (!(distance >= 0)) field.refuse("is {}, but must be 0 or more", distance);
  return distance;
}

}  // namespace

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

void write(const Hit& hit, v1::Hit& message) {
  message.set_object_id(hit.object->id);
  message.set_distance(hit.distance);
  write(hit.position, *message.mutable_position());
  write(hit.normal, *message.mutable_normal());
  message.set_front_face(hit.front_face);
  write(hit.local_position, *message.mutable_local_position());
  if (hit.on_mesh) {
    message.set_face(hit.on_mesh->face);
    message.mutable_vertices()->Add(hit.on_mesh->vertices.begin(), hit.on_mesh->vertices.end());
    message.set_u(hit.on_mesh->u);
    message.set_v(hit.on_mesh->v);
  }
  message.mutable_metadata()->insert(hit.object->metadata.begin(), hit.object->metadata.end());
}

}  // namespace hitscan::api
