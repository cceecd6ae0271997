#include "core/queries/section/section.h"

#include <gmock/gmock.h>

#include <numbers>

#include "tests/core/queries/volume_oracle.h"

namespace hitscan::test {
namespace {

using Outlines = std::vector<SectionOutline>;

Outlines outlines_of(const Scene& scene, const Plane& plane, const Filter& filter = {},
                     double chord_error = 0) {
  Outlines found;
  section(scene, plane, filter, chord_error,
          [&](const Instance&, const SectionOutline& outline) { found.push_back(outline); });
  return found;
}

/// Holes count against it. NaN if an outline is open.
double area_of(const Outlines& outlines, const Plane& plane) {
  Vec3 twice(0);
  for (const auto& [points, is_closed] : outlines) {
    if (!is_closed) return NAN;
    for (std::size_t i = 2; i < points.size(); ++i) {
      twice += glm::cross(points[i - 1] - points[0], points[i] - points[0]);
    }
  }
  return glm::dot(twice, glm::normalize(plane.normal)) / 2;
}

/// A face in the plane counts once, whichever side is filled.
double true_area(const Voxels& voxels, const Plane& plane) {
  const int axis = dominant_axis(plane.normal);
  const int u = (axis + 1) % 3;
  const int v = (axis + 2) % 3;
  // The grid and the plane's cuts through it part each square into sixteenths at most.
  constexpr int steps = 4;
  int count = 0;
  for (int i = -4 * steps; i < 4 * steps; ++i) {
    for (int j = -4 * steps; j < 4 * steps; ++j) {
      for (const Vec2 within : {Vec2(0.5, 0.125), {0.875, 0.5}, {0.5, 0.875}, {0.125, 0.5}}) {
        Vec3 point(0);
        point[u] = (i + within.x) / steps;
        point[v] = (j + within.y) / steps;
        point[axis] = -(glm::dot(plane.normal, point) + plane.offset) / plane.normal[axis];
        count += voxels.octants_at(point) > 0 ? 1 : 0;
      }
    }
  }
  return count / (4.0 * steps * steps) * glm::length(plane.normal);
}

TEST(Section, OfAClosedMeshIsClosedAndHasItsAreaAlsoThroughVerticesAndAlongFaces) {
  Random random(1);
  int hole_count = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const Voxels voxels = Voxels::random(random, 2);
    const Vec3 normal = random.one_in(2) ? Matrix3(1)[trial % 3] : grid_vector(random, 1);
    if (normal == Vec3(0)) continue;
    const Plane plane{normal, random.integer(-3, 3) * 0.5};
    const Vec3 origin = random.one_of({Vec3(0), grid_on_earth});
    const Outlines outlines = outlines_of(scene_of(voxels.mesh(random), moved_by(origin)),
                                          {normal, plane.offset - glm::dot(normal, origin)});
    ASSERT_NEAR(area_of(outlines, plane), true_area(voxels, plane), 1e-7) << trial;
    for (const SectionOutline& outline : outlines) {
      hole_count += area_of({outline}, plane) < 0 ? 1 : 0;
      for (const Vec3& point : outline.points) {
        ASSERT_LT(voxels.distance_to_surface(point - origin), 1e-8);
        ASSERT_NEAR(glm::dot(normal, point - origin), -plane.offset, 1e-8);
      }
    }
  }
  EXPECT_GT(hole_count, 10);
}

TEST(Section, OfALumpyBallIsClosedAtEachOfItsVertices) {
  Random random(2);
  const MeshArrays ball = lumpy_ball(random, 3);
  const Scene scene = scene_of(ball, scaled_by({-1, 1, 1}));
  for (std::size_t vertex = 0; vertex < ball.vertex_count(); ++vertex) {
    const Plane plane{{0, 0, 1}, -vertex_of(ball, vertex).z};
    ASSERT_GE(area_of(outlines_of(scene, plane), plane), 0) << vertex;
  }
}

TEST(Section, OfABoxHasJustItsCorners) {
  const Scene scene = scene_of({"box", Box{Vec3(0), {3, 2, 1}}});
  for (const double z : {0.0, 0.3, 1.0}) {
    const Outlines outlines = outlines_of(scene, {{0, 0, 2}, -2 * z});
    ASSERT_EQ(outlines.size(), 1);
    EXPECT_THAT(outlines[0].points, testing::UnorderedElementsAre(Vec3(0, 0, z), Vec3(3, 0, z),
                                                                  Vec3(3, 2, z), Vec3(0, 2, z)));
    EXPECT_EQ(area_of(outlines, {{0, 0, 1}, 0}), 6);
  }
}

TEST(Section, OfARoundShapeIsWithinTheChordError) {
  const auto area = [](const Object& object, const Plane& plane) {
    return area_of(outlines_of(scene_of(object), plane, {}, 1e-6), plane);
  };
  const double pi = std::numbers::pi;
  const Cylinder can{{0, 0, 0}, {0, 0, 4}, 1};
  EXPECT_NEAR(area({"a", Sphere{Vec3(0), 5}}, {{0, 0, 1}, -3}), 16 * pi, 3e-5);
  EXPECT_NEAR(
      area({"a", Sphere{Vec3(0), 1}, scaled_by({2, 3, 1}, on_earth)}, {{0, 0, -1}, on_earth.z}),
      6 * pi, 2e-5);
  EXPECT_NEAR(area({"a", can}, {{0, 1, 1}, -2}), pi * std::numbers::sqrt2, 1e-5);
  EXPECT_NEAR(area({"a", can}, {{1, 0, 0}, 0}), 8, 1e-9);
  EXPECT_NEAR(area({"a", can}, {{0, 0, 1}, 0}), pi, 1e-5);
  EXPECT_NEAR(area({"a", can}, {{0, 0, 1}, -4}), pi, 1e-5);
  EXPECT_NEAR(area({"a", Capsule{can.start, can.end, 1}}, {{1, 0, 0}, 0}), 8 + pi, 1e-5);
  EXPECT_THAT(outlines_of(scene_of({"a", Sphere{Vec3(0), 5}}), {{0, 0, 1}, -5}),
              testing::IsEmpty());
}

TEST(Section, IsOpenForAnOpenMeshAndWhereAPlaneWithoutACapClipsIt) {
  const Plane plane{{0, 0, 1}, -0.5};
  const Outlines of_sheet =
      outlines_of(scene_of({{0, 0, 0, 4, 0, 0, 4, 0, 1, 0, 0, 1}, {0, 1, 2, 0, 2, 3}, {}}), plane);
  ASSERT_EQ(of_sheet.size(), 1);
  EXPECT_FALSE(of_sheet[0].is_closed);
  EXPECT_THAT(of_sheet[0].points, testing::UnorderedElementsAre(Vec3(0, 0, 0.5), Vec3(4, 0, 0.5)));

  const Scene scene = scene_of({"box", Box{Vec3(0), {3, 2, 1}}});
  Filter left{.clip_planes = {{{-1, 0, 0}, 1}}};
  EXPECT_TRUE(std::isnan(area_of(outlines_of(scene, plane, left), plane)));
  left.capped_planes = 1;
  EXPECT_DOUBLE_EQ(area_of(outlines_of(scene, plane, left), plane), 2);
}

TEST(Section, IsCappedOnlyWhereTheObjectIsSolid) {
  Voxels ring = Voxels::of({Vec3(0), {3, 3, 1}});
  ring.cells.erase({1, 1, 0});
  Random random(3);
  const Scene scene = scene_of(ring.mesh(random));
  const Plane plane{{0, 0, 1}, -0.5};
  Filter filter{.clip_planes = {{{0, 1, 0}, -1.5}}, .capped_planes = 1};
  const Outlines half = outlines_of(scene, plane, filter);
  ASSERT_EQ(half.size(), 1);
  EXPECT_EQ(half[0].points.size(), 8);
  EXPECT_DOUBLE_EQ(area_of(half, plane), 4);

  filter.clip_planes.push_back({{0, -1, 0}, 1.75});
  filter.capped_planes = 2;
  const Outlines arms = outlines_of(scene, plane, filter);
  EXPECT_EQ(arms.size(), 2);
  EXPECT_DOUBLE_EQ(area_of(arms, plane), 0.5);
}

}  // namespace
}  // namespace hitscan::test
