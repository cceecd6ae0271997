#include "core/shapes/placed_triangle.h"

#include <algorithm>

namespace hitscan {
namespace {

using Signs = std::array<Sign, 3>;

Signs sides_of(const PlacedTriangle& plane, const PlacedTriangle& other) {
  return {side_of(plane, other[0]), side_of(plane, other[1]), side_of(plane, other[2])};
}

bool are_alike(const Signs& signs) { return signs[0] == signs[1] && signs[1] == signs[2]; }

bool straddles(const Signs& signs) {
  return std::ranges::min(signs) == Sign::negative && std::ranges::max(signs) == Sign::positive;
}

/// The vertex that a plane parts from the other two, and the side that it counts as being on.
struct LoneVertex {
  explicit LoneVertex(const Signs& signs) {
    for (std::size_t i = 0; i < 3; ++i) {
      const Sign next = signs[(i + 1) % 3];
      const Sign last = signs[(i + 2) % 3];
      if (signs[i] == next || signs[i] == last || (signs[i] == Sign::zero && next != last))
        continue;
      index = i;
      side = signs[i] == Sign::zero ? -next : signs[i];
    }
  }

  std::size_t index = 0;
  Sign side = Sign::zero;
};

/// Whether a side of `a` has all of `b` beyond it, in their common plane.
bool side_parts(const PlacedTriangle& a, const PlacedTriangle& b, int axis) {
  const Sign inward = orientation_along(axis, a[0], a[1], a[2]);
  for (std::size_t i = 0; i < 3; ++i) {
    const auto is_beyond = [&](const PlacedPoint& point) {
      return orientation_along(axis, a[i], a[(i + 1) % 3], point) == -inward;
    };
    if (std::ranges::all_of(b, is_beyond)) return true;
  }
  return false;
}

}  // namespace

Sign orientation(const PlacedPoint& a, const PlacedPoint& b, const PlacedPoint& c,
                 const PlacedPoint& d) {
  // Each of the determinant's six terms moves by at most an edge's error times the other two edges.
  // That error is above the rounding of the edges, so twice this covers the arithmetic too.
  const double error = 2 * std::max({a.error, b.error, c.error, d.error});
  const Matrix3 edges{b.at - a.at, c.at - a.at, d.at - a.at};
  const Vec3 size = Vec3(max_norm(edges[0]), max_norm(edges[1]), max_norm(edges[2])) + error;
  const double bound = 12 * error * (size.x * size.y + size.y * size.z + size.z * size.x);
  const double volume = glm::dot(glm::cross(edges[0], edges[1]), edges[2]);
  if (std::abs(volume) > bound + FilteredDouble::underflow) return sign_of(volume);
  return decide_in_steps([&]<class Number>(Judge<Number>& judge) {
    const Vector<Number> from = a.in_world<Number>();
    return judge.sign(dot(cross(b.in_world<Number>() - from, c.in_world<Number>() - from),
                          d.in_world<Number>() - from));
  });
}

Sign orientation_along(int axis, const PlacedPoint& a, const PlacedPoint& b, const PlacedPoint& c) {
  return decide_in_steps([&]<class Number>(Judge<Number>& judge) {
    return judge.sign(normal_in_world<Number>({a, b, c})[axis]);
  });
}

int axis_across(const PlacedTriangle& triangle) {
  const auto& [a, b, c] = triangle;
  int axis = dominant_axis(glm::cross(b.at - a.at, c.at - a.at));
  while (orientation_along(axis, a, b, c) == Sign::zero) axis = (axis + 1) % 3;
  return axis;
}

TriangleContact contact_of(const PlacedTriangle& a, const PlacedTriangle& b) {
  const Signs of_a = sides_of(b, a);
  if (are_alike(of_a)) {
    if (of_a[0] != Sign::zero) return TriangleContact::none;
    const int axis = axis_across(a);
    const bool are_apart = side_parts(a, b, axis) || side_parts(b, a, axis);
    return are_apart ? TriangleContact::none : TriangleContact::touch;
  }
  const Signs of_b = sides_of(a, b);
  if (are_alike(of_b)) return TriangleContact::none;

  // Each is wound so that the other's lone vertex is above it.
  const auto canonical = [](const PlacedTriangle& triangle, LoneVertex own, LoneVertex other) {
    const std::size_t step = other.side == Sign::positive ? 1 : 2;
    return std::array{&triangle[own.index], &triangle[(own.index + step) % 3],
                      &triangle[(own.index + 2 * step) % 3]};
  };
  const auto [p1, q1, r1] = canonical(a, LoneVertex(of_a), LoneVertex(of_b));
  const auto [p2, q2, r2] = canonical(b, LoneVertex(of_b), LoneVertex(of_a));
  const Sign first = orientation(*p1, *q1, *p2, *q2);
  if (first == Sign::positive) return TriangleContact::none;
  const Sign second = orientation(*p1, *r1, *r2, *p2);
  if (second == Sign::positive) return TriangleContact::none;
  const bool crosses =
      first == Sign::negative && second == Sign::negative && straddles(of_a) && straddles(of_b);
  return crosses ? TriangleContact::cross : TriangleContact::touch;
}

}  // namespace hitscan
