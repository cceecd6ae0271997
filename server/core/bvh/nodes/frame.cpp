#include "core/bvh/nodes/frame.h"

#include <array>

namespace hitscan {

Frame Frame::around(const Box& bounds, const Vec3& origin) {
  // What is smaller does not fill its frame. It cannot be enlarged more: a ray that starts at the
  // coordinate limit must stay finite there.
  constexpr double least_reach = 0x1p-750;
  const double reach = largest(glm::max(bounds.max - origin, origin - bounds.min));
  return {origin, std::ldexp(1.0, -1 - std::ilogb(std::max(reach, least_reach)))};
}

Frame Frame::around(const Box& bounds, std::size_t point_count,
                    absl::FunctionRef<Vec3(std::size_t)> point_at) {
  constexpr std::size_t max_sample_size = 63;
  const std::size_t size = std::min(point_count, max_sample_size);
  std::array<Vec3, max_sample_size> sample;
  for (std::size_t i = 0; i < size; ++i) sample[i] = point_at(i * point_count / size);
  Vec3 median;
  for (int axis = 0; axis < 3; ++axis) {
    std::nth_element(sample.begin(), sample.begin() + size / 2, sample.begin() + size,
                     [&](const Vec3& a, const Vec3& b) { return a[axis] < b[axis]; });
    median[axis] = sample[size / 2][axis];
  }
  return around(bounds, median);
}

}  // namespace hitscan
