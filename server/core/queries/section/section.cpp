#include "core/queries/section/section.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/bvh/overlap_traversal.h"
#include "core/queries/section/mesh_section.h"
#include "core/queries/section/round_section.h"

namespace hitscan {
namespace {

using Outlines = std::vector<SectionOutline>;

/// Outlines as they are seen along the axis nearest a plane's normal.
class PlaneView {
 public:
  explicit PlaneView(const Plane& plane)
      : axis_(dominant_axis(plane.normal)), sense_(component(plane.normal, axis_) < 0 ? -1 : 1) {}

  /// Positive for a loop that is counter-clockwise about the normal.
  [[nodiscard]] double twice_area(const std::vector<Vec3>& loop) const {
    double sum = 0;
    for (std::size_t i = 2; i < loop.size(); ++i) {
      sum += component(normal_of({loop[0], loop[i - 1], loop[i]}), axis_);
    }
    return sum * sense_;
  }

  [[nodiscard]] bool holds(const std::vector<Vec3>& loop, const Vec3& point) const {
    bool is_odd = false;
    for (Vec2 a = flat(loop.back() - point); const Vec3& next : loop) {
      const Vec2 b = flat(next - point);
      is_odd ^= (a.y > 0) != (b.y > 0) && (a.x * b.y > a.y * b.x) == (b.y > 0);
      a = b;
    }
    return is_odd;
  }

 private:
  [[nodiscard]] Vec2 flat(const Vec3& v) const {
    return {component(v, (axis_ + 1) % 3), component(v, (axis_ + 2) % 3)};
  }

