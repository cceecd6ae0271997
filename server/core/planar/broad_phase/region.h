#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

#include "core/math/rounding.h"
#include "core/planar/predicates/segment.h"

namespace hitscan::planar {

/// Whether a segment's box starts in the column and in the row of the tile that is being searched.
enum class Starts : std::uint8_t { neither, in_column, in_row, both };

[[nodiscard]] inline Starts starts_of(bool in_column, bool in_row) {
  return static_cast<Starts>(static_cast<int>(in_column) | static_cast<int>(in_row) << 1);
}

/// What becomes of two that share just an end, and are not neighbours in a polyline.
enum class Joins : std::uint8_t { kept, left_out };

/// A segment and its number, which fits in the segment's padding.
struct IndexedSegment : Segment {
  Starts starts;  // `both`, where there are no tiles.
  std::uint32_t index;
};

/// Of the tiles that hold two entries, the lowest and leftmost answers for the pair.
[[nodiscard]] inline bool belong_here(const IndexedSegment& p, const IndexedSegment& q) {
  return (static_cast<int>(p.starts) | static_cast<int>(q.starts)) ==
         static_cast<int>(Starts::both);
}

/// 2^32 over the golden ratio. A sample in such steps falls in with no period of the input.
inline constexpr std::uint32_t golden_step = 0x9e3779b9;

/// A closed box with sides along the axes, which may be infinite.
struct Region {
  Point2 low;
  Point2 high;

  /// Tests both axes without a branch, since either alone is often a coin toss.
  [[nodiscard]] bool is_empty() const {
    return static_cast<int>(low.x > high.x) + static_cast<int>(low.y > high.y) > 0;
  }

  [[nodiscard]] bool is_finite() const { return std::isfinite(high.x - low.x + high.y - low.y); }
};

inline constexpr Region whole_plane{{-infinity, -infinity}, {infinity, infinity}};
inline constexpr Region no_region{whole_plane.high, whole_plane.low};

[[nodiscard]] inline Region common_part(const Region& a, const Region& b) {
  return {{std::max(a.low.x, b.low.x), std::max(a.low.y, b.low.y)},
          {std::min(a.high.x, b.high.x), std::min(a.high.y, b.high.y)}};
}

[[nodiscard]] inline Region hull(const Region& a, const Region& b) {
  return {{std::min(a.low.x, b.low.x), std::min(a.low.y, b.low.y)},
          {std::max(a.high.x, b.high.x), std::max(a.high.y, b.high.y)}};
}

/// Where one coordinate ends up, going from `from` through `through` for ever.
[[nodiscard]] inline double far_end(double from, double through) {
  return from == through ? from : std::copysign(infinity, through - from);
}

[[nodiscard]] inline Region bounds_of(const Segment& segment) {
  Point2 tail = segment.first;
  Point2 head = segment.second;
  if (segment.extent != Extent::segment) [[unlikely]] {
    head = {far_end(tail.x, head.x), far_end(tail.y, head.y)};
    if (segment.extent == Extent::line) tail = {far_end(head.x, tail.x), far_end(head.y, tail.y)};
  }
  return hull({tail, tail}, {head, head});
}

[[nodiscard]] inline Region bounds_of(std::span<const IndexedSegment> entries) {
  Region bounds = no_region;
  for (const IndexedSegment& entry : entries) bounds = hull(bounds, bounds_of(entry));
  return bounds;
}

/// Whether the line of `segment` passes clear of `region`. Exact, but false for an infinite region.
[[nodiscard]] inline bool passes_by(const Segment& segment, const Region& region) {
  if (!region.is_finite()) return false;
  // Of the four corners, these two lie farthest to either side.
  const bool rises = (segment.first.x < segment.second.x) == (segment.first.y < segment.second.y);
  const Point2 left{region.low.x, rises ? region.high.y : region.low.y};
  const Point2 right{region.high.x, rises ? region.low.y : region.high.y};
  return segment.side_of(left) * segment.side_of(right) == Sign::positive;
}

/// False only if `segment` has no point in `region`.
[[nodiscard]] inline bool may_enter(const Segment& segment, const Region& region) {
  const Region bounds = bounds_of(segment);
  const Region part = common_part(bounds, region);
  if (part.is_empty()) return false;
  return (part.low == bounds.low && part.high == bounds.high) || !passes_by(segment, region);
}

}  // namespace hitscan::planar
