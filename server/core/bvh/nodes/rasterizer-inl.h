// Highway compiles this once for each instruction set.

#if defined(HITSCAN_RASTERIZER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HITSCAN_RASTERIZER_INL_H
#undef HITSCAN_RASTERIZER_INL_H
#else
#define HITSCAN_RASTERIZER_INL_H
#endif

#include <hwy/highway.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "core/bvh/nodes/depth_buffer-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hitscan::HWY_NAMESPACE {

/// Draws the surfaces of one instance after another into a depth buffer. It tests the rays of a
/// footprint a vector at a time, and singly where that leaves a doubt.
template <bool HasOneOrigin>
class Rasterizer {
 public:
  /// Both outlive this.
  Rasterizer(DepthBuffer& buffer, const Filter& filter) : buffer_(buffer), filter_(filter) {}

  /// All that is drawn of the instance lies in `rect`.
  void begin(const Instance& instance, const PixelRect& rect) {
    instance_ = &instance;
    rect_ = rect;
    own_ = nullptr;
  }

  /// How many vectors of rays it has tested. A ray that is tested singly counts as one.
  [[nodiscard]] std::size_t test_count() const { return test_count_; }

  HWY_INLINE void draw_triangle(std::uint32_t number, Footprint footprint) {
    // The rays are in the instance's space only within its own footprint.
    PixelRect& rect = footprint.rect;
    rect = {std::max(rect.left, rect_.left), std::min(rect.right, rect_.right),
            std::max(rect.top, rect_.top), std::min(rect.bottom, rect_.bottom)};
    if (own_ == nullptr) [[unlikely]] {
      enter_instance();
    }
    const Triangle triangle = instance_->mesh()->triangle_at(number);
    const auto test_singly = [&](RayQuery<Nearest>& query, const LocalRay& ray) {
      const TriangleTest test(ray);
      test(triangle, [&](const Crossing& crossing) {
        query.offer(HitCandidate::on_mesh(*instance_, number, crossing), ray);
      });
    };
    PacketTriangleTest<HasOneOrigin> test(triangle, bounds_);
    const bool is_culled = filter_.sides_of(*instance_, number) == Sides::front &&
                           !test.is_front() && !test.is_edge_on();
    if (is_culled) return;
    // A large footprint says little: most of a wall's may lie beside it, or behind another.
    const auto [left, right, top, bottom] = footprint.rect;
    if ((right - left) * (bottom - top) > 64 && !test.is_edge_on()) {
      const double t_min = test.least_t(bounds_.own);
      if (t_min == infinity || buffer_.hides({footprint.rect, t_min})) return;
    }
    const std::uint64_t surface =
        buffer_.add(HitCandidate::on_mesh(*instance_, number, {0, Feature::whole, true}));
    const auto& own = *own_;
    for (int sides = test.is_edge_on() ? 2 : 1;; test.turn_to_other_side()) {
      for_each_vector(footprint.rect, [&](std::size_t first) HWY_ATTR {
        ++test_count_;
        const DoubleMask unsure =
            buffer_.draw</*HasFarSide=*/false>(first, test(load(own, first)), surface);
        if (hn::AllFalse(doubles, unsure)) [[likely]] {
          return;
        }
        draw_singly(first, hn::And(unsure, buffer_.reaching(first, footprint.t_min)), test_singly);
      });
      if (--sides == 0) break;
    }
  }

  HWY_INLINE void draw_solid(const Footprint& footprint) {
    buffer_.open();
    const auto test_singly = [&](RayQuery<Nearest>& query, const LocalRay& ray) {
      for (const Crossing& crossing : cross_solid(*instance_, ray, filter_)) {
        query.offer(HitCandidate::on_solid(*instance_, crossing), ray);
      }
    };
    const Transform& transform = instance_->transform();
    const Sphere* const sphere =
        transform.only_translates() ? std::get_if<Sphere>(&instance_->shape()) : nullptr;
    const std::uint64_t surface =
        buffer_.add(HitCandidate::on_solid(*instance_, {0, Feature::near_side, true}));
    for_each_vector(footprint.rect, [&](std::size_t first) HWY_ATTR {
      ++test_count_;
      DoubleMask unsure = buffer_.reaching(first, footprint.t_min);
      if (sphere != nullptr && !hn::AllFalse(doubles, unsure)) {
        const Vec3s own = load(buffer_.rays().own, first);
        const Vec3s shared = splat(buffer_.rays().shared);
        const auto [origin, error] = shifted(HasOneOrigin ? shared : own, transform.translation());
        const PacketCrossings entries =
            enter_sphere(*sphere, origin, error, HasOneOrigin ? own : shared);
        unsure = hn::And(unsure, buffer_.draw</*HasFarSide=*/true>(first, entries, surface));
      }
      if (!hn::AllFalse(doubles, unsure)) draw_singly(first, unsure, test_singly);
    });
  }

