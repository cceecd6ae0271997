#include <fmt/format.h>

#include <cmath>

#include "tests/integration/cli_fixture.h"

namespace hitscan::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// An OBJ file with a triangle for each name.
std::string parts(const Words& names) {
  std::string text = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
  for (const std::string& name : names) text += "o " + name + "\nf 1 2 3\n";
  return text;
}

TEST_F(Cli, LoadSaysWhatItLoadedAndWhatItLeftOut) {
  const std::string file = folder.write("m.obj", parts({"a", "b"}) + "l 1 2 3\nzz\n");
  const Outcome outcome = hitscan({"load", file});
  EXPECT_EQ(outcome.out, "Loaded m.obj into default: 3 objects, 3 meshes, 2 triangles, 2 lines\n");
  EXPECT_EQ(outcome.err, "hitscan: " + file + ": left out 1 unknown statement\n");
  const auto loaded = json_of<v1::UploadSceneResponse>({"load", file});
  EXPECT_EQ(loaded.revision(), json_of<v1::GetSceneResponse>({"show"}).scene().revision());
}

TEST_F(Cli, PartsOfOneNameInDifferentFilesAreAllKept) {
  output_of(
      {"load", folder.write("a.obj", parts({"Cube"})), folder.write("b.obj", parts({"Cube"}))});
  output_of({"load", folder.write("c.obj", parts({"Cube"}))});
  output_of({"load", folder.path() / "c.obj", "--name", "d"});
  EXPECT_THAT(object_ids(), ElementsAre("a.obj/Cube", "b.obj/Cube", "c.obj/Cube", "d/Cube"));
  EXPECT_EQ(json_of<v1::GetSceneResponse>({"show"}).scene().mesh_count(), 4);
}

TEST_F(Cli, LoadingANameAgainReplacesThatModelWholeAndSaysSo) {
  output_of({"load", folder.write("m.obj", parts({"kept", "gone", "borrowed"}))});
  put(R"({"id": "m.objection", "meshId": "m.obj/borrowed"})");
  const Outcome outcome = hitscan({"load", folder.write("m.obj", parts({"kept", "new"}))});
  EXPECT_THAT(outcome.err, HasSubstr("replaced the earlier m.obj (3 objects)"));
  EXPECT_THAT(object_ids(), ElementsAre("m.obj/kept", "m.obj/new", "m.objection"));
  EXPECT_EQ(json_of<v1::GetSceneResponse>({"show"}).scene().mesh_count(), 3);
}

TEST_F(Cli, LoadScalesThenTurnsThenMovesAModel) {
  const std::string file = folder.write("m.obj", parts({"a"}));
  const auto transform_after = [&](Words flags) {
    flags.insert(flags.begin(), {"load", file});
    output_of(flags);
    return json_of<v1::ListObjectsResponse>({"show", "--objects"}).objects().at(0).transform();
  };
  EXPECT_THAT(
      transform_after({"--translate", "5,6,7", "--rotate", "-270,0,450", "--scale", "2,3,4"}),
      ElementsAre(0, 2, 0, 0, 0, 0, 3, 0, 4, 0, 0, 0, 5, 6, 7, 1));
  EXPECT_THAT(transform_after({"--move", "1,0,0", "--rotate", "0,-90,0", "--scale", "2"}),
              ElementsAre(0, 0, 2, 0, 0, 2, 0, 0, -2, 0, 0, 0, 1, 0, 0, 1));
  EXPECT_THAT(
      transform_after({"--rotate", "0,0,180", "--move-by", "1,0,0,0,1,1,0,0,0,0,1,0,0,0,9,1"}),
      ElementsAre(-1, 0, 0, 0, -1, -1, 0, 0, 0, 0, 1, 0, 0, 0, 9, 1));
  const auto turned = transform_after({"--rotate", "0,0,120"});
  EXPECT_NEAR(turned.at(0), -0.5, 1e-15);
  EXPECT_NEAR(turned.at(1), std::sqrt(0.75), 1e-15);
}

