// One ray, in floats, against the eight children of a node or leaf. These tests only rule out what
// the true ray surely misses. Highway compiles them once for each instruction set.

#if defined(HITSCAN_RAY_TESTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HITSCAN_RAY_TESTS_INL_H
#undef HITSCAN_RAY_TESTS_INL_H
#else
#define HITSCAN_RAY_TESTS_INL_H
#endif

#include <hwy/highway.h>

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/bvh/nodes/frame_ray-inl.h"
#include "core/bvh/nodes/leaf.h"
#include "core/math/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hitscan::HWY_NAMESPACE {

using FloatTag = hn::CappedTag<float, bvh_width>;
using Floats = hn::Vec<FloatTag>;
using FloatMask = hn::Mask<FloatTag>;

inline constexpr FloatTag floats;
inline constexpr std::size_t float_lanes = hn::MaxLanes(floats);

using RefTag = hn::RebindToUnsigned<FloatTag>;
/// The bits of a `NodeRef` in each lane.
using Refs = hn::Vec<RefTag>;

inline constexpr RefTag refs_tag;

HWY_INLINE Floats splat(float x) { return hn::Set(floats, x); }

template <std::size_t Lines>
HWY_INLINE void prefetch(const void* address) {
#pragma GCC unroll 8
  for (std::size_t line = 0; line < Lines; ++line) {
    __builtin_prefetch(static_cast<const char*>(address) + 64 * line);
  }
}

/// The values of s at which a ray enters and leaves each box. It misses those that it leaves first.
struct Spans {
  Floats entry;
  Floats exit;
};

/// The slab test, for the boxes from `slot` on.
HWY_INLINE Spans spans_in(const ChildBoxes& boxes, std::size_t slot, const FrameRay& ray) {
  Spans spans{splat(ray.s_min), splat(ray.s_max)};
#pragma GCC unroll 3
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const Floats slope = splat(ray.slope[axis]);
    const Floats near = hn::Load(floats, &boxes.planes[ray.rows.entries[axis] + slot]);
    const Floats far = hn::Load(floats, &boxes.planes[ray.rows.exits[axis] + slot]);
    spans.entry = hn::Max(spans.entry, hn::MulAdd(near, slope, splat(ray.entry[axis])));
    spans.exit = hn::Min(spans.exit, hn::MulAdd(far, slope, splat(ray.exit[axis])));
  }
  return spans;
}

/// Around the spheres that the boxes from `slot` on hold. Those boxes are cubes, so their first
/// four rows, in two cache lines, tell all.
///
/// With C from the middle to the centre, the line comes nearest at s = C . heading / |heading|^2.
/// In units of 2^-24, the offset from there to the centre is off by up to 10 |C| for its own steps
/// and the heading, 7 M for the centre, and 4 of the radius. With |C| at most M + |middle| along
/// each axis, the box's margin and twice the ray's padding cover it all.
HWY_INLINE Spans spans_in_spheres(const ChildBoxes& boxes, std::size_t slot, const FrameRay& ray) {
  const auto& [hx, hy, hz, unused] = ray.heading;
  const auto min_along = [&](std::size_t axis)
                             HWY_ATTR { return hn::Load(floats, boxes.mins(axis) + slot); };
  const Floats half = (hn::Load(floats, boxes.maxes(0) + slot) - min_along(0)) * splat(0.5F);
  Floats x = min_along(0) + half - splat(ray.middle[0]);
  Floats y = min_along(1) + half - splat(ray.middle[1]);
  Floats z = min_along(2) + half - splat(ray.middle[2]);
  const Floats s = hn::MulAdd(x, splat(hx), hn::MulAdd(y, splat(hy), z * splat(hz))) *
                   splat(1 / (hx * hx + hy * hy + hz * hz));
  x = hn::NegMulAdd(s, splat(hx), x);
  y = hn::NegMulAdd(s, splat(hy), y);
  z = hn::NegMulAdd(s, splat(hz), z);
  const Floats radius = half + splat(2 * (ray.padding[0] + ray.padding[1] + ray.padding[2]));
  // An empty slot's centre is NaN, which fails this too.
  const FloatMask is_met = hn::Le(hn::MulAdd(x, x, hn::MulAdd(y, y, z * z)), radius * radius);
  return {hn::IfThenElse(is_met, hn::Max(s - radius, splat(ray.s_min)), hn::Inf(floats)),
          hn::IfThenElse(is_met, hn::Min(s + radius, splat(ray.s_max)), hn::Zero(floats))};
}

template <class Tag>
HWY_INLINE hn::Vec<Tag> load_steps(Tag tag, const std::uint16_t* steps) {
  const auto wide = hn::PromoteTo(hn::Rebind<std::int32_t, Tag>(),
                                  hn::LoadU(hn::Rebind<std::uint16_t, Tag>(), steps));
  if constexpr (std::is_same_v<hn::TFromD<Tag>, float>) {
    return hn::ConvertTo(tag, wide);
  } else {
    return hn::PromoteTo(tag, wide);
  }
}

