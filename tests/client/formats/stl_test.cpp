#include <cstdint>

#include "tests/client/formats/samples.h"

namespace hitscan::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string solid(const std::string& name) {
  return "solid " + name +
         "\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 0.5 0\n"
         "endloop\nendfacet\nendsolid " +
         name + "\n";
}

/// Its header starts as a text file does, as many programs write it.
const std::string binary_solid =
    std::string("solid").append(75, ' ') + binary(std::uint32_t{1}, 0.F, 0.F, 1.F) +
    binary(0.F, 0.F, 0.F, 2.F, 0.F, 0.F, 0.F, 0.5F, 0.F, std::uint16_t{0});

TEST(Stl, TextAndBinaryGiveTheSameTriangle) {
  for (const std::string& bytes : {solid(""), as_windows_saves(solid("")), binary_solid}) {
    const auto model = model_from("m.stl", bytes);
    ASSERT_THAT(object_ids(model), ElementsAre("m.stl"));
    EXPECT_THAT(model.edit.put_meshes(0).positions(), ElementsAre(0, 0, 0, 2, 0, 0, 0, 0.5, 0));
    EXPECT_THAT(model.edit.put_meshes(0).indices(), ElementsAre(0, 1, 2));
  }
}

TEST(Stl, EachSolidIsAnObjectWithItsWholeName) {
  EXPECT_THAT(object_ids(model_from("m.stl", solid("left wing") + solid("tail") + solid("tail"))),
              ElementsAre("m.stl/left wing", "m.stl/tail", "m.stl/tail#2"));
}

TEST(Stl, AFileCutAtAnyByteIsRefusedAsCutShort) {
  for (const std::string& bytes : {solid("").substr(0, solid("").size() - 2), binary_solid}) {
    for (std::size_t size = 5; size < bytes.size(); ++size) {
      EXPECT_THAT(complaint_about("m.stl", bytes.substr(0, size)), HasSubstr("cut short")) << size;
    }
  }
}

TEST(Stl, AFaultIsNamed) {
  for (const auto& [from, to, cause] : std::vector<std::array<std::string, 3>>{
           {"vertex 2 0 0\n", "", "line 7: a facet needs 3 vertices, but has 2"},
           {"vertex 2 0 0\n", "vertex 2 0 0\nvertex 2 2 0\n", "needs 3 vertices, but has 4"},
           {"vertex 2 0 0", "vertex 2 0 0x", "line 5: a vertex needs 3 finite numbers"},
           {"vertex 2 0 0", "vertex 2 0", "line 5: a vertex needs 3 finite numbers"},
           {"endfacet\n", "", "line 8: expected \"endfacet\""},
           {"facet normal 0 0 1\n", "", R"(line 3: expected "facet" or "endsolid")"},
           {"solid a\nf", "model a\nf", "line 1: expected \"solid\""}}) {
    EXPECT_THAT(complaint_about("m.stl", replaced(solid("a"), from, to)), HasSubstr(cause));
  }
}

TEST(Stl, TextCoordinatesAreTheNearestDoubles) {
  const auto model = model_from("m.stl", replaced(solid(""), "2 0 0", "4500000.123 0.1 1e-400"));
  EXPECT_THAT(model.edit.put_meshes(0).positions(),
              ElementsAre(0, 0, 0, 4500000.123, 0.1, 0, 0, 0.5, 0));
}

TEST(Stl, EveryFacetKeepsItsNumberWhateverItsCaseNormalOrArea) {
  const std::string flat =
      "SOLID Wing\nFACET NORMAL nan -nan(ind) inf\nOUTER LOOP\n"
      "VERTEX 7 7 7 Vertex 7 7 7 VERTEX 7 7 7\nENDLOOP\nENDFACET\n";
  const auto model = model_from(
      "m.stl", solid("a") + "solid none\nendsolid\n" +
                   replaced(replaced(solid("b"), "endsolid b", "ENDSOLID"), "solid b\n", flat));
  ASSERT_THAT(object_ids(model), ElementsAre("m.stl/a", "m.stl/Wing"));
  EXPECT_THAT(model.edit.put_meshes(1).positions(),
              ElementsAre(7, 7, 7, 7, 7, 7, 7, 7, 7, 0, 0, 0, 2, 0, 0, 0, 0.5, 0));
  EXPECT_THAT(model.edit.put_meshes(1).indices(), ElementsAre(0, 1, 2, 3, 4, 5));
}

TEST(Stl, PaddingOrALowCountChangesNothing) {
  const std::string triangle =
      binary(0.F, 0.F, 1.F, 1.F, 2.F, 3.F, 4.F, 5.F, 6.F, 7.F, 8.F, 9.F) + std::string(2, '\0');
  for (const std::uint32_t count : {0U, 1U, 2U}) {
    for (const std::string& padding : {std::string(), std::string("\r\n"), std::string(173, '\0'),
                                       "endsolid\r\n\x1A" + std::string(60, '\0')}) {
      const std::string bytes =
          fmt::format("{:80}{}{}{}{}", "", binary(count), triangle, triangle, padding);
      EXPECT_EQ(model_from("m.stl", bytes).edit.put_meshes(0).indices_size(), 6);
    }
  }
}

TEST(Stl, DecimalCommasAreRead) {
  const auto model = model_from("m.stl",
                                "solid\nfacet normal 0,0 0,0 1,0\nouter loop\nvertex 1,5e+00 0 0\n"
                                "vertex 0 -2,25 0\nvertex 0 0 1\nendloop\nendfacet\nendsolid\n");
  EXPECT_THAT(model.edit.put_meshes(0).positions(),
              testing::ElementsAre(1.5, 0, 0, 0, -2.25, 0, 0, 0, 1));
}

}  // namespace
}  // namespace hitscan::test
