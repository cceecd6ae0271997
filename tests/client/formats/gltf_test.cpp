#include <cstdint>

#include "client/formats/gltf/camera.h"
#include "tests/client/formats/samples.h"

namespace hitscan::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Three vertices, then the indices of a good triangle and of a bad one.
const std::string buffer =
    binary(0.F, 0.F, 0.F, 1.F, 0.F, 0.F, 0.F, 1.F, 0.F) + binary(2U, 1U, 0U, 0U, 1U, 7U);

const std::string document = R"({
  "asset": {"version": "2.0"},
  "scenes": [{"nodes": [0, 3]}],
  "nodes": [
    {"name": "site", "translation": [4500000.123, 0, 0], "children": [1, 2]},
    {"name": "bolt", "mesh": 0, "rotation": [0, 0, 1, 0], "scale": [2, 3, 4]},
    {"name": "bolt", "mesh": 0, "matrix": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0.1,0,1]},
    {"mesh": 0}],
  "meshes": [{"name": "M8", "primitives": [
    {"attributes": {"POSITION": 0}},
    {"attributes": {"POSITION": 0}, "indices": 1}]}],
  "accessors": [
    {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
    {"bufferView": 0, "byteOffset": 36, "componentType": 5125, "count": 3, "type": "SCALAR"}],
  "bufferViews": [{"buffer": 0, "byteLength": 60}],
  "buffers": [{"uri": "data.bin", "byteLength": 60}]
})";

std::string glb() {
  std::string json = replaced(document, R"("uri": "data.bin",)", "");
  json.resize((json.size() + 3) / 4 * 4, ' ');
  const auto size = [](const std::string& bytes) {
    return static_cast<std::uint32_t>(bytes.size());
  };
  const std::string chunks =
      binary(size(json)) + "JSON" + json + binary(size(buffer)) + "BIN" + '\0' + buffer;
  return "glTF" + binary(2U, 12 + size(chunks)) + chunks;
}

/// The buffer is beside the document, in a folder beneath it, and in the one above.
formats::Model read(const std::string& json) {
  const ScratchFolder folder;
  create_directories(folder.path() / "model/more");
  for (const char* name : {"model/data.bin", "model/more/my data.bin", "secret.bin"}) {
    folder.write(name, buffer);
  }
  std::filesystem::create_symlink("../secret.bin", folder.path() / "model/link.bin");
  return formats::read_model(
      folder.write("model/m.gltf", replaced(json, "FOLDER", folder.path().string())));
}

std::string complaint_with(std::string_view from, std::string_view to) {
  return complaint_of([&] { return read(replaced(document, from, to)); });
}

TEST(Gltf, NodesKeepTheirNamesAndShareTheirMesh) {
  const auto model = read(document);
  EXPECT_THAT(object_ids(model), ElementsAre("m.gltf/bolt", "m.gltf/bolt#2", "m.gltf/M8"));
  ASSERT_EQ(model.edit.put_meshes_size(), 1);
  for (const auto& object : model.edit.put_objects()) EXPECT_EQ(object.mesh_id(), "m.gltf/M8");
}

TEST(Gltf, TransformsAreComposedInDoubles) {
  const auto model = read(document);
  EXPECT_THAT(model.edit.put_objects(0).transform(),
              ElementsAre(-2, 0, 0, 0, 0, -3, 0, 0, 0, 0, 4, 0, 4500000.123, 0, 0, 1));
  EXPECT_THAT(model.edit.put_objects(1).transform(),
              ElementsAre(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 4500000.123, 0.1, 0, 1));
  EXPECT_THAT(model.edit.put_objects(2).transform(), IsEmpty());
}

TEST(Gltf, ASceneMayHaveOneRoot) {
  EXPECT_THAT(object_ids(read(replaced(document, "[0, 3]", "[0]"))),
              ElementsAre("m.gltf/bolt", "m.gltf/bolt#2"));
}

TEST(Gltf, PrimitivesJoinInOrderAndShareTheVerticesOfOneAccessor) {
  for (const auto& model :
       {read(document), read(as_windows_saves(document)), model_from("M.GLB", glb()),
        read(replaced(document, "data.bin", "more/my%20data.bin")),
        read(replaced(document, "data.bin", R"(more\\my data.bin)"))}) {
    EXPECT_THAT(model.edit.put_meshes(0).indices(), ElementsAre(0, 1, 2, 2, 1, 0));
    EXPECT_THAT(model.edit.put_meshes(0).positions(), ElementsAre(0, 0, 0, 1, 0, 0, 0, 1, 0));
    EXPECT_THAT(model.left_out, IsEmpty());
  }
}

