#include "core/queries/pick/pick.h"

#include <gmock/gmock.h>

#include <map>

#include "tests/core/queries/flat_oracle.h"

namespace hitscan::test {
namespace {

using testing::ElementsAre;

constexpr double reach = 20;

/// What rounding leaves of a position on the Earth, as drawn from the near plane.
constexpr double blur = 1e-4;

/// The distance from the cursor to the nearest of many points along some lines that show. With a
/// `stretch`, only those count from which the line goes on showing, outward, for so many units.
double nearest_shown(const std::vector<Flat>& lines, const World& world, const Viewer& viewer,
                     const Filter& filter, Vec2 cursor, double stretch) {
  double least = infinity;
  for (const Flat& line : lines) {
    if (viewer.cursor_distance(cursor, {line}) > std::min(least, reach)) continue;
    const double length = glm::distance(viewer.draw(line.front()), viewer.draw(line.back()));
    const int steps = static_cast<int>(std::min(8 * length, 4000.0));
    std::vector<Vec2> run;
    for (int i = 0; i <= steps; ++i) {
      const Vec3 point = glm::mix(line.front(), line.back(), i / std::max(1.0 * steps, 1.0));
      const Vec2 drawn = viewer.draw(point);
      if (glm::distance(drawn, cursor) > reach || !viewer.shows(world, point, filter, 1e-7)) {
        run.clear();
        continue;
      }
      run.push_back(drawn);
      if (line.size() > 1 && glm::distance(run.front(), drawn) < stretch) continue;
      for (const Vec2& shown : run) least = std::min(least, glm::distance(shown, cursor));
    }
  }
  return least;
}

void expect_to_show(const Hit& hit, const World& world, const Viewer& viewer, const Filter& filter,
                    Vec2 cursor) {
  const Model& model = world.models[std::stoi(hit.object->id())];
  const Vec3 position = viewer.position_of(hit);
  EXPECT_LE(distance_between(position, model.inner), model.thickness + 1e-8);
  EXPECT_NEAR(glm::distance(viewer.draw(position), cursor), hit.cursor_distance, blur);
  EXPECT_LE(hit.cursor_distance, reach + blur);
  for (const Plane& plane : filter.clip_planes) EXPECT_GT(plane.height_of(position), -1e-7);
  // It may be just where it comes into view, so a point beside it will do.
  bool shows = false;
  for (int i = 0; i < 27; ++i) {
    shows |= viewer.shows(world, position + Vec3(i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1) * 1e-5,
                          filter, 2e-3);
  }
  EXPECT_TRUE(shows) << hit.object->id();
}

TEST(PickRadius, FindsALoneObjectAtItsPointNearestTheCursorInEveryConvention) {
  Random random(85);
  const World world(random, 24);
  std::map<std::size_t, int> found_by_shape;
  for (const Convention& convention : every_convention()) {
    const Viewer viewer(random, convention);
    Filter filter = random_section(random);
    const Vec2 cursor = viewer.random_cursor(random, world);
    for (const Model& model : world.models) {
      filter.only = ObjectSet{.ids = {model.object.id}};
      const std::vector<Hit> hits =
          pick(viewer.scene_of(world), viewer.camera(), {cursor, 1, 150}, viewer.moved(filter))
              .hits;
      if (!hits.empty() && hits[0].cursor_distance == 0) continue;
      const auto gap_to = [&](const std::vector<Flat>& flats) {
        return std::min(viewer.cursor_distance(cursor, viewer.in_depth(viewer.kept(flats, filter))),
                        150.0);
      };
      const double inner = gap_to(model.inner);
      const double outer = model.outer.empty() ? inner : gap_to(model.outer);
      const double gap = hits.empty() ? 150 : hits[0].cursor_distance;
      // Culling cuts flats along their sides, which is not quite where it cuts a round solid.
      const double slack = blur + (filter.sides == Sides::front ? 10 : 1) * std::abs(inner - outer);
      if (filter.sides == Sides::both || model.outer.empty() || filter.clip_planes.empty()) {
        ASSERT_NEAR(gap, (inner + outer) / 2, slack) << model.object.id;
      }
      found_by_shape[model.object.shape.index()] += static_cast<int>(hits.size());
    }
  }
  for (std::size_t shape = 0; shape < 5; ++shape) EXPECT_GT(found_by_shape[shape], 20) << shape;
}

TEST(PickRadius, FindsAllThatShowsAndNothingHiddenInEveryConvention) {
  Random random(86);
  const World world(random, 80);
  int off_ray_count = 0;
  for (const Convention& convention : every_convention()) {
    const Viewer viewer(random, convention);
    const Filter filter = random_section(random);
    const Vec2 cursor = viewer.random_cursor(random, world);
    const Scene& scene = viewer.scene_of(world);
    const Camera camera = viewer.camera();
    const Filter moved = viewer.moved(filter);
    const std::vector<Hit> hits = pick(scene, camera, {cursor, 1000, reach}, moved).hits;
    ASSERT_EQ(
        spell_out(pick(scene, camera, {cursor, 2, reach}, moved).hits),
        spell_out({hits.begin(), hits.begin() + std::min<std::ptrdiff_t>(std::ssize(hits), 2)}));

    std::map<std::string, double> gaps;
    std::vector<Hit> on_ray;
    std::vector<std::pair<Topology, double>> order;
    for (const Hit& hit : hits) {
      order.emplace_back(world.models[std::stoi(hit.object->id())].topology, hit.cursor_distance);
      const bool is_new = gaps.try_emplace(hit.object->id(), hit.cursor_distance).second;
      if (hit.cursor_distance == 0) {
        on_ray.push_back(hit);
        continue;
      }
      ASSERT_TRUE(is_new);
      expect_to_show(hit, world, viewer, filter, cursor);
      ++off_ray_count;
    }
    ASSERT_TRUE(std::ranges::is_sorted(order));
    ASSERT_EQ(spell_out(on_ray),
              spell_out(cast(scene, camera.ray_through(cursor.x, cursor.y), moved, 1000)));

    const auto gap_of = [&](const std::string& id) {
      return gaps.contains(id) ? gaps[id] : infinity;
    };
    for (const Model& model : world.models) {
      if (model.topology == Topology::faces) continue;
      const auto lines = viewer.in_depth(viewer.kept(model.inner, filter));
      ASSERT_LE(gap_of(model.object.id),
                nearest_shown(lines, world, viewer, filter, cursor, 1.1) + blur);
    }
    for (int i = 0; i < 11 * 11; ++i) {
      const Vec2 offset = Vec2(i % 11 - 5, i / 11 - 5) * 2.0;
      const Vec2 sample = cursor + offset;
      for (const Hit& hit : cast(scene, camera.ray_through(sample.x, sample.y), moved)) {
        ASSERT_LE(gap_of(hit.object->id()), glm::length(offset) + blur) << hit.object->id();
      }
    }
  }
  EXPECT_GT(off_ray_count, 200);
}

/// The edges of some flats, or their ends. A surface is closed.
std::vector<Flat> snap_targets(const Model& model, const Viewer& viewer, const Filter& filter,
                               Snap kind, std::optional<double> crease_angle) {
  const auto normal = [](const Flat& f) {
    return glm::normalize(glm::cross(f[1] - f[0], f[2] - f[0]));
  };
  std::vector<Flat> targets;
  for (const Flat& flat : viewer.kept(model.inner, {.sides = filter.sides})) {
    for (std::size_t i = 0; i < flat.size(); ++i) {
      const Vec3& a = flat[i];
      const Vec3& b = flat[(i + 1) % flat.size()];
      const auto bends = [&](const Flat& other) {
        return std::ranges::count(other, a) + std::ranges::count(other, b) == 2 &&
               glm::dot(normal(flat), normal(other)) < std::cos(glm::radians(*crease_angle));
      };
      if (crease_angle && flat.size() >= 3 && std::ranges::none_of(model.inner, bends)) continue;
      if (kind == Snap::vertex) targets.insert(targets.end(), {{a}, {b}});
      if (kind == Snap::edge && flat.size() > 1) targets.push_back({a, b});
    }
  }
  return viewer.in_depth(viewer.kept(targets, filter));
}

TEST(Snapping, GoesToTheNearestVisibleVertexOrEdgeInEveryConvention) {
  Random random(87);
  const World world(random, 20);
  int snapped_count = 0;
  for (const Convention& convention : every_convention()) {
    const Viewer viewer(random, convention);
    const Filter filter = random_section(random);
    const Vec2 cursor = viewer.random_cursor(random, world);
    const auto crease_angle = random.one_of<std::optional<double>>({std::nullopt, 40});
    for (const Snap kind : {Snap::vertex, Snap::edge}) {
      std::vector<Flat> targets;
      for (const Model& model : world.models) {
        if (model.thickness > 0) continue;  // Rims have a test of their own.
        std::ranges::move(snap_targets(model, viewer, filter, kind, crease_angle),
                          std::back_inserter(targets));
      }
      const std::vector<Hit> hits =
          pick(viewer.scene_of(world), viewer.camera(),
               {cursor, 1, 0, {{kind}, reach, crease_angle}}, viewer.moved(filter))
              .hits;
      const bool has_snapped = !hits.empty() && hits[0].snapped_to == kind;
      ASSERT_LE(has_snapped ? hits[0].cursor_distance : infinity,
                nearest_shown(targets, world, viewer, filter, cursor, 1.1) + blur);
      if (!has_snapped) continue;
      ++snapped_count;
      expect_to_show(hits[0], world, viewer, filter, cursor);
      if (kind == Snap::edge && std::holds_alternative<Cylinder>(hits[0].object->shape())) continue;
      ASSERT_LT(distance_between(viewer.position_of(hits[0]), targets), 1e-7);
    }
  }
  EXPECT_GT(snapped_count, 120);
}

/// Looks down -z from z = 10, and draws x and y at 100 times their size.
Camera top_view(const Matrix3& turn = Matrix3(1)) {
  return Camera({{turn, {0, 0, -10}},
                 glm::orthoRH_NO(0.0, 8.0, 0.0, 6.0, 0.0, 20.0),
                 {0, 0, 800, 600, true},
                 ClipSpace::opengl});
}

Hit snapped(const Scene& scene, Vec2 cursor, std::optional<double> crease_angle = std::nullopt) {
  return pick(scene, top_view(), {cursor, 1, 0, {{Snap::vertex, Snap::edge}, 8, crease_angle}})
      .hits.at(0);
}

/// Twelve triangles that share no vertex, as in an STL file.
MeshArrays cube_soup() {
  MeshArrays soup;
  for (const int corner : {0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4,
                           2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5}) {
    for (const int bit : {0, 1, 2}) soup.positions.push_back(corner >> bit & 1);
  }
  return soup;
}

TEST(Snapping, WithACreaseAngleTakesAPartsEdgesAndNotItsTriangles) {
  const Scene scene = scene_of(cube_soup());
  EXPECT_EQ(snapped(scene, {52, 50}).snapped_to, Snap::edge);
  for (const double angle : {0.0, 30.0, 89.0}) {
    EXPECT_EQ(snapped(scene, {52, 50}, angle).snapped_to, std::nullopt);
    EXPECT_LT(glm::distance(snapped(scene, {103, 50}, angle).position, Vec3(1, 0.5, 1)), 1e-15);
  }
  EXPECT_EQ(snapped(scene, {97, 50}, 91).snapped_to, std::nullopt);

  // The corner behind it is drawn at the same place.
  const Hit corner = snapped(scene, {103, 104}, 30);
  EXPECT_EQ(corner.snapped_to, Snap::vertex);
  EXPECT_EQ(corner.position, Vec3(1));
  EXPECT_EQ(corner.normal, Vec3(0, 0, 1));
  EXPECT_NEAR(corner.cursor_distance, 5, 1e-12);
  EXPECT_NEAR(corner.distance, 9, 1e-12);
}

TEST(Snapping, TakesEverySideOfAPolygonAndNoDiagonal) {
  // A concave L. Its first three corners are in line, so one of its triangles may have no area.
  const Scene scene = scene_of(
      MeshArrays{{0, 0, 0, 1, 0, 0, 2, 0, 0, 2, 1, 0, 1, 1, 0, 1, 2, 0, 0, 2, 0}, {}, {7}});
  for (const auto angle : {std::optional<double>(), {30}}) {
    for (const double x : {50, 150})
      EXPECT_EQ(snapped(scene, {x, 2}, angle).position, Vec3(x / 100, 0, 0));
    EXPECT_EQ(snapped(scene, {103, 150}, angle).position, Vec3(1, 1.5, 0));
    for (int i = 10; i < 190; ++i) {
      EXPECT_EQ(snapped(scene, {i, 50}, angle).snapped_to, std::nullopt);
      EXPECT_EQ(snapped(scene, {50, i}, angle).snapped_to, std::nullopt);
    }
  }
}

TEST(Snapping, TakesThePlaceOfItsObjectsFirstHit) {
  const Scene scene =
      scene_of(cube_soup()).edited({.put_objects = {{"floor", Box{Vec3(-1), {3, 3, -0.5}}}}});
  std::vector<double> heights;
  for (const Hit& hit : pick(scene, top_view(), {{98, 97}, 3, 0, {{Snap::vertex}, 8}}).hits) {
    heights.push_back(hit.position.z + (hit.snapped_to ? 100 : 0));
  }
  EXPECT_THAT(heights, ElementsAre(101, 0, -0.5));
}

TEST(PickRadius, FindsAWireWhereItComesOutFromBehindAWall) {
  const MeshArrays wire{{0, 1, 0, 4, 1, 0}, {}, {}, Topology::lines, {0, 0, 8, 4}};
  const Scene scene = scene_of(wire).edited({.put_objects = {{"wall", Box{{0, 0, 1}, {2, 2, 2}}}}});
  EXPECT_EQ(pick(scene, top_view(), {{190, 100}, 1, 8}).hits.at(0).object->id(), "wall");
  const Hit hit = pick(scene, top_view(), {{196.3, 103}, 1, 8}).hits.at(0);
  EXPECT_NEAR(hit.position.x, 2, 1e-8);
  EXPECT_NEAR(hit.on_mesh->u, 0.5, 1e-8);
  EXPECT_NEAR(hit.on_mesh->texture_uv->x, 4, 1e-7);
  EXPECT_EQ(hit.normal, Vec3(0));
  EXPECT_TRUE(pick(scene, top_view(), {{300, 100}}).hits.empty());
  EXPECT_TRUE(
      pick(scene, top_view(), {{300, 100}}, {.detail = Detail::bounding_sphere}).hits.empty());
  EXPECT_TRUE(pick(scene, top_view(), {{300, 100}, 1, 8}, {.max_distance = 9.9}).hits.empty());
}

TEST(PickRadius, FindsALineOnTheFaceThatItIsDrawnOn) {
  const Scene scene = scene_of(MeshArrays{{0, 1, 2, 2, 1, 2}, {}, {}, Topology::lines})
                          .edited({.put_objects = {{"wall", Box{{0, 0, 1}, {2, 2, 2.0000001}}}}});
  EXPECT_EQ(pick(scene, top_view(), {{100, 104}, 1, 8}).hits.at(0).object->id(), "mesh");
}

TEST(PickRadius, FindsTheNearRimOfACylinderSeenEndOn) {
  const Scene scene = scene_of({"pin", Cylinder{{1, 1, -3}, {1, 1, 2}, 0.5}});
  const Hit hit = pick(scene, top_view(), {{133, 144}, 1, 8}).hits.at(0);
  EXPECT_NEAR(hit.cursor_distance, 5, 1400 * 0x1p-36);
  EXPECT_LT(glm::distance(hit.position, Vec3(1.3, 1.4, 2)), 1e-5);
  EXPECT_NEAR(pick(scene, top_view(), {{153, 154}, 1, 8}, {.detail = Detail::bounding_box})
                  .hits.at(0)
                  .cursor_distance,
              5, 1e-9);
}

/// Three cubes, one under another.
Scene stack_at(const Vec3& corner) {
  Edit edit{.put_meshes = {named_mesh("cube", cube_soup())}};
  for (const int storey : {0, 1, 2}) {
    edit.put_objects.push_back(
        {std::to_string(storey), MeshId{"cube"}, moved_by(corner + Vec3(0, 0, storey))});
  }
  return Scene().edited(edit);
}

TEST(Snapping, InAPlanViewThatFloatsHaveTiltedTakesTheTop) {
  const Scene scene = stack_at({1, 1, 0});
  for (const double tilt : {-4.37e-8, 4.37e-8, -1e-6, 1e-6}) {
    const Camera camera = top_view({1, 0, 0, 0, 1, tilt, 0, -tilt, 1});
    for (const Vec2 cursor : {Vec2(203, 204), Vec2(97, 96)}) {
      EXPECT_EQ(pick(scene, camera, {cursor, 1, 8}).hits.at(0).position.z, 3);
      for (const Snap kind : {Snap::vertex, Snap::edge}) {
        EXPECT_EQ(pick(scene, camera, {cursor, 1, 0, {{kind}, 8}}).hits.at(0).position.z, 3);
      }
    }
  }
}

TEST(PickRadius, LeavesOutAnObjectThatAnEqualOneHides) {
  Random random(89);
  for (int trial = 0; trial < 40; ++trial) {
    const Vec3 corner = 2.0 + random_vector(random);
    const Vec2 cursor = Vec2(corner) * 100.0 + Vec2(-random.real(1, 7), random.real(-2, 90));
    const Scene scene = stack_at(corner);
    const std::vector<Hit> hits = pick(scene, top_view(), {cursor, 9, 8}).hits;
    ASSERT_EQ(hits.size(), 1);
    ASSERT_EQ(hits[0].object->id(), "2");
  }
}

TEST(Snapping, SeesNoCreaseWhereASliverClosesATJunction) {
  for (const double width : {0.0, 1e-9, -1e-9}) {
    MeshArrays patch{{0, 2, 0, 2, 2, 0, 1, 3, 0, 1, 2 + width, 0, 1, 1, 0},
                     {0, 1, 2, 0, 4, 3, 3, 4, 1, 0, 3, 1},
                     {}};
    EXPECT_EQ(snapped(scene_of(patch), {50, 202}, 30).snapped_to, std::nullopt);
    patch.positions[8] = -1;  // Now it is bent there.
    EXPECT_EQ(snapped(scene_of(patch), {50, 202}, 30).snapped_to, Snap::edge);
  }
}

}  // namespace
}  // namespace hitscan::test
