#pragma once

// A handler checks and converts its request, asks the core, and converts back. It refuses a
// request by throwing `Failure`.

#include "handlers/call.h"
#include "handlers/messages/field.h"
#include "hitscan/v1/picking.pb.h"
#include "hitscan/v1/scene.pb.h"
#include "hitscan/v1/segments.pb.h"
#include "hitscan/v1/volumes.pb.h"

namespace hitscan::api {

/// The snapshot that a query asks about.
template <class Request>
[[nodiscard]] SnapshotPtr find_scene(const Call& call, const Request& request) {
  const std::string name = read_scene_name(request.scene());
  return request.has_at_revision()
             ? call.catalog().find_at(name, request.at_revision(), call.cancellation())
             : call.catalog().find(name, request.min_revision(), call.cancellation());
}

void update_scene(Call& call, const v1::UpdateSceneRequest& request,
                  v1::UpdateSceneResponse& response);
void upload_scene(Call& call);
void get_scene(Call& call, const v1::GetSceneRequest& request, v1::GetSceneResponse& response);
void list_scenes(Call& call, const v1::ListScenesRequest& request,
                 v1::ListScenesResponse& response);
void list_objects(Call& call, const v1::ListObjectsRequest& request,
                  v1::ListObjectsResponse& response);
void list_groups(Call& call, const v1::ListGroupsRequest& request,
                 v1::ListGroupsResponse& response);
void export_scene(Call& call);
void watch_scene(Call& call);
void delete_scene(Call& call, const v1::DeleteSceneRequest& request,
                  v1::DeleteSceneResponse& response);

void pick_ray(Call& call, const v1::PickRayRequest& request, v1::PickRayResponse& response);
void cast_ray(Call& call, const v1::CastRayRequest& request, v1::CastRayResponse& response);
void cast_rays(Call& call, const v1::CastRaysRequest& request, v1::CastRaysResponse& response);
/// The same, with the rays read where the transport has them.
void cast_rays_in_place(Call& call);
void render(Call& call);

void pick_area(Call& call, const v1::PickAreaRequest& request, v1::PickAreaResponse& response);
void find_closest_points(Call& call, const v1::FindClosestPointsRequest& request,
                         v1::FindClosestPointsResponse& response);

void sweep(Call& call, const v1::SweepRequest& request, v1::SweepResponse& response);
void find_overlaps(Call& call, const v1::FindOverlapsRequest& request,
                   v1::FindOverlapsResponse& response);
void find_clashes(Call& call);
void section(Call& call);

void intersect_segments(Call& call, const v1::IntersectSegmentsRequest& request,
                        v1::IntersectSegmentsResponse& response);
void stream_intersections(Call& call);
void split_segments(Call& call, const v1::SplitSegmentsRequest& request,
                    v1::SplitSegmentsResponse& response);
void stream_pieces(Call& call);

void reflect(Call& call);

}  // namespace hitscan::api
