#include "tests/client/formats/samples.h"

namespace hitscan::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string vertices = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
const std::string face = "f 1 2 3\n";

TEST(Model, RepeatedAndMissingNamesGiveDistinctIds) {
  std::string text = vertices + face;
  for (const char* name : {"bolt", "bolt#2", "bolt", "", "bolt"}) {
    text += std::string("o ") + name + '\n' + face;
  }
  EXPECT_THAT(object_ids(model_from("m.obj", text)),
              ElementsAre("m.obj", "m.obj/bolt", "m.obj/bolt#2", "m.obj/bolt#3", "m.obj/#2",
                          "m.obj/bolt#4"));
}

TEST(Model, AGivenNameTakesThePlaceOfTheFileName) {
  const ScratchFolder folder;
  const auto model =
      formats::read_model(folder.write("m.obj", vertices + "o a/b\n" + face), "left");
  ASSERT_THAT(object_ids(model), ElementsAre("left/a/b"));
  EXPECT_EQ(model.edit.put_objects(0).mesh_id(), model.edit.put_meshes(0).id());
  EXPECT_EQ(model.name, "left");
}

TEST(Model, IdsAreAlwaysUtf8) {
  EXPECT_THAT(object_ids(model_from("Größe.OBJ", vertices + "o caf\xE9\n" + face)),
              ElementsAre("Größe.OBJ/caf\uFFFD"));
}

TEST(Model, ASceneEditKeepsItsOwnIds) {
  const auto model = model_from(
      "e.json", as_windows_saves(R"({"clear": true, "putObjects": [{"id": "a", "sphere": {}}]})"));
  EXPECT_THAT(object_ids(model), ElementsAre("a"));
  EXPECT_TRUE(model.edit.clear());
  EXPECT_FALSE(model.name);
}

TEST(Model, ASceneEditThatIsMisspeltOrCutShortIsRefused) {
  EXPECT_THAT(complaint_about("e.json", R"({"putObject": []})"), HasSubstr("putObject"));
  EXPECT_THAT(complaint_about("e.json", R"({"putObjects": [{"id": "a")"),
              HasSubstr("e.json: not a SceneEdit in JSON"));
}

TEST(Model, AFileThatHoldsNoModelIsRefusedWithTheReason) {
  const ScratchFolder folder;
  EXPECT_THAT(complaint_of([&] { return formats::read_model(folder.path() / "gone.obj"); }),
              HasSubstr("gone.obj: No such file"));
  EXPECT_THAT(complaint_of([&] { return formats::read_model(folder.path()); }),
              HasSubstr("Is a directory"));
  EXPECT_THAT(complaint_about("m.obj", ""), HasSubstr("m.obj: the file is empty"));
  EXPECT_THAT(complaint_about("m.obj", vertices), HasSubstr("m.obj: the file has no faces"));
  EXPECT_THAT(complaint_about("m.obj", "\xFF\xFEv"), HasSubstr("UTF-16"));
  EXPECT_THAT(complaint_about("m.step", "x"), HasSubstr("must end in .obj"));
}

TEST(Model, AFileWithoutFacesSaysSoInEveryFormat) {
  EXPECT_THAT(complaint_about("m.obj", vertices + "curv 0 1 1 2\n"),
              HasSubstr("no faces, lines or points; left out: free-form curve (1)"));
  for (const auto& [name, bytes] : std::vector<std::array<std::string, 2>>{
           {"m.stl", "solid\nendsolid\n"},
           {"m.stl", std::string(84, '\0')},
           {"m.ply", "ply\nformat ascii 1.0\nelement vertex 0\nend_header\n"},
           {"m.gltf", R"({"asset": {"version": "2.0"}, "scenes": [{}]})"}}) {
    EXPECT_THAT(complaint_about(name, bytes), HasSubstr(name + ": the file has no faces"));
  }
}

TEST(Model, ACoordinateBeyondTheLimitIsRefusedWithItsFile) {
  EXPECT_EQ(complaint_about("m.obj", "v 1e30 0 0\n" + vertices + face), "it was read");
  for (const auto& [name, bytes] : std::vector<std::array<std::string, 2>>{
           {"m.obj", "v 0 -2e30 0\nf 1 1 1\n"},
           {"e.json", R"({"putMeshes": [{"id": "a", "positions": [0, -2e30, 0]}]})"},
           {"e.json", R"({"putObjects": [{"id": "a", "transform": [-2e30]}]})"}}) {
    EXPECT_THAT(complaint_about(name, bytes),
                testing::AllOf(HasSubstr(name + ": "), HasSubstr("-2e+30")));
  }
}

}  // namespace
}  // namespace hitscan::test
