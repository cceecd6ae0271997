#include <chrono>

#include "tests/integration/raw_stream.h"
#include "tests/integration/served.h"

namespace hitscan::test {
namespace {

using SceneCalls = Served;
using testing::ElementsAre;

const std::string ball = "put_objects {id: 'ball' sphere {radius: 1}}";

v1::UploadSceneRequest part(const std::string& text) { return Text(text); }

TEST_F(SceneCalls, RevisionsStartFromTheClockAndNeverRepeat) {
  const std::uint64_t before =
      std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
  const std::uint64_t first = edit(ball);
  EXPECT_GE(first, before);
  EXPECT_EQ(edit(""), first + 1);
  client.delete_scene({});
  EXPECT_GT(edit(ball), first + 1);
}

TEST_F(SceneCalls, ExpectedRevisionGuardsEditsAndDeletes) {
  EXPECT_TRUE(fails_with(grpc::ABORTED, "does not exist",
                         [&] { client.update_scene(Text("expected_revision: 5")); }));
  const std::uint64_t revision = client.update_scene(Text("expected_revision: 0")).revision();
  EXPECT_TRUE(fails_with(grpc::ABORTED, "is at " + std::to_string(revision),
                         [&] { client.update_scene(Text("expected_revision: 0")); }));
  EXPECT_TRUE(fails_with(grpc::ABORTED, "expected_revision is 7",
                         [&] { client.delete_scene(Text("expected_revision: 7")); }));
  client.delete_scene(Text("expected_revision: " + std::to_string(revision)));
  EXPECT_TRUE(fails_with(grpc::NOT_FOUND, "\"default\"", [&] { client.delete_scene({}); }));
}

TEST_F(SceneCalls, MinRevisionRefusesAnOlderScene) {
  const std::uint64_t revision = edit(ball);
  client.get_scene(Text("min_revision: " + std::to_string(revision)));
  EXPECT_TRUE(fails_with(grpc::FAILED_PRECONDITION, "min_revision", [&] {
    client.get_scene(Text("min_revision: " + std::to_string(revision + 1)));
  }));
}

TEST_F(SceneCalls, GetSceneCountsAndBounds) {
  const std::uint64_t revision = edit(R"(
      put_meshes {id: 'quad' positions: [0,0,0, 2,0,0, 2,3,0, 0,3,0] face_sizes: 4}
      put_objects {id: 'a' mesh_id: 'quad'}
      put_objects {id: 'b' mesh_id: 'quad' transform: [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,5,1]})");
  expect_message(client.get_scene({}).scene(), "revision: " + std::to_string(revision) + R"(
      name: 'default' object_count: 2 mesh_count: 1 triangle_count: 2 placed_triangle_count: 4
      bounds {min {} max {x: 2 y: 3 z: 5}})");
}

TEST_F(SceneCalls, ListObjectsReturnsEachAsItWasSent) {
  const std::string object = R"(
      id: 'can' cylinder {start {x: 1} end {y: 2} radius: 0.1} layers: 6 hidden: true
      transform: [0,1,0,0, 2,0,0,0, 0,0,0,0, 7,8,9,1] metadata {key: 'größe' value: '1'})";
  edit("put_objects {" + object + "}");
  expect_message(client.list_objects({}).objects(0), object);
}

TEST_F(SceneCalls, ListsComeInPagesInOrder) {
  for (const std::string name : {"c", "a", "b"}) client.update_scene(Text("scene: '" + name + "'"));
  v1::ListScenesRequest request = Text("page_size: 2");
  const v1::ListScenesResponse first = client.list_scenes(request);
  request.set_page_token(first.next_page_token());
  const v1::ListScenesResponse second = client.list_scenes(request);
  ASSERT_EQ(first.scenes_size(), 2);
  ASSERT_EQ(second.scenes_size(), 1);
  EXPECT_EQ(first.scenes(0).name() + first.scenes(1).name() + second.scenes(0).name(), "abc");
  EXPECT_EQ(second.next_page_token(), "");
}

TEST_F(SceneCalls, APageOfLargeObjectsStaysUnderFourMebibytes) {
  v1::UploadSceneRequest upload;
  for (int i = 0; i < 600; ++i) {
    v1::Object& object = *upload.mutable_edit()->add_put_objects();
    object = Text("sphere {} id: '" + std::to_string(i) + "'");
    (*object.mutable_metadata())["note"] = std::string(16'000, 'x');
  }
  client.upload_scene(upload);

  int listed = 0;
  v1::ListObjectsRequest request;
  do {
    const v1::ListObjectsResponse page = client.list_objects(request);
    EXPECT_LT(page.ByteSizeLong(), 4 << 20);
    listed += page.objects_size();
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  EXPECT_EQ(listed, 600);
}

TEST_F(SceneCalls, UploadJoinsTheArraysOfAMeshWhereverTheyAreCut) {
  RawStream upload(server.address(), upload_path);
  upload.write(part("scene: 's' edit {put_objects {id: 'o' mesh_id: 'm'}}"));
  upload.write(part("edit {put_meshes {id: 'm' positions: [0,0,0, 4,0] indices: [0,1]}}"));
  upload.write(part("edit {put_meshes {id: 'm' positions: [0, 0,4,0] indices: 2}}"));
  upload.finish();
  const v1::CastRayResponse response =
      client.cast_ray(Text("scene: 's' ray {origin {x: 1 y: 1 z: 2} direction {z: -1}}"));
  EXPECT_THAT(response.hits().at(0).vertices(), ElementsAre(0, 1, 2));
}

TEST_F(SceneCalls, UploadRefusesWhatBelongsInTheFirstPart) {
  for (const std::string late : {"scene: 'other'", "expected_revision: 0", "edit {clear: true}",
                                 "edit {delete_objects: 'a'}", "edit {delete_meshes: 'a'}"}) {
    RawStream upload(server.address(), upload_path);
    upload.write(part("edit {" + ball + "}"));
    upload.write(part(late));
    EXPECT_TRUE(fails_with(grpc::INVALID_ARGUMENT, "first part", [&] { upload.finish(); }));
  }
  EXPECT_EQ(client.list_scenes({}).scenes_size(), 0);
}

TEST_F(SceneCalls, UploadThatBreaksChangesNothing) {
  const std::uint64_t revision = edit(ball);
  for (int i = 0; i < 200; ++i) {
    RawStream(server.address(), upload_path).write(part("edit {clear: true}"));
    ASSERT_EQ(client.get_scene({}).scene().revision(), revision);
  }
  server.wait_for_log("UploadScene CANCELLED");
}

}  // namespace
}  // namespace hitscan::test
