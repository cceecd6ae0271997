#include "core/bvh/nodes/slot_tests.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/bvh/nodes/slot_tests.cpp"
#include <hwy/foreach_target.h>  // Includes this file again, for each instruction set.
#include <hwy/highway.h>

#include "core/math/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hitscan::HWY_NAMESPACE {
namespace {

struct Ranges {
  Doubles low;
  Doubles high;
};

HWY_INLINE Vec3s abs(const Vec3s& v) { return {hn::Abs(v.x), hn::Abs(v.y), hn::Abs(v.z)}; }
HWY_INLINE Vec3s scaled(const Vec3s& a, const Vec3s& b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}
HWY_INLINE Vec3s min(const Vec3s& a, const Vec3s& b) {
  return {hn::Min(a.x, b.x), hn::Min(a.y, b.y), hn::Min(a.z, b.z)};
}
HWY_INLINE Vec3s max(const Vec3s& a, const Vec3s& b) {
  return {hn::Max(a.x, b.x), hn::Max(a.y, b.y), hn::Max(a.z, b.z)};
}

HWY_INLINE Ranges range_of(Doubles a, Doubles b, Doubles c) {
  return {hn::Min(hn::Min(a, b), c), hn::Max(hn::Max(a, b), c)};
}

/// Some of a node's boxes.
struct BoxLanes {
  HWY_INLINE BoxLanes(const Node& node, std::size_t first) {
    const auto row = [&](std::size_t i) HWY_ATTR {
      const hn::Rebind<float, DoubleTag> floats;
      return hn::PromoteTo(doubles, hn::Load(floats, node.boxes.mins(i) + first));
    };
    low = {row(0), row(1), row(2)};
    high = {row(3), row(4), row(5)};
    is_used = hn::Le(low.x, high.x);
  }

  [[nodiscard]] HWY_INLINE Ranges along(const Vec3s& axis) const {
    const Doubles middle = dot(axis, low + high) * splat(0.5);
    const Doubles reach = dot(abs(axis), high - low) * splat(0.5);
    return {middle - reach, middle + reach};
  }

  Vec3s low;
  Vec3s high;
  DoubleMask is_used;
  static constexpr double error = 0;
};

/// Some of a leaf's triangles.
struct TriangleLanes {
  HWY_INLINE TriangleLanes(const Leaf& leaf, std::size_t first) {
    const hn::Rebind<std::int32_t, DoubleTag> integers;
    const double step = 1.0 / leaf.steps_per_unit;
    const auto row = [&](std::size_t axis, std::size_t corner) HWY_ATTR {
      const auto steps =
          hn::LoadU(hn::Rebind<std::uint16_t, DoubleTag>(), &leaf.steps[axis][corner][first]);
      return hn::PromoteTo(doubles, hn::PromoteTo(integers, steps)) * splat(step) +
             splat(leaf.origin[axis]);
    };
    a = {row(0, 0), row(1, 0), row(2, 0)};
    b = {row(0, 1), row(1, 1), row(2, 1)};
    c = {row(0, 2), row(1, 2), row(2, 2)};
    low = min(min(a, b), c);
    high = max(max(a, b), c);
    const auto numbers = hn::Load(hn::Rebind<std::uint32_t, DoubleTag>(), &leaf.numbers[first]);
    is_used = hn::Ne(hn::PromoteTo(doubles, hn::BitCast(integers, numbers)),
                     splat(static_cast<std::int32_t>(no_primitive)));
    error = Leaf::corner_error * step;
  }

  [[nodiscard]] HWY_INLINE Ranges along(const Vec3s& axis) const {
    return range_of(dot(axis, a), dot(axis, b), dot(axis, c));
  }

