// Eberly, "Triangulation by Ear Clipping", 2002.

#include "client/formats/collada/holes.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <glm/geometric.hpp>
#include <glm/vec2.hpp>
#include <numeric>
#include <optional>

#include "client/formats/read_error.h"

namespace hitscan::formats {
namespace {

using Ring = std::vector<std::size_t>;

/// Each hole takes a pass over all the corners.
constexpr std::size_t most_steps = 100'000'000;

glm::dvec3 normal_of(const Ring& ring, std::span<const glm::dvec3> corners) {
  glm::dvec3 sum(0);
  for (std::size_t i = 2; i < ring.size(); ++i) {
    sum += glm::cross(corners[ring[i - 1]] - corners[ring[0]], corners[ring[i]] - corners[ring[0]]);
  }
  return sum;
}

/// Positive if c is to the left of the way from a to b.
double turn(glm::dvec2 a, glm::dvec2 b, glm::dvec2 c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/// The place in a counter-clockwise outline of a corner that can be seen from a point inside, and
/// is not to its left.
std::size_t visible_corner(const Ring& outline, std::span<const glm::dvec2> points,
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
  if (!best) throw ReadError("a polygon has a hole that is not inside it");
  return *best;
}

}  // namespace

std::vector<std::size_t> bridge_holes(std::span<const glm::dvec3> corners,
                                      std::span<const std::size_t> ring_sizes) {
  if (corners.size() * ring_sizes.size() > most_steps) {
    throw ReadError("a polygon has too many holes, {}; export it as triangles",
                    ring_sizes.size() - 1);
  }
  std::vector<Ring> rings;
  for (std::size_t first = 0; const std::size_t size : ring_sizes) {
    Ring& ring = rings.emplace_back(size);
    std::iota(ring.begin(), ring.end(), first);
    first += size;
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
  const auto x_of = [&](std::size_t corner) { return points[corner].x; };

  const std::span holes = std::span(rings).subspan(1);
  for (Ring& hole : holes) {
    if (glm::dot(normal_of(hole, corners), normal) > 0) std::ranges::reverse(hole);
    std::ranges::rotate(hole, std::ranges::max_element(hole, {}, x_of));
  }
  std::ranges::stable_sort(holes, std::greater(), [&](const Ring& hole) { return x_of(hole[0]); });
  Ring& outline = rings[0];
  for (Ring& hole : holes) {
    const std::size_t place = visible_corner(outline, points, points[hole[0]]);
    hole.insert(hole.end(), {hole[0], outline[place]});
    outline.insert(outline.begin() + static_cast<std::ptrdiff_t>(place) + 1, hole.begin(),
                   hole.end());
  }
  return outline;
}

}  // namespace hitscan::formats