  int axis_;
  double sense_;
};

/// Without repeats, and without the points that lie exactly between their neighbours.
void drop_straight_points(SectionOutline& outline) {
  std::vector<Vec3>& points = outline.points;
  const auto is_straight = [](const Vec3& a, const Vec3& b, const Vec3& c) {
    const Vec3 in = b - a;
    const Vec3 out = c - b;
    const bool bends = max_norm(glm::cross(in, out)) > 0x1p-48 * max_norm(in) * max_norm(out);
    return !bends && glm::dot(in, out) >= 0 && !has_area({a, b, c});
  };
  std::size_t size = 0;
  for (const Vec3& point : points) {
    if (size > 0 && points[size - 1] == point) continue;
    if (size > 1 && is_straight(points[size - 2], points[size - 1], point)) --size;
    points[size++] = point;
  }
  points.resize(size);
  while (outline.is_closed && points.size() > 2) {
    if (is_straight(points[points.size() - 2], points.back(), points[0])) {
      points.pop_back();
    } else if (is_straight(points.back(), points[0], points[1])) {
      points.erase(points.begin());
    } else {
      return;
    }
  }
}

/// Winds each loop by how many others it lies in, unless the mesh has given them a winding in which
/// no hole lies outside all loops. That winding also holds where shells overlap.
void wind_loops(Outlines& outlines, const Body& body, const PlaneView& view) {
  struct Loop {
    std::vector<Vec3>* points;
    Box bounds;
    double area;
  };
  std::vector<Loop> loops;
  double total = 0;
  for (SectionOutline& outline : outlines) {
    if (!outline.is_closed) continue;
    Loop& loop = loops.emplace_back(Loop{&outline.points, {}, view.twice_area(outline.points)});
    for (const Vec3& point : outline.points) loop.bounds = join(loop.bounds, point);
    total += loop.area;
  }
  const auto depth_of = [&](const Loop& loop) {
    body.count_step();
    const Vec3 point = ((*loop.points)[0] + (*loop.points)[1]) * 0.5;
    return std::ranges::count_if(loops, [&](const Loop& other) {
      return std::abs(other.area) > std::abs(loop.area) &&
             grown(other.bounds, body.rounding(max_norm(other.bounds))).holds(point) &&
             view.holds(*other.points, point);
    });
  };
  const auto is_stray_hole = [&](const Loop& loop) {
    return loop.area * total <= 0 && depth_of(loop) == 0;
  };
  const bool by_nesting =
      body.closure() != Closure::oriented || std::ranges::any_of(loops, is_stray_hole);
  std::vector<std::vector<Vec3>*> reversed;
  for (const Loop& loop : loops) {
    if (by_nesting ? (loop.area < 0) != (depth_of(loop) % 2 == 1) : total < 0)
      reversed.push_back(loop.points);
  }
  for (std::vector<Vec3>* points : reversed) std::ranges::reverse(*points);
}

/// Adds what a plane keeps of an outline. A loop that it cuts becomes open chains.
void clip(const SectionOutline& outline, const Plane& plane, Outlines& kept) {
  const std::vector<Vec3>& points = outline.points;
  const auto is_cut_off = [&](const Vec3& p) {
    const double size = glm::dot(magnitudes(plane.normal), magnitudes(p)) + std::abs(plane.offset);
    return plane.height_of(p) <
           -0x1p-40 * size - 0x1p-40 * max_norm(plane.normal) * max_norm(points[0] - points[1]);
  };
  const auto first_cut_off = std::ranges::find_if(points, is_cut_off);
  if (first_cut_off == points.end()) return kept.push_back(outline);

  const std::size_t start = outline.is_closed ? first_cut_off - points.begin() : 0;
  if (!is_cut_off(points[start])) kept.push_back({{points[start]}, false});
  for (std::size_t i = start; i < start + points.size() - (outline.is_closed ? 0 : 1); ++i) {
    const Vec3& from = points[i % points.size()];
    const Vec3& to = points[(i + 1) % points.size()];
    if (is_cut_off(from) != is_cut_off(to)) {
      if (is_cut_off(from)) kept.push_back({{}, false});
      const double share = plane.height_of(from) / (plane.height_of(from) - plane.height_of(to));
      kept.back().points.push_back(from + (to - from) * std::clamp(share, 0.0, 1.0));
    }
    if (!is_cut_off(to)) kept.back().points.push_back(to);
  }
}

/// Joins the chains that a clip plane has left of loops. Along `direction`, the cap's edges each
/// run from where a chain ends to where the next begins.
void close_along(const Vec3& direction, Outlines& outlines) {
  std::vector<std::size_t> by_end;
  for (std::size_t i = 0; i < outlines.size(); ++i) {
    if (!outlines[i].is_closed) by_end.push_back(i);
  }
  std::vector<std::size_t> by_start = by_end;
  const auto place_of = [&](const Vec3& point) {
    return glm::dot(point - outlines[0].points[0], direction);
  };
  std::ranges::stable_sort(by_end, {},
                           [&](std::size_t i) { return place_of(outlines[i].points.back()); });
  std::ranges::stable_sort(by_start, {},
                           [&](std::size_t i) { return place_of(outlines[i].points.front()); });
  std::vector<std::size_t> next(outlines.size());
  for (std::size_t k = 0; k < by_end.size(); ++k) next[by_end[k]] = by_start[k];

  for (const std::size_t first : by_start) {
    std::vector<Vec3>& loop = outlines[first].points;
    if (loop.empty()) continue;
    outlines[first].is_closed = true;
    for (std::size_t i = next[first]; i != first; i = next[i]) {
      const std::vector<Vec3> chain = std::exchange(outlines[i].points, {});
      loop.insert(loop.end(), chain.begin(), chain.end());
    }
  }
}

void tidy(Outlines& outlines, const Plane& plane) {
  const int axis = dominant_axis(plane.normal);
  const double across = component(plane.normal, axis);
  const bool is_level = plane.normal == Matrix3(across)[axis];
  for (SectionOutline& outline : outlines) {
    for (Vec3& point : outline.points) {
      if (is_level) point[axis] = -plane.offset / across;
      point += 0.0;
    }
    drop_straight_points(outline);
    // Both faces of a sheet without thickness.
    if (outline.points.size() < 3) outline.is_closed = false;
  }
  std::erase_if(outlines, [](const SectionOutline& outline) { return outline.points.size() < 2; });
}

Outlines outlines_of(const Instance& instance, const Plane& plane, const Filter& filter,
                     double chord_error, const CancellationCheck& check_cancelled) {
  // A loop is wound before it is clipped, so all of it is needed.
  static const Filter everything;
  const QueryFrame world(Vec3(0), std::nullopt, everything);
  const Body body({world, instance}, check_cancelled);
  Outlines outlines;
  if (const std::optional<ConvexSet>& round = body.round()) {
    const double radius =
        std::max(round->radius, std::min(safe_length(round->axes[0]), safe_length(round->axes[1])));
    outlines = {{round_section(body, plane, chord_error > 0 ? chord_error : radius / 1000,
                               [](const Vec3&, const Vec3&, double) { return true; }),
                 true}};
  } else {
    outlines = mesh_section(body, plane);
  }
  tidy(outlines, plane);
  wind_loops(outlines, body, PlaneView(plane));
  for (std::size_t i = 0; i < filter.clip_planes.size(); ++i) {
    const Plane& clip_plane = filter.clip_planes[i];
    const bool is_capped = i < filter.capped_planes && body.is_closed();
    Outlines of_loops;
    Outlines others;
    for (const SectionOutline& outline : outlines) {
      clip(outline, clip_plane, is_capped && outline.is_closed ? of_loops : others);
    }
    close_along(glm::cross(direction_of(clip_plane.normal), direction_of(plane.normal)), of_loops);
    outlines = std::move(of_loops);
    std::ranges::move(others, std::back_inserter(outlines));
    tidy(outlines, plane);
  }
  return outlines;
}

}  // namespace

void section(const Scene& scene, const Plane& plane, const Filter& filter, double chord_error,
             absl::FunctionRef<void(const Instance&, const SectionOutline&)> on_outline,
             const CancellationCheck& check_cancelled) {
  constexpr std::size_t objects_at_a_time = 64;
  // A power of two keeps the plane exact, and its heights clear of underflow.
  const int exponent = std::max(0, -std::ilogb(max_norm(plane.normal)));
  const auto scaled = [&](double x) { return std::ldexp(x, exponent); };
  const Plane cut{{scaled(plane.normal.x), scaled(plane.normal.y), scaled(plane.normal.z)},
                  scaled(plane.offset)};
  if (std::abs(cut.offset) > 1e70) return;  // It passes beyond the coordinate limit.

  const QueryFrame world(Vec3(0), std::nullopt, filter);
  std::vector<const Instance*> objects;
  for_each_overlapping(
      scene.tlas(), world,
      [&](const OrientedBox& box) {
        const auto [low, high] = box.heights_over(cut);
        return low <= 0 && high >= 0 ? Overlap::some : Overlap::none;
      },
      [&](const InstanceFrame& frame, bool /*is_inside*/) {
        objects.push_back(&frame.instance());
      });
  std::ranges::sort(objects, {}, &Instance::id);

  for (std::size_t first = 0; first < objects.size(); first += objects_at_a_time) {
    std::vector<Outlines> cuts(std::min(objects_at_a_time, objects.size() - first));
    tbb::parallel_for(std::size_t{0}, cuts.size(), [&](std::size_t i) {
      check_cancelled();
      cuts[i] = outlines_of(*objects[first + i], cut, filter, chord_error, check_cancelled);
    });
    for (std::size_t i = 0; i < cuts.size(); ++i) {
      for (const SectionOutline& outline : cuts[i]) on_outline(*objects[first + i], outline);
    }
  }
}

}  // namespace hitscan
