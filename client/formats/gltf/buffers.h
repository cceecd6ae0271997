#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "client/formats/gltf/document.h"
#include "client/formats/unpacking_allowance.h"

namespace hitscan::formats {

/// The buffers of a glTF document, each read when it is first needed.
class GltfBuffers {
 public:
  /// `file` is the bytes of the .gltf or .glb. Others are read from within `folder` alone.
  GltfBuffers(const Json& document, std::string_view file,
              std::optional<std::filesystem::path> folder)
      : document_(document),
        binary_chunk_(gltf_binary_chunk(file)),
        folder_(std::move(folder)),
        allowance_(file.size()) {}

  /// The bytes of a buffer view, decoded if they are compressed. Throws `ReadError`.
  [[nodiscard]] std::string_view view(std::size_t index);

  /// Any number of accessors may decode the same bytes, so the total is bounded.
  [[nodiscard]] UnpackingAllowance& allowance() { return allowance_; }

 private:
  /// `place` names a buffer, an offset and a length.
  [[nodiscard]] std::string_view stretch_at(const Json& place, std::size_t view_index);
  /// As many bytes as the buffer declares.
  [[nodiscard]] std::string_view bytes_of(std::size_t index);
  [[nodiscard]] std::string_view load(std::string_view uri, std::size_t index);

  const Json& document_;
  std::string_view binary_chunk_;
  std::optional<std::filesystem::path> folder_;
  UnpackingAllowance allowance_;
  std::map<std::size_t, std::string> embedded_;
  std::map<std::filesystem::path, std::string> files_;
  std::map<std::size_t, std::string_view> loaded_;
  std::map<std::size_t, std::string> decoded_views_;
};

}  // namespace hitscan::formats
