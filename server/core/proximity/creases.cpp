#include "core/proximity/creases.h"

#include <algorithm>
#include <bit>
#include <numbers>
#include <unordered_map>

namespace hitscan {
namespace {

constexpr std::uint32_t none = ~0U;

struct Side {
  /// In the order of `sorts_before`.
  const Vec3* low;
  const Vec3* high;
  /// Of unit length, square to the side, and into its face.
  Vec3 inward;
  std::uint32_t facet;
  std::uint32_t corner;
  /// The last side before this one that has the same ends.
  std::uint32_t twin = none;
};

std::uint64_t hash_of(const Side& side) {
  std::uint64_t hash = 0;
  for (const Vec3& end : {*side.low + 0.0, *side.high + 0.0}) {  // Adding zero turns -0 into 0.
    for (const double x : {end.x, end.y, end.z}) {
      hash = (std::rotl(hash, 23) ^ std::bit_cast<std::uint64_t>(x)) * 0x9e3779b97f4a7c15;
    }
  }
  return hash;
}

std::vector<Side> sides_of(const Placement& placement, std::span<const Facet* const> facets,
                           const Checkpoint& checkpoint) {
  const Mesh& mesh = *placement.mesh();
  std::unordered_map<std::uint32_t, Vec3> polygon_normals;
  const auto face_normal_of = [&](const Facet& facet) {
    if (mesh.arrays().face_sizes.empty()) return mesh.face_normal_of(facet);
    const auto [entry, is_new] = polygon_normals.try_emplace(facet.face);
    if (is_new) entry->second = mesh.face_normal_of(facet);
    return entry->second;
  };

  std::vector<Side> sides;
  sides.reserve(3 * facets.size());
  for (std::uint32_t i = 0; i < facets.size(); ++i) {
    if (i % 4096 == 4095) checkpoint();
    const Facet& facet = *facets[i];
    const Vec3 normal = direction_of(face_normal_of(facet)) * placement.inverse();
    const std::array corners{&facet.triangle.a, &facet.triangle.b, &facet.triangle.c};
    for (std::uint32_t corner = 0; corner < 3; ++corner) {
      const Vec3* from = corners[corner];
      const Vec3* to = corners[(corner + 1) % 3];
      const Vec3 inward = direction_of(glm::cross(normal, placement.linear() * (*to - *from)));
      if ((mesh.true_sides_of(facet) >> corner & 1) == 0 || inward == Vec3(0)) continue;
      if (sorts_before(*to, *from)) std::swap(from, to);
      sides.push_back({from, to, inward, i, corner});
    }
  }
  return sides;
}

/// Sets each side's twin, and returns a table with the last side of each edge.
std::vector<std::uint32_t> join(std::span<Side> sides, const Checkpoint& checkpoint) {
  const auto bits = std::bit_width(2 * sides.size() + 1);
  std::vector<std::uint32_t> table(std::size_t{1} << bits, none);
  for (std::uint32_t i = 0; i < sides.size(); ++i) {
    if (i % 4096 == 4095) checkpoint();
    Side& side = sides[i];
    std::size_t slot = hash_of(side) >> (64 - bits);
    while (table[slot] != none &&
           (*sides[table[slot]].low != *side.low || *sides[table[slot]].high != *side.high)) {
      slot = (slot + 1) & (table.size() - 1);
    }
    side.twin = std::exchange(table[slot], i);
  }
  return table;
}

}  // namespace

std::vector<std::uint8_t> find_creases(const Placement& placement,
                                       std::span<const Facet* const> facets, double angle,
                                       const Checkpoint& checkpoint) {
  // So many faces about one edge are no smooth surface.
  constexpr std::size_t crowd = 16;
  // Between one face's inward vector and the opposite of the other's. Rounding makes no crease.
  const double chord = 2 * std::sin(angle * (std::numbers::pi / 360)) + 1e-9;

  std::vector<Side> sides = sides_of(placement, facets, checkpoint);
  std::vector<std::uint8_t> creases(facets.size());
  std::vector<const Side*> edge;
  const auto is_carried_on = [&](const Side* side) {
    return std::ranges::any_of(edge, [&](const Side* other) {
      const Vec3 bend = side->inward + other->inward;
      return other != side && glm::dot(bend, bend) <= chord * chord;
    });
  };
  for (const std::uint32_t last : join(sides, checkpoint)) {
    edge.clear();
    for (std::uint32_t i = last; i != none; i = sides[i].twin) edge.push_back(&sides[i]);
    if (edge.size() < crowd && std::ranges::all_of(edge, is_carried_on)) continue;
    for (const Side* side : edge)
      creases[side->facet] |= static_cast<std::uint8_t>(1 << side->corner);
  }
  return creases;
}

}  // namespace hitscan
