#include <gtest/gtest.h>

#include <glm/gtc/matrix_transform.hpp>

#include "core/queries/closest/closest.h"
#include "core/queries/pick/pick.h"
#include "core/queries/render/render.h"
#include "core/queries/select/area.h"
#include "tests/core/answers.h"
#include "tests/core/sample_scenes.h"

namespace hitscan::test {
namespace {

const Filter culling{.sides = Sides::front};

/// From z = 10, with x and y from -4 to 4 drawn at 10 times their size.
const Camera from_above({moved_by({0, 0, -10}),
                         glm::ortho(-4.0, 4.0, -4.0, 4.0, 0.0, 20.0),
                         {-40, -40, 80, 80, true},
                         ClipSpace::opengl});

/// How many kinds of query, of six, find anything at (x, 0.25, 0) from above when they cull.
int queries_that_find(const Scene& scene, double x) {
  const Vec2 cursor(10 * x, 2.5);
  Answers image(std::size_t{80} * 80);
  Picture{scene, from_above, culling}.render(0, image.columns());
  Answers closest(1);
  std::array<double, 3> position{};
  Filter close_by = culling;
  close_by.max_distance = 0.11;
  find_closest_points(scene, std::array{x, 0.25, 0.1}, close_by, closest.columns(), position);
  const std::vector<Hit> snapped =
      pick(scene, from_above, {{cursor.x, -1}, 1, 0, {{Snap::edge}, 2}}, culling).hits;
  return static_cast<int>(!all_hits(scene, {x, 0.25, 5}, {0, 0, -1}, culling).empty()) +
         static_cast<int>(image.objects[37 * 80 + 40 + static_cast<int>(cursor.x)] != nullptr) +
         static_cast<int>(closest.hit_count()) + static_cast<int>(!snapped.empty()) +
         static_cast<int>(pick(scene, from_above, {{cursor.x, -1}, 1, 2}, culling).hits.size()) +
         static_cast<int>(objects_in(scene, from_above, {{cursor, cursor + 1.0}}, culling).size());
}

/// Four unit squares along x, whose backs are up.
MeshArrays squares_facing_down() {
  MeshArrays mesh{{}, {}, {4, 4, 4, 4}};
  for (const double x : {0, 1, 2, 3}) {
    mesh.positions.insert(mesh.positions.end(), {x, 0, 0, x, 1, 0, x + 1, 1, 0, x + 1, 0, 0});
  }
  return mesh;
}

TEST(DoubleSided, EveryQuerySparesTheFacesOfAnyRuns) {
  Random random(60);
  for (int trial = 0; trial < 20; ++trial) {
    MeshArrays mesh = squares_facing_down();
    std::array<bool, 4> is_spared{};
    for (int runs = random.integer(0, 3); runs > 0; --runs) {
      const std::uint32_t first = random.integer(0, 4);
      const std::uint32_t count = random.integer(0, static_cast<int>(4 - first));
      mesh.double_sided_faces.insert(mesh.double_sided_faces.end(), {first, count});
      std::fill_n(is_spared.begin() + first, count, true);
    }
    for (int face = 0; face < 4; ++face) {
      ASSERT_EQ(queries_that_find(scene_of(mesh), face + 0.5), is_spared[face] ? 6 : 0) << trial;
    }
  }
}

TEST(DoubleSided, EveryQuerySparesAnObject) {
  const Scene scene = scene_of(squares_facing_down());
  EXPECT_EQ(queries_that_find(scene, 0.5), 0);
  const Object leaf{.id = "mesh",
                    .shape = std::get<MeshId>((*scene.objects().find("mesh"))->object().shape),
                    .double_sided = true};
  EXPECT_EQ(queries_that_find(scene.edited({.put_objects = {leaf}}), 0.5), 6);
}

TEST(DoubleSided, ObjectsOfEveryShapeAnswerAsIfNothingWereCulled) {
  Random random(61);
  Edit edit = random_edit(random, 60);
  for (Object& object : edit.put_objects) object.double_sided = true;
  const Scene scene = Scene().edited(edit);
  for (int trial = 0; trial < 100; ++trial) {
    const Ray ray = random_ray(random);
    ASSERT_EQ(spell_out(cast(scene, ray, culling, 99)), spell_out(cast(scene, ray, {}, 99)));
    const PickQuery request{Vec2(random_vector(random, 30)), 9, 3};
    ASSERT_EQ(spell_out(pick(scene, from_above, request, culling).hits),
              spell_out(pick(scene, from_above, request).hits));
  }
}

TEST(ReversedWinding, TurnsFrontsAndNormalsRoundAndNothingElse) {
  Random random(62);
  std::size_t hit_count = 0;
  for (int trial = 0; trial < 40; ++trial) {
    MeshArrays mesh = trial % 2 == 0 ? lumpy_ball(random, 2) : squares_facing_down();
    for (std::size_t i = 0; i < 2 * mesh.vertex_count(); ++i) mesh.uvs.push_back(random.real(0, 1));
    const Affine placed{random_linear(random)};
    const Scene plain = scene_of(mesh, placed);
    mesh.reversed_winding = true;
    const Scene reversed = scene_of(mesh, placed);
    for (int i = 0; i < 20; ++i) {
      const Vec2 cursor(random_vector(random, 10));
      std::vector<Hit> hits = pick(plain, from_above, {cursor, 9}).hits;
      for (Hit& hit : hits) {
        hit.normal = -hit.normal + 0.0;
        hit.front_face = !hit.front_face;
      }
      const std::vector<Hit> turned = pick(reversed, from_above, {cursor, 9}).hits;
      ASSERT_EQ(turned.size(), hits.size());
      for (std::size_t j = 0; j < hits.size(); ++j, ++hit_count) {
        ASSERT_EQ(turned[j].position, hits[j].position);
        ASSERT_EQ(turned[j].on_mesh, hits[j].on_mesh);
        ASSERT_EQ(turned[j].front_face, hits[j].front_face);
        ASSERT_LT(glm::distance(turned[j].normal, hits[j].normal), 1e-9);
      }
      const PickQuery snap{cursor, 1, 0, {{Snap::edge}, 30}};
      ASSERT_NEAR(pick(reversed, from_above, snap).hits.at(0).cursor_distance,
                  pick(plain, from_above, snap).hits.at(0).cursor_distance, 1e-6);
    }
  }
  EXPECT_GT(hit_count, 300);
}

TEST(ReversedWinding, EveryQueryCullsTheOtherSide) {
  MeshArrays mesh = squares_facing_down();
  mesh.reversed_winding = true;
  EXPECT_EQ(queries_that_find(scene_of(mesh), 0.5), 6);
  EXPECT_EQ(queries_that_find(scene_of(mesh, scaled_by({1, 1, -1})), 0.5), 0);
}

}  // namespace
}  // namespace hitscan::test