TEST_F(Cli, APlacementThatCannotApplyIsRefused) {
  const std::string model = folder.write("m.obj", parts({"a"}));
  EXPECT_THAT(hitscan({"load", model, folder.write("e.json", "{}"), "--scale", "2"}),
              fails_with(2, "has its own transforms"));
  EXPECT_THAT(hitscan({"load", "a.hitscan", "--move", "1,0,0"}),
              fails_with(2, "restored as it was"));
  EXPECT_THAT(hitscan({"load", model, "--scale", "1,0,1"}), fails_with(2, "scaled by 0"));
  EXPECT_THAT(hitscan({"load", model, "--move-by", "1,0,0,5,0,1,0,0,0,0,1,0,0,0,0,1"}),
              fails_with(2, "must be affine"));
  EXPECT_THAT(hitscan({"load", model, "--scale", "1e31"}), fails_with(1, "once placed"));
}

TEST_F(Cli, ClearEmptiesTheSceneFirst) {
  put(R"({"id": "old", "sphere": {}})");
  output_of({"load", "--clear", folder.write("m.obj", parts({"a"}))});
  EXPECT_THAT(object_ids(), ElementsAre("m.obj/a"));
}

TEST_F(Cli, IfOneFileIsBadOrClashesNoneIsLoaded) {
  const ScratchFolder elsewhere;
  const std::string good = folder.write("m.obj", parts({"a"}));
  for (const auto& [other, cause] : std::vector<std::pair<std::string, std::string>>{
           {folder.write("cut.obj", "v 0 0"), "cut.obj: line 1: a vertex needs 3"},
           {elsewhere.write("m.obj", parts({"b"})), "both have the name \"m.obj\""},
           {folder.write("a.json", R"({"putMeshes": [{"id": "m.obj/a"}]})"), "both have the mesh"},
           {folder.write("b.json", R"({"putObjects": [{"id": "o", "meshId": "absent"}]})"),
            "absent"}}) {
    EXPECT_THAT(hitscan({"load", good, other}), fails_with(1, cause));
  }
  EXPECT_EQ(json_of<v1::ListScenesResponse>({"list"}).scenes_size(), 0);
}

TEST_F(Cli, AModelOfSeveralPartsOfAStreamKeepsItsFaceNumbersAndDoubles) {
  // A strip of 4 mm squares, at coordinates in the millions.
  constexpr int squares = 60'000;
  const auto x_of = [](double i) { return 4'500'000 + 0.004 * i; };
  std::string text;
  for (int i = 0; i <= squares; ++i) {
    text += fmt::format("v {0} 0 0\nv {0} 0.004 0\n{1}", x_of(i), i > 0 ? "f -4 -2 -1 -3\n" : "");
  }
  output_of({"load", folder.write("strip.obj", text)});
  const auto cast = json_of<v1::CastRayResponse>({"cast", "--origin",
                                                  fmt::format("{},0.001,1", x_of(squares - 0.5)),
                                                  "--direction", "0,0,-1"});
  ASSERT_EQ(cast.hits_size(), 1);
  EXPECT_EQ(cast.hits(0).face(), squares - 1);
}

TEST_F(Cli, AFileMayClearOrDeleteOnlyBeforeAnyPuts) {
  const std::string model = folder.write("m.obj", parts({"a"}));
  for (const char* edit : {R"({"clear": true})", R"({"deleteObjects": ["m.obj/a"]})",
                           R"({"deleteMeshes": ["x"]})", R"({"deleteGroups": ["m.obj"]})"}) {
    const std::string file = folder.write("e.json", edit);
    EXPECT_THAT(hitscan({"load", model, file}), fails_with(1, "e.json clears or deletes"));
    output_of({"load", file, model});
    EXPECT_THAT(object_ids(), ElementsAre("m.obj/a"));
  }
}

TEST_F(Cli, DeletingAnObjectDeletesItsMeshUnlessAnotherPlacesItOrItIsKept) {
  output_of({"load", folder.write("m.obj", parts({"a", "b", "c"}))});
  put(R"({"id": "borrower", "meshId": "m.obj/b"})");
  output_of({"delete", "--object", "m.obj/a", "--object", "m.obj/b"});
  EXPECT_EQ(json_of<v1::GetSceneResponse>({"show"}).scene().mesh_count(), 2);
  output_of({"delete", "--object", "borrower", "--keep-meshes"});
  EXPECT_EQ(json_of<v1::GetSceneResponse>({"show"}).scene().mesh_count(), 2);
  output_of({"delete", "--group", "m.obj"});
  EXPECT_EQ(json_of<v1::GetSceneResponse>({"show"}).scene().mesh_count(), 1);
}

