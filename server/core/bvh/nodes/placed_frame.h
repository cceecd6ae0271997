#pragma once

#include "core/bvh/nodes/blas.h"
#include "core/bvh/query_frame.h"

namespace hitscan {

/// A frame of an instance's BLAS, as it lies in a query's frame.
struct PlacedFrame {
  PlacedFrame(const InstanceFrame& instance, const BlasFrame& frame) {
    const auto& [local_origin, scale] = frame.unrotated;
    origin = instance.vertex(local_origin).at;
    to_query = frame.along_axes(instance.linear()) * (1 / scale);
    from_query =
        (frame.rotation ? *frame.rotation * instance.inverse() : instance.inverse()) * scale;
    stretch = row_sums(from_query);
    rounding = 0x1p-45 * scale * largest(row_sums(instance.inverse()));
    magnitude = instance.magnitude(max_norm(local_origin) + 1 / scale);
  }

  /// In this frame, around a box of the query's. It allows for moves of up to `travel`.
  [[nodiscard]] Box bound(const OrientedBox& box, double travel) const {
    const double size = magnitude + max_norm(box.center) + largest(row_sums(box.half_sides));
    const Vec3 center = from_query * (box.center - origin);
    const Vec3 half = row_sums(from_query * box.half_sides) + stretch * box.slack +
                      rounding * (size + box.slack + travel);
    return {center - half, center + half};
  }

  Vec3 origin;
  Matrix3 to_query;
  Matrix3 from_query;
  /// The most that a step of 1 along each of the query's axes comes to.
  Vec3 stretch;
  /// Times the size of the query's coordinates, this covers their rounding on the way here.
  double rounding;
  /// Bounds the terms of this frame's points in the query's.
  double magnitude;
};

}  // namespace hitscan
