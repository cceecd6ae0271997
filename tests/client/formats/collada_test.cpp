#include "tests/client/formats/samples.h"

namespace hitscan::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

std::string collada_with(std::string_view from, std::string_view to) {
  return replaced(seed_file("collada/instances.dae"), from, to);
}

/// Each of `levels` nodes places the next `copies` times.
std::string collada_tower(int levels, int copies) {
  std::string nodes;
  for (int level = 0; level < levels; ++level) {
    nodes += fmt::format(R"(<node id="{}">)", level == 0 ? "door" : std::to_string(level));
    for (int i = 0; i < copies; ++i)
      nodes += fmt::format(R"(<instance_node url="#{}"/>)", level + 1);
    nodes += "</node>";
  }
  return collada_with(R"(<node id="door")", nodes + fmt::format(R"(<node id="{}")", levels));
}

TEST(Collada, DoublesPolygonsUvsAndInstancesSurvivePlainOrZipped) {
  for (const char* name : {"collada/instances.dae", "collada/zipped.zae"}) {
    const auto model = model_from("m.dae", seed_file(name));
    ASSERT_THAT(object_ids(model), ElementsAre("m.dae/Tür", "m.dae/Tür#2"));
    ASSERT_EQ(model.edit.put_meshes_size(), 1);
    EXPECT_THAT(model.edit.put_meshes(0).positions(), is_the_far_square());
    EXPECT_THAT(model.edit.put_meshes(0).face_sizes(), ElementsAre(4));
    EXPECT_THAT(model.edit.put_meshes(0).uvs(), ElementsAre(1, 0.25, 0, 0.5, 0, 0.5, 1, 0.25));
    EXPECT_THAT(placed(model.edit.put_objects(0), {}), ElementsAre(0, 5400000.001, 0));
    EXPECT_THAT(model.left_out, IsEmpty());
  }
}

TEST(Collada, EveryKindOfPrimitiveIsReadAndTransformsApplyLastFirst) {
  const auto model = model_from("m.dae", seed_file("collada/strips.dae"));
  EXPECT_THAT(model.edit.put_meshes(0).indices(),
              ElementsAre(0, 1, 2, 0, 1, 3, 3, 1, 2, 0, 1, 2, 0, 2, 3, 3, 2, 1, 0));
  EXPECT_THAT(model.edit.put_meshes(0).face_sizes(), ElementsAre(3, 3, 3, 3, 3, 4));
  EXPECT_THAT(model.edit.put_meshes(1).indices(), ElementsAre(0, 2, 1, 2, 2, 3));
  EXPECT_THAT(placed(model.edit.put_objects(0), {1, 1, 1}), is_about(-2, 4, 7));
}

TEST(Collada, DecimalCommasAreRead) {
  const auto model = model_from("m.dae", replaced(collada_with("00.1", "00,1"), ".00", ",00"));
  EXPECT_THAT(model.edit.put_meshes(0).positions(), is_the_far_square());
  EXPECT_THAT(placed(model.edit.put_objects(0), {}), ElementsAre(0, 5400000.001, 0));
}

TEST(Collada, ALookatPointsMinusZAtItsTarget) {
  const auto model = model_from("m.dae", collada_with("<translate>0 5400000.001 0</translate>",
                                                      "<lookat>5 0 0 0 0 0 0 0 1</lookat>"));
  EXPECT_THAT(placed(model.edit.put_objects(0), {1, 2, -3}), is_about(2, 1, 2));
}

TEST(Collada, ASkinnedMeshIsPlacedAsItIsBound) {
  const auto model =
      model_from("m.dae", replaced(collada_with(R"(<instance_geometry url="#plate"/>)",
                                                R"(<instance_controller url="#c"/>)"),
                                   "<library_nodes>",
                                   R"(<library_controllers><controller id="c"><skin source="#plate">
      <bind_shape_matrix>1 0 0 7 0 1 0 0 0 0 1 0 0 0 0 1</bind_shape_matrix>
      </skin></controller></library_controllers><library_nodes>)"));
  EXPECT_THAT(placed(model.edit.put_objects(1), {}), ElementsAre(7, 0, 0));
  EXPECT_THAT(model.left_out, ElementsAre(Pair("skin", 1)));
}

TEST(Collada, WhatIsLeftOutIsCounted) {
  for (const auto& [from, to, kind] : std::vector<std::array<std::string, 3>>{
           {"<node><instance_node url=\"", "<node><instance_node url=\"../other.dae",
            "external reference"},
           {"<mesh>", R"(<asset><unit meter="0.01"/></asset><mesh>)", "unit change"},
           {"0 0.5 1 0.25", "0 0.5 1 -1.#IND", "uv set"},
           {"<library_geometries>", "<library_geometries><geometry/>", "unplaced mesh"}}) {
    EXPECT_THAT(model_from("m.dae", collada_with(from, to)).left_out, ElementsAre(Pair(kind, 1)));
  }
}

TEST(Collada, AFaultIsNamed) {
  for (const auto& [from, to, cause] : std::vector<std::array<std::string, 3>>{
           {"2 0 3 1</p>", "2 0 4 1</p>", "\"plate\": vertex 4 is used, but there are only 4"},
           {"2 0 3 1</p>", "2 0</p>", "disagree with its count"},
           {"2 0 3 1</p>", "2 0 3</p>", "ends within a corner"},
           {R"(count="4" stride)", R"(count="5" stride)", "runs past the end"},
           {"0.004 0<", "0,0,4 0<", "\"0,0,4\" is not a number"},
           {"url=\"#plate", "url=\"#gone", "\"#gone\" is used, but does not exist"},
           {"id=\"st\"", "id=\"xyz\"", "more than one <source>"},
           {"<instance_geometry url=\"#plate", "<instance_node url=\"#door", "contains itself"},
           {"<node>", "<node><skew>45 0 1 0 1 0 0</skew>", "<skew>"},
           {"5400000.001 0<", "1<", "needs 3 numbers, but has 2"},
           {"COLLADA", "svg", "its root element is \"svg\""}}) {
    EXPECT_THAT(complaint_about("m.dae", collada_with(from, to)), HasSubstr(cause));
  }
}

TEST(Collada, InstancesCannotMultiplyOrNestWithoutEnd) {
  EXPECT_EQ(model_from("m.dae", collada_tower(5, 2)).edit.put_objects_size(), 64);
  EXPECT_THAT(complaint_about("m.dae", collada_tower(80, 2)), HasSubstr("instances multiply"));
  EXPECT_THAT(complaint_about("m.dae", collada_tower(5000, 1)), HasSubstr("nest more than"));
}

TEST(Collada, ANodeIsAGroupForThoseBelowItAndItsExtraIsMetadata) {
  const std::string text = replaced(
      collada_with("<node><translate>", R"(<node name="Hall"><translate>)"), R"(name="Tür">)",
      R"(name="Tür"><extra><technique><mark>D7</mark></technique></extra>)");
  const auto model = model_from("m.dae", text);
  EXPECT_THAT(model.edit.put_objects(0).groups(), ElementsAre("m.dae/Hall"));
  EXPECT_THAT(metadata_of(model.edit.put_objects(0)), ElementsAre(Pair("mark", "D7")));
}

/// A wall of 10 by 10, with windows of 1 by 1 at the given corners.
std::string collada_wall(const std::vector<std::array<int, 2>>& windows) {
  std::string numbers = "0 0 0 10 0 0 10 10 0 0 10 0";
  std::string holes;
  int count = 4;
  for (const auto& [x, y] : windows) {
    numbers += fmt::format(" {0} {1} 0 {2} {1} 0 {2} {3} 0 {0} {3} 0", x, y, x + 1, y + 1);
    holes += fmt::format("<h>{} {} {} {}</h>", count, count + 1, count + 2, count + 3);
    count += 4;
  }
  return fmt::format(R"(<COLLADA><library_geometries><geometry id="g"><mesh>
    <source id="s"><float_array id="a" count="{}">{}</float_array><technique_common>
      <accessor source="#a" count="{}" stride="3"><param name="X"/><param name="Y"/><param name="Z"/>
    </accessor></technique_common></source>
    <vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
    <polygons count="1"><input semantic="VERTEX" source="#v" offset="0"/><ph><p>0 1 2 3</p>{}</ph>
    </polygons></mesh></geometry></library_geometries>
    <library_visual_scenes><visual_scene id="w"><node><instance_geometry url="#g"/></node>
    </visual_scene></library_visual_scenes><scene><instance_visual_scene url="#w"/></scene>
    </COLLADA>)",
                     3 * count, numbers, count, holes);
}

/// Of the faces of a mesh in the plane z = 0.
double area_of(const formats::Model& model) {
  const v1::Mesh& mesh = model.edit.put_meshes(0);
  double twice_area = 0;
  for (std::uint32_t first = 0; const std::uint32_t size : mesh.face_sizes()) {
    const auto corner = [&](std::uint32_t i) {
      return vertex_of(model, 0,
                       static_cast<int>(mesh.indices(static_cast<int>(first + i % size))));
    };
    for (std::uint32_t i = 0; i < size; ++i) {
      twice_area += corner(i)[0] * corner(i + 1)[1] - corner(i)[1] * corner(i + 1)[0];
    }
    first += size;
  }
  return twice_area / 2;
}

TEST(Collada, APolygonWithHolesIsOneFaceWithoutTheirArea) {
  const auto model = model_from("m.dae", collada_wall({{1, 1}, {3, 1}, {3, 4}, {7, 2}, {1, 4}}));
  EXPECT_THAT(model.edit.put_meshes(0).face_sizes(), ElementsAre(4 + 5 * 6));
  EXPECT_EQ(area_of(model), 95);
}

TEST(Collada, HolesMayTouchTheOutlineAndEachOther) {
  const auto door = model_from("m.dae", collada_wall({{4, 0}}));
  EXPECT_THAT(door.edit.put_meshes(0).face_sizes(), ElementsAre(8));
  EXPECT_EQ(area_of(door), 99);
  EXPECT_EQ(area_of(model_from("m.dae", collada_wall({{0, 0}, {1, 1}, {5, 5}, {6, 5}}))), 96);
  const auto island = model_from("m.dae", collada_wall({{4, 3}, {3, 4}, {5, 4}, {4, 5}}));
  EXPECT_EQ(island.edit.put_meshes(0).face_sizes_size(), 2);
  EXPECT_EQ(area_of(island), 96);
}

TEST(Collada, ARingMayEndWhereItStarts) {
  const std::string wall = collada_wall({{1, 1}, {4, 1}});
  const std::string closed = replaced(replaced(wall, "6 7<", "6 7 7 4<"), "2 3<", "2 3 0<");
  EXPECT_THAT(model_from("m.dae", closed).edit.put_meshes(0).indices(),
              testing::ElementsAreArray(model_from("m.dae", wall).edit.put_meshes(0).indices()));
}

TEST(Collada, APolygonWhoseHolesOverlapIsLeftOut) {
  EXPECT_THAT(complaint_about("m.dae", collada_wall({{2, 2}, {2, 2}})), HasSubstr("holed polygon"));
  const std::string nested = replaced(collada_wall({{2, 2}, {4, 4}}), "2 2 0 3 2 0 3 3 0 2 3 0",
                                      "2 2 0 8 2 0 8 8 0 2 8 0");
  EXPECT_THAT(complaint_about("m.dae", nested), HasSubstr("holed polygon"));
}

TEST(Collada, APolygonWhoseHoleIsOutsideIsLeftOut) {
  for (const std::array<int, 2> window : {std::array{20, 1}, {-5, 1}}) {
    EXPECT_THAT(complaint_about("m.dae", collada_wall({window})), HasSubstr("holed polygon (1)"));
  }
}

}  // namespace
}  // namespace hitscan::test
