#include "tests/bench/cgal_peer.h"

#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/box_intersection_d.h>
#include <tbb/enumerable_thread_specific.h>

#include <algorithm>

namespace hitscan::bench {
namespace {

using Kernel = CGAL::Exact_predicates_inexact_constructions_kernel;
using Box = CGAL::Box_intersection_d::Box_with_handle_d<double, 2, const double*>;

/// The size below which CGAL scans. Its manual advises tuning this, and the default of 10 is
/// slower.
constexpr std::ptrdiff_t cutoff = 1000;

Kernel::Segment_2 segment_at(const double* xy) { return {{xy[0], xy[1]}, {xy[2], xy[3]}}; }

/// `list()` gives the calling thread somewhere to put a meeting.
template <class Concurrency, class List>
void find_meetings(const Drawing& drawing, const List& list) {
  std::vector<Box> boxes;
  boxes.reserve(drawing.size() / 4);
  for (std::size_t i = 0; i < drawing.size(); i += 4) {
    boxes.emplace_back(segment_at(&drawing[i]).bbox(), &drawing[i]);
  }

  const auto test = [&](const Box& first, const Box& second) {
    const Kernel::Segment_2 p = segment_at(first.handle());
    const Kernel::Segment_2 q = segment_at(second.handle());
    const auto shared = CGAL::intersection(p, q);
    if (!shared) return;
    const auto* const lone = boost::get<Kernel::Point_2>(&*shared);
    const Kernel::Point_2 point =
        lone != nullptr ? *lone : boost::get<Kernel::Segment_2>(*shared)[0];
    const auto i = static_cast<std::uint32_t>((first.handle() - drawing.data()) / 4);
    const auto j = static_cast<std::uint32_t>((second.handle() - drawing.data()) / 4);
    list().push_back({std::min(i, j), std::max(i, j), point.x(), point.y()});
  };
  CGAL::box_self_intersection_d<Concurrency>(boxes.begin(), boxes.end(), test, cutoff);
}

}  // namespace

void cgal_meetings(const Drawing& drawing, Meetings& meetings) {
  meetings.clear();
  find_meetings<CGAL::Sequential_tag>(drawing, [&]() -> Meetings& { return meetings; });
}

void cgal_meetings_in_parallel(const Drawing& drawing, Meetings& meetings) {
  tbb::enumerable_thread_specific<Meetings> lists;
  find_meetings<CGAL::Parallel_tag>(drawing, [&]() -> Meetings& { return lists.local(); });
  meetings.clear();
  for (const Meetings& list : lists) meetings.insert(meetings.end(), list.begin(), list.end());
}

}  // namespace hitscan::bench
