#include "client/formats/collada/rings.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <set>
#include <utility>

namespace hitscan::formats {
namespace {

/// From one point to another.
using Side = std::pair<std::size_t, std::size_t>;

/// Rings that are nearer than this part of the polygon's size touch, for text of six digits.
constexpr double touching_gap = 1e-5;

struct Corner {
  std::size_t point;
  std::size_t ring;
};

/// The corners of some rings, by x.
class Corners {
 public:
  Corners(std::span<const Ring> rings, std::span<const glm::dvec2> points) : points_(points) {
    for (std::size_t ring = 0; ring < rings.size(); ++ring) {
      for (const std::size_t point : rings[ring]) {
        sorted_.push_back({point, ring});
        gap_ = std::max(gap_, touching_gap * glm::distance(points[point], points[0]));
      }
    }
    std::ranges::sort(sorted_, {}, [&](Corner corner) { return points[corner.point].x; });
  }

  /// The points of other rings that touch a side of `ring`, in order along it.
  [[nodiscard]] Ring touching(Side side, std::size_t ring) const {
    const glm::dvec2 a = points_[side.first];
    const glm::dvec2 b = points_[side.second];
    const auto along = [&](std::size_t point) { return glm::dot(points_[point] - a, b - a); };
    const auto x_of = [&](Corner corner) { return points_[corner.point].x; };
    Ring found;
    for (auto corner = std::ranges::lower_bound(sorted_, std::min(a.x, b.x) - gap_, {}, x_of);
         corner != sorted_.end() && x_of(*corner) <= std::max(a.x, b.x) + gap_; ++corner) {
      const double t = a == b ? 0 : std::clamp(along(corner->point) / along(side.second), 0.0, 1.0);
      if (corner->ring != ring &&
          glm::distance(points_[corner->point], glm::mix(a, b, t)) <= gap_) {
        found.push_back(corner->point);
      }
    }
    std::ranges::sort(found, {}, along);
    return found;
  }

 private:
  std::span<const glm::dvec2> points_;
  std::vector<Corner> sorted_;
  double gap_ = 0;
};

/// The rings' sides, cut where rings touch, less those that two rings share.
std::multiset<Side> unshared_sides(std::span<const Ring> rings,
                                   std::span<const glm::dvec2> points) {
  const Corners corners(rings, points);
  std::vector<std::size_t> welded(points.size());
  for (std::size_t ring = 0; ring < rings.size(); ++ring) {
    for (const std::size_t point : rings[ring]) {
      welded[point] = point;
      for (const std::size_t other : corners.touching({point, point}, ring)) {
        if (other < point) welded[point] = std::min(welded[point], welded[other]);
      }
    }
  }
  std::multiset<Side> sides;
  for (std::size_t ring = 0; ring < rings.size(); ++ring) {
    for (std::size_t start = rings[ring].back(); const std::size_t end : rings[ring]) {
      Ring stops = corners.touching({start, end}, ring);
      std::erase_if(stops, [&](std::size_t stop) {
        return welded[stop] == welded[start] || welded[stop] == welded[end];
      });
      stops.push_back(end);
      for (const std::size_t stop : stops) {
        const Side side{welded[std::exchange(start, stop)], welded[stop]};
        if (side.first == side.second) continue;
        if (sides.extract({side.second, side.first}).empty()) sides.insert(side);
      }
    }
  }
  return sides;
}

bool any_cross(const std::multiset<Side>& sides, std::span<const glm::dvec2> points) {
  const auto least_x = [&](Side s) { return std::min(points[s.first].x, points[s.second].x); };
  const auto parts = [&](Side line, Side ends) {
    const auto side_of = [&](std::size_t point) {
      return turn(points[line.first], points[line.second], points[point]);
    };
    return side_of(ends.first) * side_of(ends.second) < 0;
  };
  std::vector sorted(sides.begin(), sides.end());
  std::ranges::sort(sorted, {}, least_x);
  for (auto one = sorted.begin(); one != sorted.end(); ++one) {
    const double most_x = std::max(points[one->first].x, points[one->second].x);
    for (auto other = one + 1; other != sorted.end() && least_x(*other) < most_x; ++other) {
      if (parts(*one, *other) && parts(*other, *one)) return true;
    }
  }
  return false;
}

}  // namespace

double twice_area(const Ring& ring, std::span<const glm::dvec2> points) {
  double sum = 0;
  for (std::size_t i = 2; i < ring.size(); ++i) {
    sum += turn(points[ring[0]], points[ring[i - 1]], points[ring[i]]);
  }
  return sum;
}

std::vector<Ring> merge_touching(std::span<const Ring> rings, std::span<const glm::dvec2> points) {
  std::multiset<Side> sides = unshared_sides(rings, points);
  if (std::ranges::adjacent_find(sides) != sides.end() || any_cross(sides, points)) return {};
  std::vector<Ring> merged;
  while (!sides.empty()) {
    // The sharpest turn to the left keeps to one part of the polygon.
    Ring& ring = merged.emplace_back();
    const auto first = sides.begin();
    for (Side side = *first;;) {
      ring.push_back(side.first);
      const glm::dvec2 from = points[side.first];
      const glm::dvec2 at = points[side.second];
      const auto next = std::ranges::max_element(
          sides.lower_bound({side.second, 0}), sides.lower_bound({side.second + 1, 0}), {},
          [&](Side onward) {
            const glm::dvec2 to = points[onward.second];
            return std::atan2(turn(from, at, to), glm::dot(at - from, to - at));
          });
      side = *next;
      const bool is_closed = next == first;
      sides.erase(next);
      if (is_closed) break;
    }
  }
  return merged;
}

}  // namespace hitscan::formats
