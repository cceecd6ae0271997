#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "core/limits.h"
#include "tests/core/answers.h"
#include "tests/core/sample_scenes.h"

namespace hitscan::test {
namespace {

class SameBits : public testing::Test {
 protected:
  SameBits() {
    for (int i = 0; i < 3000; ++i) rays.push_back(random_ray(random));
  }

  [[nodiscard]] Answers batch(bool any_hit = false) const {
    Answers answers(rays.size());
    cast_batch(scene, RayBatch::of(rays, any_hit), {}, answers.columns());
    return answers;
  }

  Random random{41};
  const Scene scene = Scene().edited(random_edit(random, 150));
  std::vector<Ray> rays;
};

TEST_F(SameBits, FromABatchAndFromSingleRays) {
  Answers single(0);
  for (const Ray& ray : rays) single.add(cast(scene, {ray}));
  EXPECT_TRUE(batch() == single);
  EXPECT_GT(std::ranges::count(single.objects, nullptr), 100);
  EXPECT_LT(std::ranges::count(single.objects, nullptr), 1500);
}

TEST_F(SameBits, FromEveryInstructionSet) {
  const Answers expected = batch();
  const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  for (const std::int64_t target : targets) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_TRUE(batch() == expected) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_F(SameBits, FromAnyNumberOfThreads) {
  const Answers expected = batch();
  for (const int threads : {1, 2, 5}) {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    tbb::task_arena(threads).execute([&] { EXPECT_TRUE(batch() == expected) << threads; });
  }
}

TEST_F(SameBits, AnyHitAgreesOnHitOrMiss) {
  const Answers nearest = batch();
  const Answers any = batch(true);
  for (std::size_t i = 0; i < rays.size(); ++i) {
    ASSERT_EQ(any.objects[i] == nullptr, nearest.objects[i] == nullptr);
    // Two faces can round one point to different distances.
    ASSERT_GE(any.distances[i], nearest.distances[i] * (1 - 2 * t_tolerance));
  }
}

TEST_F(SameBits, FewerHitsAreTheFirstOfAllHits) {
  for (const Ray& ray : std::span(rays).first(300)) {
    std::vector<Hit> all = cast(scene, {ray}, {}, limits::hits);
    const std::size_t count = random.integer(1, 6);
    all.resize(std::min(all.size(), count));
    ASSERT_EQ(spell_out(cast(scene, {ray}, {}, count)), spell_out(all));
  }
}

}  // namespace
}  // namespace hitscan::test
