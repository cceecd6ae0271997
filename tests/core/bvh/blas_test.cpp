#include "core/bvh/nodes/blas.h"

#include <gtest/gtest.h>

#include <set>

#include "core/bvh/best_first_traversal.h"
#include "core/bvh/overlap_traversal.h"
#include "tests/core/sample_scenes.h"

namespace hitscan::test {
namespace {

/// The primitives that each traversal hands over for a small ball about a point of a mesh.
struct Neighbourhood {
  Neighbourhood(const Scene& scene, const Vec3& center, double radius) {
    const Filter filter;
    const QueryFrame query(center, std::nullopt, filter);
    const InstanceFrame frame(query, **scene.objects().find("mesh"));
    for_each_within(frame, radius * radius,
                    [&](const Primitive& primitive) { within.insert(primitive.number); });
    any_overlapping(
        frame,
        [&](const OrientedBox& box) {
          return std::ranges::all_of(
              std::array{box.half_sides[0], box.half_sides[1], box.half_sides[2]},
              [&](const Vec3& axis) {
                return box.heights_over({direction_of(axis), -radius}).low <= 0 &&
                       box.heights_over({direction_of(axis), radius}).high >= 0;
              });
        },
        [&](const Primitive& primitive) {
          overlapping.insert(primitive.number);
          return false;
        });
    for (std::uint32_t i = 0; i < frame.mesh()->arrays().primitive_count(); ++i) {
      if (glm::length(frame.polygon(frame.mesh()->primitive_at(i)).nearest().at) < radius) {
        truly.insert(i);
      }
    }
  }

  std::set<std::uint32_t> truly;
  std::set<std::uint32_t> within;
  std::set<std::uint32_t> overlapping;
};

TEST(Blas, CullsNearlyAllOfAFanOrOfAFarClusterAndLosesNothing) {
  Random random(44);
  const MeshArrays mesh = fan_and_far_ball(random, 20'000);
  for (const Matrix3& linear : {Matrix3(1), Matrix3(0, 2, 0, -2, 0, 0, 0, 0, 2)}) {
    const Scene scene = scene_of(mesh, {linear, on_earth});
    for (int trial = 0; trial < 20; ++trial) {
      const bool is_on_fan = trial % 2 == 0;
      const Vec3 vertex = vertex_of(
          mesh, random.integer(1, 200) * (is_on_fan ? 100 : 1) + (is_on_fan ? 0 : 20'000));
      const Neighbourhood found(scene, linear * (is_on_fan ? 0.8 * vertex : vertex) + on_earth,
                                1e-4);
      ASSERT_FALSE(found.truly.empty());
      for (const auto& visited : {found.within, found.overlapping}) {
        EXPECT_TRUE(std::ranges::includes(visited, found.truly));
        EXPECT_LT(visited.size(), is_on_fan ? 300 : 30);
      }
    }
  }
}

TEST(Blas, InRotatedFramesKeepsRaysAtTheRimFromAnyDistance) {
  Random random(47);
  const MeshArrays mesh = fan_and_far_ball(random, 2000);
  const Scene scene = scene_of(mesh);
  const Instance& instance = **scene.objects().find("mesh");
  int hit_count = 0;
  for (int trial = 0; trial < 1500; ++trial) {
    const int vertex = random.integer(2, 2000);
    const Vec3 way = random_vector(random, random.one_of({1.0, 0x1p20, 0x1p36}));
    const Ray ray = Ray::between(vertex_of(mesh, vertex) + way, vertex_of(mesh, vertex));
    const LocalRay local(ray, instance.transform());
    if (!crossing(instance.mesh()->triangle_at(vertex - 1), local)) continue;
    ++hit_count;
    ASSERT_FALSE(cast(scene, ray).empty()) << trial;
  }
  EXPECT_GT(hit_count, 1400);
}

TEST(Blas, OfAnOrdinaryMeshHasOneFrame) {
  Random random(45);
  EXPECT_TRUE(Mesh(lumpy_ball(random, 5, on_earth)).blas().has_one_frame());
}

}  // namespace
}  // namespace hitscan::test
