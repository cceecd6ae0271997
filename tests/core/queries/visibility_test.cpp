#include <gtest/gtest.h>

#include <array>
#include <cstdio>

#include <glm/gtc/matrix_transform.hpp>

#include "core/queries/pick/pick.h"
#include "core/queries/select/area.h"
#include "tests/core/sample_scenes.h"

namespace hitscan::test {
namespace {

/// Looks at `target` from along `toward`, and draws it at (400, 400) and about 100 times its size.
Camera distant_view(Random& random, const Vec3& target, const Vec3& toward) {
  const bool is_orthographic = random.one_in(2);
  const double distance = is_orthographic ? 10 : random.one_of({10.0, 2e3, 1e6});
  const double near = -random.one_of({0.0, 1e3, 1e6});
  const glm::dmat4 view = glm::lookAt(target + toward * distance, target, Vec3(0.1, 1, 0));
  return Camera({{Matrix3(view), Vec3(view[3])},
                 is_orthographic ? glm::ortho(-4.0, 4.0, -4.0, 4.0, near, 1e6)
                                 : glm::perspective(8 / distance, 1.0, 1.0, 1e7),
                 {0, 0, 800, 800},
                 ClipSpace::opengl});
}

/// How many of a snap to a vertex, a snap to an edge, a radius and an area find the object "mark".
int ways_to_see_the_mark(const Scene& scene, const Camera& camera) {
  const Vec2 cursor(402, 401);
  int ways = 0;
  for (const PickQuery& request :
       {PickQuery{cursor, 1, 0, {{Snap::vertex}, 8}}, PickQuery{cursor, 1, 0, {{Snap::edge}, 8}},
        PickQuery{cursor, 1, 8}}) {
    const std::vector<Hit> hits = pick(scene, camera, request).hits;
    ways += !hits.empty() && hits[0].object->id() == "mark" ? 1 : 0;
  }
  for (const Instance* object :
       objects_in(scene, camera, {.outline = {cursor - 9.0, cursor + 9.0}, .visible_only = true})) {
    ways += object->id() == "mark" ? 1 : 0;
  }
  return ways;
}

using Rounding = double (*)(double);
double as_double(double x) { return x; }
double as_float(double x) { return static_cast<float>(x); }
double as_printed(const char* format, double x) {
  std::array<char, 64> text{};
  std::snprintf(text.data(), text.size(), format, x);
  return std::stod(text.data());
}

MeshArrays mesh_through(std::initializer_list<Vec3> points, Topology topology,
                        Rounding round = as_double) {
  MeshArrays mesh{.positions = {}, .indices = {}, .face_sizes = {}, .topology = topology};
  for (const Vec3& point : points) {
    for (const double x : {point.x, point.y, point.z}) {
      mesh.positions.push_back(round(x));
    }
  }
  return mesh;
}

/// A sheet through `center`, and a line that starts `gap` behind it there.
Scene sheet_and_mark(const Vec3& center, const Vec3& normal, double gap,
                     Rounding of_sheet = as_double, Rounding of_mark = as_double) {
  const Vec3 u = glm::normalize(glm::cross(normal, Vec3(0, 1, 0)));
  const Vec3 v = glm::cross(normal, u);
  const Vec3 start = center - normal * gap;
  const MeshArrays sheet =
      mesh_through({center - 9.0 * (u + v), center + 9.0 * (u - v), center + 9.0 * v},
                   Topology::faces, of_sheet);
  const MeshArrays mark = mesh_through({start, start + u + v}, Topology::lines, of_mark);
  return Scene().edited({.put_meshes = {named_mesh("sheet", sheet), named_mesh("mark", mark)},
                         .put_objects = {{"sheet", MeshId{"sheet"}}, {"mark", MeshId{"mark"}}}});
}

TEST(Visibility, ACornerAMillimetreBehindASheetIsHiddenFromTwoKilometres) {
  const Scene scene = Scene().edited(
      {.put_meshes = {named_mesh("sheet",
                                 {{-50, -50, 0, 50, -50, 0, 50, 50, 0, -50, 50, 0}, {}, {4}}),
                      named_mesh("stud",
                                 {{0.01, 0, -0.001, 20, 0, -0.001, 20, 20, -0.001}, {}, {}})},
       .put_objects = {{"sheet", MeshId{"sheet"}}, {"mark", MeshId{"stud"}}}});
  const Camera camera({moved_by({0, 0, -2000}),
                       glm::perspective(glm::radians(1.0), 1.0, 1.0, 1e4),
                       {0, 0, 800, 800},
                       ClipSpace::opengl});
  EXPECT_EQ(ways_to_see_the_mark(scene, camera), 0);
}

TEST(Visibility, WhatIsJustBehindASheetIsHiddenAndWhatIsOnItShowsFromAnyDistance) {
  Random random(90);
  for (int trial = 0; trial < 200; ++trial) {
    const bool is_on_earth = random.one_in(3);
    const Vec3 center = random_vector(random, 5) + (is_on_earth ? on_earth : Vec3(0));
    const Vec3 normal =
        glm::normalize(Vec3(0, 0, 1) + random_vector(random, random.one_of({0.0, 0.5})));
    const Camera camera =
        distant_view(random, center, glm::normalize(normal + random_vector(random, 0.4)));
    const double gap = random.one_of({0.9, 1e-3, is_on_earth ? 1e-6 : 1e-11});
    ASSERT_EQ(ways_to_see_the_mark(sheet_and_mark(center, normal, gap), camera), 0) << trial;
    ASSERT_EQ(ways_to_see_the_mark(sheet_and_mark(center, normal, 0), camera), 4) << trial;
  }
}

TEST(Visibility, ALineShowsOnItsFaceHoweverAnExporterRoundsThem) {
  const std::array<Rounding, 6> roundings{as_double,
                                          as_float,
                                          [](double x) { return as_printed("%f", x); },
                                          [](double x) { return as_printed("%g", x); },
                                          [](double x) { return as_printed("%e", as_float(x)); },
                                          [](double x) { return as_printed("%f", as_float(x)); }};
  Random random(93);
  for (int trial = 0; trial < 400; ++trial) {
    const Vec3 center = random_vector(random, 5);
    const Vec3 normal = glm::normalize(Vec3(0, 0, 1) + random_vector(random, 0.5));
    const Camera camera =
        distant_view(random, center, glm::normalize(normal + random_vector(random, 0.4)));
    const Rounding of_sheet = roundings.at(random.integer(0, 5));
    const Rounding of_mark = roundings.at(random.integer(0, 5));
    const auto ways = [&](double gap) {
      return ways_to_see_the_mark(sheet_and_mark(center, normal, gap, of_sheet, of_mark), camera);
    };
    ASSERT_EQ(ways(0), 4) << trial;
    ASSERT_EQ(ways(of_sheet == as_float && of_mark == as_float ? 1e-4 : 3e-4), 0) << trial;
  }
}

TEST(Visibility, ALineShowsOnItsFaceWhenEachHasATransformInFloats) {
  Random random(94);
  const auto in_floats = [](const Affine& map) {
    return Affine{glm::mat3(map.linear), glm::vec3(map.translation)};
  };
  for (int trial = 0; trial < 100; ++trial) {
    const Vec3 center = random_vector(random, 100);
    const Matrix3 turn(glm::rotate(glm::dmat4(1), random.real(-1, 1), random_vector(random, 1)));
    const Scene scene = Scene().edited(
        {.put_meshes = {named_mesh("sheet", {{-9, -9, 0, 9, -9, 0, 0, 9, 0}, {}, {}}),
                        named_mesh("mark", {{-1, -1, 0, 0, 0, 0}, {}, {}, Topology::lines})},
         .put_objects = {
             {"sheet", MeshId{"sheet"}, in_floats({turn, center})},
             {"mark", MeshId{"mark"}, in_floats({turn, center + turn * Vec3(1, 1, 0)})}}});
    ASSERT_EQ(ways_to_see_the_mark(scene, distant_view(random, center, turn[2])), 4) << trial;
  }
}

TEST(Visibility, NumbersWrittenByHandAreTakenAsExact) {
  Random random(95);
  for (const auto& [sheet, mark] : {std::pair(0.0, -1e-9), {1, 0.999999}, {5, 4.99999}}) {
    const Scene scene = Scene().edited(
        {.put_meshes = {named_mesh("sheet", {{-9, -9, sheet, 9, -9, sheet, 0, 9, sheet}, {}, {}}),
                        named_mesh("mark", {{0, 0, mark, 1, 1, mark}, {}, {}, Topology::lines})},
         .put_objects = {{"sheet", MeshId{"sheet"}}, {"mark", MeshId{"mark"}}}});
    EXPECT_EQ(ways_to_see_the_mark(scene, distant_view(random, {0, 0, sheet}, {0, 0, 1})), 0);
  }
}

TEST(Visibility, WholeNumbersFarFromTheOriginAreNotTakenForRoundedFloats) {
  Random random(91);
  const Vec3 center(0, 0, 6378137);
  for (int trial = 0; trial < 10; ++trial) {
    EXPECT_EQ(ways_to_see_the_mark(sheet_and_mark(center, {0, 0, 1}, 0.5, as_float, as_float),
                                   distant_view(random, center, {0, 0, 1})),
              0);
  }
}

TEST(Visibility, OfTwoVerticesInLineTheNearerSnapsFromAFarNearPlane) {
  const Scene scene = scene_of(mesh_through({{0, 0, 0}, {0, 0, 0.001}}, Topology::points));
  for (const double tilt : {-1e-6, 1e-6}) {
    const Camera camera({{{1, 0, 0, 0, 1, tilt, 0, -tilt, 1}},
                         glm::ortho(-4.0, 4.0, -4.0, 4.0, -1e6, 1e6),
                         {0, 0, 800, 800},
                         ClipSpace::opengl});
    EXPECT_EQ(pick(scene, camera, {{402, 403}, 1, 0, {{Snap::vertex}, 8}}).hits.at(0).position.z,
              0.001);
  }
}

TEST(Visibility, AnAreaSamplesNoMorePixelsThanItsOutlineSpansWhereverTheViewportIs) {
  Random random(92);
  EXPECT_EQ((Area{{{33554431, 0}, {33554433, 100}}}).pixels_in({0x1p79, 0, 800, 600}).width, 2);
  const auto anywhere = [&] { return std::ldexp(random.real(-1, 1), random.integer(0, 90)); };
  for (int trial = 0; trial < 2000; ++trial) {
    const Vec2 corner(anywhere(), anywhere());
    const Vec2 opposite = corner + Vec2(random.real(0, 99), random.real(0, 99));
    const Viewport pixels = Area{{corner, opposite}}.pixels_in({anywhere(), anywhere(), 800, 600});
    ASSERT_LE(pixels.width, opposite.x - corner.x + 2);
    ASSERT_LE(pixels.height, opposite.y - corner.y + 2);
  }
}

}  // namespace
}  // namespace hitscan::test
