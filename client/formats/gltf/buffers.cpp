#include "client/formats/gltf/buffers.h"

#include <absl/strings/escaping.h>

#include <algorithm>
#include <cctype>

#include "client/formats/file.h"
#include "client/formats/gltf/meshopt.h"

namespace hitscan::formats {
namespace {

namespace fs = std::filesystem;

std::string embedded_in(std::string_view uri, std::size_t index) {
  const std::string_view head = uri.substr(0, uri.find(',') + 1);
  if (head.empty()) throw ReadError("buffers[{}] has a data URI without a comma", index);
  uri.remove_prefix(head.size());
  if (lower_case(head).find(";base64") == std::string::npos) return percent_decoded(uri);
  for (int padding = 0; padding < 2 && uri.ends_with('='); ++padding) uri.remove_suffix(1);
  const auto stray = std::ranges::find_if(
      uri, [](unsigned char c) { return std::isalnum(c) == 0 && c != '+' && c != '/'; });
  if (stray != uri.end()) {
    throw ReadError("buffers[{}] is not base64 at {}", index, excerpt({stray, uri.end()}));
  }
  std::string bytes;
  if (!absl::Base64Unescape({uri.data(), uri.size()}, &bytes)) {
    throw ReadError("buffers[{}] is cut short", index);
  }
  return bytes;
}

fs::path file_within(const std::optional<fs::path>& folder, std::string_view uri) try {
  std::string name = percent_decoded(uri);
  std::ranges::replace(name, '\\', '/');
  const fs::path root = folder ? fs::canonical(fs::path(".") / *folder) : fs::path();
  const fs::path path = fs::weakly_canonical(root / name);
  if (!folder || *path.lexically_relative(root).begin() == "..") {
    throw ReadError("it refers to {}, which is outside its folder", excerpt(uri));
  }
  if (name.find('\0') != std::string::npos || !fs::is_regular_file(path))
    throw ReadError("it refers to {}, which is missing", excerpt(uri));
  return path;
} catch (const fs::filesystem_error& error) {
  throw ReadError("it refers to {}: {}", excerpt(uri), error.code().message());
}

}  // namespace

std::string_view GltfBuffers::view(std::size_t index) {
  const Json& view = item_in(document_, "bufferViews", index);
  for (const char* name : {"EXT_meshopt_compression", "KHR_meshopt_compression"}) {
    const Json& compression = extension_in(view, name);
    if (compression.is_null()) continue;
    if (!decoded_views_.contains(index)) {
      decoded_views_[index] =
          decode_meshopt(compression, stretch_at(compression, index), allowance_);
    }
    return decoded_views_.at(index);
  }
  return stretch_at(view, index);
}

std::string_view GltfBuffers::stretch_at(const Json& place, std::size_t view_index) {
  const std::string_view buffer = bytes_of(place.at("buffer"));
  const std::size_t offset = place.value("byteOffset", std::size_t{0});
  const std::size_t length = place.at("byteLength");
  if (length > buffer.size() || offset > buffer.size() - length) {
    throw ReadError("bufferViews[{}] runs past the end of its buffer", view_index);
  }
  return buffer.substr(offset, length);
}

std::string_view GltfBuffers::bytes_of(std::size_t index) {
  const Json& buffer = item_in(document_, "buffers", index);
  std::string_view bytes = binary_chunk_;
  if (buffer.contains("uri")) {
    if (!loaded_.contains(index))
      loaded_[index] = load(buffer["uri"].get_ref<const std::string&>(), index);
    bytes = loaded_.at(index);
  } else if (index > 0 || bytes.empty()) {
    throw ReadError("buffers[{}] has no uri, and is not the binary chunk of a GLB", index);
  }
  const std::size_t declared = buffer.at("byteLength");
  if (bytes.size() < declared) {
    throw ReadError("buffers[{}] is cut short: it has {} of its {} bytes", index, bytes.size(),
                    declared);
  }
  return bytes.substr(0, declared);
}

std::string_view GltfBuffers::load(std::string_view uri, std::size_t index) {
  if (lower_case(uri.substr(0, 5)) == "data:") return embedded_[index] = embedded_in(uri, index);
  const fs::path path = file_within(folder_, uri);
  const auto [file, is_new] = files_.try_emplace(path);
  if (is_new) {
    file->second = read_file(path, [](std::string bytes) { return bytes; });
    allowance_.add_file(file->second.size());
  }
  return file->second;
}

}  // namespace hitscan::formats
