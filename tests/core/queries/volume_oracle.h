#pragma once

// Brute force for the queries about volumes. It takes the core's plain data types, and none of its
// arithmetic.

#include <array>
#include <set>
#include <vector>

#include "tests/core/sample_scenes.h"

namespace hitscan::test {

/// Earth-centred, and whole, so that a small integer adds to it exactly.
inline const Vec3 grid_on_earth{4'510'731, 4'510'732, -12'345};

/// A union of unit cubes of the integer grid, about which every question is one of counting.
struct Voxels {
  using Cell = std::array<int, 3>;

  /// A few overlapping blocks within `reach` of the origin, at times with a cavity.
  [[nodiscard]] static Voxels random(Random& random, int reach);
  [[nodiscard]] static Voxels of(const Box& box);

  /// Its boundary, with diagonals at random. At times it is not welded, has flipped faces, or is
  /// inside out.
  [[nodiscard]] MeshArrays mesh(Random& random) const;

  /// How many of the eight octants about a point are filled: 8 inside, and 0 outside.
  [[nodiscard]] int octants_at(const Vec3& point) const;
  [[nodiscard]] double distance_to_surface(const Vec3& point) const;

  std::set<Cell> cells;
};

/// A triangle, or with equal corners a segment or a point.
using Corners = std::array<Vec3, 3>;

/// In the world.
[[nodiscard]] std::vector<Corners> triangles_of(const MeshArrays& mesh, const Affine& map = {});
[[nodiscard]] std::vector<Corners> triangles_of(const Box& box, const Affine& map = {});

[[nodiscard]] double distance_between(const Corners& a, const Corners& b);
[[nodiscard]] double distance_between(const std::vector<Corners>& a, const std::vector<Corners>& b,
                                      const Vec3& offset_of_a = Vec3(0));

[[nodiscard]] Matrix3 random_rotation(Random& random);

}  // namespace hitscan::test
