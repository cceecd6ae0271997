#include <limits>

#include "tests/integration/served.h"

namespace hitscan::test {
namespace {

using testing::ElementsAre;

constexpr double miss = std::numeric_limits<double>::infinity();

class RayCalls : public Served {
 protected:
  RayCalls() {
    edit(R"(
        put_meshes {id: 'quad' positions: [-1,-1,0, 1,-1,0, 1,1,0, -1,1,0] face_sizes: 4}
        put_objects {
          id: 'wall' mesh_id: 'quad' layers: 2 metadata {key: 'colour' value: 'red'}
          transform: [2,0,0,0, 0,2,0,0, 0,0,2,0, 1,0,-4,1]
        }
        put_objects {id: 'ball' sphere {center {z: -7} radius: 1}})");
  }

  /// Each hit of the centre pixel, as "id distance;".
  std::string pick(const std::string& options) {
    std::ostringstream found;
    const v1::PickRayResponse response =
        client.pick_ray(Text(plain_camera + "x: 400 y: 400 max_hits: 9 " + options));
    for (const v1::Hit& hit : response.hits()) {
      found << hit.object_id() << ' ' << hit.distance() << ';';
    }
    return found.str();
  }
};

TEST_F(RayCalls, PickRayReturnsItsRayAndTheWholeRecord) {
  v1::PickRayResponse response = client.pick_ray(Text(plain_camera + "x: 400 y: 400"));
  EXPECT_EQ(response.revision(), client.get_scene({}).scene().revision());
  response.clear_revision();
  expect_message(response, R"(
      ray {origin {} direction {z: -1}}
      hits {
        object_id: 'wall' distance: 4 position {z: -4} normal {z: 1} front_face: true
        local_position {x: -0.5} face: 0 vertices: [0, 2, 3] u: 0.25 v: 0.25
        metadata {key: 'colour' value: 'red'}
      })");
}

TEST_F(RayCalls, EveryFilterReachesTheEngine) {
  EXPECT_EQ(pick(""), "wall 4;ball 6;ball 8;");
  EXPECT_EQ(pick("filter {layers: 2}"), "wall 4;");
  EXPECT_EQ(pick("filter {only {ids: 'ball'}}"), "ball 6;ball 8;");
  EXPECT_EQ(pick("filter {only {}}"), "");
  EXPECT_EQ(pick("filter {skip {ids: 'ball'}}"), "wall 4;");
  EXPECT_EQ(pick("filter {cull_back_faces: true}"), "wall 4;ball 6;");
  EXPECT_EQ(pick("filter {clip_planes {normal {z: -1} offset: -7}}"), "ball 8;");
  EXPECT_EQ(pick("filter {min_distance: 6 max_distance: 6}"), "ball 6;");
  EXPECT_EQ(pick("filter {max_distance: inf layers: 1} detail: DETAIL_BOUNDING_BOX"),
            "ball 6;ball 8;");
  EXPECT_EQ(pick("filter {layers: 2} detail: DETAIL_BOUNDING_SPHERE"),
            "wall 1.35425;wall 6.64575;");
}

TEST_F(RayCalls, CastRayOfAPicksRayGivesThePicksBits) {
  const v1::PickRayResponse picked = client.pick_ray(Text(plain_camera + "x: 411.3 y: 377.7"));
  v1::CastRayRequest request;
  *request.mutable_ray() = picked.ray();
  EXPECT_EQ(client.cast_ray(request).hits().at(0).DebugString(), picked.hits().at(0).DebugString());
}

TEST_F(RayCalls, CastRaysAnswersInColumns) {
  expect_message(client
                     .cast_rays(Text(R"(
      rays: [0,0,-20, 0,0,5,   0,0,0, 0,1,0,   0,0,0, 0,0,-1,   0,0,-7, 1,0,0]
      want_normals: true)"))
                     .hits(),
                 R"(
      distances: [12, inf, 4, 1] objects: [0, -1, 1, 0] faces: [-1, -1, 0, -1]
      normals: [0,0,-1, 0,0,0, 0,0,1, 1,0,0] object_ids: ['ball', 'wall'])");
}

TEST_F(RayCalls, LineOfSightEndsAtItsSecondPoint) {
  const v1::CastRaysResponse response = client.cast_rays(
      Text("rays: [0,0,0, 0,0,-3.999,  0,0,0, 0,0,-4] segments: true any_hit: true"));
  EXPECT_THAT(response.hits().distances(), ElementsAre(miss, 4));
}

using SegmentCalls = Served;

TEST_F(SegmentCalls, AnswerWithEveryField) {
  expect_message(client.intersect_segments(Text(R"(
      a {coords: [0,0, 4,0]}
      b {coords: [1,-1, 1,3,  3,0, 5,0,  9,9, 8,8]})")),
                 R"(
      intersections {b: 0 contact: CONTACT_CROSS x: 1 t_a: 0.25 t_b: 0.25 turn: 1}
      intersections {
        b: 1 contact: CONTACT_OVERLAP x: 3 t_a: 0.75 end_x: 4 end_t_a: 1 end_t_b: 0.5
      })");
}

TEST_F(SegmentCalls, PairwiseAnswersForEveryPair) {
  expect_message(client.intersect_segments(Text(R"(
      a {coords: [0,0, 1,0,  0,0, 1,0] extent: EXTENT_RAY}
      b {coords: [5,1, 5,2,  -5,2, -5,1] extent: EXTENT_LINE}
      pairwise: true)")),
                 R"(
      intersections {contact: CONTACT_CROSS x: 5 t_a: 5 t_b: -1 turn: 1}
      intersections {a: 1 b: 1 contact: CONTACT_DISJOINT turn: -1})");
}

TEST_F(SegmentCalls, StreamAnswersWhatOneMessageCannotHold) {
  constexpr int side = 750;
  v1::IntersectSegmentsRequest grid;
  for (int i = 0; i < side; ++i) {
    for (const int x : {-1, i, side, i}) grid.mutable_a()->add_coords(x);
    for (const int x : {i, -1, i, side}) grid.mutable_b()->add_coords(x);
  }
  EXPECT_TRUE(fails_with(grpc::RESOURCE_EXHAUSTED, "500000 intersections; use StreamIntersections",
                         [&] { client.intersect_segments(grid); }));

  std::uint32_t count = 0;
  client.stream_intersections(grid, [&](const v1::StreamIntersectionsResponse& part) {
    ASSERT_LT(part.ByteSizeLong(), 4 << 20);
    for (int i = 0; i < part.a_size(); ++i, ++count) {
      ASSERT_EQ(part.a(i) * side + part.b(i), count);
      ASSERT_EQ(part.points(2 * i), part.b(i));
      ASSERT_EQ(part.points(2 * i + 1), part.a(i));
    }
  });
  EXPECT_EQ(count, side * side);
}

TEST_F(SegmentCalls, StreamHasAColumnForEachField) {
  v1::StreamIntersectionsResponse answer;
  client.stream_intersections(Text("a {coords: [0,0, 4,0,  1,-1, 1,3,  3,0, 5,0]}"),
                              [&](const auto& part) { answer.MergeFrom(part); });
  expect_message(answer, R"(
      a: [0, 0] b: [1, 2] contacts: [CONTACT_CROSS, CONTACT_OVERLAP] points: [1,0, 3,0]
      t_a: [0.25, 0.75] t_b: [0.25, 0] turns: [1, 0] overlap_ends: [4, 0, 1, 0.5])");
}

TEST_F(Served, AProjectionScaledAsAWholeIsNotCalledTransposed) {
  edit(R"(put_objects {id: "ball" sphere {center {z: -5} radius: 1}})");
  // Entry 14 is -1, as in a transposed matrix.
  const auto answer = client.pick_ray(Text(R"(x: 1 y: 1 camera {
      projection: [2,0,0,0, 0,2,0,0, 0,0,-2,-2, 0,0,-1,0]
      viewport {width: 2 height: 2} clip_space: CLIP_SPACE_OPENGL})"));
  ASSERT_EQ(answer.hits_size(), 1);
  EXPECT_EQ(answer.hits(0).distance(), 4);
}

TEST_F(Served, AnErrorThatQuotesLongNamesStillArrives) {
  std::string name;
  while (name.size() < 1000) name += "\u00e9";
  for (const char* end : {"1", "2", "3"}) client.update_scene(Text("scene: '" + name + end + "'"));
  EXPECT_TRUE(fails_with(grpc::NOT_FOUND, "does not exist",
                         [&] { client.get_scene(Text("scene: '" + name + "'")); }));
}

using LineCalls = Served;

TEST_F(LineCalls, AToleranceFindsAGapInEitherCall) {
  const v1::IntersectSegmentsRequest request =
      Text("a {coords: [0,0, 8,0,  2,4, 2,0.25,  4,1, 4,-1]} tolerance: 0.5");
  expect_message(client.intersect_segments(request), R"(
      intersections {a: 0 b: 1 contact: CONTACT_NEAR x: 2 t_a: 0.25 t_b: 1 turn: -1 gap: 0.25}
      intersections {a: 0 b: 2 contact: CONTACT_CROSS x: 4 t_a: 0.5 t_b: 0.5 turn: -1})");
  v1::StreamIntersectionsResponse columns;
  client.stream_intersections(request, [&](const auto& part) { columns.MergeFrom(part); });
  EXPECT_THAT(columns.contacts(), ElementsAre(v1::CONTACT_NEAR, v1::CONTACT_CROSS));
  EXPECT_THAT(columns.gaps(), ElementsAre(0.25));
}

TEST_F(LineCalls, KindsOfContactThatAreNotAskedForAreOnlyCounted) {
  // The second line ends at the first one's end, the third at its inner vertex, and the fourth
  // crosses it.
  const std::string lines =
      "a {coords: [0,0, 4,0, 8,0,  8,0, 9,9,  4,0, 4,4,  1,-1, 1,1] polyline_sizes: [3, 2, 2, 2]}";
  expect_message(client.intersect_segments(Text(lines + "contacts: CONTACT_CROSS")), R"(
      intersections {a: 0 b: 4 contact: CONTACT_CROSS x: 1 t_a: 0.25 t_b: 0.5 turn: 1}
      left_out {contact: CONTACT_JOIN count: 3})");

  v1::StreamIntersectionsResponse answer;
  client.stream_intersections(Text(lines + R"(contacts: CONTACT_TOUCH interior_joins: true
                                              columns: INTERSECTION_COLUMN_POINTS)"),
                              [&](const auto& part) { answer.MergeFrom(part); });
  expect_message(answer, R"(
      a: [0, 1] b: [3, 3] points: [4,0, 4,0]
      left_out {contact: CONTACT_CROSS count: 1} left_out {contact: CONTACT_JOIN count: 1})");
}

TEST_F(LineCalls, WhatIsLeftOutDoesNotFillAMessage) {
  v1::IntersectSegmentsRequest spokes = Text("contacts: CONTACT_CROSS");
  for (int i = 0; i < 1100; ++i) {
    for (const int number : {0, 0, i, 1}) spokes.mutable_a()->add_coords(number);
  }
  expect_message(client.intersect_segments(spokes),
                 "left_out {contact: CONTACT_JOIN count: 604450}");
}

TEST_F(LineCalls, SplitNamesTheSourcesOfEachPiece) {
  expect_message(client.split_segments(
                     Text("lines {coords: [0,0, 4,0.2,  6,0, 2,0,  9,9, 9.1,9]} grid_size: 1")),
                 R"(pieces {coords: [0,0, 2,0,  2,0, 4,0,  6,0, 4,0] polyline_sizes: [2, 2, 2]}
                    source_counts: [1, 2, 1] sources: [0, 0, 1, 1] collapsed: 2
                    nodes: [0, 1, 1, 2, 3, 2])");
}

TEST_F(LineCalls, AStreamOfPiecesJoinsToTheSameAnswerAndGoesPastItsLimit) {
  const auto lattice = [](int lines) {
    v1::SplitSegmentsRequest request;
    for (int i = 1; i <= lines; ++i) {
      for (const int x : {0, i, lines + 1, i, i, 0, i, lines + 1}) {
        request.mutable_lines()->add_coords(x);
      }
    }
    return request;
  };
  EXPECT_EQ(client.stream_pieces(lattice(100)).SerializeAsString(),
            client.split_segments(lattice(100)).SerializeAsString());
  EXPECT_TRUE(fails_with(grpc::RESOURCE_EXHAUSTED, "use StreamPieces",
                         [&] { client.split_segments(lattice(708)); }));
  EXPECT_EQ(client.stream_pieces(lattice(708)).sources_size(), 2 * 708 * 709);
}

}  // namespace
}  // namespace hitscan::test
