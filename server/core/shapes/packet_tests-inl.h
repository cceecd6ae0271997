// Rays against one triangle or sphere, a vector of them at a time. Each test settles the plain
// cases with the very t that the scalar test gives, and leaves the rest to that test. Highway
// compiles this once for each instruction set.

#if defined(HITSCAN_PACKET_TESTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HITSCAN_PACKET_TESTS_INL_H
#undef HITSCAN_PACKET_TESTS_INL_H
#else
#define HITSCAN_PACKET_TESTS_INL_H
#endif

#include <hwy/highway.h>

#include <cmath>

#include "core/math/lanes-inl.h"
#include "core/shapes/sphere_test.h"
#include "core/shapes/triangle_test.h"

HWY_BEFORE_NAMESPACE();
namespace hitscan::HWY_NAMESPACE {

struct PacketCrossings {
  /// The other rays surely miss.
  DoubleMask may_cross;
  /// Those whose lines surely cross, at `t`. It may be negative.
  DoubleMask is_sure;
  Doubles t;
};

/// What rays in one instance's space have in common.
struct PacketBounds {
  /// Their one origin, or their one direction.
  Vec3 shared;
  /// Around the vectors that they do not share.
  Box own;
  /// No less than those of any of the rays.
  WeightErrors errors;
};

/// `TriangleTest` for rays that share an origin or a direction. Its weights are then linear in the
/// other vector.
///
/// A test covers one side of the triangle. Those weights are rounded differently from the scalar
/// test's, but within the same bound. So where they clear three times that, the scalar ones clear
/// it too, and t comes of the same operations.
template <bool HasOneOrigin>
class PacketTriangleTest {
 public:
  HWY_INLINE PacketTriangleTest(const Triangle& triangle, const PacketBounds& rays)
      : corner_(triangle.a) {
    const Vec3 ab = triangle.b - triangle.a;
    const Vec3 ac = triangle.c - triangle.a;
    const double ab_size = max_norm(ab);
    const double ac_size = max_norm(ac);
    normal_ = glm::cross(ab, ac);
    double offset_size = 0;
    if constexpr (HasOneOrigin) {
      const Vec3 offset = rays.shared - triangle.a;
      offset_size = max_norm(offset);
      u_ = glm::cross(offset, ac);
      v_ = glm::cross(ab, offset);
      shared_ = -glm::dot(offset, normal_);
    } else {
      offset_size = largest(glm::max(rays.own.max - corner_, corner_ - rays.own.min));
      u_ = glm::cross(ac, rays.shared);
      v_ = glm::cross(rays.shared, ab);
      shared_ = glm::dot(rays.shared, normal_);
    }
    const double total_error = rays.errors.of_total(ab_size, ac_size);
    const double height_error = rays.errors.of_height(ab_size, ac_size, offset_size);
    const double shared_error = HasOneOrigin ? height_error : total_error;
    weight_error_ = rays.errors.of_weights(ab_size, ac_size, offset_size);

    constexpr double gain = (1 + 4 * unit_roundoff) / TriangleTest::error_share;
    const double own_error = HasOneOrigin ? total_error : height_error;
    least_own_ = shared_error * gain <= std::abs(shared_) ? own_error * gain : infinity;
    is_edge_on_ = std::abs(shared_) <= shared_error;
    is_front_ = shared_ < 0;
    multiply_by(std::copysign(1.0, shared_));
  }

  /// Then the rays may meet either side. Otherwise, only the one that this begins with.
  [[nodiscard]] bool is_edge_on() const { return is_edge_on_; }
  [[nodiscard]] bool is_front() const { return is_front_; }
  HWY_INLINE void turn_to_other_side() { multiply_by(-1); }

