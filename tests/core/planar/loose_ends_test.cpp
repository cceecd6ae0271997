#include "core/planar/loose_ends.h"

#include <gmock/gmock.h>

#include <numeric>

#include "core/planar/noding/split.h"
#include "tests/core/planar/drawing.h"

namespace hitscan::test {
namespace {

using planar::any_distance;
using testing::ElementsAre;
using testing::IsEmpty;

Drawing lines(std::initializer_list<std::vector<double>> each) {
  Drawing drawing;
  for (const std::vector<double>& coords : each) {
    drawing.coords.insert(drawing.coords.end(), coords.begin(), coords.end());
    drawing.sizes.push_back(static_cast<std::uint32_t>(coords.size() / 2));
  }
  return drawing;
}

std::vector<SegmentPair> loose(const Drawing& drawing, double tolerance) {
  return planar::loose_ends(tolerance, drawing.set(), nullptr, never_cancelled);
}

Pieces split_of(const Drawing& drawing, const SplitOptions& options) {
  return split(drawing.set(), options, 1'000'000, never_cancelled);
}

/// In integers, the square of the distance as a numerator and a denominator.
std::array<std::int64_t, 2> squared_distance(Point2 p, const Segment& s) {
  const auto dot = [](Point2 a, Point2 b, Point2 c) {
    return static_cast<std::int64_t>((b.x - a.x) * (c.x - a.x) + (b.y - a.y) * (c.y - a.y));
  };
  if (dot(s.first, s.second, p) <= 0) return {dot(s.first, p, p), 1};
  if (dot(s.second, s.first, p) <= 0) return {dot(s.second, p, p), 1};
  const auto area = static_cast<std::int64_t>((s.second.x - s.first.x) * (p.y - s.first.y) -
                                              (s.second.y - s.first.y) * (p.x - s.first.x));
  return {area * area, dot(s.first, s.second, s.second)};
}

TEST(LooseEnds, AgreeWithBruteForceInIntegers) {
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    // No two end at one point, so each segment is a chain.
    Drawing drawing;
    std::vector<int> xs(40);
    std::iota(xs.begin(), xs.end(), 0);
    std::ranges::shuffle(xs, random.engine());
    for (const int x : xs) drawing.add({1.0 * x, 1.0 * random.integer(0, 12)});
    const SegmentSet set = drawing.set();
    const std::int64_t tolerance = random.one_of({1, 2, 1000});

    std::vector<SegmentPair> expected;
    for (std::uint32_t end = 0; end < 2 * set.size(); ++end) {
      std::array<std::int64_t, 2> least{1'000'000, 1};
      std::uint32_t nearest = 0;
      for (std::uint32_t i = 0; i < set.size(); ++i) {
        const auto own = squared_distance(planar::point_of(set, end), set[i]);
        if (i == end / 2 || own[0] * least[1] >= least[0] * own[1]) continue;
        least = own;
        nearest = i;
      }
      if (least[0] > 0 && least[0] <= tolerance * tolerance * least[1]) {
        expected.push_back({end, nearest});
      }
    }
    ASSERT_EQ(loose(drawing, static_cast<double>(tolerance)), expected) << round;
  }
}

TEST(LooseEnds, ALineIsNearItselfOnlyWhereItComesBack) {
  EXPECT_THAT(loose(lines({{0, 0, 0.1, 0, 0.2, 0.01, 9, 0}}), any_distance), IsEmpty());
  EXPECT_THAT(loose(lines({{0, 0, 0.1, 0}, {0.2, 0, 0.1, 0}, {0.2, 0, 9, 0}}), 1), IsEmpty());
  EXPECT_THAT(loose(lines({{0, 0, 4, 0, 4, 4, 0, 0.25}}), 1),
              ElementsAre(SegmentPair{0, 2}, SegmentPair{5, 0}));
  EXPECT_THAT(loose(lines({{-9, 0, 4, 0, 4, 4, 2, 0}}), 1), IsEmpty());
}

TEST(LooseEnds, AgainstASecondSetMustTouchNeither) {
  const Drawing pipes = lines({{0, 1, 0, 5}, {-3, 5, 3, 5}, {7, 0, 7, 9}});
  const Drawing main = lines({{-9, 0, 9, 0}});
  const SegmentSet targets = main.set();
  EXPECT_THAT(planar::loose_ends(5, pipes.set(), &targets, never_cancelled),
              ElementsAre(SegmentPair{0, 0}, SegmentPair{2, 0}, SegmentPair{3, 0}));
}

TEST(CloseGaps, ExtendsUndershootsAndTrimsOvershoots) {
  const Pieces pieces = split_of(
      lines({{0, 0, 9, 0}, {2, 0.25, 2, 5}, {5, 5, 5, -0.25}, {7, 5, 7, 1}}), {.max_gap = 0.5});
  EXPECT_THAT(pieces.polylines.coords, ElementsAre(0, 0, 2, 0, 2, 0, 5, 0, 5, 0, 9, 0,  //
                                                   2, 0, 2, 0.25, 2, 5, 5, 5, 5, 0, 7, 5, 7, 1));
  EXPECT_THAT(pieces.nodes, ElementsAre(0, 1, 1, 2, 2, 3, 1, 4, 5, 2, 6, 7));
}

TEST(CloseGaps, BridgesAGapOnceAndKeepsShortSpurs) {
  EXPECT_THAT(split_of(lines({{0, 0, 4, 0}, {4.25, 0, 9, 0}}), {.max_gap = 0.5}).nodes,
              ElementsAre(0, 1, 1, 2));
  EXPECT_THAT(split_of(lines({{0, 0, 4, 0}, {3.75, 0.125, 9, 0.25}}), {.max_gap = 0.5}).nodes,
              ElementsAre(0, 1, 1, 2));
  EXPECT_THAT(split_of(lines({{0, 0, 4, 0}, {2, 0, 2.25, 0.25}}), {.max_gap = 0.5}).polylines.sizes,
              ElementsAre(2, 2, 2));
  EXPECT_THAT(split_of(lines({{0, 0, 4, 0, 4, 4, 0, 0.25}}), {.max_gap = 0.5}).nodes,
              ElementsAre(0, 0));
}

TEST(CloseGaps, LeavesSoundPiecesAndNoStreetShortOfItsAvenue) {
  Random random(2);
  for (int round = 0; round < 50; ++round) {
    const double origin = random.one_of({0.0, 4500000.123});
    Drawing drawing = lines({{origin - 1, -0.1, origin + 31, 3.1}});
    for (int i = 0; i < 30; ++i) {
      const double x = i + random.real(0, 0.3);
      drawing.add({origin + x, x / 10 + random.real(-0.05, 0.05)}, {origin + x + 0.3, 20});
      drawing.sizes.push_back(2);
    }
    const Pieces pieces = split_of(drawing, {.max_gap = 0.1});
    const SegmentSet edges = pieces.polylines.segments();
    ASSERT_EQ(pieces.polylines.sizes.size(), 61) << round;
    ASSERT_THAT(cutting_pairs(edges, 100, never_cancelled), IsEmpty());
    ASSERT_THAT(planar::loose_ends(0.1, edges, nullptr, never_cancelled), IsEmpty());
  }
}

TEST(Overpasses, StayWholeAndShareNoNode) {
  const Drawing drawing = lines({{0, 0, 9, 0}, {2, -1, 2, 1}, {4, -1, 4, 1}, {6, -1, 6, 1}});
  const std::vector<double> heights = {0, 0, 5, 5, -1, 1.5, NAN, NAN};
  const Pieces exact = split_of(drawing, {.heights = heights, .height_tolerance = 0});
  EXPECT_THAT(exact.sources, ElementsAre(0, 0, 1, 2, 3, 3));
  EXPECT_THAT(exact.polylines.sizes, testing::Each(2));
  EXPECT_THAT(exact.nodes, ElementsAre(0, 1, 1, 2, 3, 4, 5, 6, 7, 1, 1, 8));
  EXPECT_THAT(split_of(drawing, {.heights = heights, .height_tolerance = 0.5}).sources,
              ElementsAre(0, 0, 0, 1, 2, 2, 3, 3));
}

TEST(Overpasses, NeitherTrimNorDrawALooseEnd) {
  // A bridge at x = 4, a road at x = 4.5, and lanes that end under the bridge and short of it.
  const Drawing drawing =
      lines({{4, -9, 4, 9}, {4.5, -9, 4.5, 9}, {0, 0, 4.125, 0}, {0, 3, 3.875, 3}});
  const std::vector<double> heights = {5, 5, 0, 0, 0, 0, 0, 0};
  const Pieces pieces =
      split_of(drawing, {.heights = heights, .max_gap = 1, .height_tolerance = 0});
  EXPECT_THAT(pieces.sources, ElementsAre(0, 1, 1, 1, 2, 3));
  EXPECT_THAT(pieces.nodes, ElementsAre(0, 1, 2, 3, 3, 4, 4, 5, 6, 3, 7, 4));
}

TEST(Overpasses, KeepTwoDecksApartUnlessARiserJoinsThem) {
  const std::vector<double> heights = {0, 0, 5, 5, 0, 5};
  const Pieces decks = split_of(lines({{0, 0, 9, 0}, {0, 0, 9, 0}, {9, 0, 9, 0}}),
                                {.heights = heights, .height_tolerance = 0});
  EXPECT_THAT(decks.nodes, ElementsAre(0, 1, 2, 1));
  EXPECT_THAT(decks.height_conflicts, IsEmpty());
}

}  // namespace
}  // namespace hitscan::test
