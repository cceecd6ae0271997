// The one file that uses grpc::internal. A generated service would parse each request before any
// code of ours could look at it; here every call is a stream of raw bytes, which is as fast.

#include "transport/grpc/grpc_server.h"

#include <absl/synchronization/mutex.h>
#include <fmt/format.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/support/method_handler.h>
#include <grpcpp/support/sync_stream.h>

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "compat/grpc.h"
#include "handlers/limits.h"
#include "rpc/call_table.h"
#include "rpc/log.h"
#include "rpc/watchdog.h"
#include "transport/unix_socket.h"

namespace hitscan::api {
namespace {

using ByteStream = grpc::ServerReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;

class GrpcTransport final : public Transport {
 public:
  GrpcTransport(grpc::ServerContext& context, ByteStream& stream, Watchdog::Watch& watch)
      : context_(context), stream_(stream), watch_(watch), peer_(context.peer()) {}

  [[nodiscard]] std::string peer() const override { return peer_; }

  [[nodiscard]] std::string_view authorization() const override {
    const auto header = context_.client_metadata().find("authorization");
    if (header == context_.client_metadata().end()) return {};
    return {header->second.data(), header->second.size()};
  }

  std::optional<ScatteredBytes> receive(Call& /*call*/) override {
    grpc::ByteBuffer bytes;
    watch_.begin_waiting();
    const bool has_come = stream_.Read(&bytes);
    watch_.end_waiting(bytes.Length());
    if (!has_come) {
      check_caller();  // A broken stream must not pass for a finished one.
      return std::nullopt;
    }
    Call::check_request_size(bytes.Length());
    const auto slices = std::make_shared<std::vector<grpc::Slice>>();
    static_cast<void>(bytes.Dump(slices.get()));
    ScatteredBytes message(slices);
    for (const grpc::Slice& slice : *slices) {
      message.append({reinterpret_cast<const char*>(slice.begin()), slice.size()});
    }
    return message;
  }

  void send(const google::protobuf::Message& message, bool is_last,
            absl::FunctionRef<void()> on_encoded) override {
    grpc::Slice slice(message.GetCachedSize());
    static_cast<void>(
        message.SerializeWithCachedSizesToArray(const_cast<std::uint8_t*>(slice.begin())));
    on_encoded();
    // The last message leaves together with the status.
    const auto options = is_last ? grpc::WriteOptions().set_last_message() : grpc::WriteOptions();
    watch_.begin_waiting();
    const bool has_gone = stream_.Write(grpc::ByteBuffer(&slice, 1), options);
    watch_.end_waiting(slice.size());
    if (!has_gone) throw departure();
  }

  void check_caller() const override {
    if (context_.IsCancelled()) throw departure();
  }

  void cancel(const Failure& verdict) override { watch_.end(verdict); }
  void mark_long_lived() override { watch_.mark_long_lived(); }

 private:
  [[nodiscard]] Failure departure() const {
    if (const std::optional<Failure> verdict = watch_.verdict()) return *verdict;
    if (std::chrono::system_clock::now() >= context_.deadline()) {
      return {Failure::Code::deadline_exceeded, "the caller's deadline has passed"};
    }
    return {Failure::Code::cancelled, "the call was cancelled"};
  }

  grpc::ServerContext& context_;
  ByteStream& stream_;
  Watchdog::Watch& watch_;
  /// gRPC forgets it once the call is cancelled.
  std::string peer_;
};

/// Serves one row of the table. It wraps gRPC's own handler, which waits for the caller to take the
/// status, so that the watchdog sees that wait too.
class RowHandler final : public grpc::internal::MethodHandler {
 public:
  RowHandler(const Method& method, Service& service, Watchdog& watchdog)
      : method_(method), service_(service), watchdog_(watchdog) {}

  void RunHandler(const HandlerParameter& call) override {
    Watchdog::Watch watch(watchdog_, [&](const Failure& verdict) {
      grpc_call_cancel_with_status(call.call->call(), static_cast<grpc_status_code>(verdict.code()),
                                   verdict.what(), nullptr);
    });
    const auto handle = [this, &watch](grpc::ServerContext* context, ByteStream* stream) {
      GrpcTransport transport(*context, *stream, watch);
      const std::optional<Failure> failure = serve(method_, service_, transport);
      watch.begin_waiting();
      if (!failure) return grpc::Status::OK;
      return grpc::Status(static_cast<grpc::StatusCode>(failure->code()), failure->what());
    };
    grpc::internal::TemplatedBidiStreamingHandler<ByteStream, false>(handle).RunHandler(call);
  }

