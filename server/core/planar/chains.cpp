#include "core/planar/chains.h"

#include <tbb/parallel_sort.h>

#include <algorithm>

#include "core/planar/broad_phase/point_tree.h"

namespace hitscan::planar {

Chains::Chains(const SegmentSet& set) : joined_(2 * set.size(), none), chains_(set.size(), none) {
  const auto join = [&](SegmentEnd a, SegmentEnd b) {
    joined_[a] = b;
    joined_[b] = a;
  };
  std::vector<NumberedPoint> ends;
  const std::span sizes = set.polyline_sizes();
  for (std::uint32_t line = 0, first = 0; first < set.size(); ++line) {
    const std::uint32_t last = sizes.empty() ? first : first + sizes[line] - 2;
    bool has_length = false;
    for (std::uint32_t i = first; i <= last; ++i) {
      has_length = has_length || !set[i].is_point();
      if (i < last) join(2 * i + 1, 2 * i + 2);
    }
    if (has_length) {
      ends.insert(ends.end(), {{set[first].first, 2 * first}, {set[last].second, 2 * last + 1}});
    }
    first = last + 1;
  }

  tbb::parallel_sort(ends, [](const NumberedPoint& p, const NumberedPoint& q) {
    return precedes(p.point, q.point);
  });
  for (auto here = ends.begin(); here != ends.end();) {
    const auto next = std::find_if(
        here, ends.end(), [&](const NumberedPoint& end) { return end.point != here->point; });
    if (next - here == 1) free_ends_.push_back(here->number);
    if (next - here == 2) join(here[0].number, here[1].number);
    here = next;
  }
  std::ranges::sort(free_ends_);

  for (std::uint32_t first = 0; first < set.size(); ++first) {
    if (chains_[first] != none) continue;
    chains_[first] = first;
    for (SegmentEnd exit : {2 * first, 2 * first + 1}) {
      for (; joined_[exit] != none && chains_[joined_[exit] / 2] == none;
           exit = joined_[exit] ^ 1) {
        chains_[joined_[exit] / 2] = first;
      }
    }
  }
}

}  // namespace hitscan::planar
