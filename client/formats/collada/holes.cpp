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

using Ring = std::vector<std::size_t>;

/// The server's limit for a face.
constexpr std::size_t most_corners = 10'000;

/// Rings that are nearer than this part of the polygon's size may touch, for text of six digits.
constexpr double touching_gap = 1e-5;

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

/// Whether the side from a to b crosses that from p to q, or comes within `gap` of p.
bool meets(glm::dvec2 a, glm::dvec2 b, glm::dvec2 p, glm::dvec2 q, double gap) {
  if (turn(a, b, p) * turn(a, b, q) < 0 && turn(p, q, a) * turn(p, q, b) < 0) return true;
  const double along = std::clamp(glm::dot(p - a, b - a) / glm::dot(b - a, b - a), 0.0, 1.0);
  return glm::distance(p, glm::mix(a, b, along)) <= gap;
}

bool any_meet(std::span<const Ring> rings, std::span<const glm::dvec2> points) {
  double size = 0;
  for (const glm::dvec2 point : points) size = std::max(size, glm::distance(point, points[0]));
  const auto any_side = [&](const Ring& ring, const auto& test) {
    for (std::size_t i = 0; i < ring.size(); ++i) {
      if (test(points[ring[i]], points[ring[(i + 1) % ring.size()]])) return true;
    }
    return false;
  };
  for (const Ring& one : rings) {
    for (const Ring& other : rings) {
      const auto meets_other = [&](glm::dvec2 a, glm::dvec2 b) {
        return any_side(other, [&](glm::dvec2 p, glm::dvec2 q) {
          return meets(a, b, p, q, touching_gap * size);
        });
      };
      if (&one != &other && any_side(one, meets_other)) return true;
    }
  }
  return false;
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

}  // namespace

std::vector<std::size_t> bridge_holes(std::span<const glm::dvec3> corners,
                                      std::span<const std::size_t> ring_sizes) {
  if (corners.size() + 2 * (ring_sizes.size() - 1) > most_corners) return {};
  std::vector<Ring> rings;
  for (std::size_t first = 0; const std::size_t size : ring_sizes) {
    Ring& ring = rings.emplace_back(size);
    std::iota(ring.begin(), ring.end(), first);
    first += size;
    const auto position = [&](std::size_t corner) { return corners[corner]; };
    ring.erase(std::ranges::unique(ring, {}, position).begin(), ring.end());
    if (position(ring.front()) == position(ring.back())) ring.pop_back();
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
  const auto x_of = [&](std::size_t corner) { return points[corner].x; };

  const std::span holes = std::span(rings).subspan(1);
  if (any_meet(rings, points)) return {};
  for (Ring& hole : holes) {
    if (!is_inside(points[hole[0]], rings[0], points)) return {};
    if (glm::dot(normal_of(hole, corners), normal) > 0) std::ranges::reverse(hole);
    std::ranges::rotate(hole, std::ranges::max_element(hole, {}, x_of));
  }
  std::ranges::stable_sort(holes, std::greater(), [&](const Ring& hole) { return x_of(hole[0]); });
  Ring& outline = rings[0];
  for (Ring& hole : holes) {
    const std::optional<std::size_t> place = visible_corner(outline, points, points[hole[0]]);
    if (!place) return {};
    hole.insert(hole.end(), {hole[0], outline[*place]});
    outline.insert(outline.begin() + static_cast<std::ptrdiff_t>(*place) + 1, hole.begin(),
                   hole.end());
  }
  return outline;
}

}  // namespace hitscan::formats
