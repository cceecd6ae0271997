#include "client/formats/gltf/draco.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

namespace hitscan::formats {
namespace {

/// About what the decoder takes for each vertex or face.
constexpr std::uint64_t element_bytes = 32;

/// The vertices and faces that the header declares, for which the decoder makes room at once.
std::uint64_t declared_elements(draco::DecoderBuffer buffer) {
  draco::DracoHeader header{};
  draco::GeometryMetadata metadata;
  bool is_sound = draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok();
  if (is_sound && (header.version_major != 2 || header.version_minor < 2)) {
    throw ReadError("its Draco data has version {}.{}, and glTF needs 2.2", header.version_major,
                    header.version_minor);
  }
  if (is_sound && (header.flags & METADATA_FLAG_MASK) != 0) {
    is_sound = draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata);
  }
  std::uint32_t first = 0;
  std::uint32_t second = 0;
  if (header.encoder_type == draco::POINT_CLOUD) {
    is_sound = is_sound && buffer.Decode(&first);
  } else {
    std::uint8_t traversal = 0;
    is_sound =
        is_sound &&
        (header.encoder_method != draco::MESH_EDGEBREAKER_ENCODING || buffer.Decode(&traversal)) &&
        draco::DecodeVarint(&first, &buffer) && draco::DecodeVarint(&second, &buffer);
  }
  if (!is_sound) throw ReadError("its Draco data has a damaged header");
  return std::uint64_t{first} + second;
}

}  // namespace

DracoGeometry::DracoGeometry(std::string_view encoded, UnpackingAllowance& allowance) {
  draco::DecoderBuffer buffer;
  buffer.Init(encoded.data(), encoded.size());
  allowance.spend(element_bytes * declared_elements(buffer));
  auto decoded = draco::Decoder().DecodePointCloudFromBuffer(&buffer);
  if (!decoded.ok()) throw ReadError("its Draco data is damaged: {}", decoded.status().error_msg());
  geometry_ = std::move(decoded).value();
}

std::vector<std::uint32_t> DracoGeometry::indices() const {
  std::vector<std::uint32_t> indices;
  const auto* const mesh = dynamic_cast<const draco::Mesh*>(geometry_.get());
  for (draco::FaceIndex face(0); mesh != nullptr && face < mesh->num_faces(); ++face) {
    for (const draco::PointIndex& corner : mesh->face(face)) indices.push_back(corner.value());
  }
  return indices;
}

std::vector<double> DracoGeometry::attribute(std::uint32_t id, std::size_t width) const {
  const std::int32_t place = geometry_->GetAttributeIdByUniqueId(id);
  if (place < 0 || geometry_->attribute(place)->num_components() != width) {
    throw ReadError("its Draco data has no attribute {} of {} numbers", id, width);
  }
  draco::PointAttribute& attribute = *geometry_->attribute(place);
  attribute.set_normalized(false);
  std::vector<double> numbers(width * geometry_->num_points());
  for (draco::PointIndex point(0); point < geometry_->num_points(); ++point) {
    const draco::AttributeValueIndex value = attribute.mapped_index(point);
    if (value.value() >= attribute.size() ||
        !attribute.ConvertValue(value, &numbers[width * point.value()])) {
      throw ReadError("its Draco data is damaged in attribute {}", id);
    }
  }
  return numbers;
}

}  // namespace hitscan::formats
