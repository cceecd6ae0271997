#include <algorithm>

#include <glm/gtc/type_ptr.hpp>

#include "core/queries/clash/clash.h"
#include "core/queries/overlap/overlap.h"
#include "core/queries/section/section.h"
#include "core/queries/sweep/sweep.h"
#include "handlers/handlers.h"
#include "handlers/limits.h"
#include "handlers/messages/columns.h"
#include "handlers/messages/geometry.h"
#include "handlers/messages/hits.h"
#include "handlers/part_writer.h"

namespace hitscan::api {
namespace {

Solid read_shape(const v1::Volume& volume, const Field& field) {
  switch (volume.shape_case()) {
    case v1::Volume::kSphere:
      return read(volume.sphere(), field / "sphere");
    case v1::Volume::kCapsule:
      return read(volume.capsule(), field / "capsule");
    case v1::Volume::kBox:
      return read(volume.box(), field / "box");
    case v1::Volume::SHAPE_NOT_SET:
      break;
  }
  field.refuse("has no shape; set its sphere, capsule or box");
}

Volume read_volume(const v1::Volume& message) {
  const Field field("volume");
  const Solid shape = read_shape(message, field);
  Volume volume(shape, read_affine(span_of(message.transform()), field / "transform"));
  if (const double reach = std::max(max_norm(volume.center), volume.size);
      !is_allowed_number(reach)) {
    field.refuse("reaches to {} once transformed, and the limit is {}; use larger units", reach,
                 limits::coordinate);
  }
  return volume;
}

ClashDetail read_detail(v1::ClashDetail detail) {
  if (!v1::ClashDetail_IsValid(detail)) {
    Field("detail").refuse("is {}, which is no ClashDetail", static_cast<int>(detail));
  }
  if (detail == v1::CLASH_DETAIL_KINDS) return ClashDetail::kinds;
  return detail == v1::CLASH_DETAIL_POINTS ? ClashDetail::points : ClashDetail::depths;
}

void write(const Clash& clash, ClashDetail detail, v1::Clash& message) {
  message.set_a(clash.a->id());
  message.set_b(clash.b->id());
  message.set_kind(static_cast<v1::ClashKind>(clash.kind));
  if (detail == ClashDetail::kinds) return;
  message.set_distance(clash.distance);
  api::write(clash.point_a, *message.mutable_point_a());
  api::write(clash.point_b, *message.mutable_point_b());
  message.set_depth(clash.depth);
  message.set_max_depth(clash.max_depth);
}

void write(const Instance& object, const SectionOutline& outline,
           PartWriter<v1::SectionResponse>& parts) {
  for (std::span<const Vec3> rest = outline.points; !rest.empty();) {
    const std::span points = rest.first(std::min(rest.size(), max_entry_bytes / sizeof(Vec3)));
    rest = rest.subspan(points.size());
    v1::Outline& message =
        *parts.make_room(object.id().size() + points.size_bytes()).add_outlines();
    message.set_object_id(object.id());
    message.set_closed(outline.is_closed);
    message.set_continues(!rest.empty());
    double* next = make_room(message.mutable_positions(), 3 * points.size()).data();
    for (const Vec3& point : points) next = std::copy_n(glm::value_ptr(point), 3, next);
  }
}

}  // namespace

void sweep(Call& call, const v1::SweepRequest& request, v1::SweepResponse& response) {
  const SweepQuery query{read_volume(request.volume()), read_length(request.skin(), "skin"),
                         span_of(request.paths())};
  const Field field("paths");
  if (query.paths.size() % 6 != 0) {
    field.refuse("has {} numbers, but a path has 6", query.paths.size());
  }
  const std::size_t count = query.paths.size() / 6;
  field.check_size(count, limits::sweep_paths, "paths", "send them in several calls");
  check_numbers(query.paths, field);
  const Filter filter = read_filter(request.filter());
  const SnapshotPtr snapshot = find_scene(call, request);

  call.claim(count * (ColumnRoom::most_entry_bytes + 3 * sizeof(Vec3)), MemoryBudget::Use::arrays);
  ColumnRoom room;
  hitscan::sweep(snapshot->scene, query, filter,
                 room.make(*response.mutable_hits(), count, /*want_normals=*/false),
                 {make_room(response.mutable_stops(), 3 * count),
                  make_room(response.mutable_positions(), 3 * count),
                  make_room(response.mutable_normals(), 3 * count)},
                 call.cancellation());
  ObjectNumbers().write(room, *response.mutable_hits());
  response.set_revision(snapshot->revision);
}

void find_overlaps(Call& call, const v1::FindOverlapsRequest& request,
                   v1::FindOverlapsResponse& response) {
  const Volume volume = read_volume(request.volume());
  const Filter filter = read_filter(request.filter());
  const SnapshotPtr snapshot = find_scene(call, request);
  call.watch_memory();
  const Scene scene = snapshot->scene.narrowed(filter, /*max_count=*/64);
  write_ids(call, objects_overlapping(scene, volume, filter, call.cancellation()),
            *response.mutable_object_ids());
  response.set_revision(snapshot->revision);
}

void find_clashes(Call& call) {
  v1::FindClashesRequest request;
  call.read_first(request);
  ClashQuery query{.clearance = read_length(request.clearance(), "clearance"),
                   .tolerance = read_length(request.tolerance(), "tolerance"),
                   .detail = read_detail(request.detail())};
  if (request.has_a()) query.a = read(request.a(), "a");
  if (request.has_b()) query.b = read(request.b(), "b");
  const Filter filter = read_filter(request.filter());
  const SnapshotPtr snapshot = find_scene(call, request);
  call.watch_memory();

  PartWriter<v1::FindClashesResponse> parts(call, snapshot->revision);
  const auto add = [&](const Clash& clash) {
    const std::size_t bytes = sizeof(v1::Clash) + clash.a->id().size() + clash.b->id().size();
    write(clash, query.detail, *parts.make_room(bytes).add_clashes());
  };
  hitscan::find_clashes(snapshot->scene, query, filter, add, call.cancellation());
  parts.finish();
}

void section(Call& call) {
  v1::SectionRequest request;
  call.read_first(request);
  const Plane plane = read(request.plane(), "plane");
  const double chord_error = read_length(request.chord_error(), "chord_error");
  const Filter filter = read_filter(request.filter());
  const SnapshotPtr snapshot = find_scene(call, request);
  call.watch_memory();

  PartWriter<v1::SectionResponse> parts(call, snapshot->revision);
  const auto add = [&](const Instance& object, const SectionOutline& outline) {
    write(object, outline, parts);
  };
  hitscan::section(snapshot->scene, plane, filter, chord_error, add, call.cancellation());
  parts.finish();
}

}  // namespace hitscan::api
