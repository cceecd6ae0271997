#include <algorithm>
#include <cstdint>

#include "tests/client/formats/samples.h"

namespace hitscan::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

const std::string header = R"(ply
format ascii 1.0
element vertex 4
property double x
property double y
property double z
property uchar red
element face 2
property list uchar int vertex_indices
end_header
)";
const std::string text =
    header + "4500000.123 0 0 9\n1 0 0 9\n1 1 0 9\n0 1 0.1 9\n4 0 1 2 3\n3 3 2 1\n";

template <class Encode>
std::string binary_file(const std::string& format, Encode encode) {
  std::string bytes = replaced(header, "ascii", format);
  for (const auto& vertex :
       std::vector<std::array<double, 3>>{{4500000.123, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0.1}}) {
    for (const double coordinate : vertex) bytes += encode(binary(coordinate));
    bytes += '\n';
  }
  for (const auto& face : std::vector<std::vector<std::int32_t>>{{0, 1, 2, 3}, {3, 2, 1}}) {
    bytes += static_cast<char>(face.size());
    for (const std::int32_t index : face) bytes += encode(binary(index));
  }
  return bytes;
}

const std::string little_endian = binary_file("binary_little_endian", std::identity());
const std::string big_endian = binary_file("binary_big_endian", [](std::string bytes) {
  std::ranges::reverse(bytes);
  return bytes;
});

TEST(Ply, DoublesAndPolygonsSurviveHoweverTheFileIsWritten) {
  for (const std::string& bytes :
       {text, as_windows_saves(text), little_endian, big_endian,
        replaced(text, "uchar int vertex_indices", "uint ushort vertex_index"),
        replaced(text, "ply\n", "ply\ncomment early\n\n")}) {
    const auto model = model_from("m.ply", bytes);
    ASSERT_THAT(object_ids(model), ElementsAre("m.ply"));
    const v1::Mesh& mesh = model.edit.put_meshes(0);
    EXPECT_THAT(mesh.positions(), ElementsAre(4500000.123, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0.1));
    EXPECT_THAT(mesh.indices(), ElementsAre(0, 1, 2, 3, 3, 2, 1));
    EXPECT_THAT(mesh.face_sizes(), ElementsAre(4, 3));
  }
}

TEST(Ply, AFileCutAtAnyByteIsRefusedAsCutShort) {
  for (const std::string& bytes : {text.substr(0, text.size() - 1), little_endian}) {
    for (std::size_t size = 3; size < bytes.size(); ++size) {
      EXPECT_THAT(complaint_about("m.ply", bytes.substr(0, size)), HasSubstr("cut short")) << size;
    }
  }
}

TEST(Ply, OtherElementsAreCountedAsLeftOut) {
  const std::string edges = "element edge 1\nproperty int a\nproperty int b\nend_header";
  EXPECT_THAT(model_from("m.ply", replaced(text, "end_header", edges) + "0 1\n").left_out,
              ElementsAre(Pair("\"edge\" element", 1)));
}

TEST(Ply, VerticesWithoutFacesArePoints) {
  const auto model =
      model_from("m.ply",
                 "ply\nformat ascii 1.0\nelement vertex 2\nproperty double x\n"
                 "property double y\nproperty double z\nend_header\n1 2 3\n4 5 0.1\n");
  EXPECT_EQ(model.edit.put_meshes(0).topology(), v1::TOPOLOGY_POINTS);
  EXPECT_THAT(model.edit.put_meshes(0).positions(), ElementsAre(1, 2, 3, 4, 5, 0.1));
}

TEST(Ply, AFaultIsNamed) {
  for (const auto& [from, to, cause] : std::vector<std::array<std::string, 3>>{
           {"1 1 0 9", "1 abc 0 9", "vertex 3 of 4 has a value that is not a number"},
           {"3 3 2 1", "3 3 2 4", "a face uses vertex 4, but there are only 4"},
           {"3 3 2 1", "3 3 2 -1", "a face uses vertex -1"},
           {"3 3 2 1", "2 3 2", "face 1 needs 3 corners or more"},
           {"face 2", "face 1", "more than its header declares"},
           {"face 2", "face 4000000000", "cut short in face 3"},
           {"double z", "double w", "no property z"},
           {"uchar red", "int64 red", "unknown type"},
           {"element vertex 4\n", "", "a property before any element"},
           {"ply", "obj", "does not start with"}}) {
    EXPECT_THAT(complaint_about("m.ply", replaced(text, from, to)), HasSubstr(cause));
  }
}

