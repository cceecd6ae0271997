// Floats only choose what to test exactly. These aim at the very limits of boxes, triangles and
// spheres, where a margin that is too small loses a hit.

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <map>
#include <set>

#include "core/limits.h"
#include "tests/core/answers.h"
#include "tests/core/sample_scenes.h"

namespace hitscan::test {
namespace {

/// Where a scene is, and how large its objects are.
struct Setting {
  Vec3 offset;
  double size;
};

class Margins : public testing::TestWithParam<Setting> {
 protected:
  ~Margins() override { hwy::SetSupportedTargetsForTest(0); }

  [[nodiscard]] static double size() { return GetParam().size; }

  /// A few clusters, so that the TLAS has coarse boxes and frames of their own.
  Vec3 somewhere() {
    const double far = random.one_of({0, 0, 0, 3000, 10'000'000});
    return GetParam().offset + (Vec3(far, far / 3, 0) + random_vector(random, 6)) * size();
  }

  /// From near or very far, and often along an axis, where it grazes a box too.
  Vec3 random_way() {
    const Vec3 way = random.one_in(2) ? grid_vector(random, 1) : random_vector(random);
    return (way == Vec3(0) ? Vec3(0, 1, 0) : way) *
           std::min(size() * random.one_of({2.0, 64.0, 0x1p20, 0x1p44}), 0x1p96);
  }

  /// Holds all hits, the nearest and any hit to the oracle, on every instruction set.
  void expect_true_hits(const Edit& edit, const std::vector<OracleRay>& rays) {
    const Scene scene = Scene().edited(edit);
    const MeshArrays none;
    const MeshArrays& mesh = edit.put_meshes.empty() ? none : edit.put_meshes[0].mesh->arrays();
    using Named = std::multiset<std::pair<std::string, std::uint32_t>>;
    std::vector<Named> truths;
    std::vector<Ray> sent;
    for (const OracleRay& ray : rays) {
      sent.push_back(ray.is_segment ? Ray::between(ray.origin, ray.second)
                                    : Ray::along(ray.origin, ray.second));
      Named& truth = truths.emplace_back();
      for (const Object& object : edit.put_objects) {
        for (const TrueHit& hit : true_hits(object, mesh, ray))
          truth.emplace(object.id, hit.face.value_or(0));
      }
    }
    EXPECT_LT(std::ranges::count(truths, Named()), 2 * rays.size() / 3);

    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      Answers firsts(0);
      for (std::size_t i = 0; i < sent.size(); ++i) {
        const std::vector<Hit> hits = cast(scene, sent[i], {}, limits::hits);
        Named found;
        for (const Hit& hit : hits)
          found.emplace(hit.object->id(), hit.on_mesh ? hit.on_mesh->face : 0);
        ASSERT_EQ(found, truths[i]) << "ray " << i << " on " << hwy::TargetName(target);
        firsts.add(hits);
      }
      Answers batch(sent.size());
      cast_batch(scene, RayBatch::of(sent), {}, batch.columns());
      EXPECT_TRUE(batch == firsts) << hwy::TargetName(target);
      cast_batch(scene, RayBatch::of(sent, /*any_hit=*/true), {}, batch.columns());
      EXPECT_EQ(batch.hit_count(), firsts.hit_count()) << hwy::TargetName(target);
    }
  }

  /// Through a point, or a segment that ends or starts there.
  OracleRay ray_through(const Vec3& point, const Vec3& way) {
    if (random.one_in(2)) return {point - way, way};
    return random.one_in(4) ? OracleRay{point, point + way, true}
                            : OracleRay{point - way, point, true};
  }