 private:
  struct Shifted {
    Vec3s origin;
    Doubles error;
  };

  /// As in `LocalRay`, with the greatest of the three errors.
  HWY_INLINE static Shifted shifted(const Vec3s& origin, const Vec3& translation) {
    const Vec3s shift = splat(-translation);
    const Vec3s sum = origin + shift;
    const Vec3s from_shift = sum - origin;
    return {sum, max_norms((origin - (sum - from_shift)) + (shift - from_shift))};
  }

  /// Takes the rays into the instance's space, by the operations of `LocalRay`.
  HWY_NOINLINE void enter_instance() {
    buffer_.open();
    const RayGrid& rays = buffer_.rays();
    const Transform& transform = instance_->transform();
    const Ray some_ray = rays.ray_at(0);
    const LocalRay local(some_ray, transform);
    const double inverse_error =
        transform.only_translates() ? 0 : largest(transform.inverse_error());
    const bool is_moved = !HasOneOrigin || !transform.only_translates();
    own_ = is_moved ? &local_ : &rays.own;
    Vec3s min = splat(Vec3(infinity));
    Vec3s max = splat(Vec3(-infinity));
    Doubles origin_error = splat(0.0);
    for_each_vector(rect_, [&](std::size_t first) HWY_ATTR {
      Vec3s own = load(rays.own, first);
      if constexpr (!HasOneOrigin) {
        const Shifted origin = shifted(own, transform.translation());
        own = origin.origin;
        const Doubles rotated_error =
            splat(inverse_error) * max_norms(own) + splat(FilteredDouble::underflow);
        origin_error =
            hn::Max(origin_error, transform.only_translates() ? origin.error : rotated_error);
      }
      if (!transform.only_translates()) own = times(transform.inverse(), own);
      if (is_moved) store(own, local_, first);
      min = {hn::Min(min.x, own.x), hn::Min(min.y, own.y), hn::Min(min.z, own.z)};
      max = {hn::Max(max.x, own.x), hn::Max(max.y, own.y), hn::Max(max.z, own.z)};
    });
    const Box own{-largest_lanes(splat(Vec3(0)) - min), largest_lanes(max)};
    if constexpr (HasOneOrigin) {
      // No component of a direction is greater, in the world.
      constexpr double unit_length = 1 + 8 * unit_roundoff;
      bounds_ = {local.origin,
                 own,
                 {largest(local.origin_error), max_norm(own), inverse_error * unit_length}};
    } else {
      bounds_ = {
          local.direction,
          own,
          {largest_lane(origin_error), max_norm(local.direction), largest(local.direction_error)}};
    }
  }

  template <class Test>
  HWY_NOINLINE void draw_singly(std::size_t first, DoubleMask lanes, const Test& test) {
    for (std::uint64_t rest = bits_of(doubles, lanes); rest != 0; rest &= rest - 1) {
      ++test_count_;
      const std::size_t pixel = first + std::countr_zero(rest);
      RayQuery query(buffer_.rays().ray_at(pixel), filter_, Nearest());
      test(query, LocalRay(query.ray(), instance_->transform()));
      query.leave_instance();
      const HitCandidate& hit = query.collector().result();
      if (hit.instance != nullptr) buffer_.draw(pixel, hit);
    }
  }

  DepthBuffer& buffer_;
  const Filter& filter_;
  std::size_t test_count_ = 0;

  const Instance* instance_ = nullptr;
  PixelRect rect_{};
  /// The vectors that the rays do not share, in the instance's space. Null until they are needed.
  const std::array<RayGrid::Of<double>, 3>* own_ = nullptr;
  PacketBounds bounds_;
  std::array<RayGrid::Of<double>, 3> local_;
};

}  // namespace hitscan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
