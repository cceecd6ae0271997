#include "tests/bench/cgal_peer.h"

#include <CGAL/AABB_traits.h>
#include <CGAL/AABB_tree.h>
#include <CGAL/AABB_triangle_primitive.h>
#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/Simple_cartesian.h>
#include <CGAL/box_intersection_d.h>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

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

std::function<void(std::span<const double>, std::span<double>)> cgal_distances_to(
    std::span<const double> positions, std::span<const std::uint32_t> indices) {
  using Plain = CGAL::Simple_cartesian<double>;
  using Triangles = std::vector<Plain::Triangle_3>;
  struct Mesh {
    Triangles triangles;
    CGAL::AABB_tree<
        CGAL::AABB_traits<Plain, CGAL::AABB_triangle_primitive<Plain, Triangles::iterator>>>
        tree;
  };
  const auto point = [](std::span<const double> xyz, std::size_t i) {
    return Plain::Point_3(xyz[3 * i], xyz[3 * i + 1], xyz[3 * i + 2]);
  };
  const auto mesh = std::make_shared<Mesh>();
  for (std::size_t i = 0; i < indices.size(); i += 3) {
    mesh->triangles.emplace_back(point(positions, indices[i]), point(positions, indices[i + 1]),
                                 point(positions, indices[i + 2]));
  }
  mesh->tree.insert(mesh->triangles.begin(), mesh->triangles.end());
  mesh->tree.build();
  mesh->tree.accelerate_distance_queries();
  return [=](std::span<const double> points, std::span<double> distances) {
    tbb::parallel_for(std::size_t{0}, distances.size(), [&](std::size_t i) {
      distances[i] = std::sqrt(mesh->tree.squared_distance(point(points, i)));
    });
  };
}

}  // namespace hitscan::bench
