// Eberly, "Triangulation by Ear Clipping", 2002.

#include "client/formats/collada/holes.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <glm/geometric.hpp>
#include <glm/vec2.hpp>
#include <numeric>
#include <optional>

namespace hitscan::formats {
namespace {

/// The server's limit for a face.
constexpr std::size_t most_corners = 10'000;

glm::dvec3 normal_of(const Ring& ring, std::span<const glm::dvec3> corners) {
  glm::dvec3 sum(0);
  for (std::size_t i = 2; i < ring.size(); ++i) {
    sum += glm::cross(corners[ring[i - 1]] - corners[ring[0]], corners[ring[i]] - corners[ring[0]]);
  }
  return sum;
}

bool is_inside(glm::dvec2 point, const Ring& ring, std::span<const glm::dvec2> points) {
  bool is_odd = false;
  for (std::size_t i = 0; i < ring.size(); ++i) {
    const glm::dvec2 a = points[ring[i]];
    const glm::dvec2 b = points[ring[(i + 1) % ring.size()]];
    is_odd ^= (a.y > point.y) != (b.y > point.y) && turn(a, b, point) * (b.y - a.y) > 0;
  }
  return is_odd;
}

/// Of rings that do not cross, and share at most corners.
bool any_nest(std::span<const Ring> rings, std::span<const glm::dvec2> points) {
  return std::ranges::any_of(rings, [&](const Ring& inner) {
    const glm::dvec2 on_side = (points[inner[0]] + points[inner[1]]) / 2.0;
    return std::ranges::any_of(rings, [&](const Ring& outer) {
      return &outer != &inner && is_inside(on_side, outer, points);
    });
  });
}

/// The place in a counter-clockwise outline of a corner that can be seen from a point inside, and
/// is not to its left.
std::optional<std::size_t> visible_corner(const Ring& outline, std::span<const glm::dvec2> points,
                                          glm::dvec2 from) {
  const auto at = [&](std::size_t i) { return points[outline[i % outline.size()]]; };
  // The first side that a ray to the right leaves by, and that side's rightmost end.
  glm::dvec2 hit(HUGE_VAL, from.y);
  std::optional<glm::dvec2> end;
  for (std::size_t i = 0; i < outline.size(); ++i) {
    const glm::dvec2 a = at(i);
    const glm::dvec2 b = at(i + 1);
    if (a.y > from.y || b.y < from.y || a.y == b.y) continue;
    const double x = b.y == from.y ? b.x : a.x + (from.y - a.y) / (b.y - a.y) * (b.x - a.x);
    if (x < from.x || x >= hit.x) continue;
    hit.x = x;
    end = a.y == from.y || (b.y != from.y && a.x > b.x) ? a : b;
  }

  // Corners in the triangle up to that end may hide it. The one nearest the ray is in view. Where
  // the outline passes a point twice, the pass that opens toward `from` counts.
  std::optional<std::size_t> best;
  std::pair least{HUGE_VAL, HUGE_VAL};
  for (std::size_t i = 0; end && i < outline.size(); ++i) {
    const glm::dvec2 p = at(i);
    const double side = end->y >= from.y ? 1 : -1;
    const bool is_within = p.x >= from.x && p.x <= end->x && side * (p.y - from.y) >= 0 &&
                           side * turn(hit, *end, p) >= 0 && side * turn(*end, from, p) >= 0;
    const glm::dvec2 before = at(i + outline.size() - 1);
    const bool is_left_of_first = turn(before, p, from) >= 0;
    const bool is_left_of_second = turn(p, at(i + 1), from) >= 0;
    const bool opens = turn(before, p, at(i + 1)) > 0 ? is_left_of_first && is_left_of_second
                                                      : is_left_of_first || is_left_of_second;
    const std::pair order{std::atan2(std::abs(p.y - from.y), p.x - from.x), glm::distance(p, from)};
    if ((!is_within && p != *end) || !opens || order >= least) continue;
    least = order;
    best = i;
  }
  return best;
}

/// False if a hole has no corner of the outline in view.
bool bridge(Ring& outline, std::span<Ring> holes, std::span<const glm::dvec2> points) {
  const auto x_of = [&](std::size_t corner) { return points[corner].x; };
  for (Ring& hole : holes) std::ranges::rotate(hole, std::ranges::max_element(hole, {}, x_of));
  std::ranges::stable_sort(holes, std::greater(), [&](const Ring& hole) { return x_of(hole[0]); });
  for (Ring& hole : holes) {
    const std::optional<std::size_t> place = visible_corner(outline, points, points[hole[0]]);
    if (!place) return false;
    hole.insert(hole.end(), {hole[0], outline[*place]});
    outline.insert(outline.begin() + static_cast<std::ptrdiff_t>(*place) + 1, hole.begin(),
                   hole.end());
  }
  return outline.size() <= most_corners;
}

}  // namespace

std::vector<Ring> bridge_holes(std::span<const glm::dvec3> corners,
                               std::span<const std::size_t> ring_sizes) {
  if (corners.size() > most_corners) return {};
  std::vector<Ring> rings;
  for (std::size_t first = 0; const std::size_t size : ring_sizes) {
    Ring& ring = rings.emplace_back(size);
    std::iota(ring.begin(), ring.end(), first);
    first += size;
    const auto position = [&](std::size_t corner) { return corners[corner]; };
    ring.erase(std::ranges::unique(ring, {}, position).begin(), ring.end());
    if (!ring.empty() && position(ring.front()) == position(ring.back())) ring.pop_back();
    if (ring.size() >= 3) continue;
    if (rings.size() == 1) return {};
    rings.pop_back();
  }

  // Seen along the axis nearest its normal, so that the outline runs counter-clockwise.
  const glm::dvec3 normal = normal_of(rings[0], corners);
  int axis = 0;
  for (const int other : {1, 2}) {
    if (std::abs(normal[other]) > std::abs(normal[axis])) axis = other;
  }
  std::vector<glm::dvec2> points;
  for (const glm::dvec3& corner : corners) {
    points.emplace_back(corner[(axis + 1) % 3],
                        corner[(axis + 2) % 3] * (normal[axis] < 0 ? -1 : 1));
  }
  for (Ring& hole : std::span(rings).subspan(1)) {
    if (twice_area(hole, points) > 0) std::ranges::reverse(hole);
  }

  std::vector<Ring> outlines;
  std::vector<Ring> holes;
  for (Ring& ring : merge_touching(rings, points)) {
    (twice_area(ring, points) > 0 ? outlines : holes).push_back(std::move(ring));
  }
  // Smallest first, since one may be an island in another's hole.
  std::ranges::stable_sort(outlines, {}, [&](const Ring& r) { return twice_area(r, points); });
  for (Ring& outline : outlines) {
    const auto inside = std::ranges::stable_partition(holes, [&](const Ring& hole) {
      const auto is_shared = [&](std::size_t i) { return std::ranges::count(outline, i) > 0; };
      return !is_inside(points[hole[0]], outline, points) || std::ranges::any_of(hole, is_shared);
    });
    if (any_nest(inside, points) || !bridge(outline, inside, points)) return {};
    holes.erase(inside.begin(), inside.end());
  }
  return holes.empty() ? outlines : std::vector<Ring>();
}

}  // namespace hitscan::formats
