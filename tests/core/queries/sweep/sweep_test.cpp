#include "core/queries/sweep/sweep.h"

#include <gmock/gmock.h>

#include "tests/core/queries/volume_oracle.h"

namespace hitscan::test {
namespace {

struct Swept {
  const Instance* object;
  double distance;
  Vec3 stop;
  Vec3 position;
  Vec3 normal;
};

Swept swept(const Scene& scene, const Volume& volume, const Vec3& from, const Vec3& to,
            double skin = 0, const Filter& filter = {}) {
  const std::array path{from.x, from.y, from.z, to.x, to.y, to.z};
  Swept result{};
  std::int32_t face = 0;
  sweep(scene, {volume, skin, path}, filter,
        {{&result.distance, 1}, {&result.object, 1}, {&face, 1}, {}},
        {{&result.stop.x, 3}, {&result.position.x, 3}, {&result.normal.x, 3}});
  return result;
}

/// A volume, and the same as all within `radius` of some triangles.
struct Mover {
  Volume volume;
  std::vector<Corners> core;
  double radius;
};

Mover random_mover(Random& random, int kind) {
  const Vec3 half = glm::abs(random_vector(random, 0.3)) + 0.01;
  const double radius = random.real(0.01, 0.3);
  if (kind == 0) return {{Sphere{half, radius}, {}}, {{half, half, half}}, radius};
  if (kind == 1) return {{Capsule{-half, half, radius}, {}}, {{-half, half, half}}, radius};
  const Affine turn{random_rotation(random)};
  return {{Box{-half, half}, turn}, triangles_of(Box{-half, half}, turn), 0};
}

/// The least gap along a path. It is convex for each pair of triangles.
double least_gap(const Mover& mover, const std::vector<Corners>& obstacles, const Vec3& from,
                 const Vec3& to) {
  double least = infinity;
  for (const Corners& part : mover.core) {
    for (const Corners& obstacle : obstacles) {
      const auto gap_at = [&](double t) {
        const Vec3 offset = glm::mix(from, to, t);
        return distance_between(Corners{part[0] + offset, part[1] + offset, part[2] + offset},
                                obstacle);
      };
      double low = 0;
      double high = 1;
      for (int step = 0; step < 24; ++step) {
        const double middle = (low + high) / 2;
        (gap_at(middle) < gap_at(middle + 1e-9) ? high : low) = middle;
      }
      least = std::min(least, gap_at(low));
    }
  }
  return least - mover.radius;
}

TEST(Sweep, StopsAtTheSkinOfTheFirstTriangleAndPassesNone) {
  Random random(1);
  int hit_count = 0;
  for (int trial = 0; trial < 300; ++trial) {
    MeshArrays soup;
    for (int i = 0; i < 6 * 9; ++i) soup.positions.push_back(random.real(-1, 1));
    const Matrix3 linear = random_linear(random);
    const std::vector<Corners> obstacles = triangles_of(soup, {linear});
    const Vec3 origin = random.one_of({Vec3(0), grid_on_earth});
    const Mover mover = random_mover(random, trial % 3);
    const double skin = random.one_of({0.001, 0.05});
    const Vec3 from = glm::round(glm::normalize(random_vector(random)) * 6.0);
    const Vec3 to = grid_vector(random, 2) - from;
    const Scene scene = scene_of(soup, {linear, origin});
    const Swept found = swept(scene, mover.volume, origin + from, origin + to, skin);
    const Vec3 stop = found.stop - origin;
    ASSERT_GT(least_gap(mover, obstacles, from, stop), skin - 1e-6) << trial;
    if (found.object == nullptr) {
      ASSERT_EQ(stop, to);
      continue;
    }
    ASSERT_NEAR(distance_between(mover.core, obstacles, stop) - mover.radius, skin, 1e-7) << trial;
    ASSERT_NEAR(found.distance, glm::distance(from, stop), 1e-8);
    const Vec3 contact = found.position - origin;
    ASSERT_LT(distance_between({{contact, contact, contact}}, obstacles), 1e-7) << trial;
    const Vec3 on_core = contact + found.normal * (skin + mover.radius);
    ASSERT_LT(distance_between(mover.core, {{on_core, on_core, on_core}}, stop), 1e-6) << trial;
    ++hit_count;
  }
  EXPECT_GT(hit_count, 80);
}

/// In the plane y = 0, up to 20 from the origin, with its inner vertices out of line.
MeshArrays tessellated_floor(Random& random, const Affine& baked) {
  constexpr std::uint32_t side = 41;
  MeshArrays floor;
  for (std::uint32_t i = 0; i < side * side; ++i) {
    const std::uint32_t row = i / side;
    const Vec3 jitter = random_vector(random, 0.2) * Vec3(1, 0, 1);
    const Vec3 p =
        baked.linear * (Vec3(i % side - 20.0, 0, row - 20.0) + jitter) + baked.translation;
    floor.positions.insert(floor.positions.end(), {p.x, p.y, p.z});
    if (i % side == 0 || row == 0) continue;
    floor.indices.insert(floor.indices.end(), {i, i - side, i - side - 1, i, i - side - 1, i - 1});
  }
  return floor;
}

class ChainedSlides : public testing::TestWithParam<std::tuple<int, bool, double>> {};
INSTANTIATE_TEST_SUITE_P(Sweep, ChainedSlides,
                         testing::Combine(testing::Range(0, 3), testing::Bool(),
                                          testing::Values(0.0, 0.01)));

TEST_P(ChainedSlides, NeitherCatchOnSeamsNorSinkThroughATiltedFloor) {
  const auto [kind, is_on_earth, skin] = GetParam();
  Random random(2 + kind);
  const Affine tilt{random_rotation(random), is_on_earth ? on_earth : Vec3(0)};
  const Vec3 up = tilt.linear[1];
  const Scene scene = scene_of(tessellated_floor(random, tilt));
  const Solid solid = kind == 0   ? Solid(Sphere{{0, 0.3, 0}, 0.3})
                      : kind == 1 ? Solid(Capsule{{0, 0.3, 0}, {0, 1.5, 0}, 0.3})
                                  : Solid(Box{{-0.3, 0, -0.3}, {0.3, 1.8, 0.3}});
  const Volume volume(solid, {tilt.linear});
  Vec3 at = swept(scene, volume, tilt.translation + up, tilt.translation - up, skin).stop;
  for (int slide = 0; slide < 10'000; ++slide) {
    const Vec3 local = (at - tilt.translation) * tilt.linear;
    const Vec3 step = (random_vector(random) - local / 15.0) * Vec3(1, 0, 1);
    const Swept along = swept(scene, volume, at, at + tilt.linear * step, skin);
    ASSERT_EQ(along.object, nullptr) << "caught at slide " << slide;
    at = along.stop;
    if (random.one_in(3)) {
      const Swept down = swept(scene, volume, at, at - up + tilt.linear * step, skin);
      ASSERT_NE(down.object, nullptr) << "fell at slide " << slide;
      at = down.stop;
    }
    ASSERT_NEAR(glm::dot(at - tilt.translation, up), skin, is_on_earth ? 1e-6 : 1e-11) << slide;
  }
}

TEST(Sweep, PassesThroughNothingHoweverThin) {
  const Volume point(Sphere{Vec3(0), 0}, {});
  const Volume ball(Sphere{Vec3(0), 0.25}, {});
  const Scene sheet = scene_of({"sheet", Box{{0, -1, -1}, {0, 1, 1}}});
  for (const Volume& volume : {point, ball}) {
    Vec3 at(-1e6, 0, 0);
    for (int push = 0; push < 100; ++push) {
      const Swept found = swept(sheet, volume, at, {1e6, 0, 0});
      ASSERT_NE(found.object, nullptr) << push;
      ASSERT_LT(found.stop.x, 0);
      at = found.stop;
    }
    EXPECT_EQ(swept(sheet, volume, at, {-5, 0, 0}).object, nullptr);
  }
  for (const Scene& thin : {scene_of({"rail", Cylinder{{0, 0, -9}, {0, 0, 9}, 1e-9}}),
                            scene_of({{0, 0, -9, 0, 0, 9}, {}, {}, Topology::lines}),
                            scene_of({{0, 0, 0}, {}, {}, Topology::points})}) {
    EXPECT_NEAR(swept(thin, ball, {-5, 0.15, 0}, {5, 0.15, 0}).distance, 4.8, 1e-8);
  }
}

TEST(Sweep, MeetsEveryRoundShapeFromOutsideAndInside) {
  const Volume ball(Sphere{Vec3(0), 0.25}, {});
  const Volume cube(Box{Vec3(-0.25), Vec3(0.25)}, {});
  for (const Object& object :
       {Object{"a", Sphere{Vec3(0), 2}}, Object{"a", Sphere{Vec3(0), 1}, scaled_by({2, 3, 4})},
        Object{"a", Cylinder{{0, -2, 0}, {0, 2, 0}, 2}},
        Object{"a", Capsule{{0, -2, 0}, {0, 2, 0}, 2}}}) {
    const Scene scene = scene_of(object);
    for (const Volume& volume : {ball, cube}) {
      const Swept found = swept(scene, volume, {5, 0, 0}, Vec3(0));
      EXPECT_NEAR(found.distance, 2.75, 1e-6);
      EXPECT_NEAR(found.normal.x, 1, 1e-6);
    }
    EXPECT_NEAR(swept(scene, ball, Vec3(0), {5, 0, 0}).distance, 1.75, 1e-6);
    EXPECT_EQ(swept(scene, ball, Vec3(0), {5, 0, 0}, 0, {.sides = Sides::front}).object, nullptr);
    const Filter left{.clip_planes = {{{-1, 0, 0}, 0}}};
    EXPECT_NEAR(swept(scene, ball, {5, 0, 0}, {-5, 0, 0}, 0, left).distance, 6.75, 1e-6);
  }
}

TEST(Sweep, LeavesAWallThatItStartsInButGoesNoDeeper) {
  const Scene scene = scene_of({"wall", Box{{0, -5, -5}, {3, 5, 5}}});
  const Volume ball(Sphere{Vec3(0), 1}, {});
  const Vec3 start(-0.5, 0, 0);
  EXPECT_EQ(swept(scene, ball, start, {-4, 0, 0}).object, nullptr);
  EXPECT_EQ(swept(scene, ball, start, {-0.5, 2, 1}).object, nullptr);
  EXPECT_EQ(swept(scene, ball, start, {1, 0, 0}).distance, 0);
}

TEST(Sweep, SlidesOverAbuttingTilesUpToAWall) {
  Edit edit{.put_objects = {{"wall", Box{{9, 0, -1}, {10, 3, 1}}}}};
  for (int i = 0; i < 10; ++i) {
    edit.put_objects.push_back({std::to_string(i), Box{{i, -1, -1}, {i + 1, 0, 1}}});
  }
  const Scene scene = Scene().edited(edit);
  for (const Solid& solid :
       {Solid(Sphere{{0, 0.5, 0}, 0.5}), Solid(Box{{-0.5, 0, -0.5}, {0.5, 1, 0.5}})}) {
    const Swept found = swept(scene, {solid, {}}, {0.5, 0, 0}, {20, 0, 0});
    ASSERT_NE(found.object, nullptr);
    EXPECT_EQ(found.object->id(), "wall");
    EXPECT_NEAR(found.distance, 8, 1e-12);
    EXPECT_EQ(found.normal, Vec3(-1, 0, 0));
  }
}

TEST(Sweep, SlidesWithinARoundObjectWithoutLeavingItOrSticking) {
  const Scene tank = scene_of({"tank", Cylinder{{0, 0, -2}, {0, 0, 2}, 2}});
  const Volume cube(Box{Vec3(-0.2), Vec3(0.2)}, {});
  EXPECT_NEAR(swept(tank, cube, Vec3(0), {2, 3, 4}).stop.z, 1.8, 1e-6);
  const Filter upper{.clip_planes = {{{0, 0, 1}, 1}}};
  EXPECT_NEAR(swept(tank, cube, Vec3(0), {2, 3, 4}, 0, upper).stop.z, 1.8, 2e-3);

  Random random(9);
  for (const Scene& room : {tank, scene_of({"ball", Sphere{Vec3(0), 2}})}) {
    for (const Volume& volume : {cube, Volume(Sphere{Vec3(0), 0}, {})}) {
      Vec3 at(0);
      const Vec3 pull = random_vector(random, 1);
      for (int move = 0; move < 40; ++move) {
        Vec3 step = pull + random_vector(random, 0.5);
        for (int slide = 0; slide < 3; ++slide) {
          const Swept found = swept(room, volume, at, at + step);
          step += at - found.stop;
          step -= found.normal * glm::dot(step, found.normal);
          at = found.stop;
        }
        ASSERT_EQ(swept(room, volume, at, Vec3(0)).object, nullptr) << move;
      }
      EXPECT_GT(glm::length(at), 1.6);
    }
  }
}

}  // namespace
}  // namespace hitscan::test
