#include "core/queries/render/render.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <glm/gtc/matrix_transform.hpp>

#include "tests/core/answers.h"
#include "tests/core/sample_scenes.h"

namespace hitscan::test {
namespace {

Answers rendered(const Scene& scene, const Camera& camera, const Filter& filter = {},
                 std::optional<DepthRange> view_depth = {}) {
  Answers answers(static_cast<std::size_t>(camera.viewport().width * camera.viewport().height));
  Picture{scene, camera, filter, view_depth}.render(0, answers.columns());
  return answers;
}

Answers picked(const Scene& scene, const Camera& camera, const Filter& filter = {}) {
  const Viewport& viewport = camera.viewport();
  Answers answers(0);
  for (int row = 0; row < viewport.height; ++row) {
    for (int column = 0; column < viewport.width; ++column) {
      const double down = viewport.origin_bottom_left ? viewport.height - row - 0.5 : row + 0.5;
      answers.add(
          cast(scene, camera.ray_through(viewport.x + column + 0.5, viewport.y + down), filter));
    }
  }
  return answers;
}

Camera camera_at(const Vec3& eye, const Vec3& target, const glm::dmat4& projection,
                 Viewport viewport) {
  const glm::dmat4 view = glm::lookAt(eye, target, Vec3(0, 1, 0));
  return Camera({{Matrix3(view), Vec3(view[3])}, projection, viewport, ClipSpace::opengl});
}

Camera random_camera(Random& random, const Vec3& center = Vec3(0)) {
  const double reach = random.real(0.05, 4);
  const glm::dmat4 projection =
      random.one_in(3) ? glm::ortho(-reach, reach, -reach, reach, 0.1, 20.0)
                       : glm::perspective(random.real(0.02, 2.5), 1.3, 0.1, random.real(5, 50));
  const Vec3 eye = center + random_vector(random, 8);
  return camera_at(eye, center + random_vector(random), projection,
                   {7, -3, static_cast<double>(random.integer(1, 70)),
                    static_cast<double>(random.integer(1, 50)), random.one_in(2)});
}

TEST(Render, GivesEachPixelTheBitsOfItsPick) {
  Random random(51);
  std::size_t hits = 0;
  for (int trial = 0; trial < 120; ++trial) {
    const Vec3 center = trial % 3 == 0 ? on_earth : Vec3(0);
    Edit edit = random_edit(random, random.one_of({1, 10, 150}));
    for (Object& object : edit.put_objects) object.world_from_local.translation += center;
    const Scene scene = Scene().edited(edit);
    const Camera camera = random_camera(random, center);
    Filter filter;
    if (random.one_in(3)) filter.clip_planes = {{Vec3(1, 0, 0), -center.x}};
    if (random.one_in(3)) filter.sides = Sides::front;
    if (random.one_in(4)) filter.layers = 2;
    if (random.one_in(4)) filter.min_distance = 6;
    const Answers answers = rendered(scene, camera, filter);
    ASSERT_TRUE(answers == picked(scene, camera, filter)) << trial;
    hits += answers.hit_count();
  }
  EXPECT_GT(hits, 10'000);
}

/// Large triangles, dense meshes and spheres of every size, some of them about the camera.
Edit crowded_room(Random& random, const Vec3& center, double size) {
  Edit edit{.put_meshes = {named_mesh("walls", lumpy_ball(random, 0, center, 12 * size)),
                           named_mesh("ball", lumpy_ball(random, 3, Vec3(0), size))},
            .put_objects = {{"walls", MeshId{"walls"}}}};
  for (int i = 0; i < 40; ++i) {
    const Vec3 at = center + random_vector(random, 7 * size);
    const double scale = random.one_of({0.02, 0.3, 1.0, 3.0});
    const Object sphere{"", Sphere{i % 2 == 0 ? at : Vec3(0), scale * size},
                        moved_by(i % 2 == 0 ? Vec3(0) : at)};
    const Object ball{
        "", MeshId{"ball"}, {i % 2 == 0 ? Matrix3(1) : random_linear(random) * scale, at}};
    edit.put_objects.push_back(i % 3 == 0 ? ball : sphere);
    edit.put_objects.back().id = std::to_string(i);
  }
  return edit;
}

TEST(Render, GivesThoseBitsFromInsideAtEveryScaleOnEveryInstructionSet) {
  Random random(57);
  std::size_t hits = 0;
  for (int trial = 0; trial < 48; ++trial) {
    const double size = std::array{1.0, 1e-2, 1e-25, 1e20}[trial % 4];
    const Vec3 center = trial % 4 == 1 ? on_earth : Vec3(0);
    const Scene scene = Scene().edited(crowded_room(random, center, size));
    const double near = random.one_of({1e-3, 2.0}) * size;
    const double far = random.one_of({9.0, 40.0}) * size;
    const double reach = random.real(0.5, 6) * size;
    const glm::dmat4 projection = trial % 3 == 0
                                      ? glm::ortho(-reach, reach, -reach, reach, near, far)
                                      : glm::perspective(random.real(0.1, 2.8), 1.0, near, far);
    const Camera camera = camera_at(center + random_vector(random, 4 * size), center, projection,
                                    {0, 0, 101, 70, random.one_in(2)});
    Filter filter;
    if (random.one_in(2)) {
      const Vec3 normal = random_vector(random);
      filter.clip_planes = {{normal, -glm::dot(normal, center)}};
    }
    if (random.one_in(3)) filter.sides = Sides::front;
    const Answers expected = picked(scene, camera, filter);
    hits += expected.hit_count();
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_TRUE(rendered(scene, camera, filter) == expected)
          << trial << " on " << hwy::TargetName(target);
    }
    hwy::SetSupportedTargetsForTest(0);
  }
  EXPECT_GT(hits, 150'000);
}

TEST(Render, LeavesNoHoleWhereEveryPixelIsOnAVertex) {
  constexpr std::uint32_t side = 40;
  MeshArrays grid;
  for (std::uint32_t i = 0; i < side * side; ++i) {
    const std::uint32_t row = i / side;
    grid.positions.insert(grid.positions.end(), {i % side - 19.5, row - 19.5, -16});
    if (i % side == side - 1 || row == side - 1) continue;
    grid.indices.insert(grid.indices.end(), {i, i + 1, i + side, i + 1, i + side + 1, i + side});
  }
  const Scene scene = scene_of(grid);
  for (const glm::dmat4& projection : {glm::ortho(-16.0, 16.0, -16.0, 16.0, 0.0, 32.0),
                                       glm::frustum(-1.0, 1.0, -1.0, 1.0, 1.0, 33.0)}) {
    const Camera camera({{}, projection, {0, 0, 32, 32}, ClipSpace::opengl});
    const Answers answers = rendered(scene, camera);
    EXPECT_EQ(answers.hit_count(), 32 * 32);
    EXPECT_TRUE(answers == picked(scene, camera));
  }
}

TEST(Render, GivesTheSameBitsFromEveryInstructionSetAndThreadCount) {
  Random random(52);
  const Scene scene = Scene().edited(random_edit(random, 40));
  const Camera camera =
      camera_at({1, 2, 9}, Vec3(0), glm::perspective(0.7, 1.0, 0.1, 50.0), {0, 0, 150, 150});
  const Answers expected = picked(scene, camera);
  EXPECT_GT(expected.hit_count(), 5000);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_TRUE(rendered(scene, camera) == expected) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
  for (const int threads : {1, 2, 5}) {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    tbb::task_arena(threads).execute(
        [&] { EXPECT_TRUE(rendered(scene, camera) == expected) << threads; });
  }
}

TEST(Render, GivesAWallThatFacesTheCameraOneViewDepth) {
  const Scene scene = scene_of({"wall", Box{{-9, -9, -3}, {9, 9, -2}}});
  for (const glm::dmat4& projection : {glm::ortho(-1.0, 1.0, -1.0, 1.0, 0.5, 20.0),
                                       glm::frustum(-0.2, 0.5, -0.3, 0.1, 0.5, 20.0)}) {
    const Camera camera = camera_at({0, 0, 3}, Vec3(0), projection, {0, 0, 9, 9});
    for (const double depth : rendered(scene, camera, {}, DepthRange()).distances)
      ASSERT_NEAR(depth, 5, 1e-12);
  }
}

TEST(Render, KeepsAllOfAWallWhoseDepthIsWithinTheLimits) {
  const Scene scene = scene_of({"wall", Box{{-99, -99, -6}, {99, 99, -5}}});
  const Camera camera(
      {{}, glm::perspective(1.5, 1.0, 0.1, 99.0), {0, 0, 32, 32}, ClipSpace::opengl});
  EXPECT_EQ(rendered(scene, camera, {}, DepthRange{4, 6}).hit_count(), 32 * 32);
  EXPECT_EQ(rendered(scene, camera, {}, DepthRange{6.01, 99}).hit_count(), 0);
}

TEST(Render, TheReturnedDepthDecidesAtALimitAndBothEndsCount) {
  Random random(53);
  std::size_t hits = 0;
  for (int trial = 0; trial < 60; ++trial) {
    const Scene scene = Scene().edited(random_edit(random, 40));
    const Camera camera = random_camera(random);
    const std::vector<double> all = rendered(scene, camera, {}, DepthRange()).distances;
    const double limit = all[random.engine()() % all.size()];
    if (limit == infinity) continue;
    const auto nearer = rendered(scene, camera, {}, DepthRange{.max = limit}).distances;
    const auto farther = rendered(scene, camera, {}, DepthRange{.min = limit}).distances;
    for (std::size_t i = 0; i < all.size(); ++i, ++hits) {
      ASSERT_EQ(nearer[i], all[i] <= limit ? all[i] : infinity);
      ASSERT_TRUE(all[i] >= limit ? farther[i] == all[i] : farther[i] >= limit);
    }
  }
  EXPECT_GT(hits, 10'000);
}

TEST(Render, GivesThoseBitsInSubtreesWithFramesOfTheirOwn) {
  Random random(58);
  const Scene scene = scene_of(fan_and_far_ball(random, 2000));
  for (const Vec3& target : {Vec3(0), far_ball}) {
    const Camera camera = camera_at(target + Vec3(2, -1, 2), target,
                                    glm::perspective(0.8, 1.0, 0.1, 50.0), {0, 0, 96, 96});
    const Answers picture = rendered(scene, camera);
    EXPECT_TRUE(picture == picked(scene, camera));
    EXPECT_GT(picture.hit_count(), 2000);
  }
}

}  // namespace
}  // namespace hitscan::test
