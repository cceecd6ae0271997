#include "tests/client/formats/samples.h"

namespace hitscan::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

std::string fbx_with(std::string_view from, std::string_view to) {
  return replaced(seed_file("fbx/text.fbx"), from, to);
}

/// Where a node with the `own` properties, beneath one with the `parent`'s, puts (1, 0, 0). Each is
/// written as `@name=value;`.
std::array<double, 3> fbx_image(const std::string& parent, const std::string& own) {
  const auto records = [](const std::string& list) {
    return replaced(replaced(replaced(list, "=", R"(", "", "", "",)"), ";", "\n"), "@", "P: \"");
  };
  const std::string text = replaced(
      fbx_with(R"(P: "InheritType", "enum", "", "",1)", records(own)),
      R"(P: "Lcl Translation", "Lcl Translation", "", "A",0,5400000.001,0)", records(parent));
  return placed(model_from("m.fbx", text).edit.put_objects(0), {1, 0, 0});
}

TEST(Fbx, DoublesAndPolygonsSurviveInTextAndBinary) {
  for (const char* name : {"fbx/text.fbx", "fbx/binary_7400.fbx", "fbx/deflated_7500.fbx"}) {
    const auto model = model_from("m.fbx", seed_file(name));
    EXPECT_THAT(model.edit.put_meshes(0).positions(), is_the_far_square());
    EXPECT_THAT(model.edit.put_meshes(0).face_sizes(), ElementsAre(4));
    EXPECT_EQ(model.edit.put_objects(0).id(), "m.fbx/Tür");
    EXPECT_THAT(placed(model.edit.put_objects(0), {}), ElementsAre(0, 5400000.001, 0));
    EXPECT_THAT(model.left_out, IsEmpty());
  }
}

TEST(Fbx, NodesShareMeshesAndHaveDistinctIdsAndLinesAndUvsAreRead) {
  const auto model = model_from("m.fbx", seed_file("fbx/text.fbx"));
  EXPECT_THAT(object_ids(model), ElementsAre("m.fbx/Tür", "m.fbx/Tür#2", "m.fbx/wire"));
  ASSERT_EQ(model.edit.put_meshes_size(), 2);
  EXPECT_THAT(model.edit.put_meshes(0).uvs(), ElementsAre(1, 0.25, 0, 0.5, 0, 0.5, 1, 0.25));
  EXPECT_THAT(model.edit.put_meshes(1).indices(), ElementsAre(0, 1, 1, 2));
}

TEST(Fbx, PivotsOrdersAndGeometricTransformsPlaceANode) {
  const std::string turned = "@Lcl Rotation=0,0,90;";
  const std::string active = "@RotationActive=1;";
  EXPECT_THAT(fbx_image("", turned + "@RotationPivot=3,0,0;@RotationOffset=0,0,1;"),
              is_about(3, -2, 1));
  EXPECT_THAT(
      fbx_image("", turned + "@Lcl Scaling=2,1,1;@ScalingPivot=3,0,0;@ScalingOffset=0,1,0;"),
      is_about(-1, -1, 0));
  EXPECT_THAT(fbx_image("", active + "@Lcl Rotation=90,0,90;"), is_about(0, 1, 0));
  EXPECT_THAT(fbx_image("", active + "@Lcl Rotation=90,0,90;@RotationOrder=5;"), is_about(0, 0, 1));
  EXPECT_THAT(fbx_image("", active + turned + "@PreRotation=90,0,0;"), is_about(0, 0, 1));
  EXPECT_THAT(fbx_image("", turned + "@PreRotation=90,0,0;"), is_about(0, 1, 0));
  EXPECT_THAT(fbx_image("", active + "@PostRotation=0,0,90;"), is_about(0, -1, 0));
  EXPECT_THAT(fbx_image("@GeometricTranslation=9,9,9;",
                        turned + "@GeometricTranslation=1,0,0;@GeometricScaling=3,1,1;"),
              is_about(0, 4, 0));
}

TEST(Fbx, AParentsScaleIsInheritedAsTheNodeSays) {
  const std::string parent = "@Lcl Scaling=2,3,1;";
  const std::string own = "@Lcl Translation=1,0,0;@Lcl Rotation=0,0,90;@InheritType=";
  EXPECT_THAT(fbx_image(parent, own + "0;"), is_about(2, 2, 0));
  EXPECT_THAT(fbx_image(parent, own + "1;"), is_about(2, 3, 0));
  EXPECT_THAT(fbx_image(parent, own + "2;"), is_about(2, 1, 0));
}

TEST(Fbx, WhatIsLeftOutIsCounted) {
  EXPECT_THAT(model_from("m.fbx", fbx_with("Objects: {", R"(Objects: {
      Geometry: 21, "", "NurbsSurface" {}
      Geometry: 23, "", "Mesh" {} AnimationCurve: 24, "", "" {})"))
                  .left_out,
              ElementsAre(Pair("animation channel", 1), Pair("free-form surface", 1),
                          Pair("unplaced mesh", 1)));
}

TEST(Fbx, AFaultIsNamed) {
  for (const auto& [from, to, cause] : std::vector<std::array<std::string, 3>>{
           {"7400", "6100", "it is FBX 6, not 7"},
           {"0,1,2,-4", "0,1,2,-5", "\"plate\": a face uses vertex 4, but there are only 4"},
           {"0,1,2,-4", "0,1,2,3", "its last polygon has no end"},
           {"*12", "*4000000000", "declares 4000000000 numbers, but holds 12"},
           {"4500000.127,0,0", "x,0,0", "\"x\" is not a number"},
           {"\"OO\",12,0", "\"OO\",10,11", "is its own ancestor"},
           {"Model: 12", "Model: 11", "two objects have the id 11"},
           {"Objects: {", replaced(std::string(100, '{'), "{", "A: {"), "nest more than"}}) {
    EXPECT_THAT(complaint_about("m.fbx", fbx_with(from, to)), HasSubstr(cause));
  }
}

TEST(Fbx, ACompressedArrayIsNotTakenAtItsWord) {
  const auto declaring = [](std::uint32_t count) {
    return complaint_about("m.fbx",
                           replaced(seed_file("fbx/deflated_7500.fbx"), "Verticesd" + binary(12U),
                                    "Verticesd" + binary(count)));
  };
  EXPECT_THAT(declaring(15), HasSubstr("a compressed array is damaged"));
  EXPECT_THAT(declaring(4'000'000'000), HasSubstr("more than 100 times its size"));
}

std::string fbx_adding(const std::string& objects, const std::string& links) {
  return replaced(fbx_with("Objects: {", "Objects: {\n" + objects), "Connections: {",
                  "Connections: {\n" + links);
}

TEST(Fbx, ASkinFollowsItsBonesFromWhereTheyWereBound) {
  const std::string text =
      fbx_adding(R"(
    Model: 20, "Model::bone", "LimbNode" {
      Properties70: {
        P: "Lcl Translation", "", "", "",0,0,5
      }
    }
    Deformer: 21, "Deformer::", "Skin" {
    }
    Deformer: 22, "SubDeformer::", "Cluster" {
      Indexes: *1 { a: 1 }
      Weights: *1 { a: 1 }
      Transform: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,-3,1 }
    })",
                 "C: \"OO\",21,2\nC: \"OO\",22,21\nC: \"OO\",20,22\nC: \"OO\",20,0");
  const auto model = model_from("m.fbx", text);
  EXPECT_THAT(vertex_of(model, 2, 1), is_about(1, 0, 2));
  EXPECT_THAT(vertex_of(model, 2, 2), is_about(1, 1, 0));
  EXPECT_THAT(complaint_about("m.fbx", replaced(text, "Indexes: *1 { a: 1", "Indexes: *1 { a: 3")),
              HasSubstr("a deformer uses vertex 3, but there are only 3"));
}

TEST(Fbx, ABlendShapeHasItsSavedWeight) {
  const auto model =
      model_from("m.fbx", fbx_adding(R"(
    Deformer: 21, "Deformer::", "BlendShape" {
    }
    Deformer: 22, "SubDeformer::", "BlendShapeChannel" {
      DeformPercent: 25
    }
    Geometry: 23, "Geometry::", "Shape" {
      Indexes: *1 { a: 1 }
      Vertices: *3 { a: 0,0,8 }
    })",
                                     "C: \"OO\",21,2\nC: \"OO\",22,21\nC: \"OO\",23,22"));
  EXPECT_THAT(vertex_of(model, 2, 1), is_about(1, 0, 2));
  EXPECT_THAT(model.left_out, IsEmpty());
}

TEST(Fbx, ANodeHasItsAncestorsGroupAndVisibilityAndItsOwnProperties) {
  const std::string hidden = fbx_with(
      R"(P: "Lcl Translation")", "P: \"Visibility\", \"\", \"\", \"A\",0\nP: \"Lcl Translation\"");
  const auto model = model_from(
      "m.fbx", replaced(hidden, R"(P: "InheritType")",
                        "P: \"Mark\", \"KString\", \"\", \"U\", \"D7\"\nP: \"InheritType\""));
  EXPECT_TRUE(model.edit.put_objects(0).hidden());
  EXPECT_FALSE(model.edit.put_objects(1).hidden());
  EXPECT_THAT(model.edit.put_objects(0).groups(), ElementsAre("m.fbx/site"));
  EXPECT_THAT(metadata_of(model.edit.put_objects(0)), ElementsAre(Pair("Mark", "D7")));
}

TEST(Fbx, ABigEndianFileIsNamed) {
  std::string bytes = seed_file("fbx/binary_7400.fbx");
  bytes[22] = 1;
  EXPECT_THAT(complaint_about("m.fbx", bytes), HasSubstr("big-endian FBX; export it as"));
}

}  // namespace
}  // namespace hitscan::test
