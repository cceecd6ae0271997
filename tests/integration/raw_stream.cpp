#include "tests/integration/raw_stream.h"

#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>

#include "hitscan/rpc_error.h"

namespace hitscan::test {

struct RawStream::Parts {
  /// Whether the one operation under way succeeds.
  bool wait() {
    void* tag = nullptr;
    bool ok = false;
    return queue.Next(&tag, &ok) && ok;
  }

  grpc::CompletionQueue queue;
  grpc::ClientContext context;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> call;
};

RawStream::RawStream(const std::string& address, const std::string& path, const RawOptions& options)
    : parts_(std::make_unique<Parts>()) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  grpc::GenericStub stub(
      grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments));
  if (options.compressed) parts_->context.set_compression_algorithm(GRPC_COMPRESS_GZIP);
  if (!options.authorization.empty()) {
    parts_->context.AddMetadata("authorization", options.authorization);
  }
  parts_->call = stub.PrepareCall(&parts_->context, path, &parts_->queue);
  parts_->call->StartCall(this);
  parts_->wait();
}

RawStream::~RawStream() { parts_->context.TryCancel(); }

bool RawStream::write(const std::string& bytes) {
  const grpc::Slice slice(bytes);
  parts_->call->Write(grpc::ByteBuffer(&slice, 1), this);
  return parts_->wait();
}

std::optional<std::string> RawStream::read() {
  grpc::ByteBuffer bytes;
  parts_->call->Read(&bytes, this);
  grpc::Slice slice;
  if (!parts_->wait() || !bytes.DumpToSingleSlice(&slice).ok()) return std::nullopt;
  return std::string(slice.begin(), slice.end());
}

void RawStream::finish() {
  parts_->call->WritesDone(this);
  parts_->wait();
  while (read()) {
  }
  grpc::Status status;
  parts_->call->Finish(&status, this);
  parts_->wait();
  if (!status.ok()) throw RpcError(status.error_code(), status.error_message());
}

}  // namespace hitscan::test