  Random random{97};
};

TEST_P(Margins, KeepRaysAtTheVerticesEdgesAndSeamsOfInstances) {
  // With its vertices far from its own origin, and two of them strays.
  const Vec3 center = Vec3(1024, 0, -512) * size();
  MeshArrays mesh = lumpy_ball(random, 1, center, size());
  mesh.positions[0] += 4096 * size();
  mesh.positions[4] -= 64 * size();
  Edit edit{.put_meshes = {named_mesh("mesh", mesh)}};
  for (int i = 0; i < 10; ++i) {
    const Matrix3 linear = i < 4 ? Matrix3(1) : i < 7 ? grid_linear(random) : random_linear(random);
    edit.put_objects.push_back(
        {std::to_string(i), MeshId{"mesh"}, {linear, somewhere() - linear * center}});
  }
  // The same mesh twice over shares every edge.
  edit.put_objects.push_back(edit.put_objects[0]);
  edit.put_objects.back().id = "twin";

  std::vector<OracleRay> rays;
  while (rays.size() < 80) {
    const auto& [linear, translation] = edit.put_objects[random.integer(0, 9)].world_from_local;
    const int corner = 3 * random.integer(0, static_cast<int>(mesh.indices.size()) / 3 - 1);
    const Vec3 a = vertex_of(mesh, mesh.indices[corner]);
    const Vec3 b = vertex_of(mesh, mesh.indices[corner + 1]);
    const Vec3 local = a + (b - a) * random.one_of({0.0, 0.0, 1.0, 0.5});
    rays.push_back(ray_through(linear * local + translation, random_way()));
  }
  expect_true_hits(edit, rays);
}

TEST_P(Margins, KeepRaysAtTheEdgesOfSubtreesWithFramesOfTheirOwn) {
  const MeshArrays mesh = fan_and_far_ball(random, 2000, size() / 4);
  const Matrix3 linear = random_linear(random);
  const Edit edit{.put_meshes = {named_mesh("mesh", mesh)},
                  .put_objects = {{"moved", MeshId{"mesh"}, moved_by(somewhere())},
                                  {"turned", MeshId{"mesh"}, {linear, somewhere()}}}};
  std::vector<OracleRay> rays;
  while (rays.size() < 12) {
    const Affine& placed = edit.put_objects[random.integer(0, 1)].world_from_local;
    const int corner = 3 * random.integer(0, static_cast<int>(mesh.indices.size()) / 3 - 1) + 1;
    const Vec3 a = vertex_of(mesh, mesh.indices[corner]);
    const Vec3 b = vertex_of(mesh, mesh.indices[corner - 1]);
    const Vec3 local = a + (b - a) * random.one_of({0.0, 0.25, 0.5});
    const Vec3 way = random_way();
    rays.push_back({placed.linear * local + placed.translation - way, way});
  }
  expect_true_hits(edit, rays);
}

TEST_P(Margins, KeepRaysAtTheTangentsOfSpheres) {
  Edit edit;
  for (int i = 0; i < 60; ++i) {
    const Vec3 center = somewhere();
    const Sphere sphere{i % 2 == 0 ? center : Vec3(0),
                        size() * random.one_of({1.0, 0.25, 0x1p-12})};
    edit.put_objects.push_back({std::to_string(i), sphere, moved_by(center - sphere.center)});
  }
  std::vector<OracleRay> rays;
  while (rays.size() < 200) {
    const Object& object = edit.put_objects[random.integer(0, 59)];
    const auto [center, radius] = std::get<Sphere>(object.shape);
    const Vec3 way = random_way();
    const Vec3 spoke = direction_of(glm::cross(direction_of(way), random_way() / size()));
    const double inward = random.one_of({0.0, 0x1p-40, 0x1p-24, 0x1p-10, -0x1p-30});
    rays.push_back(ray_through(
        center + object.world_from_local.translation + spoke * (radius * (1 - inward)), way));
  }
  expect_true_hits(edit, rays);
}

INSTANTIATE_TEST_SUITE_P(AtEveryScale, Margins,
                         testing::Values(Setting{Vec3(0), 1}, Setting{on_earth, 0x1p-7},
                                         Setting{Vec3(0), 0x1p-100},
                                         Setting{Vec3(-1e28, 0, 1e27), 0x1p70}));

}  // namespace
}  // namespace hitscan::test
