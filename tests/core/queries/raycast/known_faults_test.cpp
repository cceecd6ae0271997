// Inputs that other libraries, or the usual tutorial code, have got wrong.

#include <gtest/gtest.h>

#include "core/camera/camera.h"
#include "tests/core/sample_scenes.h"

namespace hitscan::test {
namespace {

struct Expected {
  std::string id;
  double distance;
  Vec3 position;
  Vec3 normal;
  bool front_face = true;
  std::optional<std::uint32_t> face{};
};

void expect_hits(const std::vector<Hit>& hits, const std::vector<Expected>& expected) {
  SCOPED_TRACE(spell_out(hits));
  ASSERT_EQ(hits.size(), expected.size());
  for (std::size_t i = 0; i < hits.size(); ++i) {
    EXPECT_EQ(hits[i].object->id(), expected[i].id);
    EXPECT_DOUBLE_EQ(hits[i].distance, expected[i].distance);
    EXPECT_LE(max_norm(hits[i].position - expected[i].position), 1e-15);
    EXPECT_LE(max_norm(hits[i].normal - expected[i].normal), 1e-14);
    EXPECT_EQ(hits[i].front_face, expected[i].front_face);
    EXPECT_EQ(hits[i].on_mesh ? std::optional(hits[i].on_mesh->face) : std::nullopt,
              expected[i].face);
  }
}

const Vec3 up_z{0, 0, 1};
const Vec3 down_z{0, 0, -1};
const MeshArrays square{{-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0}, {0, 1, 2, 0, 2, 3}, {}};

Scene spheres(const std::vector<std::pair<std::string, Sphere>>& named) {
  Edit edit;
  for (const auto& [id, sphere] : named) edit.put_objects.push_back({id, sphere});
  return Scene().edited(edit);
}

std::vector<Hit> nearest(const Scene& scene, const Vec3& origin, const Vec3& direction,
                         const Filter& filter = {}) {
  return cast(scene, {Ray::along(origin, direction)}, filter);
}

// github.com/mikedh/trimesh/issues/1766
TEST(KnownFault, RayThroughTheCentreOfAQuadHitsOnce) {
  const Scene scene = scene_of({{-1, -1, 0, -1, 1, 0, 1, 1, 0, 1, -1, 0}, {0, 1, 2, 2, 3, 0}, {}});
  expect_hits(all_hits(scene, up_z, down_z), {{"mesh", 1, Vec3(0), down_z, false, 0}});
}

// github.com/libigl/libigl/issues/2026
TEST(KnownFault, EdgeCrossingIsNotCountedTwice) {
  MeshArrays cube{{},
                  {0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4,
                   2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6},
                  {}};
  for (int corner = 0; corner < 8; ++corner) {
    for (int axis = 0; axis < 3; ++axis) cube.positions.push_back((corner >> axis & 1) - 0.5);
  }
  const Scene scene = scene_of(cube);
  expect_hits(all_hits(scene, {1, 0.1, 0.1}, {-1, 0, 0}),
              {{"mesh", 0.5, {0.5, 0.1, 0.1}, {1, 0, 0}, true, 2},
               {"mesh", 1.5, {-0.5, 0.1, 0.1}, {-1, 0, 0}, false, 0}});
}

// github.com/jbikker/tinybvh/pull/283
TEST(KnownFault, TinyTriangleIsHit) {
  const double third = 6.666666666666667e-05;
  const Scene scene = scene_of({{0, 0, 0, 0.0002, 0, 0, 0, 0.0002, 0}, {0, 1, 2}, {}});
  expect_hits(nearest(scene, {third, third, -1}, up_z),
              {{"mesh", 1, {third, third, 0}, up_z, false, 0}});
}

// github.com/ziotom78/pytracer/issues/22
TEST(KnownFault, SmallSphereIsHitFromVeryFar) {
  const Scene scene = spheres({{"s", {Vec3(0), 0.1}}});
  const Vec3 position{-0.031224989991992004, 0.095, 0};
  const Vec3 normal{-0.31224989991992, 0.95, 0};
  expect_hits(nearest(scene, {-1e7, 0.095, 0}, {1, 0, 0}),
              {{"s", 9999999.96877501, position, normal}});
  expect_hits(nearest(scene, {-400, 0.095, 0}, {1, 0, 0}),
              {{"s", 399.968775010008, position, normal}});
}

// github.com/libigl/libigl/issues/2232
TEST(KnownFault, RayInThePlaneOfABoundingBoxSideHits) {
  const Scene scene = scene_of({{0, 0, 0, 1, 0, 0, 0, 1, 0}, {0, 1, 2}, {}});
  expect_hits(nearest(scene, up_z, down_z), {{"mesh", 1, Vec3(0), up_z, true, 0}});
  expect_hits(nearest(scene, {0, 0.5, 1}, {-0.0, -0.0, -1}),
              {{"mesh", 1, {0, 0.5, 0}, up_z, true, 0}});
}

// github.com/turanszkij/WickedEngine/issues/1695
TEST(KnownFault, RayFromInsideASphereHitsTheWayOutAndOneBehindIsMissed) {
  const Scene scene = spheres({{"s", {Vec3(0), 2}}});
  expect_hits(nearest(scene, {1, 0, 0}, {1, 0, 0}), {{"s", 1, {2, 0, 0}, {1, 0, 0}, false}});
  expect_hits(nearest(scene, {1, 0, 0}, {-1, 0, 0}), {{"s", 3, {-2, 0, 0}, {-1, 0, 0}, false}});
  expect_hits(nearest(scene, {3, 0, 0}, {1, 0, 0}), {});
}

// github.com/g-truc/glm/issues/8
TEST(KnownFault, LengthOfTheDirectionDoesNotMatter) {
  const Scene scene = spheres({{"s", {{0, 0, 6}, 1}}});
  for (const double length : {1, 10}) {
    expect_hits(nearest(scene, Vec3(0), up_z * length), {{"s", 5, {0, 0, 5}, down_z}});
  }
}

// github.com/mrdoob/three.js/issues/5827
TEST(KnownFault, DistanceAndOrderOfAScaledObjectAreInWorldUnits) {
  MeshArrays near = square;
  for (std::size_t z = 2; z < near.positions.size(); z += 3) near.positions[z] = -5;
  const Scene scene =
      Scene().edited({.put_meshes = {named_mesh("big", square), named_mesh("near", near)},
                      .put_objects = {{"big", MeshId{"big"}, scaled_by(Vec3(10), {0, 0, -10})},
                                      {"near", MeshId{"near"}}}});
  expect_hits(
      all_hits(scene, {0.5, 0.25, 0}, down_z),
      {{"near", 5, {0.5, 0.25, -5}, up_z, true, 0}, {"big", 10, {0.5, 0.25, -10}, up_z, true, 0}});
}

// github.com/BabylonJS/Babylon.js/issues/4572
TEST(KnownFault, NormalIsRightUnderUnevenScale) {
  const Scene scene =
      scene_of({{1, 0, -1, 0, 1, -1, 0.5, 0.5, 1}, {0, 1, 2}, {}}, scaled_by({2, 1, 1}));
  expect_hits(nearest(scene, {5, 0.5, 0}, {-1, 0, 0}),
              {{"mesh", 4, {1, 0.5, 0}, {0.4472135954999579, 0.8944271909999159, 0}, true, 0}});
}

// github.com/BabylonJS/Babylon.js/issues/6319
TEST(KnownFault, BackFacingWallIsHitUnlessCulled) {
  const Scene scene = scene_of({{-2, -2, -2, 0, 2, -2, 2, -2, -2}, {0, 1, 2}, {}})
                          .edited({.put_objects = {{"ball", Sphere{{0, 0, -5}, 1}}}});
  expect_hits(nearest(scene, Vec3(0), down_z), {{"mesh", 2, {0, 0, -2}, down_z, false, 0}});
  expect_hits(nearest(scene, Vec3(0), down_z, {.sides = Sides::front}),
              {{"ball", 4, {0, 0, -4}, up_z}});
}

// github.com/gkjohnson/three-mesh-bvh/issues/112
TEST(KnownFault, TwoMillimetrePatchAtSurveyCoordinatesIsHit) {
  const Scene scene = scene_of({{100928.002, 99222.002, 3541.001, 100928.004, 99222.002, 3541.001,
                                 100928.004, 99222.004, 3541.001, 100928.002, 99222.004, 3541.001},
                                square.indices,
                                {}});
  expect_hits(nearest(scene, {100928.0035, 99222.003, 3644}, down_z),
              {{"mesh", 102.9989999999998, {100928.0035, 99222.003, 3541.001}, up_z, true, 0}});
  expect_hits(nearest(scene, {100928.0045, 99222.003, 3644}, down_z), {});
}

// github.com/mrdoob/three.js/issues/29349
TEST(KnownFault, MovedObjectIsPickedWhereItNowIs) {
  const Scene before = scene_of(square, moved_by({0, 0, -5}));
  ASSERT_EQ(nearest(before, {0.5, 0.25, 0}, down_z).size(), 1);
  const Scene after =
      before.edited({.put_objects = {{"mesh", MeshId{"mesh"}, moved_by({10, 0, -5})}}});
  expect_hits(nearest(after, {10.5, 0.25, 0}, down_z),
              {{"mesh", 5, {10.5, 0.25, -5}, up_z, true, 0}});
  expect_hits(nearest(after, {0.5, 0.25, 0}, down_z), {});
}

// github.com/fernandotonon/QtMeshEditor/pull/334
TEST(KnownFault, FaceIsTheCallersPolygonNumber) {
  const Scene scene = scene_of(
      {{0, 0, 0, 1, 0, 0, 2, 0, 0, 0, 1, 0, 1, 1, 0, 2, 1, 0}, {0, 1, 4, 3, 1, 2, 5, 4}, {4, 4}});
  for (const Vec3& point : {Vec3(1.25, 0.75, 0), Vec3(1.75, 0.25, 0)}) {
    expect_hits(nearest(scene, point + up_z, down_z), {{"mesh", 1, point, up_z, true, 1}});
  }
}

// github.com/CesiumGS/cesium/issues/6184
TEST(KnownFault, SectionPlaneUncoversWhatIsInside) {
  const Scene scene = spheres({{"shell", {Vec3(0), 3}}, {"core", {Vec3(0), 1}}});
  expect_hits(nearest(scene, {0, 0, 10}, down_z), {{"shell", 7, {0, 0, 3}, up_z}});
  expect_hits(nearest(scene, {0, 0, 10}, down_z, {.clip_planes = {{down_z, 2}}}),
              {{"core", 9, up_z, up_z}});
}

TEST(KnownFault, NearTriangleWinsThoughTheFarOneComesFirst) {
  const Scene scene =
      scene_of(MeshArrays{{0, 0, -9, 4, 0, -9, 0, 4, -9, 0, 0, -2, 4, 0, -2, 0, 4, -2}, {}, {}});
  expect_hits(nearest(scene, {1, 1, 0}, down_z), {{"mesh", 2, {1, 1, -2}, up_z, true, 1}});
}

/// 90 degrees, on 800 by 800. `depth` and `offset` are entries 10 and 14 of the projection.
CameraSettings perspective(double depth, double offset, ClipSpace space = ClipSpace::opengl) {
  return {{}, {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, depth, -1, 0, 0, offset, 0}, {0, 0, 800, 800}, space};
}

const CameraSettings orthographic{{},
                                  {0.25, 0, 0, 0, 0, 0.25, 0, 0, 0, 0, -0.125, 0, 0, 0, 0, 1},
                                  {0, 0, 800, 800},
                                  ClipSpace::opengl};

std::vector<Hit> pick(const Scene& scene, const CameraSettings& camera, double x, double y) {
  return cast(scene, Camera(camera).ray_through(x, y));
}

// github.com/mrdoob/three.js/issues/14916
TEST(KnownFault, OrthographicCameraSeesBehindItselfUpToANegativeNearPlane) {
  const Scene scene = spheres({{"s", {{2, 0, 5}, 1}}});
  expect_hits(pick(scene, orthographic, 600, 400), {{"s", 2, {2, 0, 6}, up_z}});
}

TEST(KnownFault, OrthographicRayOffCentreIsParallelToTheViewAxis) {
  const Ray ray = Camera(orthographic).ray_through(700, 200);
  EXPECT_EQ(ray.origin, Vec3(3, 2, 8));
  EXPECT_EQ(ray.direction, down_z);
}

// github.com/mrdoob/three.js/issues/28026
TEST(KnownFault, ObjectCutAwayByTheNearPlaneIsNotPicked) {
  const Scene scene = spheres({{"clipped", {{0, 0, -0.5}, 0.25}}, {"seen", {{0, 0, -5}, 1}}});
  expect_hits(pick(scene, perspective(-1.25, -2.25), 400, 400), {{"seen", 4, {0, 0, -4}, up_z}});
}

// github.com/BabylonJS/Babylon.js/issues/11743
TEST(KnownFault, InfiniteFarPlaneReachesFarObjects) {
  const Scene scene = spheres({{"s", {{0, 0, -1e6}, 10}}});
  expect_hits(pick(scene, perspective(-1, -2), 400, 400), {{"s", 999990, {0, 0, -999990}, up_z}});
}

// github.com/BabylonJS/Babylon.js/pull/14027
TEST(KnownFault, ReversedZPicksTheNearObject) {
  const Scene scene = spheres({{"near", {{0, 0, -5}, 1}}, {"far", {{0, 0, -20}, 1}}});
  CameraSettings camera = perspective(0.03125, 1.03125, ClipSpace::direct3d);
  camera.reversed_z = true;
  expect_hits(pick(scene, camera, 400, 400), {{"near", 4, {0, 0, -4}, up_z}});
}

// github.com/galacean/engine/issues/1720
TEST(KnownFault, FiniteFarPlaneThatRoundsToInfinitePicksTheNearObject) {
  const Scene scene = spheres({{"near", {{0, 0, -5}, 1}}, {"far", {{0, 0, -20}, 1}}});
  expect_hits(pick(scene, perspective(-1, -2), 400, 400), {{"near", 4, {0, 0, -4}, up_z}});
}

// github.com/aevyrie/bevy_mod_raycast/issues/93
TEST(KnownFault, OffsetViewportPicksTheSameInPixelsAndInPoints) {
  const Scene scene = spheres({{"s", {{3, 0, -4}, 0.5}}});
  CameraSettings camera = perspective(-1.25, -2.25);
  for (const double scale : {1, 2}) {
    camera.viewport = {400 * scale, 50 * scale, 400 * scale, 400 * scale};
    expect_hits(pick(scene, camera, 750 * scale, 250 * scale),
                {{"s", 4.5, {2.7, 0, -3.6}, {-0.6, 0, 0.8}}});
  }
}

// github.com/gpuweb/gpuweb/issues/416
TEST(KnownFault, OneClickInFiveConventionsPicksOnePoint) {
  const Scene scene = spheres({{"up", {{0, 3, -4}, 0.5}}, {"down", {{0, -3, -4}, 0.5}}});
  const CameraSettings opengl = perspective(-1.25, -2.25);
  CameraSettings bottom_left = opengl;
  bottom_left.viewport.origin_bottom_left = true;
  const CameraSettings direct3d = perspective(-1.125, -1.125, ClipSpace::direct3d);
  CameraSettings vulkan = perspective(-1.125, -1.125, ClipSpace::vulkan);
  vulkan.clip_from_view[1].y = -1;
  CameraSettings left_handed = direct3d;
  left_handed.view_from_world = scaled_by({1, 1, -1});
  left_handed.clip_from_view[2] = {0, 0, 1.125, 1};

  for (const CameraSettings& camera : {opengl, bottom_left, direct3d, vulkan, left_handed}) {
    expect_hits(pick(scene, camera, 400, camera.viewport.origin_bottom_left ? 700 : 100),
                {{"up", 4.5, {0, 2.7, -3.6}, {0, -0.6, 0.8}}});
  }
}

}  // namespace
}  // namespace hitscan::test
