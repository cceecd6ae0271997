#include "core/queries/select/area.h"

#include <gmock/gmock.h>

#include <numbers>
#include <set>

#include "core/queries/select/outline.h"
#include "tests/core/queries/flat_oracle.h"

namespace hitscan::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::set<std::string> ids_in(const Scene& scene, const Camera& camera, const Area& area,
                             const Filter& filter = {}) {
  const std::vector<const Instance*> objects = objects_in(scene, camera, area, filter);
  EXPECT_TRUE(std::ranges::is_sorted(objects, {}, &Instance::id));
  std::set<std::string> ids;
  for (const Instance* object : objects) EXPECT_TRUE(ids.insert(object->id()).second);
  return ids;
}

/// A rectangle, a star, or a scribble that crosses itself.
std::vector<Vec2> random_outline(Random& random, Vec2 center, double size) {
  const int kind = random.integer(0, 2);
  std::vector<Vec2> corners(kind == 0 ? 2 : random.integer(3, 9));
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const double angle =
        2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(corners.size());
    corners[i] =
        center + (kind == 1 ? Vec2(std::cos(angle), std::sin(angle)) * random.real(0.3, 1) * size
                            : Vec2(random_vector(random, size)));
  }
  return corners;
}

std::vector<Vec2> lasso_of(const std::vector<Vec2>& outline) {
  if (outline.size() > 2) return outline;
  return {outline[0], {outline[0].x, outline[1].y}, outline[1], {outline[1].x, outline[0].y}};
}

TEST(PickArea, AgreesWithBruteForceInEveryConvention) {
  Random random(83);
  const World world(random, 24);
  int touching_count = 0;
  int inside_count = 0;
  int too_close_to_call = 0;
  for (const Convention& convention : every_convention()) {
    const Viewer viewer(random, convention);
    const Filter filter = random_section(random);
    const auto outline =
        random_outline(random, viewer.random_cursor(random, world), random.one_of({10, 150, 900}));
    const auto ids = [&](bool fully_inside) {
      return ids_in(viewer.scene_of(world), viewer.camera(), {outline, fully_inside},
                    viewer.moved(filter));
    };
    const std::set<std::string> touching = ids(false);
    const std::set<std::string> inside = ids(true);

    for (const Model& model : world.models) {
      const auto judge = [&](const std::vector<Flat>& flats) {
        return coverage_of(viewer.kept(flats, filter), viewer, lasso_of(outline));
      };
      const Coverage truth = judge(model.inner);
      if (!model.outer.empty() && judge(model.outer) != truth) {
        ++too_close_to_call;
        continue;
      }
      const std::string& id = model.object.id;
      ASSERT_EQ(touching.contains(id), truth.some_inside) << id;
      ASSERT_EQ(inside.contains(id), truth.some_inside && !truth.some_outside) << id;
    }
    touching_count += static_cast<int>(touching.size());
    inside_count += static_cast<int>(inside.size());
  }
  EXPECT_GT(inside_count, 100);
  EXPECT_GT(touching_count, inside_count + 200);
  EXPECT_LT(too_close_to_call, 15);
}

/// Whether lines or points show in a lasso at all, and whether they do for long enough that samples
/// a pixel apart must find them.
std::pair<bool, bool> showing_of(const Model& model, const World& world, const Viewer& viewer,
                                 const Filter& filter, const std::vector<Vec2>& lasso) {
  bool ever_shows = false;
  bool surely_shows = false;
  for (const Flat& flat : viewer.in_depth(viewer.kept(model.inner, filter))) {
    Vec2 start(infinity);
    for (int i = 0; i <= (flat.size() == 1 ? 0 : 200); ++i) {
      const Vec3 point = glm::mix(flat.front(), flat.back(), i / 200.0);
      const Vec2 drawn = viewer.draw(point);
      const bool shows = is_inside(drawn, lasso) && viewer.shows(world, point, filter, 1e-6);
      if (!shows || start.x == infinity) start = shows ? drawn : Vec2(infinity);
      ever_shows |= shows;
      surely_shows |= shows && (flat.size() == 1 || glm::distance(start, drawn) > 1);
    }
  }
  return {ever_shows, surely_shows};
}

