#include "core/scene/scene.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/core/sample_scenes.h"
#include "tests/support/random.h"

namespace hitscan::test {
namespace {

using testing::AllOf;
using testing::Field;
using testing::Throws;

NamedMesh floor_at(double z) {
  return named_mesh("floor", {{0, 0, z, 4, 0, z, 4, 4, z, 0, 4, z}, {}, {4}});
}

double depth_at(const Scene& scene, double x) {
  return all_hits(scene, {x, 1, 0}, {0, 0, -1}).at(0).distance;
}

class TwoFloors : public testing::Test {
 protected:
  const Scene scene = Scene().edited(
      {.put_meshes = {floor_at(-1)},
       .put_objects = {{"a", MeshId{"floor"}}, {"b", MeshId{"floor"}, moved_by({10, 0, 0})}}});
};

TEST_F(TwoFloors, CountAndBoundWhatTheyHold) {
  EXPECT_EQ(scene.triangle_count(), 2);
  EXPECT_EQ(scene.placed_triangle_count(), 4);
  EXPECT_EQ(scene.bounds(), (Box{{0, 0, -1}, {14, 4, -1}}));
}

TEST_F(TwoFloors, ReplacingTheMeshChangesEveryPlacementAndNotTheOldScene) {
  const Scene lowered = scene.edited({.put_meshes = {floor_at(-5)}});
  EXPECT_EQ(depth_at(lowered, 1), 5);
  EXPECT_EQ(depth_at(lowered, 11), 5);
  EXPECT_EQ(lowered.placed_triangle_count(), 4);
  EXPECT_EQ(depth_at(scene, 11), 1);
}

TEST_F(TwoFloors, NoObjectIsLeftWithoutItsMesh) {
  EXPECT_THAT([&] { return scene.edited({.delete_objects = {"a"}, .delete_meshes = {"floor"}}); },
              Throws<EditError>(AllOf(Field(&EditError::cause, EditError::Cause::mesh_in_use),
                                      Field(&EditError::object_id, "b"))));
  EXPECT_THAT(
      [&] { return scene.edited({.clear = true, .put_objects = {{"c", MeshId{"floor"}}}}); },
      Throws<EditError>(AllOf(Field(&EditError::cause, EditError::Cause::missing_mesh),
                              Field(&EditError::index, 0))));
}

TEST_F(TwoFloors, OnlyTheEndOfAnEditNeedsToBeWhole) {
  EXPECT_EQ(depth_at(scene.edited({.delete_meshes = {"floor"}, .put_meshes = {floor_at(-2)}}), 1),
            2);

  const Scene solid = scene.edited({.delete_objects = {"a", "a", "missing"},
                                    .delete_meshes = {"floor", "missing"},
                                    .put_objects = {{"b", Sphere{Vec3(0), 1}}}});
  EXPECT_EQ(solid.objects().size(), 1);
  EXPECT_EQ(solid.triangle_count(), 0);
  EXPECT_EQ(solid.placed_triangle_count(), 0);
}

TEST(Scene, AnswersAsIfBuiltAfreshWhileMostObjectsMove) {
  Random random(1);
  const auto point = [&](double reach) {
    return Vec3{random.real(-reach, reach), random.real(-reach, reach), random.real(-reach, reach)};
  };
  Edit all;
  for (int i = 0; i < 900; ++i) {
    all.put_objects.push_back({std::to_string(i), Sphere{Vec3(0), 0.5}, moved_by(point(10))});
  }
  Scene scene = Scene().edited(all);
  Vec3 center(0);
  for (int tick = 0; tick < 60; ++tick) {
    // Small steps are refitted, and a few objects alone are removed and inserted.
    const double step = random.one_of({0.01, 0.01, 0.1, 5.0});
    const int stride = random.one_of({1, 1, 2, 50});
    const Vec3 shift(stride == 1 && random.one_in(8) ? 1e7 : 0);
    center += shift;
    Edit moves;
    for (std::size_t i = 0; i < all.put_objects.size(); i += stride) {
      all.put_objects[i].world_from_local.translation += shift + point(step);
      moves.put_objects.push_back(all.put_objects[i]);
    }
    scene = scene.edited(moves);
    const Scene fresh = Scene().edited(all);
    for (int i = 0; i < 30; ++i) {
      const Vec3 origin = center + point(10);
      const Vec3 direction = point(1);
      const auto hits_in = [&](const Scene& one) {
        std::vector<std::pair<std::string, double>> hits;
        for (const Hit& hit : all_hits(one, origin, direction))
          hits.emplace_back(hit.object->id(), hit.distance);
        return hits;
      };
      ASSERT_EQ(hits_in(scene), hits_in(fresh)) << "tick " << tick;
    }
  }
}

TEST(Scene, WithAnEmptyMeshHasNothingToHit) {
  const Scene scene = scene_of(MeshArrays());
  EXPECT_TRUE(scene.bounds().is_empty());
  EXPECT_TRUE(all_hits(scene, Vec3(0), Vec3(1)).empty());
}

}  // namespace
}  // namespace hitscan::test
