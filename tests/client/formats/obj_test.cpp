#include "tests/client/formats/samples.h"

namespace hitscan::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

const std::string square = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

v1::Mesh only_mesh(const std::string& text) {
  const formats::Model model = model_from("m.obj", text);
  EXPECT_EQ(model.edit.put_meshes_size(), 1);
  return model.edit.put_meshes(0);
}

TEST(Obj, CoordinatesAreTheNearestDoubles) {
  EXPECT_THAT(only_mesh("v 4500000.123 +0.1 -1e-170\nv .5 2. 1E3 1 0 0\nf 1 2 2").positions(),
              ElementsAre(4500000.123, 0.1, -1e-170, 0.5, 2, 1000));
}

TEST(Obj, FacesKeepTheirCornersAndOrderWhateverTheMaterials) {
  const v1::Mesh mesh =
      only_mesh(square + "usemtl a\nf 1/1 2/2 3/3 4/4\nusemtl b\nf 2//1 3//1 4//1\n" +
                "usemtl a\nf 4/1/1 1/1/1 2/1/1 # last\n");
  EXPECT_THAT(mesh.face_sizes(), ElementsAre(4, 3, 3));
  EXPECT_THAT(mesh.indices(), ElementsAre(0, 1, 2, 3, 1, 2, 3, 3, 0, 1));
}

TEST(Obj, APolygonMayHaveMoreThan255Corners) {
  std::string face = "f";
  for (int i = 0; i < 75; ++i) face += " 1 2 3 4";
  EXPECT_THAT(only_mesh(square + face).face_sizes(), ElementsAre(300));
}

TEST(Obj, NegativeIndicesCountBackFromTheLastVertexSoFar) {
  EXPECT_THAT(only_mesh(square + "f -1 -2 -4\nv 9 9 9\nf -1 -2 -3\n").indices(),
              ElementsAre(3, 2, 0, 4, 3, 2));
}

TEST(Obj, AFaceMayComeBeforeItsVertices) {
  EXPECT_THAT(only_mesh("f 2 3 4\n" + square).indices(), ElementsAre(1, 2, 3));
}

TEST(Obj, EachObjectHasItsOwnFacesAndVertices) {
  const auto model = model_from("m.obj", square + "o left wing\nf 1 2 3\no tail\ng x\nf 4 3 2\n");
  ASSERT_THAT(object_ids(model), ElementsAre("m.obj/left wing", "m.obj/tail"));
  EXPECT_THAT(model.edit.put_meshes(1).positions(), ElementsAre(1, 0, 0, 1, 1, 0, 0, 1, 0));
  EXPECT_THAT(model.edit.put_meshes(1).indices(), ElementsAre(2, 1, 0));
}

TEST(Obj, WithoutObjectsEachGroupIsOneEvenIfTakenUpAgain) {
  const auto model =
      model_from("m.obj", "g default\n" + square + "g a\nf 1 2 3\ng b\nf 1 2 4\ng a\nf 1 2 3 4\n");
  ASSERT_THAT(object_ids(model), ElementsAre("m.obj/a", "m.obj/b"));
  EXPECT_THAT(model.edit.put_meshes(0).face_sizes(), ElementsAre(3, 4));
}

TEST(Obj, MarksLineEndsAndContinuationsMakeNoDifference) {
  const std::string plain = square + "f 1 2 3 4\n";
  const std::string continued = "# C:\\models\\\n" + square + "f 1 2\\\n3 \\\n\t4\n";
  for (const std::string& text : {as_windows_saves(plain), replaced(plain, "\n", "\r"), continued,
                                  as_windows_saves(continued)}) {
    EXPECT_EQ(only_mesh(text).DebugString(), only_mesh(plain).DebugString()) << text;
  }
}

TEST(Obj, WhatIsLeftOutIsCounted) {
  EXPECT_THAT(model_from("m.obj", square + "vt 0 0\ns off\nf 1 2 3\n").left_out, IsEmpty());
  EXPECT_THAT(model_from("m.obj", square + "f 1 2 3\ncurv 0 1 1 2\nzz 1\n").left_out,
              ElementsAre(Pair("free-form curve", 1), Pair("unknown statement", 1)));
}

TEST(Obj, LinesAndPointsAreObjectsOfTheirOwn) {
  const auto model = model_from(
      "m.obj", "v 1 0 0\nv 2 0 0\nv 3 0 1\no a\np 3 1 # two\nl 1/1 2/2 -1\nf 1 2 3\no b\nl 3 2\n");
  ASSERT_THAT(object_ids(model),
              ElementsAre("m.obj/a", "m.obj/a#lines", "m.obj/a#points", "m.obj/b"));
  const auto& meshes = model.edit.put_meshes();
  EXPECT_EQ(meshes[1].topology(), v1::TOPOLOGY_LINES);
  EXPECT_THAT(meshes[1].indices(), ElementsAre(0, 1, 1, 2));
  EXPECT_EQ(meshes[2].topology(), v1::TOPOLOGY_POINTS);
  EXPECT_THAT(meshes[2].positions(), ElementsAre(3, 0, 1, 1, 0, 0));
  EXPECT_THAT(meshes[2].indices(), IsEmpty());
  EXPECT_THAT(meshes[3].positions(), ElementsAre(2, 0, 0, 3, 0, 1));
  EXPECT_THAT(meshes[3].indices(), ElementsAre(1, 0));
}

