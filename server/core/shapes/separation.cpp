#include "core/shapes/separation.h"

#include <algorithm>
#include <array>

namespace hitscan {
namespace {

using Summand = ConvexSet::Summand;

/// A point of the Minkowski difference, and the point of b that it comes from.
struct Difference {
  Vec3 at;
  Vec3 on_b;
};

/// Up to four points of the difference, and their hull's nearest point to the origin.
struct Simplex {
  std::array<Difference, 4> vertices;
  std::size_t size = 0;
  Difference nearest;
  double square = infinity;
  /// From the origin toward `nearest`, by products that cancel less than that point does.
  Vec3 direction;
};

/// The face of `old` and `added` that is nearest the origin, of those that hold `added`.
class Reduction {
 public:
  Reduction(const Simplex& old, const Difference& added) : d_(added) {
    offer({}, {}, 1, d_.at);
    const std::span others = std::span(old.vertices).first(old.size);
    for (std::size_t i = 0; i < others.size(); ++i) {
      offer_edge(others[i]);
      for (const Difference& other : others.first(i)) offer_triangle(others[i], other);
    }
    if (others.size() == 3) offer_tetrahedron(others[0], others[1], others[2]);
  }

  Simplex best;

 private:
  /// The weights are over `whole`. However they are rounded, they name a point of the face.
  void offer(std::initializer_list<Difference> others, std::array<double, 3> weights, double whole,
             const Vec3& direction) {
    Difference point = d_;
    for (std::size_t i = 0; const Difference& other : others) {
      const double weight = weights[i++] / whole;
      point.at += (other.at - d_.at) * weight;
      point.on_b += (other.on_b - d_.on_b) * weight;
    }
    const double square = others.size() == 3 ? 0 : glm::dot(point.at, point.at);
    if (!(square <= best.square)) return;
    best.vertices[0] = d_;
    std::ranges::copy(others, best.vertices.begin() + 1);
    best.size = others.size() + 1;
    best.nearest = point;
    best.square = square;
    best.direction = direction;
  }

  void offer_edge(const Difference& a) {
    const Vec3 edge = a.at - d_.at;
    const double along = -glm::dot(d_.at, edge);
    const double whole = glm::dot(edge, edge);
    if (along > 0 && along < whole) {
      offer({a}, {along}, whole, glm::cross(edge, glm::cross(d_.at, edge)));
    }
  }

  void offer_triangle(const Difference& a, const Difference& b) {
    const Vec3 normal = glm::cross(a.at - d_.at, b.at - d_.at);
    const Vec3 lever = glm::cross(normal, d_.at);
    const double whole = glm::dot(normal, normal);
    const double u = glm::dot(lever, d_.at - b.at);
    const double v = glm::dot(lever, a.at - d_.at);
    if (u >= 0 && v >= 0 && u + v <= whole && whole > 0) {
      offer({a, b}, {u, v}, whole, glm::dot(normal, d_.at) < 0 ? -normal : normal);
    }
  }

  void offer_tetrahedron(const Difference& a, const Difference& b, const Difference& c) {
    const Matrix3 edges{a.at - d_.at, b.at - d_.at, c.at - d_.at};
    const Matrix3 faces{glm::cross(edges[1], edges[2]), glm::cross(edges[2], edges[0]),
                        glm::cross(edges[0], edges[1])};
    const double volume = glm::dot(edges[0], faces[0]);
    const double size = max_norm(edges[0]) * max_norm(edges[1]) * max_norm(edges[2]);
    const Vec3 weights = -d_.at * faces / volume;
    if (std::abs(volume) > 0x1p-44 * size && smallest(weights) >= 0 &&
        weights.x + weights.y + weights.z <= 1) {
      offer({a, b, c}, {weights.x, weights.y, weights.z}, 1, d_.at);
    }
  }

  const Difference& d_;
};

/// The widest gap between two cores along any of the axes that have been tried.
class Gjk {
 public:
  Gjk(const ConvexSet& a, const ConvexSet& b, const Vec3& offset) : a_(a), b_(b), offset_(offset) {}

