#include "tests/integration/cli_fixture.h"

namespace hitscan::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class CliVolumes : public Cli {
 protected:
  CliVolumes() {
    put(R"({"id": "floor", "box": {"min": {"x": -4, "y": -4, "z": -1}, "max": {"x": 4, "y": 4}}},
           {"id": "=<a>", "box": {"max": {"x": 2, "y": 1, "z": 3}}},
           {"id": "pill", "capsule": {"start": {"x": 2, "z": 2}, "end": {"x": 3, "z": 2}, "radius": 0.25}})");
  }
};

TEST_F(CliVolumes, SweepAndOverlapsTakeATurnedVolume) {
  const auto swept =
      json_of<v1::SweepResponse>({"sweep", "-2,0,5", "-2,0,-5", "--box", "0,0,0,1,1,2", "--rotate",
                                  "180,0,0", "--skin", "0.5"});
  EXPECT_NEAR(swept.stops(2), 2.5, 1e-12);
  EXPECT_THAT(output_of({"sweep", "9,9,9", "9,9,8", "--sphere", "1"}),
              HasSubstr("none    9, 9, 8"));
  EXPECT_EQ(output_of({"overlaps", "--sphere", "0.1", "--move", "2,0,2"}), "=<a>\npill\n");
  EXPECT_THAT(hitscan({"overlaps"}), fails_with(2, "name the volume"));
  EXPECT_THAT(hitscan({"sweep", "0,0,0", "--sphere", "1"}), fails_with(2, "a start and an end"));
}

TEST_F(CliVolumes, ACheckListsWhatFailsAndRefusesAMisspeltName) {
  const Outcome check = hitscan({"clashes", "--check", "--format", "csv"});
  EXPECT_EQ(check.status, 3);
  EXPECT_THAT(check.out,
              AllOf(HasSubstr("\n\"'=<a>\",\"pill\",CLASH,0,"), Not(HasSubstr("TOUCH"))));
  EXPECT_EQ(output_of({"clashes", "--check", "--skip", "pill", "--summary"}),
            "1 pair: 0 CLASH, 1 TOUCH, 0 INSIDE, 0 CONTAINS\n");
  EXPECT_THAT(hitscan({"clashes", "--check", "--group", "pipes"}), fails_with(1, "no group"));
  EXPECT_THAT(hitscan({"clashes", "--against", "flor"}), fails_with(1, "no object"));
}

TEST_F(CliVolumes, ASectionKeepsItsHolesAndItsIdsStayText) {
  output_of({"load", "--clear",
             folder.write("ring.obj",
                          "v 0 0 0\nv 9 0 0\nv 0 9 0\nv 1 1 0\nv 4 1 0\nv 1 4 0\nf 1 2 5 4\nf 2 3 "
                          "6 5\nf 3 1 4 6\n"),
             "--name", "<ring>"});
  EXPECT_THAT(output_of({"section", "--z", "0"}), HasSubstr("<ring>  2      0     36\n"));
  EXPECT_THAT(output_of({"section", "--z", "0", "--format", "geojson"}),
              testing::ContainsRegex(
                  R"("MultiPolygon","coordinates":\[{4}[][09,]*\]\],\[\[[][14,]*\]{4})"));
  EXPECT_THAT(output_of({"section", "--z", "0", "--format", "svg"}),
              HasSubstr("<title>&#60;ring&#62;</title>"));
  EXPECT_THAT(output_of({"section", "--x", "2", "--summary"}), HasSubstr("0 loops, 2 open chains"));
  EXPECT_THAT(hitscan({"section"}), fails_with(2, "name the plane"));
}

TEST_F(CliVolumes, CapsAndSignedDistancesHaveFlags) {
  EXPECT_THAT(output_of({"cast", "--origin", "1,0.5,9", "--direction", "0,0,-1", "--clip-plane",
                         "0,0,-1,1", "--cap"}),
              HasSubstr("the cap of a clip plane"));
  EXPECT_THAT(output_of({"closest", "-2,0,-0.25", "--signed"}), HasSubstr(" -0.25 "));
}

}  // namespace
}  // namespace hitscan::test
