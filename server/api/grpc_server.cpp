// The one file that uses grpc::internal. A generated service would parse each request before any
// code of ours could look at it; here every call is a stream of raw bytes, which is as fast.

#include "api/grpc_server.h"

#include <absl/synchronization/mutex.h>
#include <fmt/core.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/support/method_handler.h>
#include <grpcpp/support/sync_stream.h>

#include <array>
#include <list>
#include <stdexcept>

#include "api/call_table.h"
#include "core/limits.h"

namespace hitscan::api {
namespace {

constexpr std::array service_names{"hitscan.v1.SceneService", "hitscan.v1.QueryService"};

/// A status travels in a header, at up to three bytes for each of its own. A client drops the call
/// if its headers pass 8 KiB. The middle goes, since a cause comes first and a way around it last.
std::string shortened(std::string message) {
  constexpr std::size_t kept_at_each_end = 1200;
  if (message.size() <= 2 * kept_at_each_end) return message;
  const auto start_of_letter = [&](std::size_t place) {
    while ((message[place] & 0xc0) == 0x80) ++place;
    return place;
  };
  const std::size_t cut = start_of_letter(kept_at_each_end);
  return message.replace(cut, start_of_letter(message.size() - kept_at_each_end) - cut, "...");
}

using ByteStream = grpc::ServerReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;

class GrpcWire final : public Wire {
 public:
  GrpcWire(grpc::ServerContext& context, ByteStream& stream) : context_(context), stream_(stream) {}

  bool receive(google::protobuf::Message& message) override {
    grpc::ByteBuffer bytes;
    if (!stream_.Read(&bytes)) {
      check_caller();  // A broken stream must not pass for a finished one.
      return false;
    }
    // In one piece, each packed array is sized once, and not grown as its pieces come.
    grpc::Slice whole;
    if (!bytes.TrySingleSlice(&whole).ok()) static_cast<void>(bytes.DumpToSingleSlice(&whole));
    bytes.Clear();
    if (!message.ParseFromArray(whole.begin(), static_cast<int>(whole.size()))) {
      throw Failure(Failure::Code::invalid_argument,
                    fmt::format("the request is not a valid {}, or has text that is not UTF-8",
                                message.GetTypeName()));
    }
    return true;
  }

  void send(const google::protobuf::Message& message, bool is_last) override {
    grpc::Slice slice(message.GetCachedSize());
    message.SerializeWithCachedSizesToArray(const_cast<std::uint8_t*>(slice.begin()));
    // The last message leaves together with the status.
    const auto options = is_last ? grpc::WriteOptions().set_last_message() : grpc::WriteOptions();
    if (!stream_.Write(grpc::ByteBuffer(&slice, 1), options)) throw departure();
  }

  void check_caller() const override {
    if (context_.IsCancelled()) throw departure();
  }

 private:
  [[nodiscard]] Failure departure() const {
    if (std::chrono::system_clock::now() >= context_.deadline()) {
      return {Failure::Code::deadline_exceeded, "the caller's deadline has passed"};
    }
    return {Failure::Code::cancelled, "the call was cancelled"};
  }

  grpc::ServerContext& context_;
  ByteStream& stream_;
};

/// The rows of the table that belong to one service. Reflection lists a name for each of these.
class TableService final : public grpc::Service {
 public:
  TableService(const std::string& name, Catalog& catalog) {
    using Handler = grpc::internal::TemplatedBidiStreamingHandler<ByteStream, false>;
    for (const Method& method : call_table()) {
      if (!method.path.starts_with("/" + name + "/")) continue;
      const auto handle = [&method, &catalog](grpc::ServerContext* context, ByteStream* stream) {
        GrpcWire wire(*context, *stream);
        const std::optional<Failure> failure = serve(method, catalog, wire);
        if (!failure) return grpc::Status::OK;
        return grpc::Status(static_cast<grpc::StatusCode>(failure->code()),
                            shortened(failure->what()));
      };
      AddMethod(new grpc::internal::RpcServiceMethod(
          method.path.c_str(), grpc::internal::RpcMethod::BIDI_STREAMING, new Handler(handle)));
    }
  }
};

}  // namespace

struct GrpcServer::Parts {
  std::list<TableService> services;
  std::string host;
  int port = 0;
  std::unique_ptr<grpc::Server> server;
};

GrpcServer::GrpcServer(const std::string& address, Catalog& catalog)
    : parts_(std::make_unique<Parts>()) {
  // Debian builds Abseil with its search for deadlocks on, at a cost to every call.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();

  grpc::ServerBuilder builder;
  builder.AddListeningPort(address, grpc::InsecureServerCredentials(), &parts_->port);
  // Otherwise two servers share a port without a word, and each gets some of the calls.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // With the default of two, a thread is made and ended for most calls that overlap another.
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, 16);
  builder.SetMaxReceiveMessageSize(limits::message_bytes);
  for (const char* service : service_names) {
    builder.RegisterService(&parts_->services.emplace_back(service, catalog));
  }
  parts_->server = builder.BuildAndStart();
  if (!parts_->server) {
    throw std::runtime_error(
        fmt::format("cannot listen on {}: the port is already in use, or the address is not one of "
                    "this machine's. Choose another with --listen HOST:PORT.",
                    address));
  }
  parts_->host = address.substr(0, address.rfind(':'));
  for (const char* service : service_names) {
    parts_->server->GetHealthCheckService()->SetServingStatus(service, true);
  }
}

GrpcServer::~GrpcServer() = default;

std::string GrpcServer::address() const { return fmt::format("{}:{}", parts_->host, parts_->port); }

void GrpcServer::drain(std::chrono::seconds grace) {
  parts_->server->GetHealthCheckService()->Shutdown();
  parts_->server->Shutdown(std::chrono::system_clock::now() + grace);
}

}  // namespace hitscan::api
