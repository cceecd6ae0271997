#include <algorithm>

#include "client/formats/model_readers.h"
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
  EXPECT_THAT(object_ids(model_from("\xC4.obj", vertices + "o Geb\xE4ude\n" + face)),
              ElementsAre("\uFFFD.obj/Geb\uFFFDude"));
}

TEST(Model, ASceneEditKeepsItsOwnIds) {
  const auto model = model_from(
      "e.json", as_windows_saves(R"({"clear": true, "putObjects": [{"id": "a", "sphere": {}}]})"));
  EXPECT_THAT(object_ids(model), ElementsAre("a"));
  EXPECT_TRUE(model.edit.clear());
  EXPECT_FALSE(model.name);
}

TEST(Model, ASceneEditThatIsMisspeltOrCutShortIsRefused) {
  EXPECT_THAT(complaint_about("e.json", R"({"putMeshes": [{"positions": [0, null, 0, 0]}]})"),
              HasSubstr("an array holds null"));
  EXPECT_THAT(complaint_about("e.json", R"({"clear": null, "a\", null": 1})"),
              HasSubstr("a\", null"));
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
  EXPECT_THAT(complaint_about("m.obj", "o a\n"), HasSubstr("m.obj: the file has no faces"));
  EXPECT_THAT(complaint_about("m.obj", "\xFF\xFEv"), HasSubstr("UTF-16"));
  EXPECT_THAT(complaint_about("m.blend", "x"), HasSubstr("must end in .obj"));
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

TEST(Model, MarksLineEndsAndTheFileNameMakeNoDifferenceInAnyFormat) {
  std::size_t files = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(HITSCAN_SEEDS)) {
    const std::string extension = entry.path().extension();
    if (!is_model(entry.path())) continue;
    std::string bytes = formats::contents_of(entry.path());
    if (bytes.find('\0') == std::string::npos) bytes = as_windows_saves(bytes);
    std::string name = "größe 模型" + extension;
    for (char& c : name) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
    EXPECT_EQ(formats::read_model(ScratchFolder().write(name, bytes), "m").edit.DebugString(),
              formats::read_model(entry.path(), "m").edit.DebugString())
        << entry.path();
    ++files;
  }
  EXPECT_GE(files, 19);
}

TEST(Model, AFileCutAtAnyByteIsRefusedWhereItsFormatCanTell) {
  for (const std::string name :
       {"off/plain.off", "fbx/text.fbx", "fbx/binary_7400.fbx", "fbx/deflated_7500.fbx",
        "collada/instances.dae", "collada/zipped.zae", "3mf/parts.3mf"}) {
    const std::string whole = seed_file(name);
    const std::size_t end = whole.size() - (whole.ends_with('\n') ? 1 : 0);
    for (std::size_t size = 3; size < end; ++size) {
      EXPECT_THAT(complaint_of([&] {
                    formats::ModelBuilder model("m");
                    const auto read = name.starts_with("off")   ? formats::read_off
                                      : name.starts_with("fbx") ? formats::read_fbx
                                      : name.starts_with("3mf") ? formats::read_3mf
                                                                : formats::read_collada;
                    read(whole.substr(0, size), model);
                  }),
                  HasSubstr("cut short"))
          << name << " at " << size;
    }
  }
}

TEST(Model, ProgressRisesThroughTheFile) {
  for (const std::string name :
       {"obj/parts.obj", "ply/text.ply", "stl/text.stl", "off/plain.off"}) {
    std::vector<double> fractions;
    static_cast<void>(formats::read_model(std::filesystem::path(HITSCAN_SEEDS) / name, "",
                                          [&](double fraction) { fractions.push_back(fraction); }));
    ASSERT_GE(fractions.size(), 3) << name;
    EXPECT_TRUE(std::ranges::is_sorted(fractions)) << name;
    EXPECT_THAT(fractions.back(), testing::AllOf(testing::Gt(0.9), testing::Le(1))) << name;
  }
}

TEST(Model, ANameTooLongForAnIdIsRefused) {
  EXPECT_THAT(complaint_about("m.obj", vertices + "o " + std::string(1024, 'a') + '\n' + face),
              HasSubstr("longer than 1024 bytes"));
}

TEST(Model, AFormatThatNeedsAConverterGetsItsCommand) {
  for (const auto& [name, program] : {std::pair("m.IFC", "IfcConvert"),
                                      {"m.stp", "gmsh"},
                                      {"m.las", "pdal"},
                                      {"m.e57", "pdal"}}) {
    EXPECT_THAT(complaint_about(name, "any"), testing::HasSubstr(program));
  }
}

}  // namespace
}  // namespace hitscan::test
