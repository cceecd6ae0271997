#include <gmock/gmock.h>

#include <glm/ext/matrix_clip_space.hpp>

#include "core/queries/pick/pick.h"
#include "core/queries/render/render.h"
#include "tests/core/answers.h"
#include "tests/core/queries/volume_oracle.h"

namespace hitscan::test {
namespace {

/// Keeps z <= 1.
const Filter cut_open{.clip_planes = {{{0, 0, -1}, 1}}, .capped_planes = 1};

/// Looks down z from 10, with ten pixels to a unit, and the origin at 50, 50.
const Camera from_above{{{Matrix3(1), {0, 0, -10}},
                         glm::orthoRH_NO(-5.0, 5.0, -5.0, 5.0, 1.0, 20.0),
                         {0, 0, 100, 100},
                         ClipSpace::opengl}};

Scene wall_on_floor() {
  return Scene().edited({.put_objects = {{"floor", Box{{-4, -4, -1}, {4, 4, 0}}},
                                         {"post", Cylinder{{3, 3, 0}, {3, 3, 3}, 0.5}},
                                         {"wall", Box{{-2, -1, 0}, {2, 1, 3}}}}});
}

TEST(Caps, AreHitWhereAVoxelLiesOnBothSidesOfTheCut) {
  Random random(1);
  int cap_count = 0;
  for (int trial = 0; trial < 60; ++trial) {
    const Voxels voxels = Voxels::random(random, 2);
    const Vec3 origin = random.one_of({Vec3(0), grid_on_earth});
    const Scene scene = scene_of(voxels.mesh(random), moved_by(origin));
    const double level = random.integer(-2, 4) * 0.5;
    const Filter filter{.clip_planes = {{{0, 0, -1}, origin.z + level}}, .capped_planes = 1};
    for (int i = 0; i < 30; ++i) {
      const Vec3 at{Vec2(grid_vector(random, 5)) * 0.5, level};
      const Vec3 way{Vec2(grid_vector(random, 1)), -1};
      const std::vector<Hit> hits = all_hits(scene, origin + at - way * 8.0, way, filter);
      const bool is_cap = !hits.empty() && hits[0].on_cap;
      const int octants = voxels.octants_at(at);
      // On the cut's outline, the object's own face may be what is hit.
      if (octants % 8 == 0) {
        ASSERT_EQ(is_cap, octants == 8) << trial << ' ' << i;
      }
      if (!is_cap) continue;
      ASSERT_EQ(hits[0].position, origin + at);
      ASSERT_EQ(hits[0].normal, Vec3(0, 0, 1));
      ASSERT_TRUE(hits.size() == 1 || hits[1].position != hits[0].position);
      ++cap_count;
    }
  }
  EXPECT_GT(cap_count, 200);
}

TEST(Caps, AClickOnACutWallGivesTheWall) {
  const Scene scene = wall_on_floor();
  const Hit hit = pick(scene, from_above, {{50, 50}}, cut_open).hits.at(0);
  EXPECT_EQ(hit.object->id(), "wall");
  EXPECT_TRUE(hit.on_cap && hit.front_face);
  EXPECT_EQ(hit.position, Vec3(0, 0, 1));
  EXPECT_EQ(pick(scene, from_above, {{50, 50}}, {.clip_planes = cut_open.clip_planes})
                .hits.at(0)
                .position.z,
            0);
}

TEST(Caps, PicturesAndBatchesAgreeWithPicks) {
  const Scene scene = wall_on_floor();
  Answers picture(std::size_t{100} * 100);
  Picture{scene, from_above, cut_open}.render(0, picture.columns());
  Answers picks(0);
  std::vector<Ray> rays;
  for (int pixel = 0; pixel < 100 * 100; ++pixel) {
    const int row = pixel / 100;
    const PickResult result = pick(scene, from_above, {{pixel % 100 + 0.5, row + 0.5}}, cut_open);
    picks.add(result.hits);
    rays.push_back(result.ray);
  }
  Answers batch(rays.size());
  cast_batch(scene, RayBatch::of(rays), cut_open, batch.columns());
  EXPECT_TRUE(picture == picks);
  EXPECT_TRUE(batch == picks);
  EXPECT_EQ(std::ranges::count(picture.distances, 8), 40 * 20 + 80);
}

TEST(Caps, HaveCornersAndEdgesToSnapToAndHideWhatIsBelow) {
  const Scene scene = wall_on_floor();
  const auto snap = [&](Vec2 cursor, Snap kind) {
    return pick(scene, from_above, {cursor, 1, 0, {{kind}, 4}}, cut_open).hits.at(0);
  };
  const Hit corner = snap({68, 42}, Snap::vertex);
  EXPECT_EQ(corner.snapped_to, Snap::vertex);
  EXPECT_LT(glm::distance(corner.position, Vec3(2, 1, 1)), 1e-12);
  const Hit edge = snap({55, 42}, Snap::edge);
  EXPECT_EQ(edge.snapped_to, Snap::edge);
  EXPECT_LT(glm::distance(edge.position, Vec3(0.5, 1, 1)), 1e-12);
  EXPECT_LT(glm::distance(snap({83, 20}, Snap::edge).position, Vec3(3.5, 3, 1)), 1e-3);
}

}  // namespace
}  // namespace hitscan::test
