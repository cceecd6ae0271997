#pragma once

#include "core/shapes/convex_set.h"

namespace hitscan {

/// A convex shape to query with.
struct Volume {
  /// The transform may be a rotation in floats, under which a sphere or a capsule keeps its radius.
  Volume(const Solid& solid, const Affine& world_from_local)
      : shape(ConvexSet::of(solid, {world_from_local.linear, Vec3(0)}, 1e-5)) {
    const Vec3 middle = shape.center();
    center = world_from_local.translation + middle;
    for (Vec3& point : shape.points) point -= middle;
    size = max_norm(shape.bounds());
    inradius = shape.inradius();
  }

  /// Relative to `center`.
  ConvexSet shape;
  Vec3 center;
  /// The greatest coordinate of `shape`.
  double size;
  double inradius;
};

}  // namespace hitscan