  Vec3s a;
  Vec3s b;
  Vec3s c;
  Vec3s low;
  Vec3s high;
  DoubleMask is_used;
  /// Of each coordinate.
  double error;
};

/// `rules_out(lanes, first)` gives a mask. A comparison with NaN must rule nothing out.
template <class Lanes, class Slots, class Test>
HWY_INLINE SlotMask slots_left(const Slots& slots, const Test& rules_out) {
  SlotMask mask = 0;
  for (std::size_t first = 0; first < bvh_width; first += double_lanes) {
    const Lanes lanes(slots, first);
    mask |= bits_of(doubles, hn::AndNot(rules_out(lanes, first), lanes.is_used)) << first;
  }
  return mask;
}

template <class Lanes, class Slots>
HWY_INLINE SlotMask within(const Slots& slots, const PointInFrame& point, double squared_radius,
                           SlotKeys& squares) {
  return slots_left<Lanes>(slots, [&](const Lanes& lanes, std::size_t first) HWY_ATTR {
    const Vec3s at = splat(point.at);
    const Vec3s steps = splat(point.steps);
    const Vec3s slack = splat(Vec3(point.slack + lanes.error));
    const Vec3s gap =
        scaled(max(max(lanes.low - at, at - lanes.high) - slack, splat(Vec3(0))), steps);
    Doubles square = dot(gap, gap);
    if constexpr (std::is_same_v<Slots, Leaf>) {
      // By a plane that faces the point, and has the whole triangle behind it.
      const Vec3s a = scaled(lanes.a - at, steps);
      const Vec3s b = scaled(lanes.b - at, steps);
      const Vec3s c = scaled(lanes.c - at, steps);
      const Vec3s toward = a + b + c;
      const Doubles least = range_of(dot(a, toward), dot(b, toward), dot(c, toward)).low;
      const Doubles depth = hn::Max(least - dot(abs(toward), scaled(slack, steps)), splat(0.0));
      const Doubles length = dot(toward, toward) * splat(1 + 0x1p-30) + splat(0x1p-900);
      square = hn::Max(square, depth / length * depth);
    }
    hn::StoreU(square, doubles, &squares[first]);
    return hn::Gt(square, splat(squared_radius));
  });
}

template <class Lanes, class Slots>
HWY_INLINE SlotMask across(const Slots& slots, const Plane& plane, double slack) {
  const Vec3 weights = magnitudes(plane.normal);
  return slots_left<Lanes>(slots, [&](const Lanes& lanes, std::size_t /*first*/) HWY_ATTR {
    const double reach = slack + lanes.error * (weights.x + weights.y + weights.z);
    const Ranges heights = lanes.along(splat(plane.normal));
    return hn::Or(hn::Gt(heights.low, splat(reach - plane.offset)),
                  hn::Lt(heights.high, splat(-reach - plane.offset)));
  });
}

template <class Lanes, class Slots>
HWY_INLINE SlotMask meeting(const Slots& slots, const HullInFrame& hull) {
  const bool is_box = hull.normals != nullptr;
  const Matrix3& v = hull.vectors;
  return slots_left<Lanes>(slots, [&](const Lanes& lanes, std::size_t /*first*/) HWY_ATTR {
    const Vec3s p = splat(v[0]);
    const Vec3s q = splat(v[1]);
    const Vec3s r = splat(v[2]);
    const Vec3s center = splat(hull.center);
    const Vec3s slack = splat(hull.slack + lanes.error);
    const auto parts = [&](const Vec3s& axis) HWY_ATTR {
      Ranges other = range_of(dot(axis, p), dot(axis, q), dot(axis, r));
      if (is_box) {
        const Doubles reach = hn::Abs(dot(axis, p)) + hn::Abs(dot(axis, q)) + hn::Abs(dot(axis, r));
        other = {dot(axis, center) - reach, dot(axis, center) + reach};
      }
      const Ranges own = lanes.along(axis);
      const Doubles gap = dot(abs(axis), slack) + splat(0x1p-900);
      return hn::Or(hn::Gt(own.low - other.high, gap), hn::Gt(other.low - own.high, gap));
    };

    const Vec3s half = abs(p) + abs(q) + abs(r);
    const Vec3s low = is_box ? center - half : min(min(p, q), r);
    const Vec3s high = is_box ? center + half : max(max(p, q), r);
    const Vec3s gaps = max(lanes.low - high, low - lanes.high) - slack;
    DoubleMask apart = hn::Gt(range_of(gaps.x, gaps.y, gaps.z).high, splat(0.0));
    if (is_box) {
      for (int axis = 0; axis < 3; ++axis)
        apart = hn::Or(apart, parts(splat((*hull.normals)[axis])));
    } else {
      apart = hn::Or(apart, parts(cross(q - p, r - p)));
    }
    if constexpr (std::is_same_v<Slots, Leaf>) {
      apart = hn::Or(apart, parts(cross(lanes.b - lanes.a, lanes.c - lanes.a)));
      if (is_box || hn::AllFalse(doubles, hn::AndNot(apart, lanes.is_used))) return apart;
      for (const Vec3s& own : {lanes.b - lanes.a, lanes.c - lanes.b, lanes.a - lanes.c}) {
        for (const Vec3s& other : {q - p, r - q, p - r})
          apart = hn::Or(apart, parts(cross(own, other)));
      }
    }
    return apart;
  });
}

}  // namespace

SlotMask boxes_within(const Node& node, const PointInFrame& point, double square, SlotKeys& keys) {
  return within<BoxLanes>(node, point, square, keys);
}
SlotMask triangles_within(const Leaf& leaf, const PointInFrame& point, double square,
                          SlotKeys& keys) {
  return within<TriangleLanes>(leaf, point, square, keys);
}
SlotMask boxes_across(const Node& node, const Plane& plane, double slack) {
  return across<BoxLanes>(node, plane, slack);
}
SlotMask triangles_across(const Leaf& leaf, const Plane& plane, double slack) {
  return across<TriangleLanes>(leaf, plane, slack);
}
SlotMask boxes_meeting(const Node& node, const HullInFrame& hull) {
  return meeting<BoxLanes>(node, hull);
}
SlotMask triangles_meeting(const Leaf& leaf, const HullInFrame& hull) {
  return meeting<TriangleLanes>(leaf, hull);
}

}  // namespace hitscan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hitscan {

HWY_EXPORT(boxes_within);
HWY_EXPORT(triangles_within);
HWY_EXPORT(boxes_across);
HWY_EXPORT(triangles_across);
HWY_EXPORT(boxes_meeting);
HWY_EXPORT(triangles_meeting);

SlotMask slots_within(const Node& node, const PointInFrame& point, double squared_radius,
                      SlotKeys& squares) {
  return HWY_DYNAMIC_DISPATCH(boxes_within)(node, point, squared_radius, squares);
}
SlotMask slots_within(const Leaf& leaf, const PointInFrame& point, double squared_radius,
                      SlotKeys& squares) {
  return HWY_DYNAMIC_DISPATCH(triangles_within)(leaf, point, squared_radius, squares);
}
SlotMask slots_across(const Node& node, const Plane& plane, double slack) {
  return HWY_DYNAMIC_DISPATCH(boxes_across)(node, plane, slack);
}
SlotMask slots_across(const Leaf& leaf, const Plane& plane, double slack) {
  return HWY_DYNAMIC_DISPATCH(triangles_across)(leaf, plane, slack);
}
SlotMask slots_meeting(const Node& node, const HullInFrame& hull) {
  return HWY_DYNAMIC_DISPATCH(boxes_meeting)(node, hull);
}
SlotMask slots_meeting(const Leaf& leaf, const HullInFrame& hull) {
  return HWY_DYNAMIC_DISPATCH(triangles_meeting)(leaf, hull);
}

}  // namespace hitscan
#endif
