#include <google/protobuf/arena.h>

#include <algorithm>
#include <functional>
#include <span>

#include "handlers/handlers.h"
#include "handlers/limits.h"
#include "handlers/messages/cameras.h"
#include "handlers/messages/columns.h"
#include "handlers/messages/geometry.h"
#include "handlers/messages/hits.h"
#include "handlers/messages/packed_rays.h"

namespace hitscan::api {
namespace {

/// Up to this many hits need no claim on memory.
constexpr int few_hits = 16;

std::size_t read_max_hits(std::uint32_t max_hits) {
  if (max_hits > limits::hits) {
    Field("max_hits")
        .refuse("is {}, and the limit is {}; for more, ask again with filter.min_distance",
                max_hits, limits::hits);
  }
  return std::max(max_hits, 1U);
}

void claim_hits(Call& call, std::size_t count) {
  if (count > few_hits) call.claim(count * sizeof(v1::Hit));
}

void write_hits(Call& call, std::span<const Hit> hits,
                google::protobuf::RepeatedPtrField<v1::Hit>& messages) {
  std::size_t bytes = 0;
  for (const Hit& hit : hits) {
    write(hit, *messages.Add());
    if (messages.size() <= few_hits) continue;
    // Each hit repeats its object's metadata.
    Call::check_answer_size(bytes += messages.rbegin()->ByteSizeLong());
    call.check_cancelled();
  }
}

void write_steps(const Camera& camera, const PickResult& result, v1::PickSteps& steps) {
  write(result.ndc, *steps.mutable_ndc());
  write(result.view_ray.origin + 0.0, *steps.mutable_view_ray()->mutable_origin());
  write(camera.view_direction_of(result.view_ray) + 0.0,
        *steps.mutable_view_ray()->mutable_direction());
  steps.set_perspective(camera.is_perspective());
  steps.set_reversed_z(camera.has_reversed_z());
  steps.set_near_distance(result.ray.min_distance);
  steps.set_far_distance(result.ray.max_distance);
}

void cast_packed_rays(Call& call, const v1::CastRaysRequest& request, RayColumns sent,
                      v1::CastRaysResponse& response) {
  const PackedRays rays(request, std::move(sent));
  const Filter filter = read_filter(request.filter());
  const SnapshotPtr snapshot = find_scene(call, request);

  call.claim(rays.size() * ColumnRoom::most_entry_bytes, MemoryBudget::Use::arrays);
  ColumnRoom room;
  const HitColumns columns =
      room.make(*response.mutable_hits(), rays.size(), request.want_normals());
  ObjectNumbers numbers(std::min(rays.size(), snapshot->scene.objects().size()));
  const RayBatch batch{std::bind_front(&PackedRays::read, &rays), request.any_hit(),
                       [&](std::size_t first, std::size_t count) {
                         numbers.write(room, first, count, *response.mutable_hits());
                       }};
  cast_batch(snapshot->scene.narrowed_for_rays(filter, rays.size()), batch, filter, columns,
             call.cancellation());
  response.set_revision(snapshot->revision);
}

}  // namespace

void pick_ray(Call& call, const v1::PickRayRequest& request, v1::PickRayResponse& response) {
  const Camera camera = read_camera(request.camera());
  const PickQuery query{.cursor = {read_number(request.x(), "x"), read_number(request.y(), "y")},
                        .max_hits = read_max_hits(request.max_hits()),
                        .radius = read_length(request.radius(), "radius"),
                        .snapping = read(request.snapping(), "snapping")};
  const Filter filter = read_filter(request.filter(), request.detail());
  if (query.radius > 0 || !query.snapping.kinds.empty()) call.watch_memory();
  const SnapshotPtr snapshot = find_scene(call, request);
  claim_hits(call, query.max_hits);

  const PickResult result = pick(snapshot->scene, camera, query, filter, call.cancellation());

  write(result.ray, *response.mutable_ray());
  write_hits(call, result.hits, *response.mutable_hits());
  if (request.want_steps()) write_steps(camera, result, *response.mutable_steps());
  response.set_revision(snapshot->revision);
}

void cast_ray(Call& call, const v1::CastRayRequest& request, v1::CastRayResponse& response) {
  const Ray ray = read(request.ray(), "ray");
  const Filter filter = read_filter(request.filter(), request.detail());
  const std::size_t max_hits = read_max_hits(request.max_hits());
  const SnapshotPtr snapshot = find_scene(call, request);
  claim_hits(call, max_hits);

  const std::vector<Hit> hits = cast(snapshot->scene, ray, filter, max_hits, call.cancellation());

  write_hits(call, hits, *response.mutable_hits());
  response.set_revision(snapshot->revision);
}

void cast_rays(Call& call, const v1::CastRaysRequest& request, v1::CastRaysResponse& response) {
  cast_packed_rays(call, request, RayColumns::of(request), response);
}

void cast_rays_in_place(Call& call) {
  google::protobuf::Arena arena;
  auto& request = *v1::CastRaysRequest::default_instance().New(&arena);
  auto& response = *v1::CastRaysResponse::default_instance().New(&arena);
  {
    ScatteredBytes bytes = call.receive_first(request);
    std::optional<RayColumns> columns = RayColumns::take_from(bytes);
    call.parse(bytes, request);
    cast_packed_rays(call, request, columns ? *std::move(columns) : RayColumns::of(request),
                     response);
  }
  call.write(response, /*is_last=*/true);
}

}  // namespace hitscan::api
