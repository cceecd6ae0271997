#pragma once

#include "hitscan/v1/picking.pb.h"
#include "hitscan/v1/scene.pb.h"
#include "hitscan/v1/segments.pb.h"
#include "hitscan/v1/volumes.pb.h"

namespace hitscan {

/// The calls of hitscan/v1/services.proto that have one request and one answer. `Client` sends them
/// to a server, and `Engine` answers them in this process.
class Calls {
 public:
  virtual ~Calls() = default;

  v1::UpdateSceneResponse update_scene(const v1::UpdateSceneRequest& request) const {
    return call<v1::UpdateSceneResponse>("/hitscan.v1.SceneService/UpdateScene", request);
  }
  v1::DeleteSceneResponse delete_scene(const v1::DeleteSceneRequest& request) const {
    return call<v1::DeleteSceneResponse>("/hitscan.v1.SceneService/DeleteScene", request);
  }
  v1::GetSceneResponse get_scene(const v1::GetSceneRequest& request) const {
    return call<v1::GetSceneResponse>("/hitscan.v1.SceneService/GetScene", request);
  }
  v1::ListScenesResponse list_scenes(const v1::ListScenesRequest& request) const {
    return call<v1::ListScenesResponse>("/hitscan.v1.SceneService/ListScenes", request);
  }
  v1::ListObjectsResponse list_objects(const v1::ListObjectsRequest& request) const {
    return call<v1::ListObjectsResponse>("/hitscan.v1.SceneService/ListObjects", request);
  }
  v1::ListGroupsResponse list_groups(const v1::ListGroupsRequest& request) const {
    return call<v1::ListGroupsResponse>("/hitscan.v1.SceneService/ListGroups", request);
  }
  v1::PickRayResponse pick_ray(const v1::PickRayRequest& request) const {
    return call<v1::PickRayResponse>("/hitscan.v1.QueryService/PickRay", request);
  }
  v1::CastRayResponse cast_ray(const v1::CastRayRequest& request) const {
    return call<v1::CastRayResponse>("/hitscan.v1.QueryService/CastRay", request);
  }
  v1::CastRaysResponse cast_rays(const v1::CastRaysRequest& request) const {
    return call<v1::CastRaysResponse>("/hitscan.v1.QueryService/CastRays", request);
  }
  v1::PickAreaResponse pick_area(const v1::PickAreaRequest& request) const {
    return call<v1::PickAreaResponse>("/hitscan.v1.QueryService/PickArea", request);
  }
  v1::FindClosestPointsResponse find_closest_points(
      const v1::FindClosestPointsRequest& request) const {
    return call<v1::FindClosestPointsResponse>("/hitscan.v1.QueryService/FindClosestPoints",
                                               request);
  }
  v1::SweepResponse sweep(const v1::SweepRequest& request) const {
    return call<v1::SweepResponse>("/hitscan.v1.QueryService/Sweep", request);
  }
  v1::FindOverlapsResponse find_overlaps(const v1::FindOverlapsRequest& request) const {
    return call<v1::FindOverlapsResponse>("/hitscan.v1.QueryService/FindOverlaps", request);
  }
  v1::IntersectSegmentsResponse intersect_segments(
      const v1::IntersectSegmentsRequest& request) const {
    return call<v1::IntersectSegmentsResponse>("/hitscan.v1.QueryService/IntersectSegments",
                                               request);
  }
  v1::SplitSegmentsResponse split_segments(const v1::SplitSegmentsRequest& request) const {
    return call<v1::SplitSegmentsResponse>("/hitscan.v1.QueryService/SplitSegments", request);
  }

 private:
  template <class Response>
  Response call(const char* path, const google::protobuf::Message& request) const {
    Response response;
    answer(path, request, response);
    return response;
  }

  virtual void answer(const char* path, const google::protobuf::Message& request,
                      google::protobuf::Message& response) const = 0;
};

}  // namespace hitscan