TEST(Gltf, APrimitiveWithItsOwnAccessorHasItsOwnVertices) {
  const std::string two = replaced(document, R"("SCALAR"})", R"("SCALAR"},
      {"bufferView": 0, "byteOffset": 4.0, "componentType": 5126, "count": 3.0, "type": "VEC3"})");
  const auto model = read(replaced(two, R"(0}, "indices")", R"(2}, "indices")"));
  EXPECT_THAT(model.edit.put_meshes(0).indices(), ElementsAre(0, 1, 2, 5, 4, 3));
  EXPECT_EQ(model.edit.put_meshes(0).positions(11), 1);
}

TEST(Gltf, APrimitiveWithoutPositionsIsLeftOut) {
  const auto model = read(replaced(document, R"({"POSITION": 0}},)", "{}},"));
  EXPECT_THAT(model.edit.put_meshes(0).indices(), ElementsAre(2, 1, 0));
  EXPECT_THAT(model.left_out, ElementsAre(testing::Pair("empty primitive", 1)));
}

TEST(Gltf, ASmallFileCannotDecodeToGigabytes) {
  const std::string zeros =
      replaced(document, R"("bufferView": 0, "componentType": 5126, "count": 3)",
               R"("componentType": 5126, "count": 999999)");
  const std::string primitive = R"({"attributes": {"POSITION": 0}},)";
  std::string many;
  for (int i = 0; i < 100; ++i) many += primitive;
  EXPECT_THAT(complaint_of([&] { return read(replaced(zeros, primitive, many)); }),
              HasSubstr("more than 100 times its size"));
}

TEST(Gltf, ABufferOutsideTheFolderIsNotRead) {
  for (const char* uri : {"../secret.bin", "%2E%2E/secret.bin", "FOLDER/secret.bin", "link.bin"}) {
    EXPECT_THAT(complaint_with("data.bin", uri), HasSubstr("outside its folder")) << uri;
  }
}

TEST(Gltf, AGlbCutAtAnyByteIsRefusedAsCutShort) {
  const std::string bytes = glb();
  for (std::size_t size = 4; size < bytes.size(); ++size) {
    EXPECT_THAT(complaint_about("m.glb", bytes.substr(0, size)), HasSubstr("cut short")) << size;
  }
}

TEST(Gltf, AnEmbeddedBufferThatIsNotBase64IsRefused) {
  for (const std::string stray : {"_P", "-P", " P", "=P", "þ"}) {
    const std::string text = replaced(seed_file("gltf/text.gltf"), "CAPw", "C" + stray + "w");
    EXPECT_THAT(complaint_about("m.gltf", text),
                HasSubstr("buffers[0] is not base64 at \"" + stray));
  }
}

TEST(Gltf, AFaultIsNamed) {
  EXPECT_THAT(complaint_with("data.bin", "gone.bin"), HasSubstr("gone.bin"));
  EXPECT_THAT(complaint_with(R"(5125, "count": 3)", R"(5125, "count": 6)"),
              HasSubstr("out-of-range indices"));
  EXPECT_THAT(complaint_with(R"(.bin", "byteLength": 60)", R"(.bin", "byteLength": 64)"),
              HasSubstr("buffers[0] is cut short: it has 60 of its 64 bytes"));
  EXPECT_THAT(complaint_with(R"("indices": 1)", R"("indices": 9)"),
              HasSubstr("accessors[9] is used, but does not exist"));
  EXPECT_THAT(complaint_with("[1, 2]", "[1, 0]"), HasSubstr("its own ancestor"));
  EXPECT_THAT(complaint_with("[1, 2]", "[1, 9]"), HasSubstr("node 9 is used, but does not exist"));
  EXPECT_THAT(complaint_with("[2, 3, 4]", "[2, null, 4]"), HasSubstr("nodes[1]"));
  EXPECT_THAT(complaint_with("2.0", "1.0"), HasSubstr("not 2"));
  EXPECT_THAT(complaint_with("]\n}", "]"), HasSubstr("unexpected end of input"));
  EXPECT_THAT(complaint_with(R"("asset")", R"("extensionsRequired": ["EXT_splines"], "asset")"),
              HasSubstr("needs the extension \"EXT_splines\""));
}

