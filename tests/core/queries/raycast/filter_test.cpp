#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/core/sample_scenes.h"

namespace hitscan::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

/// The id and distance of each hit of a ray down the z axis, or beside it.
std::vector<std::pair<std::string, double>> hits_of(const Scene& scene, const Filter& filter,
                                                    double x = 0, double y = 0) {
  std::vector<std::pair<std::string, double>> found;
  for (const Hit& hit : all_hits(scene, {x, y, 10}, {0, 0, -1}, filter)) {
    found.emplace_back(hit.object->id(), hit.distance);
  }
  return found;
}

Object sheet(const std::string& id, double z, std::uint64_t layers = 1) {
  return {.id = id, .shape = Box{{-1, -1, z}, {1, 1, z}}, .layers = layers};
}

class Filtering : public testing::Test {
 protected:
  const Scene scene = Scene().edited(
      {.put_objects = {sheet("a", 3, 0b01),
                       sheet("b", 2, 0b110),
                       sheet("c", 1, 0),
                       {.id = "hidden", .shape = Sphere{Vec3(0), 5}, .hidden = true}}});
};

TEST_F(Filtering, NoFilterFindsAllButTheHidden) {
  EXPECT_THAT(hits_of(scene, {}), ElementsAre(Pair("a", 7), Pair("b", 8), Pair("c", 9)));
}

TEST_F(Filtering, LayersNeedOneBitInCommon) {
  EXPECT_THAT(hits_of(scene, {.layers = 0b1100}), ElementsAre(Pair("b", 8)));
  EXPECT_THAT(hits_of(scene, {.layers = 0}), IsEmpty());
}

TEST_F(Filtering, SkipWinsOverOnly) {
  EXPECT_THAT(
      hits_of(scene, {.only = ObjectSet{.ids = {"a", "c", "hidden"}}, .skip = {.ids = {"a"}}}),
      ElementsAre(Pair("c", 9)));
  EXPECT_THAT(hits_of(scene, {.only = ObjectSet()}), IsEmpty());
}

TEST_F(Filtering, APointInAClipPlaneIsKept) {
  EXPECT_THAT(hits_of(scene, {.clip_planes = {{{0, 0, -0.1}, 0.2}, {{0, 0, 3}, -6}}}),
              ElementsAre(Pair("b", 8)));
}

TEST(DistanceLimits, TheReturnedDistanceDecidesAndBothEndsCount) {
  Random random(51);
  const Scene scene = Scene().edited(random_edit(random, 100));
  int tried = 0;
  for (int i = 0; i < 500; ++i) {
    const Ray ray = random_ray(random);
    const std::vector<Hit> nearest = cast(scene, ray);
    if (nearest.empty()) continue;
    ++tried;
    const double distance = nearest[0].distance;
    ASSERT_EQ(spell_out(cast(scene, ray, {.min_distance = distance, .max_distance = distance})),
              spell_out(nearest));
    for (const Hit& hit : cast(scene, ray, {.min_distance = std::nextafter(distance, infinity)})) {
      ASSERT_GT(hit.distance, distance);
    }
  }
  EXPECT_GT(tried, 250);
}

TEST(Ties, GoByObjectId) {
  const Scene scene =
      Scene().edited({.put_objects = {sheet("z", 0), sheet("a", 0), sheet("m", 0)}});
  EXPECT_THAT(hits_of(scene, {}), ElementsAre(Pair("a", 10), Pair("m", 10), Pair("z", 10)));
  EXPECT_EQ(cast(scene, {Ray::along({0, 0, 1}, {0, 0, -1})}).at(0).object->id(), "a");
}

TEST(BoundingDetail, HitsTheBoxOrSphereAroundTheLocalShapeAndNamesNoFace) {
  // The unused vertex is no part of the shape.
  const Scene scene = scene_of({{-3, -4, 0, 3, -4, 0, -3, 4, 0, 99, 99, 99}, {0, 1, 2}, {}},
                               scaled_by({1, 1, 2}, {0, 0, -10}));
  const Filter box{.detail = Detail::bounding_box};
  const Filter sphere{.detail = Detail::bounding_sphere};
  EXPECT_THAT(hits_of(scene, {}, 2, 2), IsEmpty());
  EXPECT_THAT(hits_of(scene, box, 2, 2), ElementsAre(Pair("mesh", 20)));
  EXPECT_THAT(hits_of(scene, box, 4, 0), IsEmpty());
  EXPECT_THAT(hits_of(scene, sphere, 4, 0), ElementsAre(Pair("mesh", DoubleNear(14, 1e-12)),
                                                        Pair("mesh", DoubleNear(26, 1e-12))));
  EXPECT_FALSE(all_hits(scene, {-1, -1, 0}, {0, 0, -1}, box).at(0).on_mesh);
}

TEST(BoundingDetail, FitsACylinderTightly) {
  const Scene scene = scene_of({"can", Cylinder{{-4, 0, 0}, {4, 0, 0}, 3}});
  EXPECT_THAT(hits_of(scene, {.detail = Detail::bounding_box}, 4, 3),
              ElementsAre(Pair("can", 7), Pair("can", 13)));
  EXPECT_THAT(hits_of(scene, {.detail = Detail::bounding_box}, 4.001), IsEmpty());
  EXPECT_NEAR(hits_of(scene, {.detail = Detail::bounding_sphere}).at(0).second, 5, 1e-12);
}

TEST(CancellationCheck, EndsABatchByThrowing) {
  Random random(52);
  const Scene scene = Scene().edited(random_edit(random, 10));
  std::vector<double> distances(5000);
  std::vector<const Instance*> objects(5000);
  std::vector<std::int32_t> faces(5000);
  const std::vector rays(5000, Ray::along(Vec3(0), Vec3(1)));
  const RayBatch batch = RayBatch::of(rays);
  struct Cancelled : std::exception {};
  const auto stop = [] { throw Cancelled(); };
  EXPECT_THROW(cast_batch(scene, batch, {}, {distances, objects, faces, {}}, stop), Cancelled);
}

}  // namespace
}  // namespace hitscan::test