  /// No more than the t of any crossing by rays whose own vectors are in a box: infinity if there
  /// is none. Twice a weight's error also covers the rounding here.
  [[nodiscard]] HWY_INLINE double least_t(const Box& own) const {
    const Box box = HasOneOrigin ? own : Box{own.min - corner_, own.max - corner_};
    const auto most = [&](const Vec3& v) {
      const Vec3 terms = glm::max(box.min * v, box.max * v);
      return terms.x + terms.y + terms.z;
    };
    const double most_w = HasOneOrigin ? most(normal_ - u_ - v_) : shared_ + most(-u_ - v_);
    if (smallest({most(u_), most(v_), most_w}) < -2 * weight_error_) return infinity;
    // t is the quotient of two sums, of which the shared one is sure to `t_tolerance`.
    if (least_own_ == infinity) return -infinity;
    const double own_sum = most(normal_) + least_own_ * t_tolerance;
    const double t = HasOneOrigin ? shared_ / std::max(own_sum, 0.0) : -own_sum / shared_;
    return t * (1 - 16 * t_tolerance);
  }

  /// `own` is the vector that the rays do not share.
  [[nodiscard]] HWY_INLINE PacketCrossings operator()(Vec3s own) const {
    if constexpr (!HasOneOrigin) own = own - splat(corner_);
    const Doubles along_normal = dot(own, splat(normal_));
    const Doubles total = HasOneOrigin ? along_normal : splat(shared_);
    const Doubles u = fused_dot(own, u_);
    const Doubles v = fused_dot(own, v_);
    const Doubles least = hn::Min(hn::Min(u, v), total - u - v);
    const Doubles size = HasOneOrigin ? along_normal : hn::Abs(along_normal);
    return {hn::Ge(least, splat(-weight_error_)),
            hn::And(hn::Gt(least, splat(3 * weight_error_)), hn::Ge(size, splat(least_own_))),
            (HasOneOrigin ? splat(shared_) : hn::Neg(along_normal)) / total};
  }

 private:
  HWY_INLINE static Doubles fused_dot(const Vec3s& a, const Vec3& b) {
    return hn::MulAdd(a.x, splat(b.x), hn::MulAdd(a.y, splat(b.y), a.z * splat(b.z)));
  }

  HWY_INLINE void multiply_by(double sign) {
    normal_ *= sign;
    u_ *= sign;
    v_ *= sign;
    shared_ *= sign;
  }

  Vec3 corner_;
  // These four have the sign that makes the weights of a hit positive.
  Vec3 normal_;
  Vec3 u_;
  Vec3 v_;
  /// t is -height / total. This is the one of the two that the rays share.
  double shared_;
  double weight_error_;
  /// Below this the other is too coarse for the scalar test's quick path.
  double least_own_;
  bool is_edge_on_;
  bool is_front_;
};

/// `PlainSphere::crossings`, for the near side.
HWY_INLINE PacketCrossings enter_sphere(const Sphere& sphere, const Vec3s& origin,
                                        Doubles origin_error, const Vec3s& direction) {
  const Vec3s start = origin - splat(sphere.center);
  const Doubles distance_squared = dot(start, start);
  const Doubles radius_squared = splat(sphere.radius * sphere.radius);
  const Doubles a = dot(direction, direction);
  const Doubles b = dot(start, direction);
  const Doubles c = distance_squared - radius_squared;
  const Vec3s moment = cross(start, direction);
  const Doubles discriminant = a * radius_squared - dot(moment, moment);
  const Doubles clearance = a * radius_squared * splat(PlainSphere::clearance);

  const Doubles least_distance = origin_error * splat(PlainSphere::least_distance_in_errors);
  const Doubles least_distance_squared =
      hn::Max(least_distance * least_distance, splat(PlainSphere::least_distance_squared));
  const DoubleMask is_plain = hn::And(
      hn::And(hn::Ge(distance_squared, least_distance_squared),
              hn::Ge(radius_squared, distance_squared * splat(PlainSphere::least_radius_squared))),
      hn::Ge(c, distance_squared * splat(PlainSphere::least_c)));
  const DoubleMask misses = hn::Or(hn::Lt(discriminant, hn::Neg(clearance)), hn::Gt(b, splat(0.0)));
  const DoubleMask may_cross = hn::Not(hn::And(is_plain, misses));
  if (hn::AllFalse(doubles, may_cross)) return {may_cross, may_cross, c};

  const Doubles far = hn::Neg(b) / a + hn::Sqrt(hn::Abs(discriminant) / (a * a));
  return {may_cross, hn::And(hn::And(is_plain, may_cross), hn::Gt(discriminant, clearance)),
          c / (a * far)};
}

}  // namespace hitscan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
