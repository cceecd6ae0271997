#pragma once

#include "core/bvh/nodes/blas.h"
#include "core/bvh/query_frame.h"

namespace hitscan {

/// Takes boxes and vectors from a query's frame to one of a BLAS.
class ToBlasFrame {
 public:
  ToBlasFrame(const InstanceFrame& instance, const Blas& blas, std::size_t frame_number)
      : number_(frame_number) {
    const BlasFrame& frame = blas.frame(frame_number);
    const auto& [origin, scale] = frame.unrotated;
    linear_ = (frame.rotation ? *frame.rotation * instance.inverse() : instance.inverse()) * scale;
    origin_ = instance.vertex(origin).at;
    stretch_ = row_sums(linear_);
    rounding_ = 0x1p-45 * scale * largest(row_sums(instance.inverse()));
    magnitude_ = instance.magnitude(max_norm(origin) + 1 / scale);
  }

  [[nodiscard]] std::size_t frame_number() const { return number_; }
  [[nodiscard]] Vec3 vector(const Vec3& v) const { return linear_ * v; }

  /// Around a box that is grown by `margin`, allowing for the rounding of moves of up to `travel`.
  [[nodiscard]] Box bound(const OrientedBox& box, double margin, double travel = 0) const {
    const double size = magnitude_ + max_norm(box.center) + largest(row_sums(box.half_sides));
    const Vec3 center = linear_ * (box.center - origin_);
    const Vec3 half = row_sums(linear_ * box.half_sides) + stretch_ * (box.slack + margin) +
                      rounding_ * (size + box.slack + margin + travel);
    return {center - half, center + half};
  }

 private:
  std::size_t number_;
  Matrix3 linear_;
  Vec3 origin_;
  Vec3 stretch_;
  double rounding_;
  double magnitude_;
};

}  // namespace hitscan