/// A ray against the triangles of a leaf, from `slot` on.
///
/// The corners are sheared along the ray, which then is the origin of a plane (Woop et al.,
/// "Watertight Ray/Triangle Intersection", 2013). In grid steps, a sheared coordinate is off by e:
/// two corner errors, half a step for the leaf's origin, 2^-5 for the rounding of steps, and the
/// ray's padding along two axes. With L the largest of them, an edge function x y' - y x' is then
/// off by up to 4 e L + 2 e^2, and by 2^-22 L^2 for its own rounding.
class LeafTest {
 public:
  HWY_INLINE LeafTest(const Leaf& leaf, std::size_t slot, const FrameRay& ray) {
    constexpr float grid_error = 2 * Leaf::corner_error + 0.6F;
    // An error that is the size of the grid rules out nothing, and one of 2^60 would overflow.
    constexpr float max_error = 0x1p17F;
    static constexpr std::array<std::uint8_t, 4> next_axis{1, 2, 0, 1};

    const std::size_t lead = ray.rows.lead;
    const std::size_t across = next_axis[lead];
    const std::size_t up = next_axis[lead + 1];
    const float shear_x = ray.heading[across] * ray.heading[lead];
    const float shear_y = ray.heading[up] * ray.heading[lead];
    const float left = leaf.origin[across] - ray.middle[across] - shear_x * leaf.origin[lead];
    const float bottom = leaf.origin[up] - ray.middle[up] - shear_y * leaf.origin[lead];
    const float error = grid_error + (ray.padding[across] + ray.padding[up]) * leaf.steps_per_unit;

    std::array<Floats, 3> x{};
    std::array<Floats, 3> y{};
    Floats size = hn::Zero(floats);
#pragma GCC unroll 3
    for (std::size_t i = 0; i < 3; ++i) {
      depths_[i] = load_steps(floats, &leaf.steps[lead][i][slot]);
      x[i] = hn::NegMulAdd(
          depths_[i], splat(shear_x),
          load_steps(floats, &leaf.steps[across][i][slot]) + splat(left * leaf.steps_per_unit));
      y[i] = hn::NegMulAdd(
          depths_[i], splat(shear_y),
          load_steps(floats, &leaf.steps[up][i][slot]) + splat(bottom * leaf.steps_per_unit));
      size = hn::Max(size, hn::Max(hn::Abs(x[i]), hn::Abs(y[i])));
    }
    weights_ = {hn::MulSub(x[1], y[2], y[1] * x[2]), hn::MulSub(x[2], y[0], y[2] * x[0]),
                hn::MulSub(x[0], y[1], y[0] * x[1])};
    weight_error_ = hn::MulAdd(hn::MulAdd(size, splat(0x1p-22F), splat(4 * error)), size,
                               splat(2 * error * error));
    is_usable_ = hn::Lt(splat(error), splat(max_error));
    is_unused_ = hn::RebindMask(
        floats, hn::Eq(hn::Load(refs_tag, &leaf.numbers[slot]), hn::Set(refs_tag, no_primitive)));
  }

  /// The triangles that the ray's line may meet.
  [[nodiscard]] HWY_INLINE FloatMask met() const {
    const auto [u, v, w] = weights_;
    const Floats sign_margin =
        hn::Min(hn::Neg(hn::Min(hn::Min(u, v), w)), hn::Max(hn::Max(u, v), w));
    return hn::Not(hn::Or(hn::And(hn::Gt(sign_margin, weight_error_), is_usable_), is_unused_));
  }

  /// Around where it may meet each of those.
  ///
  /// The weights interpolate the corners' depths, which are from 0 to G = 2^16. With weights off by
  /// E and a total of T, that is off by up to 9 G E / T while T > 6 E. Below that it strays no more
  /// than G + 4 G E / T from the grid, so 16 G E / T holds for all. Two more steps cover the
  /// corners and the rounding.
  [[nodiscard]] HWY_INLINE Spans spans(const Leaf& leaf, const FrameRay& ray) const {
    const auto [u, v, w] = weights_;
    const Floats total = u + v + w;
    const Floats per_total = splat(1.0F) / hn::Max(hn::Abs(total), splat(1.0F));
    const Floats depth = hn::MulAdd(u, depths_[0], hn::MulAdd(v, depths_[1], w * depths_[2])) *
                         hn::CopySignToAbs(per_total, total);
    const Floats doubt = hn::MulAdd(weight_error_ * per_total, splat(0x1p20F), splat(2.0F));
    const std::size_t lead = ray.rows.lead;
    const Floats step = splat(1 / leaf.steps_per_unit);
    const Floats s = hn::MulAdd(depth, step, splat(leaf.origin[lead])) * splat(ray.heading[lead]);
    const Floats reach = hn::MulAdd(doubt, step, splat(ray.padding[lead]));
    const Floats s_min = splat(ray.s_min);
    const Floats s_max = splat(ray.s_max);
    return {hn::IfThenElse(is_usable_, hn::Max(s - reach, s_min), s_min),
            hn::IfThenElse(is_usable_, hn::Min(s + reach, s_max), s_max)};
  }

 private:
  /// Along the ray's dominant axis, of each corner.
  std::array<Floats, 3> depths_{};
  std::array<Floats, 3> weights_{};
  Floats weight_error_;
  FloatMask is_usable_;
  FloatMask is_unused_;
};

}  // namespace hitscan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
