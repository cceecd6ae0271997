#include "core/segments/split.h"

#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <set>
#include <vector>

#include "core/limits.h"
#include "core/segments/grid.h"
#include "tests/core/segments/drawing.h"
#include "tests/core/segments/oracle.h"

namespace hitscan {
namespace {

using test::Drawing;
using Coords = std::vector<double>;
using Counts = std::vector<std::uint32_t>;

Pieces pieces_from(const Drawing& drawing, double grid_size = 0, std::size_t most = 1'000'000) {
  if (grid_size == 0) return split(drawing.set(), most, never_stop);
  return split_on_grid(drawing.set(), grid_size, most, never_stop);
}

void expect_only_joins(const Pieces& pieces) {
  const Drawing drawing{pieces.polylines.coords, pieces.polylines.sizes};
  const SegmentSet edges = drawing.set();
  for (std::size_t i = 0; i < edges.size(); ++i) {
    ASSERT_FALSE(edges[i].is_point());
    for (std::size_t j = 0; j < i; ++j) {
      if (common_part(segments::bounds_of(edges[i]), segments::bounds_of(edges[j])).is_empty()) {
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
  const segments::Grid grid(1);
  const Segment level{{0, 0}, {2, 0}};
  EXPECT_EQ(grid.snap_crossing(level, {{0.5, 1e-30}, {0.25, -1}}), (Point2{0, 0}));
  EXPECT_EQ(grid.snap_crossing(level, {{0.5, 1e-30}, {0.75, -1}}), (Point2{1, 0}));
  EXPECT_EQ(grid.snap_crossing(level, {{0.5, 1}, {0.5, -1}}), (Point2{1, 0}));
}

TEST(SplitOnGrid, ASquareHoldsItsLowerLeftCornerAlone) {
  const segments::Grid grid(1);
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
