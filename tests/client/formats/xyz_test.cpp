#include "tests/client/formats/samples.h"

namespace hitscan::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Xyz, EachLayoutGivesTheSamePoints) {
  for (const std::string text :
       {"1.5 2 3\n4 5 6\n", "1.5,2,3\n\n4, 5, 6", "1,5;2;3\n4;5;6\n", "1,5\t2\t3\n4\t5\t6\n",
        "2\n1.5 2 3 255 0 0\n4 5 6 0 0 0\n", "# a scan\n//id Y X Z\n7 2 1.5 3\n8 5 4 6\n",
        "\"id\",\"x\",\"y\",\"z\"\n7,1.5,2,3\n8,4,5,6",
        "Point ID\tX (m)\tY (m)\tZ (m)\n7\t1.5\t2\t3\n8\t4\t5\t6"}) {
    for (const std::string& saved : {text, as_windows_saves(text)}) {
      const v1::Mesh mesh = model_from("m.xyz", saved).edit.put_meshes(0);
      EXPECT_EQ(mesh.topology(), v1::TOPOLOGY_POINTS);
      EXPECT_THAT(mesh.positions(), ElementsAre(1.5, 2, 3, 4, 5, 6)) << text;
    }
  }
}

TEST(Xyz, AMissingPointIsCounted) {
  const auto model = model_from("m.xyz", "nan nan nan\n1 2 3\n");
  EXPECT_THAT(model.edit.put_meshes(0).positions(), ElementsAre(1, 2, 3));
  EXPECT_THAT(model.left_out, ElementsAre(testing::Pair("missing point", 1)));
}

TEST(Xyz, AFaultIsNamedWithItsLine) {
  EXPECT_THAT(complaint_about("m.xyz", "1 2 3\n4 5\n"),
              HasSubstr("line 2: a point needs x, y and z"));
  EXPECT_THAT(complaint_about("m.xyz", "1 2 3\n4 5 six\n"), HasSubstr("line 2: \"six\""));
  EXPECT_THAT(complaint_about("m.xyz", "Point ID X Y Z I\n7 1 2 3 9\n"),
              HasSubstr("names 6 columns, but the line has 5"));
  EXPECT_THAT(complaint_about("m.xyz", "3\n1 2 3\n"), HasSubstr("declares 3 points, but holds 1"));
}

}  // namespace
}  // namespace hitscan::test
