#include "core/queries/overlap/overlap.h"

#include <gmock/gmock.h>

#include "tests/core/queries/volume_oracle.h"

namespace hitscan::test {
namespace {

bool overlaps(const Scene& scene, const Solid& solid, const Affine& map = {},
              const Filter& filter = {}) {
  return !objects_overlapping(scene, Volume(solid, map), filter).empty();
}

TEST(Overlaps, OfBoxesAndVoxelsOnAGridCountATouch) {
  Random random(1);
  int count = 0;
  for (int trial = 0; trial < 100; ++trial) {
    const Voxels voxels = Voxels::random(random, 2);
    const Affine map{grid_linear(random), random.one_of({Vec3(0), grid_on_earth})};
    const Scene scene = scene_of(voxels.mesh(random), map);
    for (int i = 0; i < 10; ++i) {
      const Vec3 low = grid_vector(random, 7) * 0.5;
      const Vec3 high = low + glm::abs(grid_vector(random, 4)) * 0.5;
      const bool truth = std::ranges::any_of(voxels.cells, [&](const Voxels::Cell& cell) {
        const Vec3 corner(cell[0], cell[1], cell[2]);
        return largest(glm::max(corner - high, low - corner - 1.0)) <= 0;
      });
      ASSERT_EQ(overlaps(scene, Box{low, high}, map), truth) << trial << ' ' << i;
      count += truth ? 1 : 0;
    }
  }
  EXPECT_THAT(count, testing::AllOf(testing::Gt(200), testing::Lt(800)));
}

TEST(Overlaps, OfCapsulesAgreeWithTheDistanceFromTheirAxes) {
  Random random(2);
  int count = 0;
  for (int trial = 0; trial < 40; ++trial) {
    const Voxels voxels = Voxels::random(random, 2);
    const MeshArrays mesh = voxels.mesh(random);
    const Affine map{random_rotation(random), random.one_of({Vec3(0), on_earth})};
    const Scene scene = scene_of(mesh, map);
    for (int i = 0; i < 10; ++i) {
      const Vec3 start = random_vector(random, 3);
      const Vec3 end = start + random_vector(random);
      const double gap = distance_between({{start, end, end}}, triangles_of(mesh));
      const bool is_inside = voxels.octants_at(start) == 8;
      ASSERT_TRUE(overlaps(scene, Capsule{start, end, gap + 1e-6}, map));
      if (gap < 1e-6) continue;
      ASSERT_EQ(overlaps(scene, Capsule{start, end, gap - 1e-6}, map), is_inside);
      count += is_inside ? 1 : 0;
    }
  }
  EXPECT_GT(count, 10);
}

TEST(Overlaps, IncludeWhatTheVolumeHoldsAndWhatHoldsIt) {
  for (const Object& object : {Object{"a", Sphere{Vec3(0), 1}}, Object{"a", Box{Vec3(-1), Vec3(1)}},
                               Object{"a", Cylinder{{0, -1, 0}, {0, 1, 0}, 1}},
                               Object{"a", Capsule{Vec3(0), {0, 1, 0}, 1}}}) {
    const Scene scene = scene_of(object);
    EXPECT_TRUE(overlaps(scene, Sphere{Vec3(0), 9}));
    EXPECT_TRUE(overlaps(scene, Sphere{Vec3(0), 0}));
    EXPECT_TRUE(overlaps(scene, Sphere{{2, 0, 0}, 1}));
    EXPECT_FALSE(overlaps(scene, Sphere{{2, 0, 0}, 0.999999}));
    const Filter left{.clip_planes = {{{-1, 0, 0}, 0}}};
    EXPECT_FALSE(overlaps(scene, Sphere{{1, 0, 0}, 0.5}, {}, left));
    EXPECT_TRUE(overlaps(scene, Sphere{{0.1, 0, 0}, 0.2}, {}, left));
    EXPECT_TRUE(overlaps(scene, Sphere{{-1, 0, 0}, 0.5}, {}, left));
  }
  const Scene cloud = scene_of({{0, 0, 0, 5, 0, 0}, {}, {}, Topology::points});
  EXPECT_TRUE(overlaps(cloud, Sphere{{5, 1, 0}, 1}));
  EXPECT_FALSE(overlaps(cloud, Sphere{{2.5, 0, 0}, 2}));
}

}  // namespace
}  // namespace hitscan::test