TEST(PickArea, VisibleOnlyNamesWhatPicksInsideWouldInEveryConvention) {
  Random random(84);
  const World world(random, 32);
  int hidden_count = 0;
  int thin_count = 0;
  for (const Convention& convention : every_convention()) {
    const Viewer viewer(random, convention);
    const Filter filter = random_section(random);
    const auto outline = random_outline(random, viewer.random_cursor(random, world), 25);
    const std::vector<Vec2> lasso = lasso_of(outline);
    const Scene& scene = viewer.scene_of(world);
    const Camera camera = viewer.camera();
    const Filter moved = viewer.moved(filter);
    const std::set<std::string> shown = ids_in(scene, camera, {outline, false, true}, moved);
    const std::set<std::string> touching = ids_in(scene, camera, {outline}, moved);
    ASSERT_TRUE(std::ranges::includes(touching, shown));
    hidden_count += static_cast<int>(touching.size() - shown.size());

    std::set<std::string> picked;
    const Vec2 corner = glm::floor(Rectangle::around(outline).min) + 0.5;
    for (int i = 0; i < 52 * 52; ++i) {
      const Vec2 pixel = corner + Vec2(i % 52, i / 52);
      if (!is_inside(pixel, lasso)) continue;
      for (const Hit& hit : cast(scene, camera.ray_through(pixel.x, pixel.y), moved))
        picked.insert(hit.object->id());
    }
    for (const Model& model : world.models) {
      const std::string& id = model.object.id;
      if (model.topology == Topology::faces) {
        ASSERT_EQ(shown.contains(id), picked.contains(id)) << id;
        continue;
      }
      const auto [ever_shows, surely_shows] = showing_of(model, world, viewer, filter, lasso);
      if (ever_shows == surely_shows) {
        ASSERT_EQ(shown.contains(id), surely_shows) << id;
      }
      thin_count += surely_shows ? 1 : 0;
    }
  }
  EXPECT_GT(hidden_count, 50);
  EXPECT_GT(thin_count, 30);
}

/// 90 degrees, from the origin down -z, between 1 and 100, with the centre at 0, 0 and 100 to a
/// side.
Camera plain_camera() {
  return Camera({{},
                 glm::frustumRH_NO(-1.0, 1.0, -1.0, 1.0, 1.0, 100.0),
                 {-100, -100, 200, 200, true},
                 ClipSpace::opengl});
}

TEST(PickArea, GoesByASpheresOutlineToABillionthOfAUnit) {
  const Scene scene = scene_of({"ball", Sphere{{0, 0, -5}, 3}});  // Drawn with a radius of 75.
  const auto ids = [&](Vec2 a, Vec2 b, bool fully) {
    return ids_in(scene, plain_camera(), {{a, b}, fully});
  };
  EXPECT_THAT(ids({45, 60 - 1e-9}, {90, 90}, false), ElementsAre("ball"));
  EXPECT_THAT(ids({45, 60 + 1e-9}, {90, 90}, false), IsEmpty());
  EXPECT_THAT(ids({-76, -76}, {76, 75 + 1e-9}, true), ElementsAre("ball"));
  EXPECT_THAT(ids({-76, -76}, {76, 75 - 1e-9}, true), IsEmpty());
  EXPECT_THAT(ids({3, 3}, {3, 3}, false), ElementsAre("ball"));
}

TEST(PickArea, SeesOnlyThePartOfAnObjectThatIsBeyondTheNearPlane) {
  // A rod from behind the eye. Projected whole, its near end would land on the left.
  const Scene scene = scene_of({"rod", Cylinder{{0.5, 0, 2}, {0.5, 0, -10}, 0.01}});
  EXPECT_THAT(ids_in(scene, plain_camera(), {{{40, -5}, {45, 5}}}), ElementsAre("rod"));
  EXPECT_THAT(ids_in(scene, plain_camera(), {{{-90, -5}, {0, 5}}}), IsEmpty());
  EXPECT_THAT(ids_in(scene, plain_camera(), {{{55, -5}, {90, 5}}}), IsEmpty());
  const Area everywhere{{Vec2(-1000), Vec2(1000)}, true};
  EXPECT_THAT(ids_in(scene, plain_camera(), everywhere), IsEmpty());
  EXPECT_THAT(ids_in(scene, plain_camera(), everywhere, {.min_distance = 2}), ElementsAre("rod"));
  EXPECT_THAT(ids_in(scene, plain_camera(), {everywhere.outline}, {.min_distance = 11}), IsEmpty());
}

TEST(PickArea, FindsAFaceThatCoversTheWholeAreaAndNoneWithoutArea) {
  const Area area{{{-5, -5}, {5, -5}, {0, 5}}};
  EXPECT_THAT(
      ids_in(scene_of(MeshArrays{{-9, -9, -2, 9, -9, -2, 0, 9, -2}, {}, {}}), plain_camera(), area),
      ElementsAre("mesh"));
  EXPECT_THAT(ids_in(scene_of(MeshArrays{{0, 0, -50, 0.5, 0.5, -50, 1, 1, -50}, {}, {}}),
                     plain_camera(), area),
              IsEmpty());
}

TEST(PickArea, CountsARectanglesSidesAsInside) {
  const Scene scene = scene_of({"tile", Box{{-0.3, -0.7, -2}, {0.1, 0.9, -2}}});
  EXPECT_THAT(ids_in(scene, plain_camera(), {{{-15, -35}, {5, 45}}, true}), ElementsAre("tile"));
  EXPECT_THAT(ids_in(scene, plain_camera(), {{{5, 45}, {9, 49}}}), ElementsAre("tile"));
}

}  // namespace
}  // namespace hitscan::test
