#include "core/planar/predicates/gap.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/exact/decide.h"

namespace hitscan {
namespace {

/// The exact difference of two points.
template <class Number>
struct Step {
  Number x;
  Number y;

  Step(Point2 from, Point2 to) : x(Number(to.x) - from.x), y(Number(to.y) - from.y) {}
  explicit Step(const Segment& segment) : Step(segment.first, segment.second) {}

  [[nodiscard]] Number dot(const Step& other) const { return x * other.x + y * other.y; }
  [[nodiscard]] Number cross(const Step& other) const { return x * other.y - y * other.x; }
};

/// Positive when the way from `from` to `to` leads forward along `segment`.
Sign advance(Point2 from, Point2 to, const Segment& segment) {
  return decide([&]<class Number>(Judge<Number>& judge) {
    return judge.sign(Step<Number>(from, to).dot(Step<Number>(segment)));
  });
}

/// The end of `segment` that is its nearest point to `point`, if one is.
std::optional<Point2> nearest_end(Point2 point, const Segment& segment) {
  if (segment.extent != Extent::line && advance(segment.first, point, segment) != Sign::positive) {
    return segment.first;
  }
  if (segment.extent == Extent::segment &&
      advance(segment.second, point, segment) != Sign::negative) {
    return segment.second;
  }
  return std::nullopt;
}

/// n and d, where n / d is the square of the distance from `point` to `segment`. `end` is their
/// `nearest_end`.
template <class Number>
std::pair<Number, Number> squared_distance(Point2 point, const Segment& segment,
                                           const std::optional<Point2>& end) {
  const Step<Number> offset(end.value_or(segment.first), point);
  if (end) return {offset.dot(offset), Number(1)};
  const Step<Number> step(segment);
  const Number area = step.cross(offset);
  return {area * area, step.dot(step)};
}

/// A point of a segment, and where it lies along it.
struct Foot {
  Point2 point;
  double t;
};

/// The point of `segment` that is nearest to `point`. Correctly rounded.
Foot foot_of(Point2 point, const Segment& segment) {
  if (const std::optional<Point2> end = nearest_end(point, segment)) {
    return {*end, *end == segment.first ? 0.0 : 1.0};
  }
  return decide_finely([&]<class Number>(Judge<Number>& judge) {
    const Step<Number> step(segment);
    const Number whole = step.dot(step);
    const Number part = step.dot({segment.first, point});
    const auto share = [&](const Number& n) { return judge.to_double(quotient(n, whole)); };
    return Foot{{share(whole * segment.first.x + part * step.x),
                 share(whole * segment.first.y + part * step.y)},
                share(part)};
  });
}

/// Positive if going along `a` from `point` leads away from `b`, which it does not meet.
Sign slope(Point2 point, const Segment& a, const Segment& b) {
  const std::optional<Point2> end = nearest_end(point, b);
  return end ? advance(*end, point, a) : b.side_of(point) * b.turn_to(a);
}

/// Two that do not meet are nearest at an end of one of them.
struct NearestEnd {
  bool is_of_a;
  Point2 point;
};

/// The distance to `b` is convex along `a`, so its slope at the ends tells where it is least.
NearestEnd nearest_end_of_pair(const Segment& a, const Segment& b) {
  const bool starts = a.extent != Extent::line || b.extent == Extent::line;
  if (starts && slope(a.first, a, b) != Sign::negative) return {true, a.first};
  if (a.extent == Extent::segment && slope(a.second, a, b) == Sign::negative) {
    return {true, a.second};
  }
  const Sign turn = a.turn_to(b);
  const Sign leaving =
      turn == Sign::zero ? advance(b.first, b.second, a) : a.side_of(b.first) * turn;
  return {false, leaving == Sign::negative && b.extent == Extent::segment ? b.second : b.first};
}

}  // namespace

bool is_within(double tolerance, Point2 point, const Segment& segment) {
  const std::optional<Point2> end = nearest_end(point, segment);
  return decide([&]<class Number>(Judge<Number>& judge) {
    const auto [n, d] = squared_distance<Number>(point, segment, end);
    return judge.compare(n, d * tolerance * tolerance) != Sign::positive;
  });
}

Sign compare_distances(Point2 point, const Segment& a, const Segment& b) {
  const std::optional<Point2> end_of_a = nearest_end(point, a);
  const std::optional<Point2> end_of_b = nearest_end(point, b);
  if (end_of_a && end_of_a == end_of_b) return Sign::zero;
  return decide([&]<class Number>(Judge<Number>& judge) {
    const auto [n_a, d_a] = squared_distance<Number>(point, a, end_of_a);
    const auto [n_b, d_b] = squared_distance<Number>(point, b, end_of_b);
    return judge.compare(n_a * d_b, n_b * d_a);
  });
}

double distance(Point2 point, const Segment& segment) {
  const std::optional<Point2> end = nearest_end(point, segment);
  return decide([&]<class Number>(Judge<Number>& judge) {
    const auto [n, d] = squared_distance<Number>(point, segment, end);
    return judge.to_double(root_of_quotient(n, d), 16 * unit_roundoff);
  });
}

Intersection intersect(const Segment& a, const Segment& b, double tolerance) {
  Intersection found = intersect(a, b);
  if (tolerance == 0 || found.contact != Contact::disjoint) return found;
  const auto [is_of_a, end] = nearest_end_of_pair(a, b);
  const Segment& other = is_of_a ? b : a;
  if (!is_within(tolerance, end, other)) return found;

  const Foot here{end, end == (is_of_a ? a : b).first ? 0.0 : 1.0};
  const Foot there = foot_of(end, other);
  const Foot& on_a = is_of_a ? here : there;
  found.contact = Contact::near;
  found.point = {on_a.point.x + 0.0, on_a.point.y + 0.0};
  found.t_a = on_a.t + 0.0;
  found.t_b = (is_of_a ? there : here).t + 0.0;
  found.gap = std::min(distance(end, other), tolerance);
  return found;
}

}  // namespace hitscan
