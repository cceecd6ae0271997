#include "tests/client/formats/samples.h"

namespace hitscan::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string off_body = "4 2 0\n4500000.123 0 0\n1 0 0\n1 1 0\n0 1 0.1\n4 0 1 2 3\n3 3 2 1\n";

TEST(Off, DoublesAndPolygonsSurviveHoweverTheFileIsWritten) {
  for (const std::string& bytes :
       {"OFF\n" + off_body, "OFF" + off_body, off_body,
        "# by hand\n\nOFF # 3D\n" + replaced(off_body, "\n", " # note\n\n"),
        "nOFF\n3\n" + replaced(off_body, "4 2 0", "4 2"),
        "COFF\n4 2 0\n" + replaced(off_body.substr(6), "\n", " 255 0 0 255\n"),
        "NOFF\n4 2 0\n" + replaced(off_body.substr(6), "\n", " 0 0 nan\n")}) {
    const auto model = model_from("m.off", bytes);
    ASSERT_THAT(object_ids(model), ElementsAre("m.off"));
    const v1::Mesh& mesh = model.edit.put_meshes(0);
    EXPECT_THAT(mesh.positions(), ElementsAre(4500000.123, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0.1));
    EXPECT_THAT(mesh.indices(), ElementsAre(0, 1, 2, 3, 3, 2, 1));
    EXPECT_THAT(mesh.face_sizes(), ElementsAre(4, 3));
    EXPECT_THAT(mesh.uvs(), IsEmpty());
  }
}

TEST(Off, UvsComeLastAndAFourthCoordinateDivides) {
  const auto model = model_from("m.off", seed_file("off/prefixes.off"));
  EXPECT_THAT(model.edit.put_meshes(0).positions(), ElementsAre(0, 0, 0, 1, 0, 0, 0, 1, 0));
  EXPECT_THAT(model.edit.put_meshes(0).uvs(), ElementsAre(0, 0, 1, 0, 0, 1));
}

TEST(Off, ShortFacesAreLinesAndPointsAndSoAreVerticesAlone) {
  const auto model = model_from("m.off", seed_file("off/plain.off"));
  ASSERT_THAT(object_ids(model), ElementsAre("m.off", "m.off/#lines", "m.off/#points"));
  EXPECT_THAT(model.edit.put_meshes(1).indices(), ElementsAre(0, 2));
  EXPECT_THAT(model.edit.put_meshes(2).positions(), ElementsAre(0, 1, 0));
  EXPECT_EQ(model_from("m.off", "OFF\n1 0 0\n1 2 3\n").edit.put_meshes(0).topology(),
            v1::TOPOLOGY_POINTS);
}

TEST(Off, AFaultIsNamed) {
  for (const auto& [from, to, cause] : std::vector<std::array<std::string, 3>>{
           {"1 1 0", "1 1.5, 0", "line 5: \"1.5,\" is not a finite number"},
           {"1 1 0", "1 1", "line 5: a vertex has too few numbers"},
           {"3 3 2 1", "3 3 2 4", "line 8: a face uses vertex 4, but there are only 4"},
           {"3 3 2 1", "3 3 2 -1", "\"-1\" is not a vertex number"},
           {"4 2 0", "4 1 0", "more than its header declares"},
           {"4 2 0", "4 4000000000 0", "cut short: it has 2 of its 4000000000 faces"},
           {"OFF", "OFF BINARY", "binary OFF"},
           {"OFF", "nOFF 5", "dimensions"},
           {"OFF", "XOFF", "not a kind of OFF"}}) {
    EXPECT_THAT(complaint_about("m.off", replaced("OFF\n" + off_body, from, to)), HasSubstr(cause));
  }
}

}  // namespace
}  // namespace hitscan::test
