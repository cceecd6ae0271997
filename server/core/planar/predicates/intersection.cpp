#include "core/planar/predicates/intersection.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/math/rounding.h"
#include "core/planar/predicates/crossing.h"

namespace hitscan {
namespace {

/// Where a line meets a segment.
enum class LineContact : std::uint8_t { nowhere, inside, at_first, at_second, all_along };

/// If `line` is a point, it has no sides, and the answer is `all_along`.
LineContact cut(const Segment& segment, const Segment& line) {
  const Sign start = line.side_of(segment.first);
  if (segment.extent == Extent::segment) {
    const Sign finish = line.side_of(segment.second);
    if (start == finish) return start == Sign::zero ? LineContact::all_along : LineContact::nowhere;
    if (start == Sign::zero) return LineContact::at_first;
    return finish == Sign::zero ? LineContact::at_second : LineContact::inside;
  }
  const Sign heading = line.turn_to(segment);
  if (heading == Sign::zero)
    return start == Sign::zero ? LineContact::all_along : LineContact::nowhere;
  if (segment.extent == Extent::line) return LineContact::inside;
  if (start == Sign::zero) return LineContact::at_first;
  return start == heading ? LineContact::nowhere : LineContact::inside;
}

/// The part of a line from `low` to `high`, either of which may be infinite.
struct Stretch {
  Point2 low;
  Point2 high;
};

Stretch stretch_of(const Segment& segment) {
  const double far = segment.descends() ? -infinity : infinity;
  const Point2 tail = segment.extent == Extent::line ? Point2{-far, -far} : segment.first;
  const Point2 head = segment.extent == Extent::segment ? segment.second : Point2{far, far};
  return far > 0 ? Stretch{tail, head} : Stretch{head, tail};
}

/// A contact, and what it holds that needs no rounding: any but a cross is bounded by ends.
struct ExactContact {
  Contact contact;
  Stretch shared{};
};

ExactContact meeting_at_end(Point2 end, const Segment& a, const Segment& b) {
  return {a.ends_at(end) && b.ends_at(end) ? Contact::join : Contact::touch, {end, end}};
}

ExactContact meeting_in_line(const Segment& a, const Segment& b) {
  const Stretch of_a = stretch_of(a);
  const Stretch of_b = stretch_of(b);
  const Point2 low = std::max(of_a.low, of_b.low, precedes);
  const Point2 high = std::min(of_a.high, of_b.high, precedes);
  if (low == high) return meeting_at_end(low, a, b);
  return {precedes(low, high) ? Contact::overlap : Contact::disjoint, {low, high}};
}

ExactContact meeting_of(const Segment& a, const Segment& b) {
  const LineContact of_b = cut(b, a);
  if (of_b == LineContact::nowhere) return {Contact::disjoint};
  if (of_b == LineContact::all_along && !a.is_point()) return meeting_in_line(a, b);
  const LineContact of_a = cut(a, b);
  if (of_a == LineContact::nowhere) return {Contact::disjoint};
  if (of_a == LineContact::all_along) return meeting_in_line(a, b);
  if (of_a != LineContact::inside)
    return meeting_at_end(of_a == LineContact::at_first ? a.first : a.second, a, b);
  if (of_b != LineContact::inside)
    return meeting_at_end(of_b == LineContact::at_first ? b.first : b.second, a, b);
  return {Contact::cross};
}

/// One end of what `a` and `b` share.
planar::IntersectionPoint place_of(Point2 end, const Segment& a, const Segment& b) {
  if (std::isinf(end.x)) return {{}, a.descends() ? -end.x : end.x, b.descends() ? -end.x : end.x};
  return {end, planar::parameter_of(end, a), planar::parameter_of(end, b)};
}

/// Adding zero turns -0 into 0, and changes nothing else.
planar::IntersectionPoint without_negative_zero(const planar::IntersectionPoint& place) {
  return {{place.point.x + 0.0, place.point.y + 0.0}, place.t_a + 0.0, place.t_b + 0.0};
}

}  // namespace

Contact contact_of(const Segment& a, const Segment& b) { return meeting_of(a, b).contact; }

Intersection intersect(const Segment& a, const Segment& b) {
  if (const std::optional<Intersection> join = planar::plain_join(a, b)) return *join;
  const Sign turn = a.turn_to(b);
  if (turn != Sign::zero && planar::rough_separation(a, b) < 0) {
    const planar::IntersectionPoint place = without_negative_zero(planar::crossing_of(a, b));
    return {Contact::cross, place.point, place.t_a, place.t_b, {}, 0, 0, turn};
  }

  auto [contact, shared] = meeting_of(a, b);
  planar::IntersectionPoint start{};
  planar::IntersectionPoint end{};
  if (contact == Contact::cross) {
    start = without_negative_zero(planar::crossing_of(a, b));
  } else if (contact == Contact::overlap) {
    if (a.descends()) std::swap(shared.low, shared.high);
    start = without_negative_zero(place_of(shared.low, a, b));
    end = without_negative_zero(place_of(shared.high, a, b));
  } else if (contact != Contact::disjoint) {
    start = without_negative_zero(place_of(shared.low, a, b));
  }
  return {contact, start.point, start.t_a, start.t_b, end.point, end.t_a, end.t_b, turn};
}

}  // namespace hitscan
