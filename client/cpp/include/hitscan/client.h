#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "hitscan/calls.h"
#include "hitscan/rpc_error.h"

namespace hitscan {

/// Certificates and keys are text in PEM, not the names of files.
struct TlsOptions {
  /// The authorities that may have signed the server's certificate. Empty: the system's.
  std::string ca{};
  /// For a server that asks who is calling. The key has no passphrase.
  std::string client_cert{};
  std::string client_key{};
  /// The name that the server's certificate must bear. Empty: the host of the address.
  std::string server_name{};
};

struct ClientOptions {
  /// HOST:PORT, several with commas between, or unix:PATH. Calls go in turn to each address that
  /// the names have, directly, whatever `http_proxy` says.
  std::string address = "127.0.0.1:50051";
  /// How long each call may take before DEADLINE_EXCEEDED. Absent: as long as it needs.
  std::optional<std::chrono::milliseconds> timeout = std::nullopt;
  /// Sent with each call, as `authorization: Bearer KEY`. Empty: none.
  std::string api_key{};
  /// Absent: plain text, in which the network can read the key.
  std::optional<TlsOptions> tls = std::nullopt;
};

/// A connection to a Hitscan server, with a method for each call of hitscan/v1/services.proto.
///
/// Every method blocks until it has its answer, and throws `RpcError` if the call fails. Any
/// number of threads may use one client, and copies share one connection. It is opened by the
/// first call, and again after it breaks.
///
/// A query sees the client's own earlier edits on any replica, and is tried again if its replica is
/// lost. An edit is never sent twice.
class Client : public Calls {
 public:
  /// Told what fraction of a request has been sent, rising to 1.
  using OnProgress = std::function<void(double fraction)>;
  /// Gives the next part of an edit, or nothing after the last.
  using NextPart = std::function<std::optional<v1::SceneEdit>()>;
  using OnPart = std::function<void(const v1::ExportSceneResponse&)>;
  using OnChanges = std::function<void(const v1::WatchSceneResponse&)>;
  using OnRows = std::function<void(const v1::RenderResponse&)>;
  using OnClashes = std::function<void(const v1::FindClashesResponse&)>;
  using OnOutlines = std::function<void(const v1::SectionResponse&)>;
  using OnIntersections = std::function<void(const v1::StreamIntersectionsResponse&)>;

  /// Throws `RpcError`, with INVALID_ARGUMENT, for a key or certificate that cannot be used, and
  /// with UNAVAILABLE for a list in which no name has an address.
  explicit Client(const ClientOptions& options = {});
  explicit Client(std::string address);

  /// Sends an edit of any size, in parts of about 512 KiB. If `on_progress` throws, the exception
  /// reaches the caller and the scene is unchanged.
  v1::UploadSceneResponse upload_scene(const v1::UploadSceneRequest& request,
                                       const OnProgress& on_progress = {}) const;

  /// Sends an edit that is in parts already, such as those of `export_scene`: `first` as it is,
  /// and then each that `next_part` gives. If that throws, the exception reaches the caller and
  /// the scene is unchanged.
  v1::UploadSceneResponse upload_parts(const v1::UploadSceneRequest& first,
                                       const NextPart& next_part) const;

  // These pass on each message of the answer in order. If the callback throws, the call is
  // cancelled and the exception reaches the caller.
  void export_scene(const v1::ExportSceneRequest& request, const OnPart& on_part) const;
  void render(const v1::RenderRequest& request, const OnRows& on_rows) const;
  void find_clashes(const v1::FindClashesRequest& request, const OnClashes& on_clashes) const;
  void section(const v1::SectionRequest& request, const OnOutlines& on_outlines) const;

  /// Passes on each change to a scene until `stop` is requested, or the callback throws. Once it
  /// has begun, it outlasts the loss of a server, and goes on from the last message. It has no
  /// timeout.
  void watch_scene(v1::WatchSceneRequest request, const OnChanges& on_changes,
                   const std::stop_token& stop = {}) const;

  /// Sends segments of any number, in parts, and passes on each message of the answer in order.
  /// If a callback throws, the call is cancelled and the exception reaches the caller.
  void stream_intersections(const v1::IntersectSegmentsRequest& request,
                            const OnIntersections& on_intersections,
                            const OnProgress& on_progress = {}) const;

  /// Sends lines of any number, in parts, and joins the parts of the answer.
  v1::SplitSegmentsResponse stream_pieces(const v1::SplitSegmentsRequest& request,
                                          const OnProgress& on_progress = {}) const;

  /// Whether the standard gRPC health service says SERVING. With no server to ask, it throws.
  [[nodiscard]] bool is_serving() const;

 private:
  void answer(const char* path, const google::protobuf::Message& request,
              google::protobuf::Message& response) const override;

  class Connection;
  std::shared_ptr<Connection> connection_;
};

}  // namespace hitscan
