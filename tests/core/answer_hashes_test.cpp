// Every query gives the same bits with every processor, compiler and version of Embree. Other tests
// judge whether the answers are right. A change that is meant to alter one renews its hash here.

#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>
#include <zlib.h>

#include <ranges>

#include <glm/ext/matrix_clip_space.hpp>

#include "core/limits.h"
#include "core/planar/broad_phase/near_pairs.h"
#include "core/planar/noding/split.h"
#include "core/queries/clash/clash.h"
#include "core/queries/closest/closest.h"
#include "core/queries/overlap/overlap.h"
#include "core/queries/pick/pick.h"
#include "core/queries/render/render.h"
#include "core/queries/section/section.h"
#include "core/queries/select/area.h"
#include "core/queries/sweep/sweep.h"
#include "tests/core/answers.h"
#include "tests/core/planar/drawing.h"
#include "tests/core/sample_scenes.h"

namespace hitscan::test {
namespace {

class AnswerHash : public testing::Test {
 protected:
  /// Takes numbers, and arrays of them.
  void add(const auto&... values) { (add_one(values), ...); }

  void add(const Instance* object) { add(object != nullptr ? std::stoi(object->id()) : -1); }

  void add(const Answers& answers) {
    add(answers.distances, answers.faces, answers.normals);
    for (const Instance* object : answers.objects) add(object);
  }

  void add(const std::vector<Hit>& hits) {
    add(spell_out(hits));
    for (const Hit& hit : hits) add(hit.cursor_distance, hit.snapped_to.has_value());
  }

  void add(const Pieces& pieces) {
    add(pieces.polylines.coords, pieces.polylines.sizes, pieces.source_counts, pieces.sources);
  }

  Vec2 random_cursor() { return {random.real(0, 160), random.real(0, 120)}; }

  /// Lines in survey coordinates that all but pass through one point, among others on a grid.
  Drawing random_drawing() {
    Drawing drawing = walks(random, 300, 0.1, Extent::segment);
    for (int i = 0; i < 40; ++i) {
      const Vec3 step = random_vector(random);
      drawing.add({on_earth.x - step.x, 0.3 - step.y}, {on_earth.x + step.x, 0.3 + step.y});
      drawing.sizes.push_back(2);
    }
    return drawing;
  }

  Random random{2026};
  const Scene scene = Scene().edited(random_edit(random, 150));
  const Camera camera{{{{0.8, 0, 0.6, 0, 1, 0, -0.6, 0, 0.8}, {0.3, -0.2, -14}},
                       glm::frustumRH_NO(-0.4, 0.4, -0.3, 0.3, 0.5, 40.0),
                       {0, 0, 160, 120},
                       ClipSpace::opengl}};
  uLong hash = 0;

