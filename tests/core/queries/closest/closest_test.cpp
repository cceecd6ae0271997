#include "core/queries/closest/closest.h"

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "tests/core/answers.h"
#include "tests/core/queries/flat_oracle.h"

namespace hitscan::test {
namespace {

struct Closest {
  const Instance* object;
  double distance;
  Vec3 position;
  Vec3 normal;
  int face;
};

Closest closest_to(const Vec3& point, const Scene& scene, const Filter& filter = {}) {
  Answers answers(1);
  Vec3 position(7);
  find_closest_points(scene, {glm::value_ptr(point), 3}, filter, answers.columns(),
                      {glm::value_ptr(position), 3});
  return {answers.objects[0], answers.distances[0], position,
          glm::make_vec3(answers.normals.data()), answers.faces[0]};
}

/// How far a local point is from a round solid's surface, roughly, but exactly at 0.
double height_over(const Object& object, const Vec3& point) {
  const auto& [linear, translation] = object.world_from_local;
  const Vec3 local = glm::inverse(linear) * (point - translation);
  if (const auto* sphere = std::get_if<Sphere>(&object.shape)) {
    return glm::distance(local, sphere->center) - sphere->radius;
  }
  if (const auto* pill = std::get_if<Capsule>(&object.shape)) {
    return distance_between(local, {{pill->start, pill->end}}) - pill->radius;
  }
  const auto& [start, end, radius] = std::get<Cylinder>(object.shape);
  const Vec3 axis = glm::normalize(end - start);
  return std::max({glm::length(glm::cross(local - start, axis)) - radius,
                   glm::dot(start - local, axis), glm::dot(local - end, axis)});
}

void expect_on_round_solid(const Closest& closest, const Vec3& point, const Model& model,
                           const std::vector<Flat>& kept, const Filter& filter) {
  // The corners that no plane has cut are on the true surface.
  for (const Flat& flat : kept) {
    for (const Vec3& corner : flat) {
      if (filter.sides == Sides::front || std::abs(height_over(model.object, corner)) > 1e-13)
        continue;
      ASSERT_LE(closest.distance, glm::distance(point, corner) + 1e-12);
    }
  }
  if (closest.object == nullptr) return;
  if (filter.clip_planes.empty() && !kept.empty()) {
    ASSERT_NEAR(closest.distance, distance_between(point, kept), 2 * model.thickness);
  }
  ASSERT_NEAR(height_over(model.object, closest.position), 0, 1e-10);
  for (const Plane& plane : filter.clip_planes)
    ASSERT_GT(plane.height_of(closest.position), -1e-11);
}

TEST(ClosestPoint, OfEachObjectIsOnItAndNoOtherPointIsNearer) {
  Random random(81);
  const World world(random, 48);
  int found = 0;
  for (int trial = 0; trial < 40; ++trial) {
    Filter filter = random_section(random);
    for (const Model& model : world.models) {
      SCOPED_TRACE(std::to_string(trial) + ", object " + model.object.id);
      const Vec3 point = model.object.world_from_local.translation + random_vector(random, 3);
      filter.only = ObjectSet{.ids = {model.object.id}};
      const auto faces_point = [&](const Vec3& corner, const Vec3& normal) {
        return glm::dot(normal, point - corner) > 0;
      };
      const std::vector<Flat> kept = filtered(model.inner, filter, faces_point);
      const Closest closest = closest_to(point, world.scene, filter);
      found += closest.object != nullptr ? 1 : 0;

      if (model.outer.empty()) {
        ASSERT_EQ(closest.object == nullptr, kept.empty());
        if (kept.empty()) continue;
        ASSERT_NEAR(closest.distance, distance_between(point, kept), 1e-12);
        ASSERT_LT(distance_between(closest.position, kept), 1e-12);
      } else {
        expect_on_round_solid(closest, point, model, kept, filter);
        if (closest.object == nullptr) continue;
      }
      ASSERT_NEAR(glm::distance(point, closest.position), closest.distance, 1e-12);
      if (filter.sides == Sides::front) {
        ASSERT_GT(glm::dot(closest.normal, point - closest.position), -1e-6);
      }
    }
  }
  EXPECT_GT(found, 1200);
}

TEST(ClosestPoint, OfASceneIsTheNearestOfItsObjectsAnywhere) {
  Random random(82);
  const World world(random, 60);
  for (int trial = 0; trial < 60; ++trial) {
    const Vec3 point = random_vector(random, 8);
    Filter filter = random_section(random);
    filter.max_distance = random.one_of({infinity, 1.5});
    const Closest whole = closest_to(point, world.scene, filter);
    if (filter.clip_planes.empty() && whole.object != nullptr) {
      EXPECT_NEAR(closest_to(point + on_earth, world.scene_on_earth, filter).distance,
                  whole.distance, 1e-8);
    }

    Closest best{nullptr, infinity, Vec3(0), Vec3(0), -1};
    const double greatest = std::exchange(filter.max_distance, infinity);
    world.scene.objects().for_each([&](const std::string& id, const Tlas::Entry& /*object*/) {
      filter.only = ObjectSet{.ids = {id}};
      const Closest one = closest_to(point, world.scene, filter);
      if (one.distance < best.distance && one.distance <= greatest) best = one;
    });
    ASSERT_EQ(whole.object, best.object) << trial;
    ASSERT_EQ(whole.distance, best.distance);
    ASSERT_EQ(whole.position, best.position);
    ASSERT_EQ(whole.face, best.face);
  }
}

TEST(ClosestPoint, OnRoundSolidsIsAsPreciseAsOnFlatOnes) {
  const Scene egg = scene_of({"egg", Sphere{Vec3(0), 1}, scaled_by({3, 2, 1})});
  const Vec3 on_egg(3 * 0.48, 2 * 0.6, 0.64);
  const Vec3 outward = glm::normalize(on_egg / Vec3(9, 4, 1));
  EXPECT_NEAR(closest_to(on_egg + 5.0 * outward, egg).distance, 5, 1e-12);
  EXPECT_LT(glm::distance(closest_to(on_egg + 5.0 * outward, egg).normal, outward), 1e-7);
  EXPECT_NEAR(closest_to(Vec3(0), egg).distance, 1, 1e-12);

  const Scene ball = scene_of({"ball", Sphere{Vec3(0), 5}});
  const Filter below{.clip_planes = {{{0, 0, -1}, 3}}};
  EXPECT_NEAR(closest_to({8, 0, 30}, ball, below).distance, std::hypot(4, 27), 1e-11);

  // Every point is as near as any other, or all of a circle is.
  EXPECT_NEAR(closest_to(Vec3(0), ball, {.clip_planes = {{{-1, 0, 0}, 1}}}).distance, 5, 1e-11);
  EXPECT_NEAR(closest_to({0, 0, 6}, ball, below).distance, 5, 1e-11);
  EXPECT_NEAR(
      closest_to(Vec3(0), scene_of({"bun", Sphere{Vec3(0), 1}, scaled_by({2, 2, 3})})).distance, 2,
      1e-9);
}

TEST(ClosestPoint, TiesGoByIdThenFaceAndTheGreatestDistanceCounts) {
  const MeshArrays square{{0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0}, {0, 2, 3, 0, 1, 2}, {}};
  const Scene scene = Scene().edited({.put_meshes = {named_mesh("m", square)},
                                      .put_objects = {{"b", MeshId{"m"}}, {"a", MeshId{"m"}}}});
  const Closest closest = closest_to({1, 1, 2}, scene, {.max_distance = 2});
  EXPECT_EQ(closest.object->id(), "a");
  EXPECT_EQ(closest.face, 0);
  EXPECT_EQ(closest.normal, Vec3(0, 0, 1));

  const Closest miss = closest_to({1, 1, 2}, scene, {.max_distance = 1.999});
  EXPECT_EQ(miss.distance, infinity);
  EXPECT_EQ(miss.position, Vec3(0));
  EXPECT_EQ(closest_to(Vec3(0), Scene()).object, nullptr);
}

TEST(ClosestPoint, IsFoundInACloudOnOneLineOrAtOnePlace) {
  for (const double spacing : {0.0, 1.0}) {
    MeshArrays cloud{{}, {}, {}, Topology::points};
    for (int i = 0; i < 20'000; ++i)
      cloud.positions.insert(cloud.positions.end(), {i * spacing, 0, 0});
    EXPECT_EQ(closest_to({777.25, 0, 0}, scene_of(cloud)).face, 777 * spacing);
  }
}

TEST(ClosestPoint, OnAStretchedSolidIsAsFineAsDoubles) {
  Random random(83);
  for (int trial = 0; trial < 400; ++trial) {
    // A point of the surface, and one far out along its normal or just inside.
    const Matrix3 linear =
        random_linear(random) * scaled_by({1, random.one_of({1.0, 30.0}), 1}).linear;
    const bool is_sphere = trial % 2 == 0;
    const Vec3 spoke = direction_of(random_vector(random) * Vec3(1, 1, is_sphere ? 1 : 0));
    const Vec3 on_surface = linear * (spoke + Vec3(0, 0, is_sphere ? 0 : random.real(-2, 2)));
    const Vec3 normal = direction_of(spoke * glm::inverse(linear));
    const double distance = random.one_of({-1e-5, 1e-9, 0.5, 1e3});
    Object solid{"solid", Sphere{Vec3(0), 1}, {linear, Vec3(0)}};
    if (!is_sphere) solid.shape = Cylinder{{0, 0, -3}, {0, 0, 3}, 1};
    const Closest closest = closest_to(on_surface + distance * normal, scene_of(solid));
    const double size = max_norm(on_surface) + std::abs(distance) + largest(row_sums(linear));
    ASSERT_NEAR(closest.distance, std::abs(distance), 4e-15 * size) << trial;
    ASSERT_LT(glm::distance(closest.position, on_surface), 1e-11 * size) << trial;
  }
}

TEST(ClosestPoint, AboveTheDiagonalOfAFaceOrACapIsOnThatFace) {
  Random random(85);
  for (int trial = 0; trial < 1000; ++trial) {
    const double angle = random.real(0, 6);
    const Matrix3 turn(glm::rotate(glm::dmat4(1), angle, random_vector(random)));
    Object solid{"solid", Box{{-1, -1, 0}, Vec3(1)}, {turn * scaled_by({2, 1, 1}).linear, Vec3(0)}};
    if (trial % 2 == 0) solid.shape = Cylinder{Vec3(0), {0, 0, 1}, 1};
    const double along = random.one_of({0.0, 0.3, -0.3});
    const Vec3 point = turn * Vec3(2 * along, random.one_of({along, -along}), 1.04);
    ASSERT_NEAR(closest_to(point, scene_of(solid)).distance, 0.04, 1e-14) << trial;
  }
}

TEST(ClosestPoint, FromTheCentreOfANearlyRoundSphereIsAlongItsShortestAxis) {
  const Scene ball = scene_of({"ball", Sphere{Vec3(0), 1}, scaled_by({1 + 4e-7, 1, 1 + 1e-7})});
  EXPECT_EQ(closest_to(Vec3(0), ball).distance, 1);
}

TEST(ClosestPoint, OfACutAndStretchedSolidIsNoFartherThanAnySampleThatIsLeft) {
  Random random(84);
  int found = 0;
  for (int trial = 0; trial < 600; ++trial) {
    const bool is_sphere = trial % 2 == 0;
    const Matrix3 linear = random.one_in(2) ? random_linear(random) : scaled_by({2, 2, 1}).linear;
    Object solid{"solid", Sphere{Vec3(0), 1}, {linear, Vec3(0)}};
    if (!is_sphere) solid.shape = Cylinder{{0, 0, -1}, {0, 0, 1}, 1};
    Filter filter;
    for (int planes = random.integer(1, 4); planes > 0; --planes) {
      const Vec3 normal = random.one_in(2) ? random_vector(random) : grid_vector(random, 1);
      if (normal != Vec3(0)) filter.clip_planes.push_back({normal, random.real(-0.3, 0.8)});
    }
    const Vec3 point = random.one_in(3) ? grid_vector(random, 1) * 0.25 : random_vector(random, 2);
    const Closest closest = closest_to(point, scene_of(solid), filter);
    for (int sample = 0; sample < 1000; ++sample) {
      const Vec3 way = random_vector(random);
      const Vec3 at =
          linear * way /
          (is_sphere ? glm::length(way) : std::max(std::hypot(way.x, way.y), std::abs(way.z)));
      const auto keeps = [&](const Plane& plane) { return plane.height_of(at) >= 0; };
      if (!std::ranges::all_of(filter.clip_planes, keeps)) continue;
      ASSERT_LE(closest.distance, glm::distance(point, at) + 1e-14) << trial;
    }
    if (closest.object == nullptr) continue;
    ++found;
    ASSERT_NEAR(height_over(solid, closest.position), 0, 1e-12) << trial;
    for (const Plane& plane : filter.clip_planes) {
      ASSERT_GT(plane.height_of(closest.position), -2e-14 * largest(row_sums(linear))) << trial;
    }
  }
  EXPECT_GT(found, 500);
}

}  // namespace
}  // namespace hitscan::test
