#pragma once

#include <google/protobuf/message.h>

#include <memory>
#include <optional>
#include <string>

namespace hitscan::test {

struct RawOptions {
  bool compressed = false;
  std::string authorization = {};
};

/// A call of any kind, byte by byte, for doing what the client library would not.
class RawStream {
 public:
  /// `path` is as in "/hitscan.v1.SceneService/UploadScene".
  RawStream(const std::string& address, const std::string& path, const RawOptions& options = {});
  /// Cancels the call, if it has not finished.
  ~RawStream();

  /// False if the call is over.
  bool write(const std::string& bytes);
  bool write(const google::protobuf::Message& message) {
    return write(message.SerializeAsString());
  }

  /// Empty if the server has no more.
  std::optional<std::string> read();

  /// Ends the request, and reads what is left. Throws `RpcError` if the call fails.
  void finish();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace hitscan::test
