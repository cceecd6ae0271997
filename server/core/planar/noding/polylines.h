#pragma once

#include <cstdint>
#include <vector>

#include "core/planar/segment_set.h"

namespace hitscan {

/// The arrays of a `SegmentSet`.
struct Polylines {
  std::vector<double> coords;
  std::vector<std::uint32_t> sizes;
  /// Empty, or one for each point: NaN where it has none.
  std::vector<double> heights;

  [[nodiscard]] SegmentSet segments() const { return {coords, sizes, Extent::segment}; }
  [[nodiscard]] std::size_t point_count() const { return coords.size() / 2; }
  [[nodiscard]] Point2 point(std::size_t i) const { return {coords[2 * i], coords[2 * i + 1]}; }

  /// Lengthens the last polyline.
  void add(Point2 point) {
    coords.insert(coords.end(), {point.x, point.y});
    ++sizes.back();
  }

  /// The same, with the height of `source`'s point `i`, if it has heights.
  void add(Point2 point, const Polylines& source, std::size_t i) {
    add(point);
    if (!source.heights.empty()) heights.push_back(source.heights[i]);
  }

  /// Calls `visit(line, first, last)` with the numbers of each polyline and of its two end points.
  template <class Visit>
  void for_each_line(const Visit& visit) const {
    for (std::uint32_t line = 0, first = 0; line < sizes.size(); first += sizes[line++]) {
      visit(line, first, first + sizes[line] - 1);
    }
  }
};

}  // namespace hitscan