 private:
  void add_one(const auto& value) {
    if constexpr (std::ranges::range<decltype(value)>) {
      for (const auto& item : value) add_one(item);
    } else {
      hash = crc32_z(hash, reinterpret_cast<const Bytef*>(&value), sizeof value);
    }
  }
};

TEST_F(AnswerHash, OfRays) {
  std::vector<Ray> rays;
  while (rays.size() < 20'000) rays.push_back(random_ray(random));
  Answers answers(rays.size());
  cast_batch(scene, RayBatch::of(rays), {}, answers.columns());
  add(answers);
  for (const Ray& ray : std::span(rays).first(1000)) add(cast(scene, {ray}, {}, limits::hits));
  EXPECT_GT(answers.hit_count(), 10'000);
  EXPECT_EQ(hash, 4262609824U);
}

TEST_F(AnswerHash, OfAPicture) {
  Answers answers(std::size_t{160} * 120);
  Picture{scene, camera, {}}.render(0, answers.columns());
  add(answers);
  EXPECT_GT(answers.hit_count(), 5000);
  EXPECT_EQ(hash, 2285019400U);
}

TEST_F(AnswerHash, OfPicksAndSnaps) {
  for (int i = 0; i < 100; ++i) {
    const Vec2 cursor = random_cursor();
    add(pick(scene, camera, {cursor, 4, 3}).hits);
    add(pick(scene, camera, {cursor, 1, 0, {{Snap::vertex}, 3}}).hits);
    add(pick(scene, camera, {cursor, 1, 0, {{Snap::edge}, 3, 60}}).hits);
  }
  EXPECT_EQ(hash, 699909388U);
}

TEST_F(AnswerHash, OfSelections) {
  for (int i = 0; i < 30; ++i) {
    const Area lasso{{random_cursor(), random_cursor(), random_cursor()}, i % 3 == 1, i % 3 == 2};
    for (const Instance* object : objects_in(scene, camera, lasso)) add(object);
  }
  EXPECT_EQ(hash, 3181766312U);
}

TEST_F(AnswerHash, OfClosestPoints) {
  std::vector<double> points(6000);
  for (double& coordinate : points) coordinate = random.real(-9, 9);
  std::vector<double> positions(points.size());
  Answers answers(points.size() / 3);
  find_closest_points(scene, points, {}, answers.columns(), positions);
  add(answers);
  add(positions);
  EXPECT_EQ(hash, 2846381745U);
}

TEST_F(AnswerHash, OfVolumesOnAnyThreadsAndInstructionSet) {
  std::vector<double> paths(1800);
  for (double& coordinate : paths) coordinate = random.real(-9, 9);
  const auto add_vector = [&](const Vec3& v) { add(v.x, v.y, v.z); };
  const auto add_all = [&] {
    for (const Solid& solid :
         {Solid(Capsule{Vec3(0), Vec3(0.5), 0.25}), Solid(Box{Vec3(0), Vec3(1)})}) {
      Answers answers(paths.size() / 6);
      std::array<std::vector<double>, 3> columns;
      columns.fill(std::vector<double>(paths.size() / 2));
      sweep(scene, {{solid, {}}, 0.01, paths}, {}, answers.columns(),
            {columns[0], columns[1], columns[2]});
      add(answers);
      add(columns);
      for (const Instance* object : objects_overlapping(scene, {solid, {}})) add(object);
    }
    std::vector<double> signs(paths.size() / 3, 1e-9);
    negate_inside(scene, paths, {}, signs);
    add(signs);
    find_clashes(scene, {.clearance = 0.1}, {.layers = 1}, [&](const Clash& clash) {
      add(clash.a);
      add(clash.b);
      add(clash.kind, clash.distance, clash.depth);
      add_vector(clash.point_a);
    });
    section(scene, {{1, 2, 3}, 0.5}, {}, 0, [&](const Instance&, const SectionOutline& outline) {
      std::ranges::for_each(outline.points, add_vector);
    });
  };
  for (int threads = 1; const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hash = 0;
    hwy::SetSupportedTargetsForTest(target);
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    tbb::task_arena(threads++).execute(add_all);
    EXPECT_EQ(hash, 1697283130U) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_F(AnswerHash, OfIntersections) {
  const Drawing drawing = random_drawing();
  const SegmentSet set = drawing.set();
  const std::vector<SegmentPair> pairs = near_pairs(0.03, set, nullptr, 1'000'000, never_cancelled);
  std::vector<Intersection> answers(pairs.size());
  for_each_intersection(set, set, pairs, 0.03, never_cancelled,
                        [&](std::size_t i, const Intersection& found) { answers[i] = found; });
  for (std::size_t i = 0; const Intersection& found : answers) {
    const SegmentPair pair = pairs[i++];
    add(pair.a, pair.b, found.contact, found.point.x, found.point.y, found.t_a, found.t_b);
    add(found.end.x, found.end.y, found.end_t_a, found.end_t_b, found.turn, found.gap);
  }
  EXPECT_GT(pairs.size(), 1000);
  EXPECT_EQ(hash, 3667247931U);
}

TEST_F(AnswerHash, OfNoding) {
  const Drawing drawing = random_drawing();
  add(split(drawing.set(), {}, 1'000'000, never_cancelled));
  add(split(drawing.set(), {.grid_size = 0.007}, 1'000'000, never_cancelled));
  EXPECT_EQ(hash, 2518231660U);
}

}  // namespace
}  // namespace hitscan::test
