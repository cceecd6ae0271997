#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "core/exact/orientation.h"
#include "core/exact/sign.h"
#include "core/planar/predicates/segment.h"

namespace hitscan {

/// Numbered as in the API.
enum class Contact : std::uint8_t {
  disjoint = 1,
  cross,    ///< One point, inside both.
  touch,    ///< One point, an end of one and inside the other.
  join,     ///< One point, an end of both. A segment that is a point is its own end.
  overlap,  ///< A shared stretch.
  near,     ///< No point, but a gap within a tolerance. See gap.h.
};

/// Each number is the double nearest to the true value, and is never -0. So a point has the same
/// bits whatever the order and direction of the segments. Fields that do not apply are zero.
struct Intersection {
  Contact contact = Contact::disjoint;

  /// For an overlap, the end of the stretch that comes first along a.
  Point2 point{};

  /// Where `point` lies along each: 0 at its first point, 1 at its second. 0 on a point.
  double t_a = 0;
  double t_b = 0;

  /// An overlap's other end. Where a stretch has no end, its t is infinite and its point is zero.
  Point2 end{};
  double end_t_a = 0;
  double end_t_b = 0;

  /// The sign of cross(direction of a, direction of b), whatever the contact.
  Sign turn = Sign::zero;

  /// The distance between two that are near. It alone may be off the nearest double, by 16 u.
  double gap = 0;
};

/// Exact for all finite inputs.
[[nodiscard]] Contact contact_of(const Segment& a, const Segment& b);

namespace planar {

/// Positive if `a` and `b` are plainly apart, negative if they plainly cross, and zero if it takes
/// more than doubles to tell. No branch depends on which, since that is hard to predict.
[[nodiscard]] inline int rough_separation(const Segment& a, const Segment& b) {
  const auto clearance = [](const Segment& s, const Segment& line) {
    if (s.extent == Extent::segment) {
      return line.rough_turn(line.first, s.first) * line.rough_turn(line.first, s.second);
    }
    return s.extent == Extent::line && line.extent == Extent::segment ? -1 : 0;
  };
  return std::max(clearance(a, b), clearance(b, a));
}

/// Which ends of two are equal: bit 0 for both firsts, 1 for a's first and b's second, 2 for a's
/// second and b's first, and 3 for both seconds. It does not branch.
[[nodiscard]] inline unsigned equal_points(const Segment& a, const Segment& b) {
  const auto equal = [](Point2 p, Point2 q) {
    return static_cast<unsigned>(p.x == q.x) & static_cast<unsigned>(p.y == q.y);
  };
  return equal(a.first, b.first) | equal(a.first, b.second) << 1 | equal(a.second, b.first) << 2 |
         equal(a.second, b.second) << 3;
}

/// `intersect`, if the two are segments that share one end and nothing else. That is by far the
/// commonest answer in networks and grids.
[[nodiscard, gnu::always_inline]] inline std::optional<Intersection> plain_join(const Segment& a,
                                                                                const Segment& b) {
  const unsigned equal = equal_points(a, b);
  if (equal == 0 || (equal & (equal - 1)) != 0 || a.extent != Extent::segment ||
      b.extent != Extent::segment) {
    return std::nullopt;
  }
  const bool at_second_of_a = (equal & 0b1100) != 0;
  const bool at_second_of_b = (equal & 0b1010) != 0;
  const Sign turn = a.turn_to(b);
  // In line, they overlap unless they leave the joint opposite ways.
  if (turn == Sign::zero && (a.descends() != at_second_of_a) == (b.descends() != at_second_of_b)) {
    return std::nullopt;
  }
  const Point2 joint{(at_second_of_a ? a.second.x : a.first.x) + 0.0,
                     (at_second_of_a ? a.second.y : a.first.y) + 0.0};
  return Intersection{
      Contact::join, joint, at_second_of_a ? 1.0 : 0.0, at_second_of_b ? 1.0 : 0.0, {}, 0, 0, turn};
}

}  // namespace planar

/// Whether the contact is any but `disjoint`.
[[nodiscard]] inline bool meet(const Segment& a, const Segment& b) {
  const bool have_ends = a.extent == Extent::segment && b.extent == Extent::segment;
  if (have_ends && planar::equal_points(a, b) != 0) return true;
  const int separation = planar::rough_separation(a, b);
  if (separation != 0) return separation < 0;
  return contact_of(a, b) != Contact::disjoint;
}

/// How and where `a` and `b` meet.
[[nodiscard]] Intersection intersect(const Segment& a, const Segment& b);

}  // namespace hitscan
