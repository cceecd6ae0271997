#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "tests/core/sample_scenes.h"

namespace hitscan::test {
namespace {

/// Every vertex, and the midpoint of every edge.
std::vector<Vec3> weak_points(const MeshArrays& mesh) {
  std::vector<Vec3> points(mesh.vertex_count());
  for (std::size_t i = 0; i < points.size(); ++i) points[i] = vertex_of(mesh, i);
  for (std::size_t i = 0; i < mesh.indices.size(); ++i) {
    const std::uint32_t from = mesh.indices[i];
    const std::uint32_t to = mesh.indices[i % 3 == 2 ? i - 2 : i + 1];
    if (from < to) points.push_back((vertex_of(mesh, from) + vertex_of(mesh, to)) / 2.0);
  }
  return points;
}

Vec3 to_world(const Affine& map, const Vec3& point) { return map.linear * point + map.translation; }

struct Setting {
  const char* name;
  Vec3 center;
  double radius;
  bool is_transformed;
  Vec3 translation;
};

class ClosedMesh : public testing::TestWithParam<Setting> {
 protected:
  Random random{7};
  const Setting& setting = GetParam();
  const Affine placement{setting.is_transformed ? random_linear(random) : Matrix3(1),
                         setting.translation};
  const Vec3 inside = to_world(placement, setting.center);
};

INSTANTIATE_TEST_SUITE_P(
    , ClosedMesh,
    testing::Values(Setting{"NearTheOrigin", Vec3(0), 1, false, Vec3(0)},
                    Setting{"Sheared", Vec3(0.1), 1, true, {0.3, -2, 5}},
                    Setting{"MillimetreWithEarthCentredVertices", on_earth, 1e-3, false, Vec3(0)},
                    Setting{"MillimetrePlacedOnEarth", Vec3(0), 1e-3, true, on_earth},
                    Setting{"EarthCentredVerticesTransformed", on_earth, 1, true, -on_earth},
                    Setting{"Tiny", Vec3(0), 1e-170, true, Vec3(0)},
                    Setting{"Huge", Vec3(0), 1e25, true, Vec3(1e27)}),
    [](const auto& test) { return test.param.name; });

TEST_P(ClosedMesh, RayAimedAtAVertexOrEdgeFromInsideHitsExactlyOnce) {
  const MeshArrays ball = lumpy_ball(random, 3, setting.center, setting.radius);
  const Scene scene = scene_of(ball, placement);
  for (const Vec3& point : weak_points(ball)) {
    const std::vector<Hit> hits = all_hits(scene, inside, to_world(placement, point) - inside);
    ASSERT_EQ(hits.size(), 1) << spell_out(hits);
    ASSERT_FALSE(hits[0].front_face);
  }
}

TEST_P(ClosedMesh, RayAimedAtAVertexOrEdgeAgreesWithTheOracle) {
  const MeshArrays ball = lumpy_ball(random, 1, setting.center, setting.radius);
  const Scene scene = scene_of(ball, placement);
  std::size_t hit_count = 0;
  for (const Vec3& point : weak_points(ball)) {
    const Vec3 target = to_world(placement, point);
    for (const double range : {0.0, 3.0, 1e4}) {
      const Vec3 origin = inside + random_vector(random, range * setting.radius);
      ASSERT_TRUE(agrees_with_oracle(scene, {origin, target - origin}, hit_count));
      ASSERT_TRUE(agrees_with_oracle(scene, {origin, target, true}, hit_count));
    }
  }
  EXPECT_GT(hit_count, 300);
}

TEST(TriangleSoup, OnASmallGridAgreesWithTheOracleAtEveryScale) {
  Random random(11);
  std::size_t hit_count = 0;
  for (int round = 0; round < 150; ++round) {
    const double scale = random.one_of({1.0, 1.0, 0.1, 0x1p-565, 1e-170, 1e-20, 1e25});
    MeshArrays soup;
    for (int i = 0; i < 3 * 3 * 16; ++i) soup.positions.push_back(random.integer(-2, 2) * scale);
    const Affine placement{random.one_in(2) ? grid_linear(random) : Matrix3(1),
                           grid_vector(random, 1) * scale};
    const Scene scene = scene_of(soup, placement);
    for (int i = 0; i < 20; ++i) {
      OracleRay ray{to_world(placement, grid_vector(random, 3) * scale),
                    to_world(placement, grid_vector(random, 1) * scale), random.one_in(3),
                    random.one_in(3)};
      if (ray.second == ray.origin) continue;
      if (!ray.is_segment) ray.second -= ray.origin;
      if (random.one_in(3)) ray.clip_planes = {{1, 0, random.one_of({0.0, -1.0}), scale}};
      ASSERT_TRUE(agrees_with_oracle(scene, ray, hit_count)) << "scale " << scale;
    }
  }
  EXPECT_GT(hit_count, 3000);
}

TEST(TinyMesh, SeenFromTheCoordinateLimitAgreesWithTheOracle) {
  Random random(14);
  std::size_t hit_count = 0;
  for (const double size : {1e-170, 1e-225, 1e-250}) {
    for (const double shrink : {1.0, 0x1p-99}) {
      const MeshArrays ball = lumpy_ball(random, 1, Vec3(0), size);
      const Scene scene = scene_of(ball, scaled_by(Vec3(shrink)));
      for (std::size_t i = 0; i < 8; ++i) {
        const Vec3 target = vertex_of(ball, i) * shrink * random.one_of({1.0, 0.5});
        const Vec3 origin{target.x, target.y, 1e30};
        ASSERT_TRUE(agrees_with_oracle(scene, {origin, {0, 0, -1e30}}, hit_count));
        ASSERT_TRUE(agrees_with_oracle(scene, {origin, target, true}, hit_count));
      }
    }
  }
  EXPECT_GT(hit_count, 96);
}

TEST(TriangleSoup, UnderABadlyConditionedTransformAgreesWithTheOracle) {
  Random random(12);
  std::size_t hit_count = 0;
  for (int round = 0; round < 60; ++round) {
    const MeshArrays ball = lumpy_ball(random, 1);
    const Matrix3 squash = scaled_by({1, 1e3, random.one_of({1e-5, 1e-12, 1e-20})}).linear;
    const Affine placement{
        round % 2 == 0 ? random_linear(random) * squash : squash * random_linear(random),
        random_vector(random)};
    const Scene scene = scene_of(ball, placement);
    for (int i = 0; i < 10; ++i) {
      const Vec3 origin = random_vector(random, 1e3);
      const Vec3 target = to_world(placement, vertex_of(ball, i) * random.one_of({1.0, 0.5}));
      ASSERT_TRUE(agrees_with_oracle(scene, {origin, target - origin}, hit_count));
    }
  }
  EXPECT_GT(hit_count, 600);
}

TEST(TriangleSoup, GrazedOrMadeOfSliversAgreesWithTheOracle) {
  Random random(13);
  std::size_t hit_count = 0;
  for (int round = 0; round < 1500; ++round) {
    const Vec3 a = random_vector(random);
    const Vec3 b = random_vector(random);
    const double thinness = random.one_of({1.0, 1e-4, 1e-9, 1e-16});
    const Vec3 c = (a + b) / 2.0 + random_vector(random, thinness);
    const Scene scene = scene_of(MeshArrays{{a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z}, {}, {}});
    const double lift = random.one_of({1.0, 1e-4, 1e-9, 0.0});
    const Vec3 origin = a + (a - b) * 3.0 + (a - c) + random_vector(random, lift);
    ASSERT_TRUE(agrees_with_oracle(scene, {origin, (a + b + c) / 3.0 - origin}, hit_count));
  }
  EXPECT_GT(hit_count, 800);
}

/// Unit squares whose neighbours abut exactly, since the matrix has few bits.
TEST(PlacedTiles, RayAimedAtASeamHitsWhatTheOracleSaysAndNeverSlipsThrough) {
  Random random(14);
  const MeshArrays tile{{0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0}, {0, 1, 2, 0, 2, 3}, {}};
  for (const Vec3& place : {Vec3(0), glm::round(on_earth)}) {
    const Matrix3 m = {grid_vector(random, 999) / 1024.0, grid_vector(random, 999) / 1024.0,
                       grid_vector(random, 999) / 1024.0};
    Edit edit{.put_meshes = {named_mesh("tile", tile)}};
    for (int x = 0; x < 3; ++x) {
      for (int y = 0; y < 3; ++y) {
        edit.put_objects.push_back(
            {std::to_string(3 * x + y), MeshId{"tile"}, {m, place + m * Vec3(x, y, 0)}});
      }
    }
    const Scene scene = Scene().edited(edit);
    for (int i = 0; i < 1000; ++i) {
      Vec3 seam{random.integer(1, 2), random.one_in(4) ? 1 : random.real(0.1, 2.9), 0};
      if (random.one_in(2)) std::swap(seam.x, seam.y);
      const Vec3 origin = place + random_vector(random, 20);
      const Vec3 direction = place + m * seam - origin;

      std::set<std::string> expected;
      for (const Object& object : edit.put_objects) {
        if (!true_hits(object, tile, {origin, direction}).empty()) expected.insert(object.id);
      }
      std::set<std::string> found;
      for (const Hit& hit : all_hits(scene, origin, direction)) found.insert(hit.object->id());
      ASSERT_FALSE(found.empty());
      ASSERT_EQ(found, expected);
    }
  }
}

TEST(Hit, PositionFollowsFromItsVerticesAndBarycentrics) {
  Random random(15);
  const MeshArrays ball = lumpy_ball(random, 2);
  const Affine placement{random_linear(random), random_vector(random)};
  const Scene scene = scene_of(ball, placement);
  for (int i = 0; i < 200; ++i) {
    const Hit hit = all_hits(scene, placement.translation, random_vector(random)).at(0);
    const auto [face, vertices, vertex_count, u, v, texture_uv] = *hit.on_mesh;
    ASSERT_TRUE(std::ranges::equal(vertices, std::span(ball.indices).subspan(3UL * face, 3)));
    const Vec3 a = vertex_of(ball, vertices[0]);
    const Vec3 point =
        a + u * (vertex_of(ball, vertices[1]) - a) + v * (vertex_of(ball, vertices[2]) - a);
    ASSERT_LT(max_norm(point - hit.local_position), 1e-15);
    ASSERT_LT(max_norm(to_world(placement, point) - hit.position), 1e-14);
  }
}

}  // namespace
}  // namespace hitscan::test
