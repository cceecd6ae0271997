#pragma once

#include <optional>

#include "core/queries/winding.h"

namespace hitscan {

/// A probe (see winding.h) next to a triangle: from a point of its first edge, along that edge,
/// then into the triangle, then off it to one side.
struct EdgeProbe {
  static constexpr int step_count = 3;

  /// A plane through a, b and c; or with an axis, through a and b along that.
  struct Cut {
    PlacedTriangle through;
    std::optional<int> axis{};
  };

  /// From the edge's start, or from where a plane that parts its ends cuts it.
  EdgeProbe(const PlacedTriangle& beside, Sign toward, const std::optional<Cut>& from = {});

  /// Whether a closed body has this inside it. Exact.
  [[nodiscard]] bool is_inside(const Body& body) const;

  template <class Number>
  [[nodiscard]] Homogeneous<Number> position() const {
    using Exact = Vector<Number>;
    const Exact p = triangle[0].in_world<Number>();
    if (!cut) return {p, 1};
    const Exact q = triangle[1].in_world<Number>();
    const Exact a = cut->through[0].in_world<Number>();
    const Exact normal =
        cut->axis ? cross(cut->through[1].in_world<Number>() - a, Exact::of(Matrix3(1)[*cut->axis]))
                  : normal_in_world<Number>(cut->through);
    const Number whole = dot(normal, q - p);
    return {p * whole + (q - p) * dot(normal, a - p), whole};
  }

  template <class Number>
  [[nodiscard]] Vector<Number> step(int i) const {
    if (i == 2) return normal_in_world<Number>(triangle) * static_cast<double>(side);
    return triangle[i + 1].in_world<Number>() - triangle[0].in_world<Number>();
  }

  PlacedTriangle triangle;
  /// Positive: where (b - a) x (c - a) points, in the world.
  Sign side;
  std::optional<Cut> cut;
  Vec3 at;
  double error;
};

}  // namespace hitscan