 private:
  const Method& method_;
  Service& service_;
  Watchdog& watchdog_;
};

class TableService final : public grpc::Service {
 public:
  explicit TableService(api::Service& service) : watchdog_(service.max_stall_time) {
    for (const Method& method : call_table()) {
      AddMethod(new grpc::internal::RpcServiceMethod(method.path.c_str(),
                                                     grpc::internal::RpcMethod::BIDI_STREAMING,
                                                     new RowHandler(method, service, watchdog_)));
    }
  }

 private:
  Watchdog watchdog_;
};

std::shared_ptr<grpc::ServerCredentials> credentials_for(const std::optional<Tls>& tls) {
  if (!tls) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options(
      tls->client_authorities.empty() ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                                      : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  options.pem_root_certs = tls->client_authorities;
  options.pem_key_cert_pairs = {{tls->key, tls->certificates}};
  return grpc::SslServerCredentials(options);
}

/// gRPC's own quota of memory is left off, since it resets any stream when it runs short. Instead a
/// call waits its turn to read, and until then its caller can send only one flow-control window.
///
/// gRPC looks at a message's size only once it has all of it, inflated, so compression is refused.
void set_limits(grpc::ServerBuilder& builder, std::size_t memory_limit) {
  grpc::ResourceQuota quota;
  quota.SetMaxThreads(2 * limits::open_calls + limits::watchers);
  builder.SetResourceQuota(quota);
  const auto window = static_cast<int>(
      std::clamp(memory_limit / 16 / limits::long_calls, 64 * limits::kib, 4 * limits::mib));
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, window);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_FRAME_SIZE, static_cast<int>(limits::mib));
  // A write that a frozen caller has left in the socket ends only with its connection.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 20'000);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5'000);
  builder.SetMaxReceiveMessageSize(-1);  // The call's own refusal names the way around.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
}

}  // namespace

struct GrpcServer::Parts {
  explicit Parts(Service& service) : table(service) {}

  TableService table;
  std::string address;
  std::unique_ptr<grpc::Server> server;
};

GrpcServer::GrpcServer(const std::string& address, const std::optional<Tls>& tls, Service& service,
                       bool is_replica)
    : parts_(std::make_unique<Parts>(service)) {
  // Debian builds Abseil with its search for deadlocks on, at a cost to every call.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  compat::route_grpc_log<log_detail>();
  grpc::EnableDefaultHealthCheckService(true);

  if (is_socket_in_use(address)) {
    throw std::runtime_error(fmt::format(
        "cannot listen on {}: another server does. Choose another path with --listen.", address));
  }
  grpc::ServerBuilder builder;
  int port = 0;
  builder.AddListeningPort(address, credentials_for(tls), &port);
  // Otherwise two servers share a port without a word, and each gets some of the calls.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // With the default of two, a thread is made and ended for most calls that overlap another.
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, 16);
  if (is_replica) builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS, 300'000);
  set_limits(builder, service.memory.limit());
  builder.RegisterService(&parts_->table);
  parts_->server = builder.BuildAndStart();
  if (!parts_->server && socket_path_of(address)) {
    throw std::runtime_error(fmt::format(
        "cannot listen on {}: its folder is missing or not writable, or another file has its name.",
        address));
  }
  if (!parts_->server) {
    throw std::runtime_error(
        fmt::format("cannot listen on {}: the port is already in use, or the address is not one of "
                    "this machine's. Choose another with --listen HOST:PORT.",
                    address));
  }
  parts_->address = socket_path_of(address)
                        ? address
                        : fmt::format("{}:{}", address.substr(0, address.rfind(':')), port);
  for (const Method& method : call_table()) {
    parts_->server->GetHealthCheckService()->SetServingStatus(method.service, true);
  }
}

GrpcServer::~GrpcServer() = default;

std::string GrpcServer::address() const { return parts_->address; }

void GrpcServer::drain(std::chrono::seconds grace) {
  parts_->server->GetHealthCheckService()->Shutdown();
  parts_->server->Shutdown(std::chrono::system_clock::now() + grace);
}

}  // namespace hitscan::api
