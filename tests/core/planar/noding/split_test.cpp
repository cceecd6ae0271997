#include "core/planar/noding/split.h"

#include <gtest/gtest.h>

#include <atomic>
#include <cmath>
#include <map>
#include <numbers>
#include <set>
#include <vector>

#include "core/limits.h"
#include "core/planar/noding/grid.h"
#include "tests/core/planar/drawing.h"
#include "tests/core/planar/oracle.h"

namespace hitscan {
namespace {

using test::Drawing;
using Coords = std::vector<double>;
using Counts = std::vector<std::uint32_t>;

Pieces pieces_from(const Drawing& drawing, double grid_size = 0, std::size_t most = 1'000'000) {
  return split(drawing.set(), {.grid_size = grid_size}, most, never_cancelled);
}

void expect_only_joins(const Pieces& pieces) {
  const Drawing drawing{pieces.polylines.coords, pieces.polylines.sizes};
  const SegmentSet edges = drawing.set();
  for (std::size_t i = 0; i < edges.size(); ++i) {
    ASSERT_FALSE(edges[i].is_point());
    for (std::size_t j = 0; j < i; ++j) {
      if (common_part(planar::bounds_of(edges[i]), planar::bounds_of(edges[j])).is_empty()) {
        continue;
      }
      const Contact contact = test::true_contact(edges[i], edges[j]);
      ASSERT_TRUE(contact == Contact::disjoint || contact == Contact::join) << i << ' ' << j;
    }
  }
}

/// Each segment of `drawing` is collapsed, or its pieces lead from near its start to near its end
/// and never stray farther from it than `reach`.
void expect_pieces_follow_segments(const Drawing& drawing, const Pieces& pieces, double reach) {
  const SegmentSet lines = drawing.set();
  std::vector<std::map<std::pair<double, double>, int>> degrees(lines.size());
  auto source = pieces.sources.begin();
  std::size_t first = 0;
  for (std::size_t piece = 0; piece < pieces.source_counts.size(); ++piece) {
    const std::size_t last = first + pieces.polylines.sizes[piece] - 1;
    for (const auto stop = source + pieces.source_counts[piece]; source != stop; ++source) {
      for (std::size_t i = first; i <= last; ++i) {
        const Point2 point = pieces.polylines.point(i);
        EXPECT_TRUE(is_within(reach, point, lines[*source]));
        degrees[*source][{point.x, point.y}] += i == first || i == last ? 1 : 2;
      }
    }
    first = last + 1;
  }
  for (std::uint32_t line = 0; line < lines.size(); ++line) {
    std::vector<Segment> ends;
    for (const auto& [xy, degree] : degrees[line]) {
      if (degree != 2) ends.push_back({{xy.first, xy.second}, {xy.first, xy.second}});
    }
    if (std::ranges::binary_search(pieces.collapsed, line)) {
      EXPECT_TRUE(degrees[line].empty());
      continue;
    }
    ASSERT_EQ(ends.size(), 2U);
    for (const Point2 end : {lines[line].first, lines[line].second}) {
      EXPECT_TRUE(is_within(reach, end, ends[0]) || is_within(reach, end, ends[1]));
    }
  }
}

TEST(Split, CutsACrossIntoFourPiecesInOrder) {
  const Pieces pieces = pieces_from({{0, 0, 4, 4, 4, 0, 0, 4}});
  EXPECT_EQ(pieces.polylines.coords, (Coords{0, 0, 2, 2, 2, 2, 4, 4, 4, 0, 2, 2, 2, 2, 0, 4}));
  EXPECT_EQ(pieces.sources, (Counts{0, 0, 1, 1}));
}

TEST(Split, AnOverlapComesOutOnceWithBothSources) {
  const Pieces pieces = pieces_from({{0, 0, 4, 0, 6, 0, 2, 0}});
  EXPECT_EQ(pieces.polylines.coords, (Coords{0, 0, 2, 0, 2, 0, 4, 0, 6, 0, 4, 0}));
  EXPECT_EQ(pieces.source_counts, (Counts{1, 2, 1}));
  EXPECT_EQ(pieces.sources, (Counts{0, 0, 1, 1}));
}

TEST(Split, APolylineIsCutOnlyWhereAnotherMeetsIt) {
  const Pieces pieces = pieces_from({{0, 0, 1, 1, 2, 0, 3, 1, 4, 0, 2, 0, 2, -1}, {5, 2}});
  EXPECT_EQ(pieces.polylines.sizes, (Counts{3, 3, 2}));
  EXPECT_EQ(pieces.sources, (Counts{0, 0, 1}));
}

TEST(Split, ALineThatTurnsBackAlongAnotherEndsTheSharedPiece) {
  const Pieces pieces = pieces_from({{0, 0, 1, 0, 2, 1, 0, 0, 1, 0, 0, 0}, {3, 3}});
  EXPECT_EQ(pieces.polylines.coords, (Coords{0, 0, 1, 0, 1, 0, 2, 1}));
  EXPECT_EQ(pieces.sources, (Counts{0, 1, 0}));
}

TEST(Split, APointCutsALineAndHasNoPiece) {
  const Pieces pieces = pieces_from({{1, 0, 1, 0, 0, 0, 4, 0}});
  EXPECT_EQ(pieces.polylines.coords, (Coords{0, 0, 1, 0, 1, 0, 4, 0}));
  EXPECT_EQ(pieces.collapsed, (Counts{0}));
}

TEST(Split, NothingGivesNothing) {
  EXPECT_TRUE(pieces_from({}).polylines.coords.empty());
  EXPECT_TRUE(pieces_from({}, 1).polylines.coords.empty());
}

TEST(Split, WithoutAGridPiecesStayWithinRoundingOfTheirSources) {
  test::Random random(1);
  for (int round = 0; round < 20; ++round) {
    const Drawing drawing = test::tangle(random, 20);
    expect_pieces_follow_segments(drawing, pieces_from(drawing), 1e-9);
  }
}

/// Lines drawn twice with other vertices, lines through one point, and points a few ulps apart, at
/// places where the doubles are unevenly spaced.
Drawing knot(test::Random& random) {
  const Point2 hub{random.one_of({0.0, 1.0, 8.8, 1024.0, 5e5}), random.one_of({0.0, -2.0, 5.2})};
  const auto ulps_from = [&](double x) {
    const int steps = random.integer(-6, 6);
    for (int i = 0; i < std::abs(steps); ++i) x = std::nextafter(x, steps * infinity);
    return x;
  };
  Drawing drawing;
  const int kind = random.integer(0, 2);
  for (int i = 0; i < 12; ++i) {
    const double angle = kind == 1 ? 0.7 : random.real(0, 3.2);
    for (const double reach : {random.real(-3, 0), random.real(0, 3)}) {
      drawing.add(kind == 2 && !random.one_in(5)
                      ? Point2{ulps_from(hub.x), ulps_from(hub.y)}
                      : Point2{hub.x + reach * std::cos(angle), hub.y + reach * std::sin(angle)});
    }
  }
  return drawing;
}

TEST(Split, ThreeLinesThroughOneDecimalPointMeetAtOneNode) {
  const Pieces pieces =
      pieces_from({{8.9, 3.2, 8.6, 9.2, 11.7, 2.6, 3.0, 10.4, 10.4, 3.1, 5.6, 9.4}});
  expect_only_joins(pieces);
  EXPECT_EQ(pieces.sources, (Counts{0, 0, 1, 1, 2, 2}));
}

TEST(Split, LeavesOnlyJoinsMovesNothingByMoreThanTwoUlpsAndChangesNothingAgain) {
  test::Random random(4);
  for (int round = 0; round < 300; ++round) {
    const Drawing drawing = round % 3 == 0 ? test::tangle(random, 12) : knot(random);
    const Pieces pieces = pieces_from(drawing);
    expect_only_joins(pieces);
    const double largest =
        std::abs(std::ranges::max(drawing.coords, {}, [](double x) { return std::abs(x); }));
    expect_pieces_follow_segments(drawing, pieces,
                                  2 * (std::nextafter(largest, infinity) - largest));
    const Pieces again = pieces_from({pieces.polylines.coords, pieces.polylines.sizes});
    ASSERT_EQ(again.polylines.coords, pieces.polylines.coords) << round;
    ASSERT_EQ(again.polylines.sizes, pieces.polylines.sizes) << round;
  }
}

TEST(Split, ACrossingWithNoOtherNearItKeepsItsCorrectlyRoundedPoint) {
  test::Random random(5);
  int lone_count = 0;
  for (int round = 0; round < 60; ++round) {
    Drawing drawing = knot(random);
    const double x = drawing.coords[0];
    const double y = drawing.coords[1];
    drawing.add({x - 4, y + random.real(-1, 1)}, {x + 4, y + random.real(-1, 1)});
    const SegmentSet lines = drawing.set();
    std::vector<Point2> crossings;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        if (meet(lines[i], lines[j])) crossings.push_back(intersect(lines[i], lines[j]).point);
      }
    }
    const Polylines pieces = pieces_from(drawing).polylines;
    std::vector<Point2> points(pieces.point_count());
    for (std::size_t i = 0; i < points.size(); ++i) points[i] = pieces.point(i);
    const double near = 3 * 0x1p-52 * (std::abs(x) + std::abs(y) + 4);
    for (const Point2 point : crossings) {
      const auto is_near = [&](Point2 other) { return is_within(near, other, {point, point}); };
      if (std::ranges::count_if(crossings, is_near) > 1) continue;
      ASSERT_GT(std::ranges::count(points, point), 0) << round;
      ++lone_count;
    }
  }
  EXPECT_GT(lone_count, 200);
}