TEST(Gltf, AnAccessorThatWouldBeMisreadIsRefused) {
  for (const auto& [from, to, cause] : std::vector<std::array<std::string, 3>>{
           {"VEC3", "VEC2", "accessors[0] holds positions, so it must be VEC3"},
           {"5126", "5124", "accessors[0] has the unknown componentType 5124"},
           {"SCALAR", "VEC2", "accessors[1] holds indices"},
           {"5125", "5126", "accessors[1] holds indices"},
           {R"(5126, "count": 3)", R"(5126, "count": 6)", "accessors[0] runs past the end"},
           {"5126,", R"(5126, "byteOffset": 28,)", "accessors[0] runs past the end"},
           {"5126,", R"(5126, "byteOffset": -4,)", "accessors[0] runs past the end"},
           {"5126,", R"(5126, "byteOffset": 7e43,)", "7e+43 stands where an integer must"},
           {"5126,", R"(5126, "byteOffset": 0.5,)", "0.5 stands where an integer must"},
           {R"("byteOffset": 36)", R"("byteOffset": 52)", "accessors[1] runs past the end"},
           {R"("buffer": 0,)", R"("buffer": 0, "byteStride": 28,)",
            "accessors[0] runs past the end"},
           {R"("buffer": 0,)", R"("buffer": 0, "byteStride": 8,)", "byteStride"},
           {R"("buffer": 0,)", R"("buffer": 0, "byteOffset": 4,)",
            "bufferViews[0] runs past the end"},
           {"5126,", R"(5126, "sparse": {"count": 1, "values": {"bufferView": 0, "byteOffset": 52},
                          "indices": {"bufferView": 0, "componentType": 5125}},)",
            "accessors[0] runs past the end"}}) {
    EXPECT_THAT(complaint_with(from, to), HasSubstr(cause)) << to;
  }
}

TEST(Gltf, AStripOrFanNeedsThreeVertices) {
  for (const std::string mode : {"5", "6"}) {
    const std::string json =
        replaced(document, R"("indices": 1)", R"("indices": 1, "mode": )" + mode);
    EXPECT_EQ(read(json).edit.put_meshes(0).indices_size(), 6);
    for (const std::string count : {"1", "2"}) {
      const std::string few = replaced(json, R"(5125, "count": 3)", R"(5125, "count": )" + count);
      EXPECT_THAT(complaint_of([&] { return read(few); }),
                  HasSubstr("needs 3 vertices or more, but has " + count));
    }
  }
}

TEST(Gltf, StripsAndFansKeepTheirWinding) {
  const auto indices_with = [](const std::string& mode) {
    const std::string five = replaced(document, R"(5126, "count": 3)", R"(5126, "count": 5)");
    const std::string json = replaced(five, R"(0}, "indices": 1)", R"(0}, "mode": )" + mode);
    return read(replaced(json, R"({"attributes": {"POSITION": 0}},)", ""))
        .edit.put_meshes(0)
        .indices();
  };
  EXPECT_THAT(indices_with("5"), ElementsAre(0, 1, 2, 2, 1, 3, 2, 3, 4));
  EXPECT_THAT(indices_with("6"), ElementsAre(0, 1, 2, 0, 2, 3, 0, 3, 4));
  EXPECT_THAT(complaint_of([&] { return indices_with("4"); }),
              HasSubstr("TRIANGLES mode cannot have 5 vertices"));
  EXPECT_THAT(complaint_of([&] { return indices_with("7"); }), HasSubstr("no mode 7"));
}

TEST(Gltf, ASparseAccessorReplacesSomeElements) {
  const auto sparse_with = [](const std::string& index_offset) {
    return replaced(document, "5126,",
                    R"(5126, "sparse": {"count": 1,
        "values": {"bufferView": 0, "byteOffset": 4},
        "indices": {"bufferView": 0, "componentType": 5121, "byteOffset": )" +
                        index_offset + "}},");
  };
  EXPECT_THAT(read(sparse_with("36")).edit.put_meshes(0).positions(),
              ElementsAre(0, 0, 0, 1, 0, 0, 0, 0, 1));
  EXPECT_THAT(complaint_of([&] { return read(sparse_with("56")); }),
              HasSubstr("accessors[0] has a sparse index that is out of range"));
}

