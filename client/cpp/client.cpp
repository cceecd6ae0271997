#include "hitscan/client.h"

#include <google/protobuf/empty.pb.h>
#include <google/protobuf/unknown_field_set.h>
#include <google/protobuf/wrappers.pb.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>

#include <algorithm>
#include <climits>
#include <thread>
#include <utility>

#include "client/cpp/credentials.h"
#include "client/cpp/parts.h"
#include "client/cpp/replicas.h"
#include "compat/grpc.h"
#include "hitscan/v1/services.grpc.pb.h"

namespace hitscan {
namespace {

using google::protobuf::Message;
using Scenes = v1::SceneService::Stub;
using Queries = v1::QueryService::Stub;

/// Large enough to hide the cost of a message, and small enough to overlap the two ends' work.
constexpr std::size_t part_bytes = std::size_t{512} << 10;

/// The largest answer that a server sends. Left alone, gRPC accepts 4 MiB.
constexpr int answer_bytes = 64 << 20;

std::shared_ptr<grpc::Channel> open_channel(const ClientOptions& options) {
  compat::prepare_to_connect();
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(answer_bytes);
  // Otherwise http_proxy captures even a channel to localhost.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // Otherwise a new client inherits another's broken connection, and waits out its back-off.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetLoadBalancingPolicyName("round_robin");
  // In gRPC 1.51, a stream that gRPC itself sends again can hang, even past its deadline.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  // A server that freezes or vanishes during a call is given up.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 10'000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 10'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // Otherwise the replicas of a rolling update stay unknown for up to 30 s.
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 500);
  // Otherwise a replica that is back can wait minutes for its first call.
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 3000);

  const std::string target = client::target_of(options.address);
  if (options.tls && !options.tls->server_name.empty()) {
    arguments.SetSslTargetNameOverride(options.tls->server_name);
  } else if (options.tls && target != options.address) {
    arguments.SetSslTargetNameOverride(options.address.substr(0, options.address.find(',')));
  }
  return grpc::CreateCustomChannel(target, client::credentials_for(options.tls), arguments);
}

/// Null if the message has no such field.
const google::protobuf::FieldDescriptor* field_of(const Message& message, const char* name) {
  return message.GetDescriptor()->FindFieldByName(name);
}

std::string scene_of(const Message& request) {
  return request.GetReflection()->GetString(request, field_of(request, "scene"));
}

/// A request as it is sent. Unless `min_revision` is 0, it follows, and so replaces the request's
/// own.
grpc::ByteBuffer bytes_of(const Message& request, std::uint64_t min_revision = 0) {
  std::string suffix;
  if (min_revision != 0) {
    google::protobuf::UnknownFieldSet field;
    field.AddVarint(field_of(request, "min_revision")->number(), min_revision);
    static_cast<void>(field.SerializeToString(&suffix));
  }
  const std::size_t size = request.ByteSizeLong();
  if (size > INT_MAX) {
    throw RpcError(grpc::RESOURCE_EXHAUSTED, "the request is past protobuf's limit of 2 GiB");
  }
  grpc::Slice slice(size + suffix.size());
  std::ranges::copy(
      suffix, request.SerializeWithCachedSizesToArray(const_cast<std::uint8_t*>(slice.begin())));
  return {&slice, 1};
}

void require_ok(const grpc::Status& status) {
  if (!status.ok()) throw RpcError(status.error_code(), status.error_message());
}

/// Runs `exchange` on a stream, then ends the call. An exception cancels it, so that the server
/// cannot take what it has had so far for the whole.
template <class Stream, class Exchange>
void run_stream(grpc::ClientContext& context, Stream& stream, Exchange exchange) {
  try {
    exchange();
  } catch (...) {
    context.TryCancel();
    throw;
  }
  require_ok(stream.Finish());
}

/// A write fails when the call has ended, and the call's status then says why.
template <class Request, class Stream>
void write_parts(const Request& request, Stream& stream, const Client::OnProgress& on_progress) {
  client::split(request, part_bytes, [&](const auto& part, double fraction) {
    if (!stream.Write(part)) return false;
    if (on_progress) on_progress(fraction);
    return true;
  });
  stream.WritesDone();
}

}  // namespace

class Client::Connection {
 public:
  explicit Connection(const ClientOptions& options)
      : channel(open_channel(options)),
        scenes(channel),
        queries(channel),
        unary(channel),
        timeout_(options.timeout),
        authorization_(client::authorization_for(options.api_key)) {}

