#pragma once

#include "core/bvh/nodes/leaf.h"
#include "core/math/ray.h"

/// Tests of one thing against all the children of a node, or all the triangles of a leaf, at once.
/// Each takes it in their frame, and returns the slots that it cannot rule out.
namespace hitscan {

/// A bit for each slot.
using SlotMask = std::uint32_t;

using SlotKeys = std::array<double, bvh_width>;

struct PointInFrame {
  Vec3 at;
  /// Along each axis, for rounding.
  double slack;
  /// A step along each axis is at least this long in the world, whatever the other steps.
  Vec3 steps;
};

/// `squares` gets no more than each slot's squared distance in the world.
[[nodiscard]] SlotMask slots_within(const Node& node, const PointInFrame& point,
                                    double squared_radius, SlotKeys& squares);
[[nodiscard]] SlotMask slots_within(const Leaf& leaf, const PointInFrame& point,
                                    double squared_radius, SlotKeys& squares);

/// Those that may have a point whose height is within `slack` of 0.
[[nodiscard]] SlotMask slots_across(const Node& node, const Plane& plane, double slack);
[[nodiscard]] SlotMask slots_across(const Leaf& leaf, const Plane& plane, double slack);

/// An oriented box or a triangle, grown by `slack` along each axis.
struct HullInFrame {
  /// Of a box.
  Vec3 center;
  /// A box's half sides, or a triangle's corners.
  Matrix3 vectors;
  Vec3 slack;
  /// For a box, the normals of its faces. Null for a triangle.
  const Matrix3* normals;
};

/// By the separating axis test, on the faces of both, and for two triangles on their edges too.
[[nodiscard]] SlotMask slots_meeting(const Node& node, const HullInFrame& hull);
[[nodiscard]] SlotMask slots_meeting(const Leaf& leaf, const HullInFrame& hull);

}  // namespace hitscan
