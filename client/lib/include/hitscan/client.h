#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "hitscan/rpc_error.h"
#include "hitscan/v1/picking.pb.h"
#include "hitscan/v1/scene.pb.h"
#include "hitscan/v1/segments.pb.h"

namespace hitscan {

struct ClientOptions {
  /// HOST:PORT. It is reached directly, whatever `http_proxy` says.
  std::string address = "127.0.0.1:50051";
  /// How long each call may take before DEADLINE_EXCEEDED. Absent: as long as it needs.
  std::optional<std::chrono::milliseconds> timeout = std::nullopt;
};

/// A connection to a Hitscan server, with a method for each call of hitscan/v1/services.proto.
///
/// Every method blocks until it has its answer, and throws `RpcError` if the call fails. Any
/// number of threads may use one client, and copies share one connection. It is opened by the
/// first call, and again after it breaks.
class Client {
 public:
  /// Told what fraction of a request has been sent, rising to 1.
  using OnProgress = std::function<void(double fraction)>;
  using OnRows = std::function<void(const v1::RenderResponse&)>;
  using OnIntersections = std::function<void(const v1::StreamIntersectionsResponse&)>;

  explicit Client(const ClientOptions& options = {});
  explicit Client(std::string address);

  v1::UpdateSceneResponse update_scene(const v1::UpdateSceneRequest& request) const;

  /// Sends an edit of any size, in parts. If `on_progress` throws, the exception reaches the
  /// caller and the scene is unchanged.
  v1::UploadSceneResponse upload_scene(const v1::UploadSceneRequest& request,
                                       const OnProgress& on_progress = {}) const;

  v1::GetSceneResponse get_scene(const v1::GetSceneRequest& request) const;
  v1::ListScenesResponse list_scenes(const v1::ListScenesRequest& request) const;
  v1::ListObjectsResponse list_objects(const v1::ListObjectsRequest& request) const;
  v1::DeleteSceneResponse delete_scene(const v1::DeleteSceneRequest& request) const;

  v1::PickRayResponse pick_ray(const v1::PickRayRequest& request) const;
  v1::CastRayResponse cast_ray(const v1::CastRayRequest& request) const;
  v1::CastRaysResponse cast_rays(const v1::CastRaysRequest& request) const;

  /// Passes on each band of rows in order. If `on_rows` throws, the call is cancelled and the
  /// exception reaches the caller.
  void render(const v1::RenderRequest& request, const OnRows& on_rows) const;

  v1::IntersectSegmentsResponse intersect_segments(
      const v1::IntersectSegmentsRequest& request) const;

  /// Sends segments of any number, in parts, and passes on each message of the answer in order.
  /// If a callback throws, the call is cancelled and the exception reaches the caller.
  void stream_intersections(const v1::IntersectSegmentsRequest& request,
                            const OnIntersections& on_intersections,
                            const OnProgress& on_progress = {}) const;

  /// Whether the standard gRPC health service says SERVING. With no server to ask, it throws.
  [[nodiscard]] bool is_serving() const;

 private:
  class Connection;
  std::shared_ptr<Connection> connection_;
};

}  // namespace hitscan