  /// Ends early once the gap is above `enough`. Returns whether the gap is the cores' distance.
  bool run(double enough) {
    constexpr int most_steps = 64;
    Vec3 direction = a_.points[0] + offset_ - b_.points[0];
    double size = 0;
    for (int step = 0; step < most_steps; ++step) {
      const Difference support = try_axis(direction);
      size = std::max({size, max_norm(support.at), max_norm(support.on_b)});
      const double rounding = 8 * unit_roundoff * size;
      if (gap > enough || std::sqrt(simplex.square) - gap <= rounding) return true;
      const Simplex next = Reduction(simplex, support).best;
      if (!(next.square < simplex.square)) {
        try_axis(next.direction);
        break;
      }
      simplex = next;
      if (std::sqrt(simplex.square) <= rounding) break;
      direction = simplex.direction;
    }
    return false;
  }

  Difference try_axis(const Vec3& direction) {
    const double length = glm::length(direction);
    const bool is_plain = length > 0x1p-500 && length < 0x1p500;
    Vec3 unit = is_plain ? direction * (1 / length) : direction_of(direction);
    if (unit == Vec3(0)) unit.x = 1;
    const Vec3 on_b = b_.core_support(unit);
    const Difference support{a_.core_support(-unit) + offset_ - on_b, on_b};
    if (const double along = glm::dot(support.at, unit); along > gap) {
      gap = along;
      normal = unit;
    }
    return support;
  }

  Simplex simplex;
  double gap = -infinity;
  Vec3 normal{1, 0, 0};

 private:
  const ConvexSet& a_;
  const ConvexSet& b_;
  Vec3 offset_;
};

/// Directions in which a core is straight or flat.
void add_edges(const ConvexSet& set, absl::InlinedVector<Vec3, 12>& edges) {
  const std::size_t count = set.points.size();
  for (std::size_t i = count > 2 ? 0 : 1; i < count; ++i) {
    edges.push_back(set.points[i] - set.points[(i + count - 1) % count]);
  }
  if (set.summand != Summand::none) {
    edges.insert(edges.end(), {set.axes[0], set.axes[1], set.axes[2]});
  }
}

}  // namespace

Separation separation(const ConvexSet& a, const ConvexSet& b, const Vec3& offset) {
  Gjk gjk(a, b, offset);
  if (!gjk.run(infinity)) {
    absl::InlinedVector<Vec3, 12> edges;
    add_edges(a, edges);
    add_edges(b, edges);
    for (std::size_t i = 0; i < edges.size(); ++i) {
      for (const Vec3& other : std::span(edges).first(i)) {
        const Vec3 axis = glm::cross(edges[i], other);
        if (axis == Vec3(0)) continue;
        gjk.try_axis(axis);
        gjk.try_axis(-axis);
      }
    }
  }
  const auto& [between, on_b] = gjk.simplex.nearest;
  const double radii = a.radius + b.radius;
  return {gjk.normal, gjk.gap - radii, on_b + between - gjk.normal * a.radius,
          on_b + gjk.normal * b.radius, on_b + between * (radii > 0 ? b.radius / radii : 0)};
}

bool are_apart(const ConvexSet& a, const ConvexSet& b) {
  Gjk gjk(a, b, Vec3(0));
  gjk.run(a.radius + b.radius);
  return gjk.gap > a.radius + b.radius;
}

double smooth_resolution(const ConvexSet& a, const ConvexSet& b) {
  if (a.summand != Summand::ellipsoid && b.summand != Summand::ellipsoid) return 0;
  const auto size_of = [](const ConvexSet& set) {
    return set.summand == Summand::ellipsoid ? largest(set.bounds().max - set.bounds().min) : 0;
  };
  // With a radius, the cores stay apart as the sets touch.
  return std::max(size_of(a), size_of(b)) * (a.radius + b.radius > 0 ? 0x1p-36 : 0x1p-26);
}

}  // namespace hitscan
