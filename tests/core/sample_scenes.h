#pragma once

// Shapes, transforms and scenes that the tests of the core are made from.

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "core/queries/raycast/cast.h"
#include "core/scene/scene.h"
#include "tests/core/ray_oracle.h"
#include "tests/support/random.h"

namespace hitscan::test {

inline const Vec3 on_earth{4'510'731.123, 4'510'731.456, -12'345.789};

/// Each component from -reach to reach.
[[nodiscard]] Vec3 random_vector(Random& random, double reach = 1);
[[nodiscard]] Vec3 grid_vector(Random& random, int reach);

/// Rotates, shears, scales unevenly, and may mirror.
[[nodiscard]] Matrix3 random_linear(Random& random);

/// Small integers, and not singular.
[[nodiscard]] Matrix3 grid_linear(Random& random);

[[nodiscard]] Affine moved_by(const Vec3& translation);
[[nodiscard]] Affine scaled_by(const Vec3& scale, const Vec3& translation = Vec3(0));

[[nodiscard]] Vec3 vertex_of(const MeshArrays& mesh, std::size_t vertex);

/// A closed mesh of 8 * 4^level triangles, facing outward, that can all be seen from `center`.
[[nodiscard]] MeshArrays lumpy_ball(Random& random, int level, const Vec3& center = Vec3(0),
                                    double radius = 1);

/// A tilted disc of radius `size` about the origin, cut as a fan of `count` triangles. After those
/// come 512 of a ball, whose radius is 2^-24 of its distance: at `far_ball * size`.
[[nodiscard]] MeshArrays fan_and_far_ball(Random& random, std::uint32_t count, double size = 1);
inline const Vec3 far_ball{0x1p24, 0x1p23, -0x1p22};

[[nodiscard]] NamedMesh named_mesh(std::string id, MeshArrays arrays);

/// One object of any shape near the origin. A mesh is "ball" or "pebble".
[[nodiscard]] Object random_object(Random& random, std::string id);

/// Those two meshes, and objects named "0", "1" and so on.
[[nodiscard]] Edit random_edit(Random& random, int object_count);

/// Aimed into the region that random objects are in.
[[nodiscard]] Ray random_ray(Random& random);

/// A scene of one object. A mesh's object is named "mesh".
[[nodiscard]] Scene scene_of(const Object& solid);
[[nodiscard]] Scene scene_of(MeshArrays mesh, const Affine& world_from_local = {});

[[nodiscard]] std::vector<Hit> all_hits(const Scene& scene, const Vec3& origin,
                                        const Vec3& direction, const Filter& filter = {});

/// Every field of every hit, with each double to its last bit.
[[nodiscard]] std::string spell_out(const std::vector<Hit>& hits);

/// Casts a ray at a scene of one object, for all hits and for the nearest, and holds each answer
/// to the oracle's and to the stated accuracy. `hit_count` rises by the number of hits.
[[nodiscard]] testing::AssertionResult agrees_with_oracle(const Scene& scene, const OracleRay& ray,
                                                          std::size_t& hit_count);

}  // namespace hitscan::test