  /// Gives a call what every call carries.
  void prepare(grpc::ClientContext& context) const {
    if (timeout_) context.set_deadline(std::chrono::system_clock::now() + *timeout_);
    authorize(context);
  }

  void authorize(grpc::ClientContext& context) const {
    if (!authorization_.empty()) context.AddMetadata("authorization", authorization_);
  }

  /// One attempt at a call of one request and one answer.
  void call(const char* path, const grpc::ByteBuffer& request, Message& response) {
    grpc::CompletionQueue queue;
    grpc::ClientContext context;
    prepare(context);
    const auto reader = unary.PrepareUnaryCall(&context, path, request, &queue);
    grpc::Status status;
    reader->StartCall();
    reader->Finish(&response, &status, &status);
    void* tag = nullptr;
    bool finished = false;
    queue.Next(&tag, &finished);
    require_ok(status);
  }

  /// Calls `send` with the `min_revision` that covers this client's edits of the scene, or with 0
  /// if the request's own does.
  template <class Send>
  void after_own_edits(const Message& request, const Send& send) {
    const auto* field = field_of(request, "min_revision");
    const std::string scene = field != nullptr ? scene_of(request) : "";
    const std::uint64_t revision = own_edits.latest(scene);
    if (field == nullptr || revision <= request.GetReflection()->GetUInt64(request, field)) {
      return send(0);
    }
    try {
      send(revision);
    } catch (const RpcError& error) {
      // The store has gone back to a backup. The caller is told once.
      if (error.code() == grpc::FAILED_PRECONDITION) own_edits.forget(scene, revision);
      throw;
    }
  }

  /// A streamed call that changes nothing, and so may be sent again.
  /// `open(context)` starts the call, and `send(stream)` the rest.
  template <class Response, class Open, class Send>
  void ask_for_stream(const Open& open, const Send& send,
                      const std::function<void(const Response&)>& on_message) const {
    bool has_begun = false;
    const auto attempt = [&] {
      grpc::ClientContext context;
      prepare(context);
      const auto stream = open(context);
      run_stream(context, *stream, [&] {
        send(*stream);
        for (Response response; stream->Read(&response);) {
          has_begun = true;
          on_message(response);
        }
      });
    };
    client::with_retries(attempt, has_begun);
  }

  /// A streamed query about a scene.
  template <class Stub, class Method, class Request, class Response>
  void query(Stub& stub, Method method, const Request& request,
             const std::function<void(const Response&)>& on_message) {
    after_own_edits(request, [&](std::uint64_t min_revision) {
      Request sent = request;
      if (min_revision != 0) sent.set_min_revision(min_revision);
      ask_for_stream([&](auto& context) { return (stub.*method)(&context, sent); },
                     [](auto& /*stream*/) {}, on_message);
    });
  }

  /// A query that goes in parts.
  template <class Method, class Request, class Response>
  void query_in_parts(Method method, const Request& request, const OnProgress& on_progress,
                      const std::function<void(const Response&)>& on_message) {
    ask_for_stream([&](auto& context) { return (queries.*method)(&context); },
                   [&](auto& stream) { write_parts(request, stream, on_progress); }, on_message);
  }

  /// Takes and returns the answer to an edit.
  template <class Response>
  Response noted(const std::string& scene, Response response) {
    own_edits.note(scene, response.revision());
    return response;
  }

  client::OwnEdits own_edits;
  std::shared_ptr<grpc::Channel> channel;
  Scenes scenes;
  Queries queries;
  grpc::TemplatedGenericStub<grpc::ByteBuffer, Message> unary;

 private:
  std::optional<std::chrono::milliseconds> timeout_;
  std::string authorization_;
};

Client::Client(const ClientOptions& options) : connection_(std::make_shared<Connection>(options)) {}

Client::Client(std::string address) : Client(ClientOptions{.address = std::move(address)}) {}

void Client::answer(const char* path, const Message& request, Message& response) const {
  const bool is_edit = field_of(request, "expected_revision") != nullptr;
  if (is_edit) {
    connection_->call(path, bytes_of(request), response);
    const auto* revision = field_of(response, "revision");
    return connection_->own_edits.note(scene_of(request),
                                       response.GetReflection()->GetUInt64(response, revision));
  }
  connection_->after_own_edits(request, [&](std::uint64_t min_revision) {
    const grpc::ByteBuffer sent = bytes_of(request, min_revision);
    client::with_retries([&] { connection_->call(path, sent, response); });
  });
}