TEST(Gltf, VersionOneIsNamedHoweverItShows) {
  for (const char* json : {R"({"asset": {"version": "1.0"}})", R"({"asset": {"version": 1}})",
                           R"({"meshes": {"box": {}}})"}) {
    EXPECT_THAT(complaint_about("m.gltf", json), HasSubstr("it is glTF 1, not 2")) << json;
  }
}

TEST(Gltf, LinesAndPointsAreObjectsOfTheirOwn) {
  const auto with_mode = [](const std::string& mode) {
    return read(replaced(document, R"("indices": 1})", R"("indices": 1, "mode": )" + mode + "}"));
  };
  const auto points = with_mode("0");
  EXPECT_EQ(object_ids(points).at(1), "m.gltf/bolt#points");
  EXPECT_EQ(points.edit.put_meshes(1).topology(), v1::TOPOLOGY_POINTS);
  EXPECT_THAT(points.edit.put_meshes(1).positions(), ElementsAre(0, 1, 0, 1, 0, 0, 0, 0, 0));
  const auto loop = with_mode("2");
  EXPECT_EQ(loop.edit.put_meshes(1).topology(), v1::TOPOLOGY_LINES);
  EXPECT_THAT(loop.edit.put_meshes(1).indices(), ElementsAre(2, 1, 1, 0, 0, 2));
  EXPECT_THAT(with_mode("3").edit.put_meshes(1).indices(), ElementsAre(2, 1, 1, 0));
}

TEST(Gltf, UvsAreKeptIfEveryVertexHasThem) {
  const std::string with_accessor = replaced(
      document, R"("SCALAR"})",
      R"("SCALAR"}, {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC2"})");
  const std::string textured =
      replaced(with_accessor, R"("POSITION": 0)", R"("POSITION": 0, "TEXCOORD_0": 2)");
  EXPECT_THAT(read(textured).edit.put_meshes(0).uvs(), ElementsAre(0, 0, 0, 1, 0, 0));
  const std::string bytes =
      replaced(textured, R"(5126, "count": 3, "type": "VEC2")",
               R"(5121, "byteOffset": 36, "count": 3, "type": "VEC2", "normalized": true)");
  EXPECT_THAT(read(bytes).edit.put_meshes(0).uvs(), ElementsAre(2.0 / 255, 0, 0, 0, 1.0 / 255, 0));
  const auto model =
      read(replaced(with_accessor, R"(0}, "indices")", R"(0, "TEXCOORD_0": 2}, "indices")"));
  EXPECT_THAT(model.edit.put_meshes(0).uvs(), IsEmpty());
  EXPECT_TRUE(model.left_out.contains("uv set"));
}

/// The rig turns -z into -x, and doubles lengths: the eye of "Front" is at 4500002.125, 2, 3.
const std::string cameras = R"({
  "asset": {"version": "2.0"},
  "nodes": [
    {"name": "Front", "camera": 0, "translation": [0, 0, 1]},
    {"name": "rig", "children": [0], "translation": [4500000.125, 2, 3], "scale": [2, 2, 2],
     "rotation": [0, 0.7071067811865476, 0, 0.7071067811865476]},
    {"camera": 1},
    {"camera": 2}],
  "cameras": [
    {"type": "perspective",
     "perspective": {"yfov": 1.5707963267948966, "aspectRatio": 1.5, "znear": 1, "zfar": 9}},
    {"name": "Endless", "type": "perspective",
     "perspective": {"yfov": 1.5707963267948966, "znear": 0.5}},
    {"type": "orthographic", "orthographic": {"xmag": 4, "ymag": 2, "znear": 0, "zfar": 8}}]
})";

auto is_near(const std::array<double, 16>& matrix) {
  return testing::Pointwise(testing::DoubleNear(1e-8), matrix);
}

TEST(GltfCamera, TheViewFollowsTheHierarchyWithoutItsScale) {
  EXPECT_THAT(formats::read_gltf_camera(cameras, "Front", 1).view,
              is_near({0, 0, 1, 0, 0, 1, 0, 0, -1, 0, 0, 0, 3, -2, -4500002.125, 1}));
}

