#include "tests/core/ray_oracle.h"

#include <algorithm>
#include <array>
#include <utility>

namespace hitscan::test {
namespace {

using Q = mpq_class;
using V = std::array<Q, 3>;

V exact(const Vec3& v) { return {v.x, v.y, v.z}; }
V operator+(const V& a, const V& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
V operator-(const V& a, const V& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
V times(const V& a, const Q& b) { return {a[0] * b, a[1] * b, a[2] * b}; }
Q inner(const V& a, const V& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
V outer(const V& a, const V& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}
Vec3 rounded(const V& v) { return {v[0].get_d(), v[1].get_d(), v[2].get_d()}; }

/// Exact for a perfect square, and otherwise good to 2,000 bits. An irrational root of the tests'
/// numbers is much farther than that from any rational that it is compared with.
Q root(const Q& x) {
  const mpz_class scale = mpz_class(1) << 2000;
  return Q(sqrt(x.get_num() * x.get_den() * scale * scale)) / Q(x.get_den() * scale);
}

/// The x with `x[0] columns[0] + x[1] columns[1] + x[2] columns[2] = target`, by Cramer's rule.
V solve(const std::array<V, 3>& columns, const V& target) {
  const auto volume = [](const std::array<V, 3>& m) { return inner(m[0], outer(m[1], m[2])); };
  V x;
  for (int i = 0; i < 3; ++i) {
    std::array<V, 3> replaced = columns;
    replaced[i] = target;
    x[i] = volume(replaced) / volume(columns);
  }
  return x;
}

struct Line {
  V origin;
  V direction;

  [[nodiscard]] V at(const Q& t) const { return origin + times(direction, t); }

  [[nodiscard]] std::optional<Q> meet_plane(const V& point, const V& normal) const {
    if (inner(direction, normal) == 0) return std::nullopt;
    return Q(inner(point - origin, normal) / inner(direction, normal));
  }

  /// Where the line is at this distance from zero.
  [[nodiscard]] std::vector<Q> meet_sphere(const Q& radius) const {
    const Q a = inner(direction, direction);
    const Q b = inner(origin, direction);
    const Q discriminant = b * b - a * (inner(origin, origin) - radius * radius);
    if (a == 0 || discriminant < 0) return {};
    return {(-b - root(discriminant)) / a, (-b + root(discriminant)) / a};
  }
};

/// In local space. Each shape lists its parts in the order in which they win a tie.
struct Meeting {
  Q t;
  V normal;
  std::optional<std::uint32_t> face{};
};

std::vector<Meeting> meetings(const MeshArrays& mesh, const Line& line) {
  const auto corner = [&](std::size_t i) {
    const double* xyz = &mesh.positions[3 * (mesh.indices.empty() ? i : mesh.indices[i])];
    return V{xyz[0], xyz[1], xyz[2]};
  };
  std::vector<Meeting> found;
  for (std::size_t face = 0; 3 * face < mesh.corner_count(); ++face) {
    const std::array<V, 3> corners{corner(3 * face), corner(3 * face + 1), corner(3 * face + 2)};
    const V normal = outer(corners[1] - corners[0], corners[2] - corners[0]);
    const std::optional<Q> t = line.meet_plane(corners[0], normal);
    if (!t) continue;
    const V point = line.at(*t);
    const auto is_inside = [&](int from, int to) {
      return inner(outer(corners[to] - corners[from], point - corners[from]), normal) >= 0;
    };
    if (is_inside(0, 1) && is_inside(1, 2) && is_inside(2, 0)) found.push_back({*t, normal, face});
  }
  return found;
}

std::vector<Meeting> meetings(const Sphere& sphere, const Line& line) {
  std::vector<Meeting> found;
  const Line centered{line.origin - exact(sphere.center), line.direction};
  for (const Q& t : centered.meet_sphere(sphere.radius)) found.push_back({t, centered.at(t)});
  return sphere.radius > 0 ? found : std::vector<Meeting>();
}

std::vector<Meeting> meetings(const Box& box, const Line& line) {
  std::vector<Meeting> found;
  for (int axis = 0; axis < 3; ++axis) {
    // The face that the ray runs against comes first, which decides for a flat box.
    for (const int side : {-sgn(line.direction[axis]), sgn(line.direction[axis])}) {
      V normal;
      normal[axis] = side;
      const std::optional<Q> t = line.meet_plane(exact(side > 0 ? box.max : box.min), normal);
      const auto spans = [&](int other) {
        const Q x = line.at(*t)[other];
        return box.min[other] < box.max[other] && box.min[other] <= x && x <= box.max[other];
      };
      if (t && spans((axis + 1) % 3) && spans((axis + 2) % 3)) found.push_back({*t, normal});
    }
  }
  return found;
}

std::vector<Meeting> meetings(const Cylinder& cylinder, const Line& line) {
  std::vector<Meeting> found;
  if (cylinder.radius == 0 || cylinder.start == cylinder.end) return found;
  const V start = exact(cylinder.start);
  const V axis = exact(cylinder.end) - start;
  const auto height = [&](const V& v) { return Q(inner(v, axis) / inner(axis, axis)); };
  const auto across = [&](const V& v) { return v - times(axis, height(v)); };
  const Line from_axis{across(line.origin - start), across(line.direction)};

  for (const int end : {0, 1}) {
    const std::optional<Q> t = line.meet_plane(start + times(axis, end), axis);
    if (t && inner(from_axis.at(*t), from_axis.at(*t)) <= Q(cylinder.radius) * cylinder.radius) {
      found.push_back({*t, times(axis, 2 * end - 1)});
    }
  }
  for (const Q& t : from_axis.meet_sphere(cylinder.radius)) {
    const Q along = height(line.at(t) - start);
    if (along >= 0 && along <= 1) found.push_back({t, from_axis.at(t)});
  }
  return found;
}

std::vector<Meeting> meetings(const Capsule& capsule, const Line& line) {
  const V start = exact(capsule.start);
  const V axis = exact(capsule.end) - start;
  if (inner(axis, axis) == 0) return meetings(Sphere{capsule.start, capsule.radius}, line);
  const auto height = [&](const Meeting& at) {
    return Q(inner(line.at(at.t) - start, axis) / inner(axis, axis));
  };
  std::vector<Meeting> found;
  for (const Meeting& at : meetings(Sphere{capsule.start, capsule.radius}, line)) {
    if (height(at) <= 0) found.push_back(at);
  }
  for (const Meeting& at : meetings(Sphere{capsule.end, capsule.radius}, line)) {
    if (height(at) >= 1) found.push_back(at);
  }
  for (const Meeting& at : meetings(Cylinder{capsule.start, capsule.end, capsule.radius}, line)) {
    if (height(at) > 0 && height(at) < 1) found.push_back(at);
  }
  return found;
}

}  // namespace

std::vector<TrueHit> true_hits(const Object& object, const MeshArrays& mesh, const OracleRay& ray) {
  const Line world{exact(ray.origin),
                   ray.is_segment ? exact(ray.second) - exact(ray.origin) : exact(ray.second)};
  const Matrix3& m = object.world_from_local.linear;
  const std::array<V, 3> columns{exact(m[0]), exact(m[1]), exact(m[2])};
  const std::array<V, 3> rows{V{m[0].x, m[1].x, m[2].x}, V{m[0].y, m[1].y, m[2].y},
                              V{m[0].z, m[1].z, m[2].z}};
  const Line local{solve(columns, world.origin - exact(object.world_from_local.translation)),
                   solve(columns, world.direction)};

  std::vector<Meeting> found = std::visit(
      [&]<class Shape>(const Shape& shape) {
        if constexpr (std::is_same_v<Shape, MeshId>) {
          return meetings(mesh, local);
        } else {
          return meetings(shape, local);
        }
      },
      object.shape);

  const auto is_front = [&](const Meeting& at) { return inner(at.normal, local.direction) < 0; };
  std::erase_if(found, [&](const Meeting& at) {
    const auto cuts = [&](const std::array<double, 4>& plane) {
      return inner({plane[0], plane[1], plane[2]}, world.at(at.t)) + plane[3] < 0;
    };
    return at.t < 0 || (ray.is_segment && at.t > 1) || (ray.cull_back_faces && !is_front(at)) ||
           std::ranges::any_of(ray.clip_planes, cuts);
  });
  std::ranges::stable_sort(found, std::less<>(), &Meeting::t);
  found.erase(std::ranges::unique(found, std::equal_to<>(), &Meeting::t).begin(), found.end());

  std::vector<TrueHit> hits;
  for (const Meeting& at : found) {
    const V normal = solve(rows, at.normal);
    const Q distance = at.t * root(inner(world.direction, world.direction));
    hits.push_back({distance.get_d(), is_front(at), rounded(world.at(at.t)),
                    rounded(times(normal, 1 / root(inner(normal, normal)))), at.face});
  }
  return hits;
}

}  // namespace hitscan::test
