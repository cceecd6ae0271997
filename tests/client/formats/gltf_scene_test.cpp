#include "tests/client/formats/gltf_file.h"

namespace hitscan::test {
namespace {

using Json = nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

/// Vertex 0 follows joint 0, vertex 1 joint 1, and vertex 2 both. The rig is in centimetres.
GltfFile skinned() {
  GltfFile file;
  file.set_nodes(R"([
    {"scale": [0.01, 0.01, 0.01], "children": [1, 2]},
    {"mesh": 0, "skin": 0, "translation": [7, 7, 7]},
    {"children": [3]},
    {"translation": [0, 0, 200]}])");
  const std::string joints{0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0};
  file.primitive()["attributes"]["JOINTS_0"] = file.add_accessor("VEC4", 5121, 3, joints);
  file.primitive()["attributes"]["WEIGHTS_0"] =
      file.add_floats("VEC4", {1, 0, 0, 0, 0, 1, 0, 0, 0.75, 0.25, 0, 0});
  file.json["skins"][0]["joints"] = {2, 3};
  file.json["skins"][0]["inverseBindMatrices"] =
      file.add_floats("MAT4", {100, 0, 0, 0, 0, 100, 0, 0, 0, 0, 100, 0, 0, 0, 0, 1,  //
                               100, 0, 0, 0, 0, 100, 0, 0, 0, 0, 100, 0, 0, 0, 0, 1});
  return file;
}

TEST(GltfScene, ASkinnedMeshFollowsItsJointsAndNotItsNode) {
  const auto model = skinned().read();
  EXPECT_THAT(vertex_of(model, 0, 0), is_about(0, 0, 0));
  EXPECT_THAT(vertex_of(model, 0, 1), is_about(1, 0, 2));
  EXPECT_THAT(vertex_of(model, 0, 2), is_about(0, 1, 0.5));
  EXPECT_THAT(model.left_out, IsEmpty());
}

TEST(GltfScene, InverseBindMatricesAreOptionalAndASkeletonMayBeOutsideTheScene) {
  GltfFile file = skinned();
  file.json["skins"][0].erase("inverseBindMatrices");
  file.json["nodes"][0]["children"] = {1};
  EXPECT_THAT(vertex_of(file.read(), 0, 1), is_about(1, 0, 200));
  file.json["skins"][0]["joints"] = {2};
  EXPECT_THAT(file.complaint(), HasSubstr("it uses joint 1, but its skin has 1"));
}

TEST(GltfScene, MorphTargetsApplyBeforeTheSkin) {
  GltfFile file = skinned();
  file.json["nodes"][3]["scale"] = {3, 3, 3};
  file.primitive()["targets"][0]["POSITION"] = file.add_floats("VEC3", {0, 0, 0, 2, 0, 0, 0, 0, 0});
  file.json["meshes"][0]["weights"] = {0.5};
  EXPECT_THAT(vertex_of(file.read(), 0, 1), is_about(6, 0, 2));
}

TEST(GltfScene, ANodesWeightsReplaceItsMeshs) {
  GltfFile file;
  file.set_nodes(
      R"([{"mesh": 0, "children": [1, 2]}, {"mesh": 0, "weights": [2, 1]}, {"mesh": 0}])");
  file.primitive()["targets"][0]["POSITION"] = file.add_floats("VEC3", {0, 0, 2, 0, 0, 2, 0, 0, 2});
  file.json["accessors"].push_back({{"type", "VEC3"}, {"componentType", 5126}, {"count", 3}});
  file.primitive()["targets"][1]["POSITION"] = 2;
  file.json["meshes"][0]["weights"] = {0.5, 0};
  const auto model = file.read();
  EXPECT_THAT(vertex_of(model, 0, 1), is_about(1, 0, 1));
  EXPECT_THAT(vertex_of(model, 1, 1), is_about(1, 0, 4));
  EXPECT_EQ(model.edit.put_meshes_size(), 2);
}

TEST(GltfScene, GpuInstancesShareTheirMeshAndAGroup) {
  GltfFile file;
  file.set_nodes(R"([{"name": "tree", "mesh": 0, "scale": [2, 2, 2]}])");
  Json& columns = file.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
  columns["TRANSLATION"] = file.add_floats("VEC3", {10, 0, 0, 20, 0, 1});
  columns["ROTATION"] = file.add_floats("VEC4", {0, 0, 0, 1, 0, 0, 1, 0});
  const auto model = file.read();
  ASSERT_THAT(object_ids(model), ElementsAre("m.glb/tree", "m.glb/tree#2"));
  EXPECT_EQ(model.edit.put_meshes_size(), 1);
  EXPECT_THAT(vertex_of(model, 0, 1), is_about(22, 0, 0));
  EXPECT_THAT(vertex_of(model, 1, 1), is_about(38, 0, 2));
  EXPECT_THAT(model.edit.put_objects(1).groups(), ElementsAre("m.glb/tree"));

  columns["SCALE"] = 0;
  EXPECT_THAT(file.complaint(), HasSubstr("2 GPU instances, but a SCALE for 3"));
  file.json["accessors"][2]["count"] = 4'000'000'000;
  EXPECT_THAT(file.complaint(), HasSubstr("more than 100 times its size"));
}

TEST(GltfScene, ATilesCentreIsAddedInDoublesAndInGltfsAxes) {
  GltfFile file;
  file.json["extensions"]["CESIUM_RTC"]["center"] = {4500000.123, 2, 3};
  EXPECT_THAT(vertex_of(file.read(), 0, 0), ElementsAre(4500000.123, 3, -2));
}

TEST(GltfScene, OneMeshMayMixOneSidedAndTwoSidedPrimitives) {
  GltfFile file;
  file.json["materials"] = Json::parse(R"([{"doubleSided": true}, {}, 7])");
  for (const int material : {0, 1, 2, 9}) {
    file.json["meshes"][0]["primitives"].push_back(file.primitive());
    file.json["meshes"][0]["primitives"].back()["material"] = material;
  }
  EXPECT_THAT(file.read().edit.put_meshes(0).double_sided_faces(), ElementsAre(1, 1));
}

TEST(GltfScene, AHiddenNodeHidesAllBelowIt) {
  GltfFile file;
  file.set_nodes(R"([
    {"mesh": 0, "children": [1]},
    {"children": [2], "extensions": {"KHR_node_visibility": {"visible": false}}},
    {"mesh": 0, "extensions": {"KHR_node_visibility": {"visible": true}}}])");
  const auto model = file.read();
  EXPECT_FALSE(model.edit.put_objects(0).hidden());
  EXPECT_TRUE(model.edit.put_objects(1).hidden());
}

