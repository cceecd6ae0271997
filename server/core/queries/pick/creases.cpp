#include "core/queries/pick/creases.h"

#include <algorithm>
#include <bit>
#include <numbers>
#include <unordered_map>

namespace hitscan {
namespace {

constexpr std::uint32_t none = ~0U;

struct HalfEdge {
  /// In the order of `sorts_before`.
  const Vec3* low;
  const Vec3* high;
  /// Of unit length, perpendicular to the side, and into its face. Zero on a sliver, whose three
  /// sides follow one another, and only join the faces beside them.
  Vec3 inward;
  std::uint32_t primitive;
  std::uint32_t corner;
  /// The next in the ring of sides that have the same ends.
  std::uint32_t twin = none;
};

std::uint64_t hash_of(const HalfEdge& side) {
  std::uint64_t hash = 0;
  for (const Vec3& end : {*side.low + 0.0, *side.high + 0.0}) {  // Adding zero turns -0 into 0.
    for (const double x : {end.x, end.y, end.z}) {
      hash = (std::rotl(hash, 23) ^ std::bit_cast<std::uint64_t>(x)) * 0x9e3779b97f4a7c15;
    }
  }
  return hash;
}

/// Such as exporters use to close a T-junction. Its normal is mostly rounding.
bool is_sliver(const Triangle& triangle) {
  const double size =
      std::max(max_norm(triangle.b - triangle.a), max_norm(triangle.c - triangle.a));
  return max_norm(normal_of(triangle)) <= 1e-5 * size * size;
}

std::vector<HalfEdge> sides_of(const InstanceFrame& frame, std::span<const Primitive> primitives,
                               const CancellationCheck& check_cancelled) {
  const Mesh& mesh = *frame.mesh();
  std::unordered_map<std::uint32_t, Vec3> polygon_normals;
  const auto face_normal_of = [&](const Primitive& primitive) {
    if (mesh.arrays().face_sizes.empty()) return mesh.face_normal_of(primitive);
    const auto [entry, is_new] = polygon_normals.try_emplace(primitive.face);
    if (is_new) entry->second = mesh.face_normal_of(primitive);
    return entry->second;
  };

  std::vector<HalfEdge> sides;
  sides.reserve(3 * primitives.size());
  for (std::uint32_t i = 0; i < primitives.size(); ++i) {
    if (i % 4096 == 4095) check_cancelled();
    const Primitive& primitive = primitives[i];
    const Vec3 normal = direction_of(face_normal_of(primitive)) * frame.inverse();
    const unsigned polygon_edges = mesh.polygon_edges_of(primitive);
    const bool is_bridge = polygon_edges == 7 && is_sliver(primitive.triangle);
    const std::array corners{&primitive.triangle.a, &primitive.triangle.b, &primitive.triangle.c};
    for (std::uint32_t corner = 0; corner < 3; ++corner) {
      const Vec3* from = corners[corner];
      const Vec3* to = corners[(corner + 1) % 3];
      const Vec3 inward = direction_of(glm::cross(normal, frame.linear() * (*to - *from)));
      if (!is_bridge && ((polygon_edges >> corner & 1) == 0 || inward == Vec3(0))) continue;
      if (sorts_before(*to, *from)) std::swap(from, to);
      sides.push_back({from, to, is_bridge ? Vec3(0) : inward, i, corner});
    }
  }
  return sides;
}

void join_twins(std::span<HalfEdge> sides, const CancellationCheck& check_cancelled) {
  const auto bits = std::bit_width(2 * sides.size() + 1);
  std::vector<std::uint32_t> table(std::size_t{1} << bits, none);
  for (std::uint32_t i = 0; i < sides.size(); ++i) {
    if (i % 4096 == 4095) check_cancelled();
    HalfEdge& side = sides[i];
    std::size_t slot = hash_of(side) >> (64 - bits);
    while (table[slot] != none &&
           (*sides[table[slot]].low != *side.low || *sides[table[slot]].high != *side.high)) {
      slot = (slot + 1) & (table.size() - 1);
    }
    side.twin = i;
    if (table[slot] == none) table[slot] = i;
    std::swap(side.twin, sides[table[slot]].twin);
  }
}

/// Whether another face goes on from a side, with an inward vector within `chord` of its opposite.
bool is_carried_on(std::span<const HalfEdge> sides, std::uint32_t first, double chord) {
  // So many faces about one edge are no smooth surface.
  constexpr std::size_t crowd = 48;
  std::array<std::uint32_t, crowd> met;
  met[0] = first;
  std::size_t count = 1;
  const auto meet = [&](std::uint32_t index) {
    if (count < crowd && std::count(met.begin(), met.begin() + count, index) == 0)
      met[count++] = index;
  };
  for (std::size_t i = 0; i < count; ++i) {
    const HalfEdge& side = sides[met[i]];
    meet(side.twin);
    if (side.inward == Vec3(0)) {
      for (std::uint32_t corner = 0; corner < 3; ++corner) meet(met[i] - side.corner + corner);
    } else if (i > 0 && glm::length(side.inward + sides[first].inward) <= chord) {
      return true;
    }
  }
  return false;
}

}  // namespace

double chord_of_crease(double angle) {
  return 2 * std::sin(angle * (std::numbers::pi / 360)) + 1e-9;
}

std::vector<std::uint8_t> find_creases(const InstanceFrame& frame,
                                       std::span<const Primitive> primitives, double angle,
                                       const CancellationCheck& check_cancelled) {
  const double chord = chord_of_crease(angle);
  std::vector<HalfEdge> sides = sides_of(frame, primitives, check_cancelled);
  join_twins(sides, check_cancelled);
  std::vector<std::uint8_t> creases(primitives.size());
  for (std::uint32_t i = 0; i < sides.size(); ++i) {
    if (i % 4096 == 4095) check_cancelled();
    if (sides[i].inward == Vec3(0) || is_carried_on(sides, i, chord)) continue;
    creases[sides[i].primitive] |= static_cast<std::uint8_t>(1 << sides[i].corner);
  }
  return creases;
}

}  // namespace hitscan
