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

RaySkips read_skips(const v1::CastRaysRequest& request, std::size_t ray_count) {
  RaySkips skips{.indices = span_of(request.skips())};
  const Field sets("skip_sets");
  for (const v1::ObjectSet& set : request.skip_sets())
    skips.sets.push_back(read(set, sets.at(skips.sets.size())));
  const Field field("skips");
  const bool needs_indices = !skips.indices.empty() || !skips.sets.empty();
  if (needs_indices && skips.indices.size() != 2 * ray_count) {
    field.refuse("has {} numbers, but {} rays need 2 each", skips.indices.size(), ray_count);
  }
  for (std::size_t i = 0; const std::int32_t index : skips.indices) {
    if (index < -1 || index >= request.skip_sets_size()) {
      field.at(i).refuse("is {}, but there are {} skip_sets; -1 stands for none", index,
                         skips.sets.size());
    }
    ++i;
  }
  return skips;
}

void write_nearest_hits(Call& call, const Scene& scene, RayBatch batch, std::size_t count,
                        const Filter& filter, const v1::CastRaysRequest& request,
                        v1::CastRaysResponse& response) {
  const std::size_t position_count = request.want_positions() ? 3 * count : 0;
  call.claim(count * ColumnRoom::most_entry_bytes + position_count * sizeof(double),
             MemoryBudget::Use::arrays);
  ColumnRoom room;
  const HitColumns columns = room.make(*response.mutable_hits(), count, request.want_normals());
  ObjectNumbers numbers(std::min(count, scene.objects().size()));
  batch.positions = make_room(response.mutable_positions(), position_count);
  batch.on_filled = [&](std::size_t first, std::size_t filled) {
    numbers.write(room, first, filled, *response.mutable_hits());
  };
  cast_batch(scene, batch, filter, columns, call.cancellation());
}

void write_all_hits(Call& call, const Scene& scene, const RayBatch& batch, std::size_t count,
                    const Filter& filter, const v1::CastRaysRequest& request,
                    v1::CastRaysResponse& response) {
  if (batch.any_hit)
    Field("any_hit").refuse("is set, but max_hits asks for the nearest {}", request.max_hits());
  const ColumnRoom room = call.with_growing_memory([&] {
    response.Clear();
    v1::HitColumns& columns = *response.mutable_hits();
    ColumnRoom filled;
    const auto add = [&](const RayHits& found) {
      Field("max_hits")
          .check_size(filled.objects.size() + found.hits.size(), limits::batch_hits, "hits or more",
                      "send fewer rays at a time");
      columns.mutable_hit_counts()->Add(found.counts.begin(), found.counts.end());
      for (const Hit& hit : found.hits) {
        filled.objects.push_back(hit.object);
        columns.add_distances(hit.distance);
        columns.add_faces(hit.on_mesh ? static_cast<std::int32_t>(hit.on_mesh->face) : -1);
        for (int axis = 0; axis < 3; ++axis) {
          if (request.want_normals()) columns.add_normals(static_cast<float>(hit.normal[axis]));
          if (request.want_positions()) response.add_positions(hit.position[axis]);
        }
      }
    };
    cast_batch_to_hits(scene, batch, count, filter, request.max_hits(), add, call.cancellation());
    return filled;
  });
  call.claim(room.objects.size() * ColumnRoom::most_entry_bytes / 2, MemoryBudget::Use::arrays);
  static_cast<void>(make_room(response.mutable_hits()->mutable_objects(), room.objects.size()));
  ObjectNumbers().write(room, *response.mutable_hits());
}

void cast_packed_rays(Call& call, const v1::CastRaysRequest& request, RayColumns sent,
                      v1::CastRaysResponse& response) {
  const PackedRays rays(request, std::move(sent));
  const Filter filter = read_filter(request.filter());
  const bool wants_all = read_max_hits(request.max_hits()) > 1;
  RayBatch batch{.read = std::bind_front(&PackedRays::read, &rays),
                 .any_hit = request.any_hit(),
                 .skips = read_skips(request, rays.size())};
  const SnapshotPtr snapshot = find_scene(call, request);
  const Scene scene = snapshot->scene.narrowed_for_rays(filter, rays.size());
  if (wants_all) {
    write_all_hits(call, scene, batch, rays.size(), filter, request, response);
  } else {
    write_nearest_hits(call, scene, std::move(batch), rays.size(), filter, request, response);
  }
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
