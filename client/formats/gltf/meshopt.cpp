#include "client/formats/gltf/meshopt.h"

#include <meshoptimizer.h>

#include <cstdint>
#include <limits>

namespace hitscan::formats {
namespace {

/// The library only asserts these.
bool is_valid(std::string_view mode, std::string_view filter, std::size_t count,
              std::size_t stride) {
  if (count > std::numeric_limits<std::uint32_t>::max()) return false;
  if (mode != "ATTRIBUTES") {
    return filter == "NONE" && (stride == 2 || stride == 4) &&
           (mode == "INDICES" || (mode == "TRIANGLES" && count % 3 == 0));
  }
  if (filter == "OCTAHEDRAL") return stride == 4 || stride == 8;
  if (filter == "QUATERNION") return stride == 8;
  return (filter == "NONE" || filter == "EXPONENTIAL") && stride % 4 == 0 && stride > 0 &&
         stride <= 256;
}

}  // namespace

std::string decode_meshopt(const Json& compression, std::string_view encoded,
                           UnpackingAllowance& allowance) {
  const std::string mode = compression.at("mode");
  const std::string filter = compression.value("filter", "NONE");
  const std::size_t count = compression.at("count");
  const std::size_t stride = compression.at("byteStride");
  if (!is_valid(mode, filter, count, stride)) {
    throw ReadError("meshopt has no mode {} with the filter {} for {} elements of {} bytes",
                    excerpt(mode), excerpt(filter), count, stride);
  }
  allowance.spend(count * stride);

  std::string bytes(count * stride, '\0');
  auto* decode = meshopt_decodeVertexBuffer;
  if (mode == "TRIANGLES") decode = meshopt_decodeIndexBuffer;
  if (mode == "INDICES") decode = meshopt_decodeIndexSequence;
  if (decode(bytes.data(), count, stride, reinterpret_cast<const unsigned char*>(encoded.data()),
             encoded.size()) != 0) {
    throw ReadError(
        "its meshopt data is damaged, or too new for this build's meshoptimizer; write it with "
        "EXT_meshopt_compression, as gltfpack -c does");
  }
  if (filter == "OCTAHEDRAL") meshopt_decodeFilterOct(bytes.data(), count, stride);
  if (filter == "QUATERNION") meshopt_decodeFilterQuat(bytes.data(), count, stride);
  if (filter == "EXPONENTIAL") meshopt_decodeFilterExp(bytes.data(), count, stride);
  return bytes;
}

}  // namespace hitscan::formats
