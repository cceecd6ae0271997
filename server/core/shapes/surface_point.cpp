#include "core/shapes/surface_point.h"

namespace hitscan {
namespace {

constexpr double normal_tolerance = 0x1p-32;

template <class Number>
Fraction<Number> t_of(const SurfacePoint& point, const RayIn<Number>& ray) {
  return std::visit([&](const auto& shape) { return t_of_crossing(shape, point.feature, ray); },
                    point.surface);
}

/// The sign of height + slope t at the true point.
template <class Number>
Sign sign_at(Judge<Number>& judge, const SurfacePoint& point, const Number& height,
             const Number& slope) {
  const RayIn<Number> ray(point.ray);
  const auto on_shape = [&]<class Shape>(const Shape& shape) {
    if constexpr (RoundShape<Shape>) {
      const Feature side = side_of(point.feature);
      if (side == Feature::near_side || side == Feature::far_side) {
        return quadratic(shape, point.feature, ray).sign_at(judge, side, height, slope);
      }
    }
    const Fraction<Number> t = t_of_crossing(shape, point.feature, ray);
    return judge.sign(height * t.denominator + slope * t.numerator) * judge.sign(t.denominator);
  };
  return std::visit(on_shape, point.surface);
}

template <class Number>
Vec3 to_vec3(Judge<Number>& judge, const Vector<Number>& v, const Number& divisor) {
  return {judge.to_double(quotient(v.x, divisor)), judge.to_double(quotient(v.y, divisor)),
          judge.to_double(quotient(v.z, divisor))};
}

/// The direction of a local normal in the world, by the transposed inverse.
template <class Number>
Vec3 world_normal(Judge<Number>& judge, const Vector<Number>& local, const Transform& transform) {
  const Adjugate<Number> rows(transform.linear());
  const Vector<Number> world = rows.x * local.x + rows.y * local.y + rows.z * local.z;
  const auto magnitude = [&](const Number& x) { return judge.sign(x) == Sign::negative ? -x : x; };
  const Number size = magnitude(world.x) + magnitude(world.y) + magnitude(world.z);
  return to_vec3(judge, world, transform.mirrors() ? -size : size);
}

Vec3 world_normal(Judge<FilteredDouble>& judge, Vector<FilteredDouble> normal,
                  const Transform& transform) {
  if (!transform.only_translates()) {
    const auto component = [&](const Vec3& column) {
      const Vec3 error = unit_roundoff * magnitudes(column) + FilteredDouble::underflow;
      return dot(normal, {{column.x, error.x}, {column.y, error.y}, {column.z, error.z}});
    };
    const Matrix3& inverse = transform.inverse();
    normal = {component(inverse[0]), component(inverse[1]), component(inverse[2])};
  }
  // A small component need only be right beside the largest.
  const Vec3 value{normal.x.value, normal.y.value, normal.z.value};
  const double error = normal.x.error + normal.y.error + normal.z.error + FilteredDouble::underflow;
  return value / judge.to_double({max_norm(value), error}, normal_tolerance);
}

}  // namespace

SurfacePoint::Location SurfacePoint::locate() const {
  return decide_finely([&]<class Number>(Judge<Number>& judge) {
    const RayIn<Number> local(ray);
    const Fraction<Number> t = t_of(*this, local);
    const Vector<Number> origin = Vector<Number>::of(ray.world->origin);
    Location location{
        to_vec3(judge, point_at(origin, exact_direction<Number>(*ray.world), t), t.denominator),
        to_vec3(judge, point_at(local.from(Vec3(0)), local.direction(), t),
                local.magnify(t.denominator))};
    if (const auto* triangle = std::get_if<Triangle>(&surface)) {
      const Barycentric<Number> weights(*triangle, local, t);
      location.u = judge.to_double(quotient(weights.u, weights.total));
      location.v = judge.to_double(quotient(weights.v, weights.total));
    }
    return location;
  });
}

Vec3 SurfacePoint::normal() const {
  const Vec3 direction = decide([&]<class Number>(Judge<Number>& judge) {
    const RayIn<Number> local(ray);
    const auto of_shape = [&](const auto& shape) { return outward(shape, feature, local); };
    return world_normal(judge, std::visit(of_shape, surface), *ray.transform);
  });
  return direction / glm::length(direction) + 0.0;  // Adding zero turns -0 into 0.
}

bool SurfacePoint::is_kept_by(const Plane& plane) const {
  return decide([&]<class Number>(Judge<Number>& judge) {
    const Vector<Number> normal = Vector<Number>::of(plane.normal);
    const Number height = dot(normal, Vector<Number>::of(ray.world->origin)) + plane.offset;
    const Number slope = dot(normal, exact_direction<Number>(*ray.world));
    return sign_at(judge, *this, height, slope) != Sign::negative;
  });
}

bool SurfacePoint::is_past_end() const {
  return decide([&]<class Number>(Judge<Number>& judge) {
    return sign_at<Number>(judge, *this, -ray.world->end, 1) == Sign::positive;
  });
}

Sign crossing_order(const Triangle& a, const Triangle& b, const LocalRay& ray) {
  return decide_finely([&]<class Number>(Judge<Number>& judge) {
    const RayIn<Number> local(ray);
    return compare(judge, t_of_crossing(a, Feature::whole, local),
                   t_of_crossing(b, Feature::whole, local));
  });
}

}  // namespace hitscan
