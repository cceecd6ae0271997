#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/shapes/sphere_test.h"
#include "tests/core/sample_scenes.h"

namespace hitscan::test {
namespace {

using Shape = decltype(Object::shape);
using testing::IsEmpty;

const Object cube{"cube", Box{Vec3(0), Vec3(1)}};
const Object can{"can", Cylinder{{0, 0, 0}, {0, 0, 2}, 1}};

Shape grid_solid(Random& random, double scale) {
  const Vec3 a = grid_vector(random, 2) * scale;
  Vec3 b = grid_vector(random, 2) * scale;
  const double radius = random.integer(0, 3) * scale;
  if (random.one_in(3)) return Sphere{a, radius};
  if (random.one_in(2)) return Box{glm::min(a, b), glm::max(a, b)};
  if (!random.one_in(3)) b = {a.x, b.y, a.z};
  if (random.one_in(2)) return Capsule{a, b, radius};
  return Cylinder{a, b, radius};
}

TEST(Solids, OnASmallGridAgreeWithTheOracleAtEveryScale) {
  Random random(21);
  std::size_t hit_count = 0;
  for (int round = 0; round < 1400; ++round) {
    const double scale = random.one_of({1.0, 1.0, 1.0, 0x1p-565, 0x1p80});
    const Affine placement{random.one_in(3) ? grid_linear(random) : Matrix3(1),
                           grid_vector(random, 1) * scale};
    const Scene scene = scene_of({"solid", grid_solid(random, scale), placement});
    const auto grid_point = [&](int reach) {
      return placement.linear * grid_vector(random, reach) * scale + placement.translation;
    };
    for (int i = 0; i < 16; ++i) {
      OracleRay ray{grid_point(3), grid_point(2), random.one_in(4), random.one_in(3)};
      if (ray.second == ray.origin) continue;
      if (!ray.is_segment) ray.second -= ray.origin;
      if (random.one_in(4)) ray.clip_planes = {{0, 1, 0, scale}};
      ASSERT_TRUE(agrees_with_oracle(scene, ray, hit_count)) << "round " << round;
    }
  }
  EXPECT_GT(hit_count, 4000);
}

TEST(Solids, SmallAndFarAwayAgreeWithTheOracle) {
  Random random(22);
  std::size_t hit_count = 0;
  for (int round = 0; round < 500; ++round) {
    const Affine placement{random_linear(random), random.one_in(2) ? on_earth : Vec3(0)};
    const Scene scene = scene_of({"solid", grid_solid(random, 1e-3), placement});
    for (const double range : {3e-3, 1.0, 1e7}) {
      const Vec3 origin = placement.translation + random_vector(random, range);
      const Vec3 target = placement.translation + placement.linear * random_vector(random, 1e-3);
      ASSERT_TRUE(agrees_with_oracle(scene, {origin, target - origin}, hit_count));
    }
  }
  EXPECT_GT(hit_count, 800);
}

TEST(Solids, TangentRayGivesOneHitThatIsNotFrontFace) {
  for (const Object& object : {Object{"ball", Sphere{{0, 0, 1}, 1}}, can}) {
    const Scene scene = scene_of(object);
    const std::vector<Hit> hits = all_hits(scene, {-5, 1, 1}, {1, 0, 0});
    ASSERT_EQ(hits.size(), 1);
    EXPECT_EQ(hits[0].distance, 5);
    EXPECT_EQ(hits[0].normal, Vec3(0, 1, 0));
    EXPECT_FALSE(hits[0].front_face);
    EXPECT_THAT(all_hits(scene, {-5, std::nextafter(1.0, 2), 1}, {1, 0, 0}), IsEmpty());
    EXPECT_EQ(all_hits(scene, {-5, std::nextafter(1.0, 0), 1}, {1, 0, 0}).size(), 2);
  }
}

TEST(Solids, BoxEdgeHasTheNormalOfTheLowestAxis) {
  const Scene scene = scene_of(cube);
  const std::vector<Hit> hits = all_hits(scene, {0.5, -1, -1}, {0, 1, 1});
  ASSERT_EQ(hits.size(), 2);
  EXPECT_EQ(hits[0].normal, Vec3(0, -1, 0));
  EXPECT_EQ(hits[1].normal, Vec3(0, 1, 0));
  EXPECT_EQ(all_hits(scene, Vec3(-1), Vec3(1)).at(0).normal, Vec3(-1, 0, 0));
}

TEST(Solids, CylinderRimHasTheNormalOfTheCap) {
  const Scene scene = scene_of(can);
  const std::vector<Hit> hits = all_hits(scene, {-2, 0, -1}, {1, 0, 1});
  ASSERT_EQ(hits.size(), 2);
  EXPECT_EQ(hits[0].normal, Vec3(0, 0, -1));
  EXPECT_EQ(hits[1].normal, Vec3(0, 0, 1));
}

TEST(Solids, WithoutAreaAreKeptAndNeverHit) {
  for (const Shape& shape :
       std::vector<Shape>{Sphere{Vec3(0), 0}, Box{Vec3(0), {0, 1, 0}},
                          Cylinder{Vec3(0), {0, 1, 0}, 0}, Cylinder{Vec3(0), Vec3(0), 1}}) {
    const Scene scene = scene_of({"nothing", shape});
    EXPECT_EQ(scene.objects().size(), 1);
    EXPECT_THAT(all_hits(scene, {-1, 0, 0}, {1, 0, 0}), IsEmpty());
    EXPECT_THAT(all_hits(scene, {0, -1, 0}, {0, 1, 0}), IsEmpty());
  }
}

TEST(Triangle, WithoutAreaKeepsItsNumberAndIsNeverHit) {
  const Scene scene =
      scene_of({{0, 0, 1, 1, 1, 1, 2, 2, 1, 0, 0, 0, 3, 0, 0, 0, 3, 0}, {0, 1, 2, 3, 4, 5}, {}});
  const std::vector<Hit> hits = all_hits(scene, {1, 1, 5}, {0, 0, -1});
  ASSERT_EQ(hits.size(), 1);
  EXPECT_EQ(hits[0].on_mesh->face, 1);
}

TEST(Transform, TinyDirectionAndTinyScaleAreValid) {
  EXPECT_EQ(all_hits(scene_of(cube), {0.5, 0.5, 3}, {0, 0, -1e-170}).at(0).distance, 2);
  EXPECT_EQ(all_hits(scene_of(cube), {0.5, 0.5, 3}, {0, 0, -5e-324}).at(0).distance, 2);
  const Scene speck = scene_of({"speck", Sphere{Vec3(0), 1}, scaled_by(Vec3(1e-20))});
  EXPECT_EQ(all_hits(speck, {0, 0, 1}, {0, 0, -1}).at(0).position, Vec3(0, 0, 1e-20));
}

TEST(Transform, SingularOrPastTheLimitHidesItsObject) {
  const Matrix3 rank_two{0.1, 0.2, 0.3, 0.2, 0.4, 0.6, 1, 0, 0};
  for (const Affine& map :
       {scaled_by({1, 0, 1}), Affine{rank_two}, scaled_by(Vec3(1e-31)), scaled_by(Vec3(1e30))}) {
    const Scene scene = scene_of({"ball", Sphere{Vec3(0), 2}, map});
    EXPECT_EQ(scene.objects().size(), 1);
    EXPECT_THAT(all_hits(scene, {0, 0, 5}, {0, 0, -1}), IsEmpty());
  }
  EXPECT_EQ(
      all_hits(scene_of({"ball", Sphere{Vec3(0), 1}, scaled_by(Vec3(1e30))}), Vec3(0), {0, 0, 1})
          .at(0)
          .position.z,
      1e30);
}

TEST(Transform, MirroringKeepsTheOutsideOutside) {
  Random random(23);
  const Scene scene = scene_of(lumpy_ball(random, 1), scaled_by({-1, 1, 1}));
  const Hit hit = all_hits(scene, {5, 0.01, 0.02}, {-1, 0, 0}).at(0);
  EXPECT_TRUE(hit.front_face);
  EXPECT_GT(hit.normal.x, 0);
}

TEST(PlainSphere, GivesTheBitsOfFilteredDoublesWhereverItAnswers) {
  Random random(19);
  int answered = 0;
  for (int trial = 0; trial < 100'000; ++trial) {
    // About the limits of its conditions: a tangent, a start near the surface, a tiny sphere.
    const double distance = std::ldexp(random.real(1, 2), random.integer(-60, 60));
    const Sphere sphere{random_vector(random, distance),
                        distance * random.one_of({0.968, 0.9, 0.999, 1e-3, 1e-9, 1e-10})};
    const Transform shift =
        *Transform::of(moved_by(random_vector(random, distance * random.integer(0, 2))));
    const Vec3 toward = direction_of(random_vector(random));
    const Vec3 aside = direction_of(glm::cross(toward, random_vector(random)));
    const double sine = sphere.radius / distance *
                        std::sqrt(1 - std::ldexp(random.real(-1, 2), -random.integer(1, 16)));
    const Vec3 way = (toward * std::sqrt(std::abs(1 - sine * sine)) + aside * sine) * distance;
    const Vec3 origin = sphere.center + shift.translation() - toward * distance;
    const Ray ray = trial % 2 == 0 ? Ray::along(origin, way) : Ray::between(origin, origin + way);
    const LocalRay local(ray, shift);

    const std::optional<Crossings> plain = PlainSphere::crossings(sphere, local);
    if (!plain) continue;
    Judge<FilteredDouble> judge;
    const Crossings filtered =
        round_crossings(judge, quadratic(sphere, Feature::near_side, RayIn<FilteredDouble>(local)));
    ASSERT_TRUE(judge.is_sure()) << trial;
    ASSERT_TRUE(std::ranges::equal(*plain, filtered, {}, &Crossing::t, &Crossing::t)) << trial;
    ++answered;
  }
  EXPECT_GT(answered, 25'000);
}

}  // namespace
}  // namespace hitscan::test
