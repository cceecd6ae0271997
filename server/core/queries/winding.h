#pragma once

// The exact inside test of a closed mesh or a box.
//
// It is asked about a *probe*: a point p + e s0 + e^2 s1 + ..., for an infinitesimal e, whose last
// steps are the three axes. Such a point is on no face, and a ray from it meets no edge
// (Edelsbrunner and Mucke, "Simulation of Simplicity", 1990). A probe supplies:
//
//     at, error                 p in the query's frame, rounded, and how far that may be off
//     position<Number>()        p in the world, as a `Homogeneous`
//     step_count, step<Number>(i)   the steps that come before the axes

#include "core/queries/body.h"

namespace hitscan {

template <class Number>
struct Homogeneous {
  Vector<Number> scaled;
  /// Not zero.
  Number weight;
};

struct PlainProbe {
  static constexpr int step_count = 0;

  template <class Number>
  [[nodiscard]] Homogeneous<Number> position() const {
    return {Vector<Number>::of(world), 1};
  }
  template <class Number>
  [[nodiscard]] Vector<Number> step(int /*i*/) const {
    return {};
  }

  Vec3 world;
  Vec3 at;
  double error = 2 * unit_roundoff * max_norm(at);
};

/// 0 unless the ray along x from a probe meets a triangle. Then 1 if it leaves by the front, or -1.
template <class Probe>
[[nodiscard]] int winding_of(const PlacedTriangle& triangle, const Probe& probe) {
  // Seen along x, the rounded points nearly always decide.
  const double error =
      probe.error + std::max({triangle[0].error, triangle[1].error, triangle[2].error});
  const Matrix3 to{triangle[0].at - probe.at, triangle[1].at - probe.at, triangle[2].at - probe.at};
  const double size = std::max({max_norm(to[0]), max_norm(to[1]), max_norm(to[2])}) + error;
  const double bound = 8 * (error + unit_roundoff * size) * size + FilteredDouble::underflow;
  const Vec3 turns(glm::cross(to[0], to[1]).x, glm::cross(to[1], to[2]).x,
                   glm::cross(to[2], to[0]).x);
  if (smallest(turns) < -bound && largest(turns) > bound) return 0;
  if (smallest(turns) > bound || largest(turns) < -bound) {
    const double volume = glm::dot(turns, Vec3(to[2].x, to[0].x, to[1].x));
    if (std::abs(volume) > 6 * bound * size)
      return volume * turns.x > 0 ? static_cast<int>(sign_of(turns.x)) : 0;
  }

  return decide_in_steps([&]<class Number>(Judge<Number>& judge) {
    using Exact = Vector<Number>;
    const std::array corners{triangle[0].in_world<Number>(), triangle[1].in_world<Number>(),
                             triangle[2].in_world<Number>()};
    const Exact normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
    const Sign facing = judge.sign(normal.x);
    if (facing == Sign::zero) return 0;

    const Homogeneous<Number> point = probe.template position<Number>();
    const auto side_of_plane = [&](const Exact& through, const Exact& across) {
      Sign side =
          judge.sign(dot(across, point.scaled - through * point.weight)) * judge.sign(point.weight);
      for (int i = 0; side == Sign::zero && i < Probe::step_count + 3; ++i) {
        side = judge.sign(i < Probe::step_count ? dot(across, probe.template step<Number>(i))
                                                : across[i - Probe::step_count]);
      }
      return side;
    };
    for (std::size_t i = 0; i < 3; ++i) {
      const Exact edge = corners[(i + 1) % 3] - corners[i];
      if (side_of_plane(corners[i], {0, -edge.z, edge.y}) != facing) return 0;
    }
    return side_of_plane(corners[0], normal) == facing ? 0 : static_cast<int>(facing);
  });
}

/// For a body that is not round. False if it is open.
template <class Probe>
[[nodiscard]] bool encloses(const Body& body, const Probe& probe) {
  if (!body.may_enclose(probe.at, probe.error) || !body.is_closed()) return false;
  const Vec3& origin = body.frame().query_frame().origin;
  const Box bounds = body.instance().extent().tight_bounds;
  const double error = probe.error + 8 * unit_roundoff * (max_norm(origin) + max_norm(bounds));
  if (!grown(bounds, error).holds(origin + probe.at)) return false;
  const double length = bounds.max.x - (origin.x + probe.at.x) + 2 * error;
  int winding = 0;
  body.for_each_along({{probe.at, Matrix3(0), probe.error}, {length, 0, 0}}, 1,
                      [&](const Primitive& primitive) {
                        body.count_step();
                        winding += winding_of(body.place(primitive), probe);
                      });
  return body.closure() == Closure::oriented ? winding != 0 : winding % 2 != 0;
}

}  // namespace hitscan
