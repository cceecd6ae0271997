#include "tests/core/queries/volume_oracle.h"

#include <algorithm>
#include <map>

#include <glm/gtc/quaternion.hpp>

namespace hitscan::test {
namespace {

Vec3 vector_of(const Voxels::Cell& cell) { return {cell[0], cell[1], cell[2]}; }

/// Calls `use` with the four corners of each face, counter-clockwise from outside.
template <class Use>
void for_each_face(const Voxels& voxels, const Use& use) {
  for (const Voxels::Cell& cell : voxels.cells) {
    for (int face = 0; face < 6; ++face) {
      const int axis = face / 2;
      const int side = face % 2;
      Voxels::Cell beyond = cell;
      beyond[axis] += 2 * side - 1;
      if (voxels.cells.contains(beyond)) continue;
      const Matrix3 axes(1);
      const Vec3 corner = vector_of(cell) + axes[axis] * static_cast<double>(side);
      const Vec3 u = axes[(axis + 2 - side) % 3];
      const Vec3 v = axes[(axis + 1 + side) % 3];
      use(std::array{corner, corner + u, corner + u + v, corner + v});
    }
  }
}

double to_segment(const Vec3& p, const Vec3& a, const Vec3& b) {
  const double t = a == b ? 0 : glm::dot(p - a, b - a) / glm::dot(b - a, b - a);
  return glm::distance(p, a + (b - a) * std::clamp(t, 0.0, 1.0));
}

bool is_over(const Vec3& p, const Corners& t, const Vec3& normal) {
  const auto is_within = [&](int i) {
    return glm::dot(glm::cross(t[(i + 1) % 3] - t[i], p - t[i]), normal) >= 0;
  };
  return normal != Vec3(0) && is_within(0) && is_within(1) && is_within(2);
}

/// From the sides of `a` to `b`.
double from_sides(const Corners& a, const Corners& b) {
  const Vec3 normal = glm::cross(b[1] - b[0], b[2] - b[0]);
  double least = infinity;
  for (int i = 0; i < 3; ++i) {
    const Vec3 p = a[i];
    const Vec3 q = a[(i + 1) % 3];
    const double of_p = glm::dot(p - b[0], normal);
    const double of_q = glm::dot(q - b[0], normal);
    if (of_p * of_q < 0 && is_over(p + (q - p) * (of_p / (of_p - of_q)), b, normal)) return 0;
    if (is_over(p, b, normal)) least = std::min(least, std::abs(of_p) / glm::length(normal));
    for (int j = 0; j < 3; ++j) {
      const Vec3 r = b[j];
      const Vec3 s = b[(j + 1) % 3];
      const Vec3 across = glm::cross(q - p, s - r);
      const double square = glm::dot(across, across);
      const double t = square > 0 ? glm::dot(glm::cross(r - p, s - r), across) / square : 0;
      least = std::min(
          {least, to_segment(p, r, s), to_segment(p + (q - p) * std::clamp(t, 0.0, 1.0), r, s)});
    }
  }
  return least;
}

}  // namespace

Voxels Voxels::random(Random& random, int reach) {
  const auto block = [&] {
    const Vec3 a = grid_vector(random, reach);
    const Vec3 b = grid_vector(random, reach);
    return of({glm::min(a, b), glm::max(a, b) + 1.0}).cells;
  };
  Voxels voxels{block()};
  for (int more = random.integer(0, 2); more > 0; --more) voxels.cells.merge(block());
  if (reach > 1 && random.one_in(5)) voxels.cells.merge(of({Vec3(-1), Vec3(2)}).cells);
  if (voxels.cells.size() > 1 && random.one_in(2)) voxels.cells.erase({0, 0, 0});
  return voxels;
}

Voxels Voxels::of(const Box& box) {
  const glm::ivec3 low(box.min);
  const glm::ivec3 high(box.max);
  Voxels voxels;
  for (int x = low.x; x < high.x; ++x) {
    for (int y = low.y; y < high.y; ++y) {
      for (int z = low.z; z < high.z; ++z) voxels.cells.insert({x, y, z});
    }
  }
  return voxels;
}

MeshArrays Voxels::mesh(Random& random) const {
  const bool is_welded = random.one_in(2);
  const bool has_flips = random.one_in(4);
  const bool is_inside_out = random.one_in(4);
  MeshArrays arrays;
  std::map<std::array<double, 3>, std::uint32_t> numbers;
  for_each_face(*this, [&](std::array<Vec3, 4> quad) {
    if (is_inside_out || (has_flips && random.one_in(5))) std::ranges::reverse(quad);
    if (random.one_in(2)) std::ranges::rotate(quad, quad.begin() + 1);
    if (!is_welded) numbers.clear();
    for (const Vec3& p : {quad[0], quad[1], quad[2], quad[0], quad[2], quad[3]}) {
      const auto [entry, is_new] = numbers.try_emplace({p.x, p.y, p.z}, arrays.vertex_count());
      if (is_new) arrays.positions.insert(arrays.positions.end(), {p.x, p.y, p.z});
      arrays.indices.push_back(entry->second);
    }
  });
  return arrays;
}

int Voxels::octants_at(const Vec3& point) const {
  int count = 0;
  for (int octant = 0; octant < 8; ++octant) {
    Cell cell{};
    for (int axis = 0; axis < 3; ++axis) {
      const double x = point[axis];
      cell[axis] = static_cast<int>((octant >> axis & 1) == 0 ? std::floor(x) : std::ceil(x) - 1);
    }
    count += cells.contains(cell) ? 1 : 0;
  }
  return count;
}

double Voxels::distance_to_surface(const Vec3& point) const {
  double least = infinity;
  for_each_face(*this, [&](const std::array<Vec3, 4>& quad) {
    least = std::min(least, glm::distance(point, glm::clamp(point, quad[0], quad[2])));
  });
  return least;
}

std::vector<Corners> triangles_of(const MeshArrays& mesh, const Affine& map) {
  std::vector<Corners> triangles(mesh.corner_count() / 3);
  for (std::size_t i = 0; i < mesh.corner_count(); ++i) {
    const Vec3 local = vertex_of(mesh, mesh.indices.empty() ? i : mesh.indices[i]);
    triangles[i / 3][i % 3] = map.linear * local + map.translation;
  }
  return triangles;
}

std::vector<Corners> triangles_of(const Box& box, const Affine& map) {
  std::vector<Corners> triangles;
  for_each_face({{{0, 0, 0}}}, [&](std::array<Vec3, 4> quad) {
    for (Vec3& p : quad) p = map.linear * glm::mix(box.min, box.max, p) + map.translation;
    triangles.insert(triangles.end(), {{quad[0], quad[1], quad[2]}, {quad[0], quad[2], quad[3]}});
  });
  return triangles;
}

double distance_between(const Corners& a, const Corners& b) {
  return std::min(from_sides(a, b), from_sides(b, a));
}

double distance_between(const std::vector<Corners>& a, const std::vector<Corners>& b,
                        const Vec3& offset_of_a) {
  double least = infinity;
  for (Corners one : a) {
    for (Vec3& corner : one) corner += offset_of_a;
    for (const Corners& other : b) least = std::min(least, distance_between(one, other));
  }
  return least;
}

Matrix3 random_rotation(Random& random) {
  const Vec3 axis = random_vector(random);
  return glm::mat3_cast(glm::normalize(glm::dquat(random.real(-1, 1), axis)));
}

}  // namespace hitscan::test
