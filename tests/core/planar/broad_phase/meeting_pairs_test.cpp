#include "core/planar/broad_phase/meeting_pairs.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <array>
#include <atomic>
#include <cmath>
#include <functional>
#include <numbers>
#include <vector>

#include "core/planar/broad_phase/tiling.h"
#include "tests/core/planar/cgal_oracle.h"
#include "tests/core/planar/drawing.h"
#include "tests/core/planar/oracle.h"
#include "tests/support/random.h"

namespace hitscan {
namespace {

using Pairs = std::vector<SegmentPair>;

using test::Drawing;
using test::walks;

Pairs pairs_within(const Drawing& a, std::size_t most = 50'000'000,
                   const CancellationCheck& check_cancelled = never_cancelled) {
  return meeting_pairs(a.set(), nullptr, most, check_cancelled);
}

Pairs pairs_between(const Drawing& a, const Drawing& b) {
  const SegmentSet set_b = b.set();
  return meeting_pairs(a.set(), &set_b, 50'000'000, never_cancelled);
}

/// Whether a polyline leads from segment i to j > i, either way round, without moving.
bool are_neighbours(const SegmentSet& set, std::size_t i, std::size_t j) {
  const auto stands_still = [&](std::size_t from, std::size_t to) {
    while (from < to && set[from].is_point()) ++from;
    return from == to;
  };
  std::size_t start = 0;
  for (const std::uint32_t points : set.polyline_sizes()) {
    const std::size_t stop = start + points - 1;
    if (start <= i && j < stop) {
      const bool is_ring = set[start].first == set[stop - 1].second;
      return stands_still(i + 1, j) ||
             (is_ring && stands_still(j + 1, stop) && stands_still(start, i));
    }
    start = stop;
  }
  return false;
}

using ContactTest = Contact (*)(const Segment&, const Segment&);

Pairs every_pair_tried(const Drawing& a, const Drawing* b, ContactTest contact_test) {
  const SegmentSet set_a = a.set();
  const SegmentSet set_b = (b == nullptr ? a : *b).set();
  Pairs pairs;
  for (std::uint32_t i = 0; i < set_a.size(); ++i) {
    for (std::uint32_t j = b == nullptr ? i + 1 : 0; j < set_b.size(); ++j) {
      const Contact contact = contact_test(set_a[i], set_b[j]);
      if (contact == Contact::disjoint) continue;
      if (b == nullptr && contact != Contact::overlap && are_neighbours(set_a, i, j)) continue;
      pairs.push_back({i, j});
    }
  }
  return pairs;
}

/// `contact_of`, which is slow on tiny numbers, for those pairs that need it.
Contact contact_if_boxes_meet(const Segment& a, const Segment& b) {
  using planar::bounds_of;
  return common_part(bounds_of(a), bounds_of(b)).is_empty() ? Contact::disjoint : contact_of(a, b);
}

enum class Pattern : std::uint8_t { scatter, grid, clusters, diagonals, spokes, pinwheel, mixed };

/// Layouts that lead the search down each of its ways.
Segment segment_of(Pattern pattern, test::Random& random) {
  const double x = random.real(0, 1);
  const double y = random.real(0, 1);
  const Point2 way{std::cos(2 * std::numbers::pi * x), std::sin(2 * std::numbers::pi * x)};
  switch (pattern) {
    case Pattern::scatter:
      return {{x, y}, {x + random.real(-0.05, 0.05), y + random.real(-0.05, 0.05)}};
    case Pattern::grid: {
      const Point2 p{std::floor(32 * x), std::floor(32 * y)};
      return {{p.x / 32, p.y / 32},
              {(p.x + random.integer(-2, 2)) / 32, (p.y + random.integer(-2, 2)) / 32}};
    }
    case Pattern::clusters: {
      const double centre = random.one_of({0.25, 0.5, 0.7});
      const auto near = [&](double t) { return centre + 1e-14 * t; };
      return {{near(x), near(y)}, {near(x + random.real(-0.1, 0.1)), near(y + 0.05)}};
    }
    case Pattern::diagonals: {
      const double shift = std::floor(4096 * x) / 4096;
      return {{shift, 0}, {shift + 1, 1}};
    }
    case Pattern::spokes: {
      const double hub = random.one_in(20) ? 0 : 1e-9;
      return {{hub * way.x, hub * way.y}, way};
    }
    case Pattern::pinwheel:
      return {way, {way.x - 5 * way.y, way.y + 5 * way.x}};
    case Pattern::mixed:
      break;
  }
  return segment_of(static_cast<Pattern>(random.integer(0, 5)), random);
}

Drawing drawing_of(Pattern pattern, test::Random& random, std::size_t count,
                   Extent extent = Extent::segment) {
  Drawing drawing{.extent = extent};
  while (drawing.coords.size() < 4 * count) {
    const Segment segment = segment_of(pattern, random);
    if (extent == Extent::segment || !segment.is_point()) {
      drawing.add(segment.first, segment.second);
    }
  }
  return drawing;
}

constexpr std::array extents{Extent::segment, Extent::ray, Extent::line};
constexpr std::array patterns{Pattern::scatter,   Pattern::grid,   Pattern::clusters,
                              Pattern::diagonals, Pattern::spokes, Pattern::pinwheel,
                              Pattern::mixed};

TEST(MeetingPairs, MatchesRationalsOnPolylinesAndRingsOfAnyScale) {
  test::Random random(1);
  for (const double scale : {1e-170, 0.1, 1.0, 1e25}) {
    for (const Extent extent : extents) {
      const Drawing a = walks(random, 100, scale, extent);
      const Drawing b = walks(random, 60, scale, extents[random.integer(0, 2)]);
      EXPECT_EQ(pairs_within(a), every_pair_tried(a, nullptr, test::true_contact)) << scale;
      EXPECT_EQ(pairs_between(a, b), every_pair_tried(a, &b, test::true_contact)) << scale;
    }
  }
}

TEST(MeetingPairs, MatchesCgalsExactKernelOnNearlyDegenerateLines) {
  test::Random random(11);
  for (int round = 0; round < 30; ++round) {
    const Drawing drawing = test::tangle(random, 40);
    const SegmentSet set = drawing.set();
    Pairs expected;
    for (std::uint32_t i = 0; i < set.size(); ++i) {
      for (std::uint32_t j = i + 1; j < set.size(); ++j) {
        if (test::cgal_finds_a_meeting(set[i], set[j])) expected.push_back({i, j});
      }
    }
    EXPECT_EQ(pairs_within(drawing), expected) << "round " << round;
  }
}

TEST(MeetingPairs, MatchesRationalsOnTheJointsOfOnePolyline) {
  test::Random random(2);
  for (int i = 0; i < 3'000; ++i) {
    const Drawing a = walks(random, 2, 1, Extent::segment);
    ASSERT_EQ(pairs_within(a), every_pair_tried(a, nullptr, test::true_contact)) << i;
  }
}

// Sets large enough to be divided many times have too many pairs for rationals. These two tests
// rest on `contact_of`, which its own tests hold to them.
TEST(MeetingPairs, LosesAndRepeatsNoPairWithinALargeSet) {
  test::Random random(3);
  for (const Pattern pattern : patterns) {
    for (const Extent extent : extents) {
      const Drawing a = drawing_of(pattern, random, extent == Extent::segment ? 2500 : 400, extent);
      EXPECT_EQ(pairs_within(a), every_pair_tried(a, nullptr, contact_of))
          << static_cast<int>(pattern) << ' ' << static_cast<int>(extent);
    }
  }
}

TEST(MeetingPairs, LosesAndRepeatsNoPairBetweenLargeSets) {
  test::Random random(4);
  for (const Pattern of_a : patterns) {
    for (const Pattern of_b : patterns) {
      const Drawing a = drawing_of(of_a, random, 300, extents[random.integer(0, 2)]);
      const Drawing b = drawing_of(of_b, random, 1200, random.one_of({Extent::segment, a.extent}));
      EXPECT_EQ(pairs_between(a, b), every_pair_tried(a, &b, contact_of))
          << static_cast<int>(of_a) << ' ' << static_cast<int>(of_b);
    }
  }
}

TEST(MeetingPairs, LosesAndRepeatsNoPairAtTheEdgesOfTiles) {
  test::Random random(7);
  for (const double scale : {1e-170, 0.1, 1.0, 1e25}) {
    Drawing a;
    while (a.coords.size() < 10'000) {
      // Most steps are short, some have no length, and a few reach over many tiles or past them
      // all.
      Point2 at{1.0 * random.integer(0, 200), 1.0 * random.integer(0, 40)};
      a.sizes.push_back(random.integer(2, 6));
      for (std::uint32_t i = 0; i < a.sizes.back(); ++i) {
        a.add({at.x * scale, at.y * scale});
        const int reach = random.one_in(100) ? 300 : random.one_of({0, 2, 2, 6});
        at = {at.x + random.integer(-reach, reach), at.y + random.integer(-reach, reach)};
      }
    }
    const SegmentSet set = a.set();
    ASSERT_TRUE(planar::Tiling::of(set, {}, never_cancelled).has_value());
    EXPECT_EQ(pairs_within(a), every_pair_tried(a, nullptr, contact_if_boxes_meet)) << scale;
  }
}

TEST(MeetingPairs, LosesAndRepeatsNoPairInCrowdedTiles) {
  test::Random random(8);
  Drawing a = drawing_of(Pattern::scatter, random, 500);
  for (int i = 0; i < 5000; ++i) {
    // There are about four tiles each way, so these lie over a corner.
    const Point2 p{random.real(0.4, 0.6), random.real(0.4, 0.6)};
    const double reach = random.one_in(10) ? 0.05 : 0.005;
    a.add(p, {p.x + random.real(-reach, reach), p.y + random.real(-reach, reach)});
  }
  EXPECT_EQ(pairs_within(a), every_pair_tried(a, nullptr, contact_if_boxes_meet));
}

TEST(MeetingPairs, TilesASetThatLiesOnOneLine) {
  Drawing level;
  Drawing upright;
  Pairs each_with_the_next;
  for (std::uint32_t i = 0; i < 5000; ++i) {
    level.add({1.0 * i, 3}, {i + 1.0, 3});
    upright.add({3, 1.0 * i}, {3, i + 1.0});
    if (i > 0) each_with_the_next.push_back({i - 1, i});
  }
  EXPECT_EQ(pairs_within(level), each_with_the_next);
  EXPECT_EQ(pairs_within(upright), each_with_the_next);
}

// `intersect` runs on one thread and has one choice of instructions, which is tested beside it.
TEST(MeetingPairs, IsTheSameOnAnyNumberOfThreadsAndAnyInstructionSet) {
  test::Random random(5);
  const tbb::global_control workers(tbb::global_control::max_allowed_parallelism, 5);
  for (const Drawing& a : {drawing_of(Pattern::scatter, random, 10'000),
                           drawing_of(Pattern::diagonals, random, 20'000)}) {
    const auto on = [&](int threads) {
      return tbb::task_arena(threads).execute([&] { return pairs_within(a); });
    };
    const Pairs alone = on(1);
    EXPECT_GT(alone.size(), 20'000U);
    EXPECT_EQ(on(5), alone);
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_EQ(on(2), alone) << hwy::TargetName(target);
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(MeetingPairs, EmptySetsHaveNone) {
  const Drawing one{{0, 0, 1, 1}};
  EXPECT_EQ(pairs_within({}), Pairs{});
  EXPECT_EQ(pairs_between(one, {}), Pairs{});
  EXPECT_EQ(pairs_between({}, one), Pairs{});
}

TEST(MeetingPairs, ARingWithRepeatedCornersHasNone) {
  EXPECT_EQ(pairs_within({{0, 0, 0, 0, 4, 0, 4, 0, 4, 0, 0, 4, 0, 0, 0, 0}, {8}}), Pairs{});
}

TEST(MeetingPairs, NeighboursThatDoubleBackAreReported) {
  EXPECT_EQ(pairs_within({{0, 0, 4, 0, 4, 0, 2, 0}, {4}}), (Pairs{{0, 2}}));
}

TEST(MeetingPairs, TwoPolylinesEndToEndAreNotNeighbours) {
  EXPECT_EQ(pairs_within({{0, 0, 1, 0, 1, 0, 1, 1}, {2, 2}}), (Pairs{{0, 1}}));
}

TEST(MeetingPairs, APointRepeatedAMillionTimesCostsLinearTime) {
  constexpr std::uint32_t repeats = 1'000'000;
  Drawing a{{0, 0}, {repeats + 2}};
  for (std::uint32_t i = 0; i < repeats; ++i) a.add({1, 1});
  a.add({2, 0});
  EXPECT_EQ(pairs_within(a), Pairs{});

  a.add({0, 1}, {2, 1});
  a.sizes.push_back(2);
  Pairs each_with_the_last;
  for (std::uint32_t i = 0; i <= repeats; ++i) each_with_the_last.push_back({i, repeats + 1});
  EXPECT_EQ(pairs_within(a), each_with_the_last);
}

// Cancellation checks come at a fixed count of steps, so they measure work without a clock.
TEST(MeetingPairs, LongSegmentsThatNeverMeetCostFarLessThanEveryPair) {
  constexpr int count = 30'000;
  Drawing diagonals;
  Drawing spokes;
  Drawing pinwheel;
  for (int i = 0; i < count; ++i) {
    const double angle = 2 * std::numbers::pi * i / count;
    const Point2 way{std::cos(angle), std::sin(angle)};
    diagonals.add({1.0 * i, 0}, {1.0 * i + count, count});
    spokes.add({1e-9 * way.x, 1e-9 * way.y}, way);
    pinwheel.add(way, {way.x - 5 * way.y, way.y + 5 * way.x});
  }
  for (const Drawing* a : {&diagonals, &spokes, &pinwheel}) {
    std::atomic<int> checks = 0;
    EXPECT_EQ(pairs_within(*a, 0, [&] { ++checks; }), Pairs{});
    EXPECT_LT(checks, 500);  // Testing every pair would take 15,000.
  }
}

Drawing copies_of_one_segment(int count) {
  Drawing drawing;
  for (int i = 0; i < count; ++i) drawing.add({0.1, 0.2}, {1.3, 1.7});
  return drawing;
}

TEST(MeetingPairs, TheLimitIsExact) {
  const Drawing a = copies_of_one_segment(100);
  EXPECT_EQ(pairs_within(a, 4950).size(), 4950U);
  EXPECT_THROW(pairs_within(a, 4949), TooManyPairs);
}

TEST(MeetingPairs, BillionsOfPairsAreRefusedAtTheLimit) {
  EXPECT_THROW(pairs_within(copies_of_one_segment(100'000), 500'000), TooManyPairs);
}

TEST(MeetingPairs, CancellationEndsTheSearch) {
  struct Cancelled : std::exception {};
  const auto cancel = [] { throw Cancelled(); };
  EXPECT_THROW(pairs_within(copies_of_one_segment(100'000), 5'000'000, cancel), Cancelled);
}

TEST(ForEachIntersection, VisitsEachPairWithItsAnswer) {
  test::Random random(6);
  const Drawing a = drawing_of(Pattern::scatter, random, 300);
  const Drawing b = drawing_of(Pattern::grid, random, 300);
  const Pairs pairs = pairs_between(a, b);
  Pairs visited(pairs.size());
  for_each_intersection(
      a.set(), b.set(), pairs, 0, never_cancelled, [&](std::size_t i, const Intersection& found) {
        const SegmentPair pair = visited[i] = pairs[i];
        EXPECT_EQ(found.point, test::true_intersection(a.set()[pair.a], b.set()[pair.b]).point);
      });
  EXPECT_GT(pairs.size(), 50U);
  EXPECT_EQ(visited, pairs);
}

}  // namespace
}  // namespace hitscan
