#include "core/queries/clash/touching.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <map>

#include "core/queries/convex_cell.h"
#include "core/shapes/separation.h"

namespace hitscan {
namespace {

/// For each triangle of one body that meets the other, the other's that it meets.
using Touches = std::map<std::uint32_t, std::vector<std::uint32_t>>;

Touches touches_of(std::span<const PrimitivePair> pairs, std::size_t side) {
  Touches touches;
  for (const PrimitivePair& pair : pairs) touches[pair[side]].push_back(pair[1 - side]);
  return touches;
}

PlacedTriangle placed(const Body& body, std::size_t number) {
  body.count_step();
  return body.place(body.primitive_at(number));
}

/// With its edge i first.
PlacedTriangle rotated(const PlacedTriangle& triangle, std::size_t i) {
  return {triangle[i], triangle[(i + 1) % 3], triangle[(i + 2) % 3]};
}

/// The side of a plane that all of a body is on or in. Zero if it is flat, and empty if it has
/// none.
std::optional<Sign> side_holding(const PlacedTriangle& plane, const Body& body) {
  Sign found = Sign::zero;
  absl::flat_hash_set<std::uint32_t> seen;
  for (std::size_t number = 0; number < body.primitive_count(); ++number) {
    const TriangleCorners corners = body.welded_corners_of(body.primitive_at(number));
    for (std::size_t i = 0; i < 3; ++i) {
      if (!seen.insert(corners[i]).second) continue;
      const Sign side = side_of(plane, placed(body, number)[i]);
      if (side * found == Sign::negative) return std::nullopt;
      if (side != Sign::zero) found = side;
    }
  }
  return found;
}

/// Calls `use` with each plane that parts the ends of a triangle's first edge, and in which that
/// edge may leave or reach `other`. Returns whether one call returned true.
template <class Use>
bool any_cut(const PlacedTriangle& triangle, const PlacedTriangle& other, const Use& use) {
  const Sign of_start = side_of(other, triangle[0]);
  const Sign of_end = side_of(other, triangle[1]);
  if (of_start * of_end == Sign::negative) return use({other});
  if (of_start != Sign::zero || of_end != Sign::zero) return false;
  const int axis = axis_across(other);
  for (std::size_t i = 0; i < 3; ++i) {
    const PlacedTriangle side = rotated(other, i);
    const auto turn_to = [&](const PlacedPoint& p) {
      return orientation_along(axis, side[0], side[1], p);
    };
    if (turn_to(triangle[0]) * turn_to(triangle[1]) == Sign::negative && use({side, axis}))
      return true;
  }
  return false;
}

bool enters_beside_an_edge(const Body& own, const Body& other, const Touches& touches) {
  for (const auto& [number, met] : touches) {
    for (std::size_t i = 0; i < 3; ++i) {
      const PlacedTriangle triangle = rotated(placed(own, number), i);
      if (enters(own, {triangle, Sign::positive}, other)) return true;
      const auto enters_at = [&](const EdgeProbe::Cut& cut) {
        return enters(own, {triangle, Sign::positive, cut}, other);
      };
      for (const std::uint32_t face : met) {
        if (any_cut(triangle, placed(other, face), enters_at)) return true;
      }
    }
  }
  return false;
}

/// Whether a triangle holds a stretch of the edge from p to q.
bool holds_stretch(const PlacedTriangle& triangle, const PlacedPoint& p, const PlacedPoint& q) {
  if (side_of(triangle, p) != Sign::zero || side_of(triangle, q) != Sign::zero) return false;
  const int axis = axis_across(triangle);
  const Sign inward = orientation_along(axis, triangle[0], triangle[1], triangle[2]);
  int on_line = 0;
  Sign sides = Sign::zero;
  bool straddles = false;
  for (std::size_t i = 0; i < 3; ++i) {
    const auto depth_of = [&](const PlacedPoint& end) {
      return orientation_along(axis, triangle[i], triangle[(i + 1) % 3], end) * inward;
    };
    if (std::max(depth_of(p), depth_of(q)) != Sign::positive && depth_of(p) != depth_of(q))
      return false;
    if (depth_of(p) == Sign::negative && depth_of(q) == Sign::negative) return false;
    const Sign side = orientation_along(axis, p, q, triangle[i]);
    on_line += side == Sign::zero ? 1 : 0;
    straddles = straddles || side * sides == Sign::negative;
    if (side != Sign::zero) sides = side;
  }
  return straddles || on_line == 2;
}

/// Whether the other body has faces in both of the wedges between two faces at an edge.
bool alternate_around_an_edge(const Body& own, const Body& other, const Touches& touches) {
  // For each edge, its first face with that edge first.
  std::map<std::pair<std::uint32_t, std::uint32_t>, PlacedTriangle> first_faces;
  for (const auto& [number, met] : touches) {
    const TriangleCorners corners = own.welded_corners_of(own.primitive_at(number));
    for (std::size_t i = 0; i < 3; ++i) {
      const PlacedTriangle face = rotated(placed(own, number), i);
      const auto [entry, is_new] =
          first_faces.try_emplace(std::minmax(corners[i], corners[(i + 1) % 3]), face);
      if (is_new) continue;
      const PlacedTriangle& first = entry->second;
      const PlacedTriangle second{first[0], first[1], face[2]};
      const Sign bend = side_of(first, face[2]);
      std::array<bool, 2> has_face_in{};
      for (const std::uint32_t touched : met) {
        const PlacedTriangle triangle = placed(other, touched);
        if (!holds_stretch(triangle, first[0], first[1])) continue;
        for (const PlacedPoint& vertex : triangle) {
          // Positive in the wedge of at most half a turn.
          const Sign turn = bend == Sign::zero ? Sign::positive : bend;
          const Sign of_first = side_of(first, vertex) * turn;
          const Sign of_second = -side_of(second, vertex) * turn;
          has_face_in[0] = has_face_in[0] || std::min(of_first, of_second) == Sign::positive;
          has_face_in[1] = has_face_in[1] || std::min(of_first, of_second) == Sign::negative;
        }
      }
      if (has_face_in[0] && has_face_in[1]) return true;
    }
  }
  return false;
}

/// Whether a body has points more than `tolerance` to both sides of a plane, within a box.
bool straddles(const Body& body, const Plane& plane, const OrientedBox& box, double tolerance) {
  OrientedBox::Range heights{0, 0};
  body.for_each_near(box, [&](const Primitive& primitive) {
    body.count_step();
    ConvexCell part(body.clipped(primitive).points);
    for (int side = 0; side < 6; ++side) {
      const Vec3 normal = Matrix3(side < 3 ? 1 : -1)[side % 3];
      part = part.clipped({normal, box.slack - glm::dot(normal, box.center)});
    }
    for (const Vec3& point : part.hull().points) {
      heights = {std::min(heights.low, plane.height_of(point)),
                 std::max(heights.high, plane.height_of(point))};
    }
  });
  return heights.low < -tolerance && heights.high > tolerance;
}

}  // namespace

bool are_parted_by_a_face(const Body& a, const Body& b, std::span<const PrimitivePair> pairs) {
  constexpr std::size_t most_planes = 16;
  // Otherwise this would take longer than probing.
  if (a.primitive_count() + b.primitive_count() > 256 * pairs.size()) return false;
  for (std::size_t i = 0; i < pairs.size(); i += 1 + pairs.size() / most_planes) {
    for (const auto& [own, other, number] :
         {std::tie(a, b, pairs[i][0]), std::tie(b, a, pairs[i][1])}) {
      const PlacedTriangle plane = placed(own, number);
      const std::optional<Sign> of_other = side_holding(plane, other);
      if (!of_other) continue;
      const std::optional<Sign> of_own = side_holding(plane, own);
      if (of_own && *of_own * *of_other != Sign::positive) return true;
    }
  }
  return false;
}

bool enters(const Body& own, EdgeProbe probe, const Body& other) {
  if (own.frame().query_frame().clips_all_of({probe.at, Matrix3(0), probe.error})) return false;
  int sides_inside = 0;
  for (const Sign side : {Sign::negative, Sign::positive}) {
    probe.side = side;
    if (!probe.is_inside(other)) continue;
    if (++sides_inside == 2 || probe.is_inside(own)) return true;
  }
  return false;
}

bool penetrate_where_touching(const Body& a, const Body& b, std::span<const PrimitivePair> pairs) {
  const Touches of_a = touches_of(pairs, 0);
  const Touches of_b = touches_of(pairs, 1);
  if (a.is_closed() || b.is_closed()) {
    return (b.is_closed() && enters_beside_an_edge(a, b, of_a)) ||
           (a.is_closed() && enters_beside_an_edge(b, a, of_b));
  }
  return alternate_around_an_edge(a, b, of_a) || alternate_around_an_edge(b, a, of_b);
}

bool pass_through(const Body& a, const Body& b, std::span<const PrimitivePair> pairs,
                  double tolerance) {
  constexpr std::size_t most_contacts = 256;
  // Within this many tolerances, surfaces that cross at 1 degree have parted by one.
  constexpr double reach = 64;
  const auto plane_of = [](const PlacedTriangle& triangle) {
    const Vec3 normal = direction_of(normal_of({triangle[0].at, triangle[1].at, triangle[2].at}));
    return Plane{normal, -glm::dot(normal, triangle[0].at)};
  };
  for (std::size_t i = 0; i < pairs.size(); i += 1 + pairs.size() / most_contacts) {
    const auto [of_a, of_b] = pairs[i];
    const Vec3 point =
        separation(a.clipped(a.primitive_at(of_a)), b.clipped(b.primitive_at(of_b))).shared;
    const OrientedBox near{point, Matrix3(0), reach * tolerance};
    if (straddles(a, plane_of(placed(b, of_b)), near, tolerance) &&
        straddles(b, plane_of(placed(a, of_a)), near, tolerance)) {
      return true;
    }
  }
  return false;
}

}  // namespace hitscan