TEST(Split, ManySpokesAcrossAnAxisStayWithinTheLimitOfOneMessage) {
  Drawing spokes;
  for (int i = 0; i < 360; ++i) {
    const auto end = [](double angle) {
      return Point2{10 + 5 * std::cos(angle), 5 * std::sin(angle)};
    };
    spokes.add(end(i / 115.0), end(i / 115.0 + std::numbers::pi));
  }
  const Pieces pieces = pieces_from(spokes, 0, 500'000);
  EXPECT_TRUE(cutting_pairs(pieces.polylines.segments(), 1000, never_cancelled).empty());
}

TEST(Split, RoutesAlongOneStreetAreOnePieceAndNeedNoPairs) {
  Drawing routes;
  for (int route = 0; route < 300; ++route) {
    for (int i = 0; i <= 100; ++i) {
      const double x = route % 2 == 0 ? i : 100 - i;
      routes.add({x, std::round(8 * std::sin(x))});
    }
    routes.sizes.push_back(101);
  }
  for (const double grid_size : {0.0, 0x1p-10}) {
    const Pieces pieces = pieces_from(routes, grid_size, /*most=*/10);
    EXPECT_EQ(pieces.source_counts, Counts{300});
    EXPECT_EQ(pieces.polylines.sizes, Counts{101});
  }
}

TEST(Split, TheCutsOfEveryCopyCountTowardTheLimit) {
  Drawing drawing;
  for (int i = 0; i < 100; ++i) {
    drawing.add({-1, 0}, {100, 0});
    drawing.add({1.0 * i, -1}, {1.0 * i, 1});
  }
  EXPECT_EQ(pieces_from(drawing, 0, 3000).source_counts.size(), 301);
  EXPECT_THROW(pieces_from(drawing, 0, 2000), TooManyPairs);
}

TEST(Split, SpokesFromOnePointAreNotTestedInPairs) {
  Drawing spokes;
  for (int i = 0; i < 20'000; ++i) spokes.add({3, 4}, {3 + std::cos(i), 4 + std::sin(i)});
  // One passes through the hub, and so every spoke touches it.
  spokes.add({2, 4.5}, {4, 3.5});
  std::atomic<int> checks = 0;
  EXPECT_EQ(cutting_pairs(spokes.set(), 1'000'000, [&] { ++checks; }).size(), 20'000);
  // There is a check for every 30,000 steps.
  EXPECT_LT(checks, 200);
}

Pieces pieces_with(const Coords& heights, const Drawing& drawing, double grid_size = 0) {
  return split(drawing.set(), {heights, grid_size}, 1'000'000, never_cancelled);
}

TEST(SplitHeights, AtABridgeEachLineKeepsItsOwn) {
  const Pieces pieces = pieces_with({100, 200, 7, 9}, {{0, 0, 4, 0, 1, -1, 1, 1}});
  EXPECT_EQ(pieces.polylines.heights, (Coords{100, 125, 125, 200, 7, 8, 8, 9}));
  EXPECT_EQ(pieces.height_conflicts, Counts{});
}

TEST(SplitHeights, ARampThatLoopsOverItselfKeepsBoth) {
  const Pieces pieces = pieces_with({0, 2, 4, 6, 8}, {{0, 0, 2, 0, 2, 1, 1, 1, 1, -1}, {5}});
  EXPECT_EQ(pieces.polylines.heights, (Coords{0, 1, 1, 2, 4, 6, 7, 7, 8}));
}

TEST(SplitHeights, ACutHasNoneUnlessBothEndsOfItsSegmentHave) {
  const Pieces pieces = pieces_with({NAN, 5, 1, 1}, {{0, 0, 4, 4, 0, 4, 4, 0}});
  EXPECT_TRUE(std::isnan(pieces.polylines.heights.at(1)));
  EXPECT_EQ(pieces.polylines.heights.at(3), 5);
}

TEST(SplitHeights, AVerticalStepIsKeptAtEitherEndAndWithin) {
  const Coords riser{0, 0, 0, 0, 1, 0, 1, 0, 2, 0, 2, 0};
  const Pieces pieces = pieces_with({0, 1, 1, 2, 2, 3}, {riser, {6}});
  EXPECT_EQ(pieces.polylines.coords, riser);
  EXPECT_EQ(pieces.polylines.heights, (Coords{0, 1, 1, 2, 2, 3}));
  EXPECT_EQ(pieces_with({0, 9}, {{1, 1, 1, 1}}).collapsed, Counts{0});
}

TEST(SplitHeights, ASharedPieceHasThoseOfItsFirstSourceAndNamesWhoDiffers) {
  const Drawing thrice{{0, 0, 3, 0, 3, 0, 1, 0, 0, 0, 3, 0, 0, 0, 3, 0}};
  const Pieces pieces = pieces_with({0, 0.3, 0.3, 0.1, 5, 5, NAN, NAN}, thrice);
  EXPECT_EQ(pieces.polylines.heights.back(), 0.3);
  EXPECT_EQ(pieces.height_conflicts, (Counts{2, 3}));
}

TEST(SplitHeights, EveryPointIsOnThePlaneOfItsPiecesFirstSource) {
  test::Random random(6);
  for (int round = 0; round < 100; ++round) {
    const Drawing drawing = test::walks(random, 30, 0.3, Extent::segment);
    const auto height_at = [](double line, double x, double y) { return 100 * line + x - 2 * y; };
    Coords heights;
    for (std::size_t line = 0; line < drawing.sizes.size(); ++line) {
      for (std::size_t i = 0; i < drawing.sizes[line]; ++i) {
        const double* xy = &drawing.coords[2 * heights.size()];
        heights.push_back(height_at(static_cast<double>(line), xy[0], xy[1]));
      }
    }
    const double grid_size = random.one_of({0.0, 1e-3});
    const Pieces pieces = pieces_with(heights, drawing, grid_size);
    ASSERT_EQ(pieces.polylines.coords, pieces_from(drawing, grid_size).polylines.coords);
    std::size_t point = 0;
    std::size_t source = 0;
    for (std::size_t piece = 0; piece < pieces.source_counts.size(); ++piece) {
      for (const std::size_t end = point + pieces.polylines.sizes[piece]; point < end; ++point) {
        const auto [x, y] = pieces.polylines.point(point);
        ASSERT_NEAR(pieces.polylines.heights.at(point), height_at(pieces.sources[source], x, y),
                    3 * grid_size + 1e-9);
      }
      source += pieces.source_counts[piece];
    }
  }
}

TEST(SplitOnGrid, GivesDecimalsForADecimalGrid) {
  const Pieces pieces = pieces_from({{0.29, 0.71, -0.04, 1.234, 5.01, 5, 5.02, 5}}, 0.1);
  EXPECT_EQ(pieces.polylines.coords, (Coords{0.3, 0.7, 0, 1.2}));
  EXPECT_FALSE(std::signbit(pieces.polylines.coords[2]));
  EXPECT_EQ(pieces.collapsed, (Counts{1}));
}

TEST(SplitOnGrid, ClosesAGapWithinOneSquare) {
  const Pieces pieces = pieces_from({{0, 0, 10, 0, 5, 0.3, 5, 4}}, 1);
  EXPECT_EQ(pieces.polylines.coords, (Coords{0, 0, 5, 0, 5, 0, 10, 0, 5, 0, 5, 4}));
}

TEST(SplitOnGrid, LeavesOnlyJoinsAmongNearlyDegenerateSegments) {
  test::Random random(2);
  for (int round = 0; round < 80; ++round) {
    const Drawing drawing = test::tangle(random, 14);
    const double largest =
        std::abs(std::ranges::max(drawing.coords, {}, [](double x) { return std::abs(x); }));
    const double finest = largest * limits::finest_grid;
    const double size = random.one_of({finest, 3 * finest, 1e-8, 1e-3, 0.03, 0.25});
    const Pieces pieces = pieces_from(drawing, size);
    expect_only_joins(pieces);
    expect_pieces_follow_segments(drawing, pieces, 2 * size);
  }
}

TEST(SplitOnGrid, LeavesOnlyJoinsAmongPolylinesThroughTheCornersOfSquares) {
  test::Random random(3);
  for (int round = 0; round < 150; ++round) {
    const double scale = random.one_of({1.0, 0.1, 0.3});
    const Drawing drawing = test::walks(random, 30, scale, Extent::segment);
    const double size = scale * random.one_of({0.25, 1.0, 2.0, 3.0});
    const Pieces pieces = pieces_from(drawing, size);
    expect_only_joins(pieces);
    std::set<std::uint32_t> lines(pieces.sources.begin(), pieces.sources.end());
    EXPECT_EQ(lines.size() + pieces.collapsed.size(), drawing.sizes.size());

    const Pieces again = pieces_from({pieces.polylines.coords, pieces.polylines.sizes});
    EXPECT_EQ(again.polylines.coords, pieces.polylines.coords);
  }
}

TEST(SplitOnGrid, ACrossingJustBelowTheSideOfASquareGoesToThatSquare) {
  const planar::Grid grid(1);
  const Segment level{{0, 0}, {2, 0}};
  EXPECT_EQ(grid.snap_crossing(level, {{0.5, 1e-30}, {0.25, -1}}), (Point2{0, 0}));
  EXPECT_EQ(grid.snap_crossing(level, {{0.5, 1e-30}, {0.75, -1}}), (Point2{1, 0}));
  EXPECT_EQ(grid.snap_crossing(level, {{0.5, 1}, {0.5, -1}}), (Point2{1, 0}));
}

TEST(SplitOnGrid, ASquareHoldsItsLowerLeftCornerAlone) {
  const planar::Grid grid(1);
  EXPECT_TRUE(grid.enters_square({{-1, 0}, {0, -1}}, {0, 0}));
  EXPECT_FALSE(grid.enters_square({{1, 0}, {0, 1}}, {0, 0}));
  EXPECT_FALSE(grid.enters_square({{-1, 0}, {0, 1}}, {0, 0}));
  EXPECT_FALSE(grid.enters_square({{1, 0}, {0, -1}}, {0, 0}));
}

TEST(SplitOnGrid, TooManyBendsAreRefused) {
  Drawing drawing;
  for (int i = 0; i < 100; ++i) drawing.add({1.0 * i, i / 1000.0}, {100.0 + i, i / 1000.0});
  EXPECT_EQ(pieces_from(drawing, 1).source_counts.size(), 199U);
  EXPECT_THROW(pieces_from(drawing, 1, 1000), TooManyPairs);
}

}  // namespace
}  // namespace hitscan
