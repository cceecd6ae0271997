#include <gmock/gmock.h>

#include "core/queries/closest/closest.h"
#include "tests/core/answers.h"
#include "tests/core/queries/volume_oracle.h"

namespace hitscan::test {
namespace {

std::vector<double> signed_distances(const Scene& scene, const std::vector<Vec3>& points,
                                     const Filter& filter = {}) {
  const std::span numbers(&points[0].x, 3 * points.size());
  Answers answers(points.size());
  std::vector<double> positions(numbers.size());
  find_closest_points(scene, numbers, filter, answers.columns(), positions);
  negate_inside(scene, numbers, filter, answers.distances);
  return answers.distances;
}

TEST(SignedDistance, IsToTheNearestSurfaceAndNegativeInsideAnySolid) {
  Random random(1);
  int inside_count = 0;
  for (int trial = 0; trial < 30; ++trial) {
    const Vec3 origin = random.one_of({Vec3(0), grid_on_earth});
    const Voxels a = Voxels::random(random, 2);
    const Voxels b = Voxels::random(random, 2);
    const Scene scene = Scene().edited(
        {.put_meshes = {named_mesh("a", a.mesh(random)), named_mesh("b", b.mesh(random))},
         .put_objects = {{"a", MeshId{"a"}, moved_by(origin)},
                         {"b", MeshId{"b"}, moved_by(origin)}}});
    // A walk of short steps, in line with edges and vertices.
    std::vector<Vec3> points{origin};
    while (points.size() < 300) {
      points.push_back(
          glm::clamp(points.back() + grid_vector(random, 2) * 0.25, origin - 3.0, origin + 4.0));
    }
    const std::vector<double> found = signed_distances(scene, points);
    for (std::size_t i = 0; i < points.size(); ++i) {
      const Vec3 p = points[i] - origin;
      const double distance = std::min(a.distance_to_surface(p), b.distance_to_surface(p));
      const bool is_inside = distance > 0 && (a.octants_at(p) == 8 || b.octants_at(p) == 8);
      ASSERT_NEAR(found[i], is_inside ? -distance : distance, 1e-12) << trial << ' ' << i;
      inside_count += is_inside ? 1 : 0;
    }
  }
  EXPECT_GT(inside_count, 500);
}

TEST(SignedDistance, HoldsForEveryRoundShape) {
  for (const Object& object :
       {Object{"a", Sphere{Vec3(0), 1}}, Object{"a", Cylinder{{0, -2, 0}, {0, 2, 0}, 1}},
        Object{"a", Capsule{{0, -2, 0}, {0, 2, 0}, 1}}}) {
    EXPECT_THAT(signed_distances(scene_of(object), {{0.25, 0, 0}, {0, 0, 3}, Vec3(0)}),
                testing::ElementsAre(-0.75, 2, -1));
  }
}

TEST(SignedDistance, IsPositiveForAnOpenMeshAndMinusInfinityPastTheLimit) {
  Random random(2);
  MeshArrays cube = Voxels::of({Vec3(0), Vec3(4)}).mesh(random);
  EXPECT_EQ(signed_distances(scene_of(cube), {Vec3(2)}, {.max_distance = 1})[0], -infinity);
  cube.indices.resize(cube.indices.size() - 3);
  EXPECT_EQ(signed_distances(scene_of(cube), {Vec3(2)})[0], 2);
}

}  // namespace
}  // namespace hitscan::test
