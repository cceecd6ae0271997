#include <vector>

#include "tests/integration/raw_stream.h"
#include "tests/integration/served.h"

namespace hitscan::test {
namespace {

struct Bad {
  std::string request;
  std::string words;
  grpc::StatusCode code = grpc::INVALID_ARGUMENT;
};

class BadRequests : public Served {
 protected:
  template <class Call>
  void expect_refused(const Call& call, const std::vector<Bad>& cases) {
    const std::uint64_t revision = edit(R"(
        put_meshes {id: 'kept' positions: [0,0,0, 1,0,0, 0,1,0]}
        put_objects {id: 'user' mesh_id: 'kept'})");
    for (const Bad& bad : cases) {
      EXPECT_TRUE(fails_with(bad.code, bad.words, [&] { call(bad.request); })) << bad.request;
    }
    EXPECT_EQ(client.get_scene({}).scene().revision(), revision);
  }
};

TEST_F(BadRequests, EditsNameTheFieldAndChangeNothing) {
  const std::string mesh = "put_meshes {id: 'm' positions: [0,0,0, 1,0,0, 0,1,0] ";
  const std::string object = "put_objects {id: 'o' ";
  const std::string ball = object + "sphere {} ";
  expect_refused(
      [&](const std::string& text) { edit(text); },
      {{"put_meshes {}", "edit.put_meshes[0].id is empty"},
       {mesh + "}" + mesh + "}", "edit.put_meshes[1].id is \"m\", which edit.put_meshes[0]"},
       {mesh + "indices: [0,1,9]}",
        "edit.put_meshes[0].indices[2] is 9, but the mesh has 3 vertices"},
       {mesh + "indices: [0,1]}", "indices has 2 entries"},
       {mesh + "positions: 1}", "positions has 10 numbers"},
       {mesh + "positions: [1,1,1]}", "positions has 4 vertices"},
       {mesh + "positions: [1,nan,1]}", "positions[10] is nan"},
       {mesh + "positions: [1,1,2e30]}", "positions[11] is 2e+30, and the limit"},
       {mesh + "face_sizes: [2]}", "face_sizes[0] is 2"},
       {mesh + "face_sizes: [4]}", "face_sizes adds up to 4"},
       {mesh + "face_sizes: [10001]}", "limit is 10000", grpc::RESOURCE_EXHAUSTED},
       {object + "}", "edit.put_objects[0] has no shape"},
       {ball + "}" + ball + "}", "edit.put_objects[1].id is \"o\""},
       {object + "sphere {radius: -1}}", "sphere.radius is -1"},
       {object + "sphere {center {y: inf}}}", "sphere.center.y is inf"},
       {object + "cylinder {radius: -2}}", "cylinder.radius is -2"},
       {object + "capsule {radius: -2}}", "capsule.radius is -2"},
       {object + "box {min {z: 1}}}", "box.min.z is 1, which is above max.z"},
       {ball + "transform: [1,2,3]}", "transform has 3 numbers"},
       {ball + "transform: [1,0,0,5, 0,1,0,6, 0,0,1,7, 0,0,0,1]}", "transform looks transposed"},
       {ball + "transform: [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,2]}", "transform is not affine"},
       {ball + "metadata {key: 'k' value: '" + std::string(16384, 'x') + "'}}",
        "metadata has 16385 bytes", grpc::RESOURCE_EXHAUSTED},
       {"delete_objects: '" + std::string(1025, 'x') + "'", "edit.delete_objects[0] has 1025 bytes",
        grpc::RESOURCE_EXHAUSTED},
       {"clear: true " + object + "mesh_id: 'kept'}", "mesh_id is \"kept\"",
        grpc::FAILED_PRECONDITION},
       {"delete_meshes: 'kept'", "\"user\" still places", grpc::FAILED_PRECONDITION}});
}

TEST_F(BadRequests, ALastRowThatFloatsLeftSlightlyOffIsAccepted) {
  edit("put_objects {id: 'o' sphere {} transform: [1,0,0,1e-5, 0,1,0,0, 0,0,1,0, 3,0,0,1.00001]}");
  EXPECT_THAT(client.list_objects({}).objects(0).transform(),
              testing::ElementsAre(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 3, 0, 0, 1));
}

TEST_F(BadRequests, PicksNameTheField) {
  const auto camera = [](const std::string& projection, const std::string& rest) {
    return "camera {projection: [" + projection + "] " + rest + "}";
  };
  const std::string lens = "1,0,0,0, 0,1,0,0, 0,0,-1.25,-1, 0,0,-2.25,0";
  const std::string rest = "viewport {width: 8 height: 8} clip_space: CLIP_SPACE_OPENGL ";
  expect_refused(
      [&](const std::string& text) { client.pick_ray(Text(text)); },
      {{"", "camera.projection is required"},
       {camera(lens, "viewport {width: 8 height: 8}"), "camera.clip_space must be"},
       {camera(lens, "viewport {width: 8}"), "camera.viewport.height is 0"},
       {camera("1,0,0,0, 0,1,0,0, 0,0,-1.25,-2.25, 0,0,-1,0", rest), "projection looks transposed"},
       {camera("1,0,0,0, 0,1,0,0, 0,0,-0.25,-1.25, 0,0,0,1", rest), "projection looks transposed"},
       {camera("0,0,0,0, 0,1,0,0, 0,0,-1.25,-1, 0,0,-2.25,0", rest), "projection is singular"},
       {camera(lens, rest + "view: [1,0,0,4, 0,1,0,0, 0,0,1,0, 0,0,0,1]"), "view looks transposed"},
       {camera(lens, rest + "view: [0,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1]"), "view is singular"},
       {plain_camera + "y: nan", "y is nan"},
       {plain_camera + "max_hits: 10001", "max_hits is 10001"},
       {plain_camera + "detail: 9", "detail is 9"},
       {plain_camera + "filter {min_distance: -1}", "filter.min_distance is -1"},
       {plain_camera + "filter {max_distance: nan}", "filter.max_distance is nan"},
       {plain_camera + "filter {min_distance: 2 max_distance: 1}", "above max_distance"},
       {plain_camera + "filter {clip_planes {}}", "filter.clip_planes[0].normal is zero"},
       {plain_camera + "scene: 'nowhere'", R"("nowhere" does not exist; the server has "default")",
        grpc::NOT_FOUND}});
}

TEST_F(BadRequests, RaysNameTheField) {
  expect_refused(
      [&](const std::string& text) { client.cast_ray(Text(text)); },
      {{"", "ray.direction is zero"}, {"ray {origin {x: -inf}}", "ray.origin.x is -inf"}});
  expect_refused([&](const std::string& text) { client.cast_rays(Text(text)); },
                 {{"rays: [1,2,3]", "rays has 3 numbers"},
                  {"rays: [0,0,0, 1,nan,0]", "rays[4] is nan"},
                  {"rays: [0,0,0, 1,0,0,  1,1,1, 0,0,0]", "ray 1, whose direction is zero"}});
}

TEST_F(BadRequests, SplitsNameTheField) {
  const std::vector<Bad> cases{
      {"lines {coords: [0,0, 1,1, 2,2]}", "lines.coords has 6 numbers"},
      {"lines {coords: [0,0, 1,1]} heights: [1]", "heights has 1 numbers, but lines has 2 points"},
      {"lines {coords: [0,0, 1,1]} heights: [1, inf]", "heights[1] is inf"},
      {"lines {coords: [0,0, 1,1] extent: EXTENT_RAY}", "only segments can be split"},
      {"grid_size: -1", "grid_size is -1"},
      {"grid_size: inf", "grid_size is inf"},
      {"lines {coords: [0,0, 1,-4e6]} grid_size: 3e-9", "the least is 4e-09"}};
  expect_refused([&](const std::string& text) { client.split_segments(Text(text)); }, cases);
  expect_refused([&](const std::string& text) { client.stream_pieces(Text(text)); }, cases);
}

TEST_F(BadRequests, SegmentsNameTheField) {
  const std::vector<Bad> cases{
      {"a {coords: [0,0, 1,1, 2,2]}", "a.coords has 6 numbers"},
      {"a {coords: [0,0,1] polyline_sizes: 2}", "a.coords has 3 numbers"},
      {"b {coords: [0,0, 1,inf]}", "b.coords[3] is inf"},
      {"a {coords: [0,0, 1,1] polyline_sizes: [1,1]}", "a.polyline_sizes[0] is 1"},
      {"a {coords: [0,0, 1,1] polyline_sizes: 3}", "a.polyline_sizes adds up to 3"},
      {"a {coords: [1,1, 1,1] extent: EXTENT_RAY}", "ray 0 two equal points"},
      {"b {coords: [1,1, 1,1] extent: EXTENT_LINE}", "line 0 two equal points"},
      {"a {extent: 7}", "a.extent is 7"},
      {"pairwise: true", "b is required"},
      {"tolerance: -1", "tolerance is -1, but must not be negative"},
      {"contacts: [CONTACT_JOIN, CONTACT_UNSPECIFIED]", "contacts[1] is 0, which names no Contact"},
      {"columns: 8", "columns[0] is 8, which names no IntersectionColumn"},
      {"tolerance: nan", "tolerance is nan"},
      {"a {coords: [0,0, 1,1]} b {} pairwise: true", "b has 0 segments"}};
  expect_refused([&](const std::string& text) { client.intersect_segments(Text(text)); }, cases);
  expect_refused(
      [&](const std::string& text) { client.stream_intersections(Text(text), [](const auto&) {}); },
      cases);
}

TEST_F(BadRequests, BytesThatAreNoMessageAreRefused) {
  expect_refused(
      [&](const std::string& bytes) {
        RawStream call(server.address(), "/hitscan.v1.SceneService/UpdateScene");
        if (!bytes.empty()) call.write(bytes);
        call.finish();
      },
      {{"\xff\xff", "not a valid hitscan.v1.UpdateSceneRequest"},
       {"\x0a\x01\xff", "UTF-8"},
       {"", "ended before any"}});
}

}  // namespace
}  // namespace hitscan::test
