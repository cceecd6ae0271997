#pragma once

#include <cstddef>

#include "core/bvh/nodes/blas.h"
#include "core/bvh/nodes/tlas_node.h"
#include "core/bvh/query_frame.h"

namespace hitscan {

/// The box of a node's child, in a query's frame.
[[nodiscard]] inline OrientedBox child_box(const QueryFrame& frame, const TlasNode& node,
                                           std::size_t slot) {
  const double margin = frame.filter.detail != Detail::surface ? node.totals().coarse_margin : 0;
  return OrientedBox::around(node.world_box_at(slot), frame.origin, margin);
}

[[nodiscard]] inline OrientedBox child_box(const InstanceFrame& frame, const Blas& blas,
                                           const Node& node, std::size_t slot) {
  const Box box = node.boxes[slot];
  const BlasFrame& own = blas.frame(node.frame_number);
  const auto& [origin, scale] = own.unrotated;
  const double unit = 1 / scale;
  const Vec3 center = own.rotation ? box.center() * *own.rotation : box.center();
  const Vec3 half = (box.max - box.min) * (0.5 * unit);
  const Matrix3 linear = own.along_axes(frame.linear());
  return {frame.vertex(origin + center * unit).at,
          {linear[0] * half.x, linear[1] * half.y, linear[2] * half.z},
          0x1p-46 * frame.magnitude(max_norm(origin) + unit)};
}

}  // namespace hitscan
