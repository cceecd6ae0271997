#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "core/planar/predicates/segment.h"

namespace hitscan {

/// Numbered segments, read from arrays that the caller keeps alive.
class SegmentSet {
 public:
  /// `coords` is x, y of each point, all within `limits::coordinate`. `polyline_sizes` counts the
  /// points of each polyline, two or more, and adds up to all the points. If it is empty, every two
  /// points are one segment.
  SegmentSet(std::span<const double> coords, std::span<const std::uint32_t> polyline_sizes,
             Extent extent);

  [[nodiscard]] std::size_t size() const {
    return polyline_sizes_.empty() ? coords_.size() / 4 : first_points_.size();
  }

  [[nodiscard]] Segment operator[](std::size_t index) const {
    // Whole points, since a load of one would stall on separate stores of its halves.
    Segment segment;
    std::memcpy(&segment.first, coords_of(index), sizeof(Point2));
    std::memcpy(&segment.second, coords_of(index) + 2, sizeof(Point2));
    segment.extent = extent_;
    return segment;
  }

  /// Starts to bring a segment into the cache.
  [[gnu::always_inline]] void prefetch(std::size_t index) const {
    __builtin_prefetch(coords_of(index));
    __builtin_prefetch(coords_of(index) + 3);
  }

  [[nodiscard]] std::span<const std::uint32_t> polyline_sizes() const { return polyline_sizes_; }

 private:
  [[nodiscard]] const double* coords_of(std::size_t index) const {
    return &coords_[polyline_sizes_.empty() ? 4 * index : 2 * std::size_t{first_points_[index]}];
  }

  std::span<const double> coords_;
  std::span<const std::uint32_t> polyline_sizes_;
  Extent extent_;
  std::vector<std::uint32_t> first_points_;  // Of each segment, if there are polylines.
};

}  // namespace hitscan