TEST(Obj, AFaultIsNamedWithItsFileAndLine) {
  for (const auto& [line, cause] : std::vector<std::pair<std::string, std::string>>{
           {"l 1", "a line needs 2 vertices"},
           {"p 9", "a point uses vertex 9"},
           {"v 1 abc 3", "\"abc\" is not a finite number"},
           {"v 1,000.5 2 3", "\"1,000.5\" is not a finite number"},
           {"v nan 2 3", "\"nan\" is not a finite number"},
           {"v 1e999 2 3", "\"1e999\" is not a finite number"},
           {"v 1 2 3 v 4 5 6", "\"v\" is not a number"},
           {"v 1 2", "a vertex needs 3 coordinates, but has 2"},
           {"f 1 2", "a face needs 3 corners or more, but has 2"},
           {"f 0 1 2", "\"0\" is not a vertex number"},
           {"f 1 2 3.5", "\"3.5\" is not a vertex number"},
           {"f 1 2 4294967297", "\"4294967297\" is not a vertex number"},
           {"f 1 2 5", "a face uses vertex 5, but the file has only 4"},
           {"f 1 2 -5", "a face uses vertex -5, but only 4 come before it"},
           {"f 1 2 3 \\", "the file is cut short"}}) {
    EXPECT_THAT(complaint_about("m.obj", square + line), HasSubstr("m.obj: line 5: " + cause));
  }
}

TEST(Obj, AValueThatIsNotUsedNeedNotBeFiniteAndATinyOneIsZero) {
  EXPECT_THAT(only_mesh("v 1e-400 2 3 nan -inf 1e999\nvn nan nan nan\nf 1 1 1").positions(),
              ElementsAre(0, 2, 3));
}

TEST(Obj, LinesDoNotRenumberTheVerticesOfTheOnlyFaces) {
  EXPECT_THAT(model_from("m.obj", square + "l 1 2\nf 2 3 4\n").edit.put_meshes(0).indices(),
              ElementsAre(1, 2, 3));
}

TEST(Obj, AVertexKeepsItsNumberAndHasACopyForEachOtherUv) {
  const v1::Mesh mesh = only_mesh(square + "vt 0.1 0.2\nvt 0.3\nvt 0.1 0.2 9\n" +
                                  "f 1/1 2/2 3/1\nf 1/-1/1 3/2/1 4/2/1\nf 3/2 2/2 1/1\n");
  EXPECT_THAT(mesh.indices(), ElementsAre(0, 1, 2, 0, 4, 3, 4, 1, 0));
  EXPECT_THAT(mesh.positions(), ElementsAre(0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0, 1, 1, 0));
  EXPECT_THAT(mesh.uvs(), ElementsAre(0.1, 0.2, 0.3, 0, 0.1, 0.2, 0.3, 0, 0.3, 0));
  EXPECT_THAT(only_mesh("v 0 0 0\nv 1 0 0\nl 1/2 2/1\nvt 1\nvt 2\n").uvs(),
              ElementsAre(2, 0, 1, 0));
}

TEST(Obj, UvsThatAreIncompleteAreLeftOut) {
  for (const char* faces : {"f 1/1 2/1 3/3", "f 1/1 2/1 3/2", "f 1/1 2/1 3/-3",
                            "f 1 2 3\nf 1/1 2/1 3/1", "f 1/1 2/1 3/1\nf 1 2 3"}) {
    const auto model = model_from("m.obj", square + "vt 0 0\nvt nan 0\n" + faces);
    EXPECT_THAT(model.edit.put_meshes(0).uvs(), IsEmpty()) << faces;
    EXPECT_THAT(model.left_out, ElementsAre(Pair("uv set", 1))) << faces;
  }
}

TEST(Obj, AFileOfVerticesAloneIsPoints) {
  const v1::Mesh mesh = only_mesh("v 1 2 3\nvn 0 0 1\nv 4 5 0.1\n");
  EXPECT_EQ(mesh.topology(), v1::TOPOLOGY_POINTS);
  EXPECT_THAT(mesh.positions(), ElementsAre(1, 2, 3, 4, 5, 0.1));
  const auto model = model_from("m.obj", "g a\nv 1 1 1\ng b\nv 2 2 2\ng a\nv 3 3 3\n");
  ASSERT_THAT(object_ids(model), ElementsAre("m.obj/a", "m.obj/b"));
  EXPECT_THAT(model.edit.put_meshes(0).positions(), ElementsAre(1, 1, 1, 3, 3, 3));
  EXPECT_THAT(model.left_out, IsEmpty());
}

TEST(Obj, AnObjectOfVerticesThatNothingUsesIsCountedAsLeftOut) {
  EXPECT_THAT(model_from("m.obj", "o a\n" + square + "f 1 2 3\no survey\nv 5 5 5\n").left_out,
              ElementsAre(Pair("vertex-only object", 1)));
  EXPECT_THAT(model_from("m.obj", "o pool\n" + square + "o a\nf 1 2 3\no none\n").left_out,
              IsEmpty());
}

TEST(Obj, DecimalCommasAreRead) {
  const auto model = model_from("m.obj", "v 1,5 0 0\nv 0 -2,25 0\nv 0 0 1 0,5 0,5 0,5\nf 1 2 3\n");
  EXPECT_THAT(model.edit.put_meshes(0).positions(),
              testing::ElementsAre(1.5, 0, 0, 0, -2.25, 0, 0, 0, 1));
}

}  // namespace
}  // namespace hitscan::test
