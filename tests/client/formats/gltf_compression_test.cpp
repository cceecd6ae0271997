#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <meshoptimizer.h>

#include "tests/client/formats/gltf_file.h"

namespace hitscan::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;
using Point = std::array<double, 3>;

TEST(GltfCompression, QuantisedPositionsAreScaledOnlyIfNormalised) {
  GltfFile file;
  const std::string shorts =
      binary<std::int16_t>(32767) + binary<std::int16_t>(-32768) + std::string(14, '\0');
  file.primitive()["attributes"]["POSITION"] = file.add_accessor("VEC3", 5122, 3, shorts);
  file.json["extensionsRequired"] = {"KHR_mesh_quantization"};
  EXPECT_THAT(vertex_of(file.read(), 0, 0), ElementsAre(32767, -32768, 0));
  file.json["accessors"][1]["normalized"] = true;
  EXPECT_THAT(vertex_of(file.read(), 0, 0), ElementsAre(1, -1, 0));
}

/// Its positions are compressed, and view 1 would hold them in a buffer that has no bytes.
GltfFile with_meshopt() {
  const std::array<float, 9> positions{1, 2, 3, 4, 5, 6, 7, 8, 10};
  std::vector<unsigned char> bytes(meshopt_encodeVertexBufferBound(3, 12));
  bytes.resize(meshopt_encodeVertexBuffer(bytes.data(), bytes.size(), positions.data(), 3, 12));
  GltfFile file;
  file.primitive()["attributes"]["POSITION"] =
      file.add_accessor("VEC3", 5126, 3, {bytes.begin(), bytes.end()});
  auto compression = file.json["bufferViews"][1];
  compression.update({{"mode", "ATTRIBUTES"}, {"count", 3}, {"byteStride", 12}});
  file.json["bufferViews"][1] = {{"buffer", 1}, {"byteLength", 36}};
  file.json["bufferViews"][1]["extensions"]["EXT_meshopt_compression"] = compression;
  file.json["buffers"][1]["byteLength"] = 36;
  return file;
}

TEST(GltfCompression, MeshoptIsDecodedWithoutItsFallbackBuffer) {
  EXPECT_THAT(with_meshopt().read().edit.put_meshes(0).positions(),
              ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 10));
}

TEST(GltfCompression, MeshoptThatIsDamagedOrInflatesTooFarIsRefused) {
  const auto complaint_with = [](const char* key, std::size_t value) {
    GltfFile file = with_meshopt();
    file.json["bufferViews"][1]["extensions"]["EXT_meshopt_compression"][key] = value;
    return file.complaint();
  };
  EXPECT_THAT(complaint_with("byteLength", 5), HasSubstr("meshopt data is damaged"));
  EXPECT_THAT(complaint_with("byteStride", 13), HasSubstr("3 elements of 13 bytes"));
  EXPECT_THAT(complaint_with("count", 1'000'000'000), HasSubstr("more than 100 times its size"));
}

std::string draco_triangle(int method) {
  draco::TriangleSoupMeshBuilder builder;
  builder.Start(1);
  const int id = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
  const std::array<float, 9> xyz{1, 2, 3, 4, 5, 6, 7, 8, 10};
  builder.SetAttributeValuesForFace(id, draco::FaceIndex(0), xyz.data(), &xyz[3], &xyz[6]);
  draco::Encoder encoder;
  encoder.SetEncodingMethod(method);
  draco::EncoderBuffer encoded;
  EXPECT_TRUE(encoder.EncodeMeshToBuffer(*builder.Finalize(), &encoded).ok());
  return {encoded.data(), encoded.size()};
}

GltfFile with_draco(const std::string& encoded) {
  GltfFile file;
  file.json["accessors"][0].erase("bufferView");
  file.primitive()["extensions"]["KHR_draco_mesh_compression"] = {
      {"bufferView", file.add_view(encoded)}, {"attributes", {{"POSITION", 0}}}};
  file.json["extensionsRequired"] = {"KHR_draco_mesh_compression"};
  return file;
}

TEST(GltfCompression, DracoIsDecodedAndNoShortenedCopyIs) {
  for (const int method : {draco::MESH_SEQUENTIAL_ENCODING, draco::MESH_EDGEBREAKER_ENCODING}) {
    const std::string encoded = draco_triangle(method);
    const auto model = with_draco(encoded).read();
    EXPECT_THAT(model.edit.put_meshes(0).indices(), UnorderedElementsAre(0, 1, 2));
    EXPECT_THAT(
        (std::array{vertex_of(model, 0, 0), vertex_of(model, 0, 1), vertex_of(model, 0, 2)}),
        UnorderedElementsAre(Point{1, 2, 3}, Point{4, 5, 6}, Point{7, 8, 10}));
    for (std::size_t size = 1; size < encoded.size(); ++size) {
      EXPECT_THAT(with_draco(encoded.substr(0, size)).complaint(), HasSubstr("damaged")) << size;
    }
  }
}

TEST(GltfCompression, DracoThatDeclaresBillionsOfFacesIsRefused) {
  // The count of faces is a varint after a header of 11 bytes.
  const std::string encoded =
      draco_triangle(draco::MESH_SEQUENTIAL_ENCODING).replace(11, 1, "\xFF\xFF\xFF\xFF\x07");
  EXPECT_THAT(with_draco(encoded).complaint(), HasSubstr("more than 100 times its size"));
}

}  // namespace
}  // namespace hitscan::test