v1::UploadSceneResponse Client::upload_scene(const v1::UploadSceneRequest& request,
                                             const OnProgress& on_progress) const {
  grpc::ClientContext context;
  connection_->prepare(context);
  v1::UploadSceneResponse response;
  const auto stream = connection_->scenes.UploadScene(&context, &response);
  run_stream(context, *stream, [&] { write_parts(request, *stream, on_progress); });
  return connection_->noted(request.scene(), response);
}

v1::UploadSceneResponse Client::upload_parts(const v1::UploadSceneRequest& first,
                                             const NextPart& next_part) const {
  grpc::ClientContext context;
  connection_->prepare(context);
  v1::UploadSceneResponse response;
  const auto stream = connection_->scenes.UploadScene(&context, &response);
  run_stream(context, *stream, [&] {
    v1::UploadSceneRequest later;
    for (bool is_open = stream->Write(first); is_open; is_open = stream->Write(later)) {
      std::optional<v1::SceneEdit> part = next_part();
      if (!part) break;
      *later.mutable_edit() = std::move(*part);
    }
    stream->WritesDone();
  });
  return connection_->noted(first.scene(), response);
}

void Client::export_scene(const v1::ExportSceneRequest& request, const OnPart& on_part) const {
  connection_->query(connection_->scenes, &Scenes::ExportScene, request, on_part);
}

void Client::watch_scene(v1::WatchSceneRequest request, const OnChanges& on_changes,
                         const std::stop_token& stop) const {
  constexpr int first_attempts = 4;
  bool has_begun = false;
  for (int attempt = 1; !stop.stop_requested(); ++attempt) {
    grpc::ClientContext context;
    connection_->authorize(context);
    const std::stop_callback cancel(stop, [&] { context.TryCancel(); });
    const auto stream = connection_->scenes.WatchScene(&context, request);
    try {
      for (v1::WatchSceneResponse changes; stream->Read(&changes);) {
        has_begun = true;
        request.set_resume_token(changes.resume_token());
        on_changes(changes);
      }
    } catch (...) {
      context.TryCancel();
      throw;
    }
    const grpc::Status status = stream->Finish();
    if (stop.stop_requested()) return;
    // A server ends the watch of a reader that has stalled, with either of the last two.
    const grpc::StatusCode code = status.error_code();
    const bool can_go_on =
        code == grpc::UNAVAILABLE || code == grpc::CANCELLED ||
        (has_begun && (code == grpc::DEADLINE_EXCEEDED || code == grpc::RESOURCE_EXHAUSTED));
    if (!can_go_on || (!has_begun && attempt == first_attempts)) require_ok(status);
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
  }
}

void Client::render(const v1::RenderRequest& request, const OnRows& on_rows) const {
  connection_->query(connection_->queries, &Queries::Render, request, on_rows);
}

void Client::find_clashes(const v1::FindClashesRequest& request,
                          const OnClashes& on_clashes) const {
  connection_->query(connection_->queries, &Queries::FindClashes, request, on_clashes);
}

void Client::section(const v1::SectionRequest& request, const OnOutlines& on_outlines) const {
  connection_->query(connection_->queries, &Queries::Section, request, on_outlines);
}

void Client::stream_intersections(const v1::IntersectSegmentsRequest& request,
                                  const OnIntersections& on_intersections,
                                  const OnProgress& on_progress) const {
  connection_->query_in_parts(&Queries::StreamIntersections, request, on_progress,
                              on_intersections);
}

v1::SplitSegmentsResponse Client::stream_pieces(const v1::SplitSegmentsRequest& request,
                                                const OnProgress& on_progress) const {
  v1::SplitSegmentsResponse whole;
  const std::function join = [&](const v1::StreamPiecesResponse& answer) {
    whole.MergeFrom(answer.part());
  };
  connection_->query_in_parts(&Queries::StreamPieces, request, on_progress, join);
  return whole;
}

// On the wire, a HealthCheckRequest for the whole server is an Empty and its response is an
// Int32Value. Generating the real types would clash with a program that links its own copy.
bool Client::is_serving() const {
  constexpr int serving = 1;
  google::protobuf::Int32Value health;
  connection_->call("/grpc.health.v1.Health/Check", bytes_of(google::protobuf::Empty()), health);
  return health.value() == serving;
}

}  // namespace hitscan
