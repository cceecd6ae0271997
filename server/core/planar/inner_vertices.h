#pragma once

#include <cstdint>
#include <vector>

#include "core/planar/segment_set.h"

namespace hitscan::planar {

/// Which ends of a set's segments are inside their polylines, where `split` cuts a line that
/// another segment joins. A repeat of a polyline's first or last point is not inside it.
class InnerVertices {
 public:
  explicit InnerVertices(const SegmentSet& set);

  /// `t` is 0 or 1.
  [[nodiscard]] bool has(std::uint32_t segment, double t) const {
    const std::size_t end = std::size_t{2} * segment + (t == 0 ? 0 : 1);
    return end < is_inner_.size() && is_inner_[end];
  }

 private:
  std::vector<bool> is_inner_;
};

}  // namespace hitscan::planar
