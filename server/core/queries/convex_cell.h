#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/shapes/convex_set.h"

namespace hitscan {

/// A convex polytope that planes cut down. It may be flat, a segment or a point.
class ConvexCell {
 public:
  /// Without its slack.
  explicit ConvexCell(const OrientedBox& box);

  /// A point, a segment, or the vertices of a polygon in order.
  explicit ConvexCell(std::span<const Vec3> polygon);

  /// What a plane keeps.
  [[nodiscard]] ConvexCell clipped(const Plane& plane) const;

  [[nodiscard]] bool empty() const { return hull_.points.empty(); }

  // The rest is for a cell that is not empty.

  [[nodiscard]] const ConvexSet& hull() const { return hull_; }

  /// The mean of its extremes along its longest axis and two across that. The mean of all vertices
  /// would drift toward earlier cuts.
  [[nodiscard]] Vec3 center() const;

  /// From a point to the farthest vertex.
  [[nodiscard]] Vec3 longest_spoke(const Vec3& from) const;

 private:
  ConvexCell() = default;

  ConvexSet hull_;
  /// For each vertex, the numbers of the three planes that meet there. Two vertices that share two
  /// planes are the ends of an edge.
  std::vector<std::array<std::uint32_t, 3>> planes_;
  std::uint32_t plane_count_ = 0;
};

}  // namespace hitscan