TEST(Ply, OnlyWhiteSpaceMayFollowBinaryData) {
  EXPECT_EQ(model_from("m.ply", little_endian + "\r\n").edit.put_meshes(0).face_sizes_size(), 2);
  for (const std::string& bytes :
       {replaced(little_endian, "face 2", "face 1"), big_endian + '\0'}) {
    EXPECT_THAT(complaint_about("m.ply", bytes), HasSubstr("more than its header declares"));
  }
  EXPECT_THAT(complaint_about("m.ply", replaced(little_endian, "\n", "\r\n")),
              HasSubstr("line ends"));
}

TEST(Ply, AValueThatIsNotUsedNeedNotBeFinite) {
  for (const auto& [property, value] :
       std::vector<std::array<std::string, 2>>{{"float nx", " nan\n"},
                                               {"double quality", " -inf\n"},
                                               {"list uchar float uv", " 2 NaN 1e999\n"}}) {
    const std::string bytes = replaced(replaced(text, "uchar red", property), " 9\n", value);
    EXPECT_THAT(
        model_from("m.ply", replaced(bytes, " 0.1", " 1e-400")).edit.put_meshes(0).positions(),
        ElementsAre(4500000.123, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0));
  }
}

TEST(Ply, EdgesAreLinesAndVerticesMayHaveUvs) {
  const auto model = model_from("m.ply", seed_file("ply/text.ply"));
  ASSERT_THAT(object_ids(model), ElementsAre("m.ply", "m.ply/#lines"));
  EXPECT_THAT(model.edit.put_meshes(0).uvs(), ElementsAre(0, 0, 1, 0, 0, 1));
  EXPECT_EQ(model.edit.put_meshes(1).topology(), v1::TOPOLOGY_LINES);
  EXPECT_THAT(model.edit.put_meshes(1).indices(), ElementsAre(0, 2));
  EXPECT_THAT(
      model_from("m.ply", replaced(seed_file("ply/text.ply"), "0 1 0 0 1", "0 1 0 nan 1")).left_out,
      ElementsAre(Pair("uv set", 2)));
}

TEST(Ply, FacesMayHaveUvs) {
  EXPECT_THAT(model_from("m.ply", seed_file("ply/big.ply")).edit.put_meshes(0).uvs(),
              ElementsAre(0, 0, 1, 0, 0, 1));
}

TEST(Ply, AListLongerThanTheFileIsCutShort) {
  EXPECT_THAT(complaint_about("m.ply", replaced(replaced(text, "list uchar", "list uint"),
                                                "3 3 2 1", "4000000000 3 2 1")),
              HasSubstr("cut short in face 2"));
}

TEST(Ply, TextKeepsItsDigitsThoughItDeclaresFloats) {
  EXPECT_THAT(model_from("m.ply", replaced(text, "double", "float")).edit.put_meshes(0).positions(),
              ElementsAre(4500000.123, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0.1));
}

TEST(Ply, EachItemOfTextEndsItsLine) {
  const std::string cloud =
      "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\n"
      "property float z\nend_header\n";
  for (const char* rows : {"0 0 0 7\n1 0 0 7\n0 1 0 7\n", "0 0\n1 0\n0 1\n1 1\n2 0\n0 2\n"}) {
    EXPECT_THAT(complaint_about("m.ply", cloud + rows),
                HasSubstr("vertex 1 of 4 does not end its line"));
  }
  EXPECT_EQ(model_from("m.ply", cloud + "0 0 0 \r\n\n1 0 0\t\n0 1 0\n1 1 0")
                .edit.put_meshes(0)
                .positions_size(),
            12);
}

TEST(Ply, APointThatIsNanIsLeftOutAndFacesKeepTheirNumbers) {
  const std::string header =
      "ply\nformat ascii 1.0\nelement vertex 4\n"
      "property float x\nproperty float y\nproperty float z\n";
  const std::string points = "end_header\nnan nan nan\n1 0 0\n0 1 0\n0 0 1\n";
  const auto cloud = model_from("m.ply", header + points);
  EXPECT_THAT(cloud.edit.put_meshes(0).positions(),
              testing::ElementsAre(1, 0, 0, 0, 1, 0, 0, 0, 1));
  EXPECT_THAT(cloud.left_out, testing::ElementsAre(testing::Pair("missing point", 1)));
  const auto mesh =
      model_from("m.ply", header + "element face 2\nproperty list uchar int vertex_indices\n" +
                              points + "3 0 1 2\n3 1 2 3\n");
  EXPECT_THAT(mesh.edit.put_meshes(0).indices(), testing::ElementsAre(1, 1, 1, 1, 2, 3));
}

}  // namespace
}  // namespace hitscan::test