TEST(GltfCamera, EachProjectionKeepsItsHeightAndTakesTheViewportsShape) {
  const auto finite = formats::read_gltf_camera(cameras, "0", 2);
  EXPECT_THAT(finite.projection,
              is_near({0.5, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1.25, -1, 0, 0, -2.25, 0}));
  EXPECT_EQ(finite.aspect, 1.5);
  const auto endless = formats::read_gltf_camera(as_windows_saves(cameras), "Endless", 4);
  EXPECT_THAT(endless.projection, is_near({0.25, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1, -1, 0, 0, -1, 0}));
  EXPECT_EQ(endless.aspect, 4);
  const auto flat = formats::read_gltf_camera(cameras, "3", 4);
  EXPECT_THAT(flat.projection,
              is_near({0.125, 0, 0, 0, 0, 0.5, 0, 0, 0, 0, -0.25, 0, 0, 0, -1, 1}));
  EXPECT_EQ(flat.aspect, 2);
}

TEST(GltfCamera, AFaultOrAnUnclearChoiceIsNamed) {
  for (const auto& [choice, from, to, cause] : std::vector<std::array<std::string, 4>>{
           {"", "rig", "rig", R"(--camera-node among the nodes 0 "Front", 2 "Endless", 3)"},
           {"rig", "rig", "rig", "it has no camera \"rig\""},
           {"Front", "Endless", "Front", "2 cameras of that name"},
           {"", "\"camera\"", "\"extras\"", "no node places"},
           {"0", "\"camera\": 2", "\"camera\": 7", "camera 7 is used, but does not exist"},
           {"0", "[2, 2, 2]", "[-2, 2, 2]", "node 0: its transform mirrors"},
           {"0", "[2, 2, 2]", "[2, 0, 2]", "glTF defines no view"},
           {"0", "[0]", "[0, 1]", "its own ancestor"},
           {"0", "1.5707963267948966", "45", "yfov is 45, but must be radians"},
           {"0", "\"zfar\": 9", "\"zfar\": 1", "zfar is 1, but must be more than 1"},
           {"2", "0.5}", "0}", "znear is 0"},
           {"3", ", \"zfar\": 8", "", "zfar must be a number"},
           {"3", "\"xmag\": 4", "\"xmag\": 0", "must not be 0"},
           {"3", ": \"orthographic\"", ": \"fisheye\"", "its type is \"fisheye\""},
           {"0", "2.0", "1.0", "glTF 1"}}) {
    const std::string text = replaced(cameras, from, to);
    const std::string_view node = choice;
    EXPECT_THAT(complaint_of([&] { return formats::read_gltf_camera(text, node, 1); }),
                HasSubstr(cause));
  }
  EXPECT_EQ(complaint_of([] { return formats::read_gltf_camera(glb(), "", 1); }),
            "it has no camera");
}

TEST(Gltf, ExtrasThatNestWithoutEndAreLeftOut) {
  const std::string extras =
      R"("extras": )" + std::string(100'000, '[') + std::string(100'000, ']');
  EXPECT_THAT(read(replaced(document, R"({"mesh": 0})", "{" + extras + R"(, "mesh": 0})")).left_out,
              ElementsAre(testing::Pair("metadata value", 1)));
}

TEST(Gltf, ASparseAccessorCannotDeclareBillionsOfVertices) {
  EXPECT_THAT(complaint_with(R"({"bufferView": 0, "componentType": 5126, "count": 3,)",
                             R"({"sparse": {"count": 1, "values": {"bufferView": 0},
                                 "indices": {"bufferView": 0, "componentType": 5125}},
                                 "componentType": 5126, "count": 3000000000,)"),
              HasSubstr("declares far more than it holds"));
}

TEST(Gltf, AMeshThatTheSceneDoesNotPlaceIsCountedAsLeftOut) {
  const std::string spare = R"("indices": 1}]}, {"primitives": [{"attributes": {"POSITION": 0}}]})";
  EXPECT_THAT(read(replaced(document, R"("indices": 1}]})", spare)).left_out,
              ElementsAre(testing::Pair("unplaced mesh", 1)));
  EXPECT_THAT(complaint_with("[0, 3]", "[]"), HasSubstr("left out: unplaced mesh (1)"));
}

}  // namespace
}  // namespace hitscan::test
