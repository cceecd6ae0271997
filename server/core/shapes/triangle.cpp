#include "core/shapes/triangle.h"

#include "core/exact/orientation.h"

namespace hitscan {

bool has_area(const Triangle& triangle) {
  const double sides = max_norm(triangle.b - triangle.a) * max_norm(triangle.c - triangle.a);
  if (max_norm(normal_of(triangle)) > 0x1p-48 * sides + FilteredDouble::underflow) return true;
  if (triangle.a == triangle.b || triangle.b == triangle.c || triangle.c == triangle.a)
    return false;
  const auto shows_along = [&](int axis) {
    const auto flat = [&](const Vec3& p) { return Point2{p[(axis + 1) % 3], p[(axis + 2) % 3]}; };
    return orientation(flat(triangle.a), flat(triangle.b), flat(triangle.c)) != Sign::zero;
  };
  return shows_along(2) || shows_along(1) || shows_along(0);
}

std::optional<Crossing> crossing(const Triangle& triangle, const LocalRay& local_ray) {
  return decide_in_steps([&]<class Number>(Judge<Number>& judge) -> std::optional<Crossing> {
    const RayIn<Number> ray(local_ray);
    const Fraction<Number> t = t_of_crossing(triangle, Feature::whole, ray);
    const Sign facing = judge.sign(t.denominator);
    if (facing == Sign::zero || judge.sign(t.numerator) == -facing) return std::nullopt;

    const Barycentric<Number> weights(triangle, ray, t);
    if (judge.sign(weights.u) == -facing || judge.sign(weights.v) == -facing ||
        judge.compare(weights.total, weights.u + weights.v) == -facing) {
      return std::nullopt;
    }
    return Crossing{to_t(judge, t), Feature::whole, facing == Sign::negative};
  });
}

}  // namespace hitscan