TEST_F(Cli, EachModelIsAGroupAndOnlyThatGroupIsReplaced) {
  const std::string a = folder.write("a.obj", parts({"1", "2"}));
  output_of({"load", a, folder.write("b.obj", parts({"1"})), "--group", "site"});
  put(R"({"id": "a.obj/mine", "sphere": {}})");
  EXPECT_EQ(output_of({"show", "--groups"}), "GROUP  OBJECTS\na.obj  2\nb.obj  1\nsite   3\n");
  const auto before = json_of<v1::GetSceneResponse>({"show"}).scene().revision();
  const auto loaded = json_of<v1::UploadSceneResponse>(
      {"load", folder.write("a.obj", parts({"3"})), "--group", "site"});
  EXPECT_EQ(loaded.revision(), before + 1);
  EXPECT_THAT(object_ids(), ElementsAre("a.obj/3", "a.obj/mine", "b.obj/1"));
  EXPECT_EQ(output_of({"show", "--group", "a.obj"}),
            "OBJECT   SHAPE\na.obj/3  mesh   in a.obj, site\n");
  EXPECT_THAT(hitscan({"load", folder.path() / "edit.json", "--group", "g"}),
              fails_with(2, "its own groups"));
}

TEST_F(Cli, AFileMayChangeObjectsOnlyAfterAllPuts) {
  const std::string model = folder.write("m.obj", parts({"a"}));
  const std::string hide = folder.write(
      "e.json", R"({"changeObjects": [{"objects": {"groups": ["m.obj"]}, "hidden": true}]})");
  EXPECT_THAT(hitscan({"load", hide, model}),
              fails_with(1, "m.obj puts, which would happen before"));
  output_of({"load", model, hide});
  EXPECT_TRUE(json_of<v1::ListObjectsResponse>({"show", "--objects"}).objects().at(0).hidden());
}

TEST_F(Cli, TheModelThatBeginsASceneSaysWhatIsUp) {
  const std::string flat = folder.write("flat.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  const std::string upright =
      folder.write("upright.dae", R"(<COLLADA><asset><up_axis>Z_UP</up_axis></asset>
      <library_geometries><geometry id="g"><mesh><source id="s">
      <float_array id="f" count="9">0 0 0 1 0 0 0 0 1</float_array>
      <technique_common><accessor source="#f" count="3" stride="3"><param name="X"/><param name="Y"/><param name="Z"/></accessor></technique_common></source>
      <vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
      <triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
      </mesh></geometry></library_geometries>
      <library_visual_scenes><visual_scene id="c"><node><instance_geometry url="#g"/></node></visual_scene></library_visual_scenes>
      <scene><instance_visual_scene url="#c"/></scene></COLLADA>)");
  const auto up_after = [&](Words arguments) {
    arguments.insert(arguments.begin(), "load");
    output_of(std::move(arguments));
    const v1::Vec3 up = json_of<v1::GetSceneResponse>({"show"}).scene().options().up();
    return std::array{up.x(), up.y(), up.z()};
  };
  using testing::ElementsAre;
  EXPECT_THAT(up_after({upright}), ElementsAre(0, 0, 1));
  EXPECT_THAT(up_after({flat}), ElementsAre(0, 0, 1));
  EXPECT_THAT(up_after({flat, "--clear"}), ElementsAre(0, 0, 0));
  EXPECT_THAT(up_after({upright}), ElementsAre(0, 0, 0));
  EXPECT_THAT(up_after({upright, "--clear", "--rotate=-90,0,0"}), ElementsAre(0, 0, 0));
  EXPECT_THAT(up_after({flat, "--up=1,0,0"}), ElementsAre(1, 0, 0));
}

}  // namespace
}  // namespace hitscan::test