TEST(GltfScene, AScaleOfZeroAlongOneAxisIsBakedIntoTheMesh) {
  GltfFile file;
  file.set_nodes(R"([
    {"translation": [0, 0, 5], "scale": [2, 3, 0], "children": [1, 2]},
    {"mesh": 0}, {"mesh": 0, "translation": [1, 0, 9]}])");
  const auto model = file.read();
  ASSERT_EQ(model.edit.put_meshes_size(), 1);
  EXPECT_THAT(model.edit.put_meshes(0).positions(), ElementsAre(0, 0, 0, 2, 0, 0, 0, 3, 0));
  EXPECT_THAT(model.edit.put_objects(1).transform(),
              ElementsAre(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 2, 0, 5, 1));
}

TEST(GltfScene, AncestorsBecomeGroupsAndExtrasMetadata) {
  GltfFile file;
  file.set_nodes(R"([
    {"name": "House", "children": [1, 2]},
    {"name": "Storey", "children": [3]}, {"name": "Storey", "children": [4]},
    {"name": "Wall", "mesh": 0, "extras": {"GlobalId": "2O2Fr$t4X7", "size": [1, 2]}},
    {"name": "Door", "mesh": 0, "extras": 7}])");
  file.json["meshes"][0]["extras"] = {{"size", "the node's wins"}};
  const auto model = file.read();
  ASSERT_THAT(object_ids(model), ElementsAre("m.glb/Wall", "m.glb/Door"));
  EXPECT_THAT(model.edit.put_objects(0).groups(), ElementsAre("m.glb/House", "m.glb/House/Storey"));
  EXPECT_THAT(model.edit.put_objects(1).groups(),
              ElementsAre("m.glb/House", "m.glb/House/Storey#2"));
  EXPECT_THAT(metadata_of(model.edit.put_objects(0)),
              ElementsAre(Pair("GlobalId", "2O2Fr$t4X7"), Pair("size", "[1,2]")));
  EXPECT_EQ(model.edit.put_objects(1).metadata().at("extras"), "7");
}

TEST(GltfScene, GroupsAndMetadataPastTheServersLimitsAreCounted) {
  GltfFile file;
  for (int i = 0; i < 70; ++i) file.json["nodes"][i] = {{"name", "n"}, {"children", {i + 1}}};
  file.json["nodes"][70] = {{"mesh", 0}, {"extras", {{"a", std::string(20'000, 'x')}, {"b", "1"}}}};
  const auto model = file.read();
  EXPECT_EQ(model.edit.put_objects(0).groups_size(), 63);
  EXPECT_THAT(metadata_of(model.edit.put_objects(0)), ElementsAre(Pair("b", "1")));
  EXPECT_THAT(model.left_out, ElementsAre(Pair("group", 7), Pair("metadata value", 1)));
}

TEST(GltfScene, WhatDoesNotBearOnGeometryRefusesNothing) {
  GltfFile file;
  file.json["animations"] = Json::parse(R"([{"channels": 7}])");
  file.json["materials"] = "none";
  file.json["extensionsRequired"] = {"KHR_texture_basisu", "KHR_materials_unlit"};
  for (const char* name : {"", "a", "ab", "abc"}) {
    file.json["asset"]["generator"] = name;
    EXPECT_THAT(vertex_of(file.read(), 0, 2), ElementsAre(0, 1, 0));
  }
}

}  // namespace
}  // namespace hitscan::test
