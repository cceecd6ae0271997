#include "core/planar/inner_vertices.h"

namespace hitscan::planar {

InnerVertices::InnerVertices(const SegmentSet& set) {
  if (set.size() == 0 || set[0].extent != Extent::segment) return;
  std::size_t first = 0;
  for (const std::size_t size : set.polyline_sizes()) {
    // The polyline's points are numbered from 0, and its segment i goes from point i.
    std::size_t first_inner = 1;
    while (first_inner < size && set[first + first_inner - 1].is_point()) ++first_inner;
    std::size_t last_run = size - 1;
    while (last_run > 0 && set[first + last_run - 1].is_point()) --last_run;
    for (std::size_t i = 0; i + 1 < size; ++i) {
      for (const std::size_t end : {i, i + 1}) {
        is_inner_.push_back(end >= first_inner && end < last_run);
      }
    }
    first += size - 1;
  }
}

}  // namespace hitscan::planar
