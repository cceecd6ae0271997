#include "core/bvh/shells.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/hash/hash.h>

#include <algorithm>
#include <array>

#include "core/bvh/mesh.h"

namespace hitscan {
namespace {

constexpr std::size_t steps_between_checks = 1 << 14;

std::vector<std::uint32_t> weld_all(const MeshArrays& arrays,
                                    const CancellationCheck& check_cancelled) {
  // On one thread: a parallel algorithm could take up a task that waits for these shells.
  const auto position = [&](std::size_t vertex) {
    const double* const xyz = &arrays.positions[3 * vertex];
    return std::array{xyz[0], xyz[1], xyz[2]};
  };
  const auto hash = [&](std::uint32_t vertex) { return absl::HashOf(position(vertex)); };
  const auto coincide = [&](std::uint32_t a, std::uint32_t b) {
    return position(a) == position(b);
  };
  absl::flat_hash_set<std::uint32_t, decltype(hash), decltype(coincide)> distinct(0, hash,
                                                                                  coincide);
  distinct.reserve(arrays.vertex_count());
  std::vector<std::uint32_t> welded(arrays.vertex_count());
  for (std::uint32_t vertex = 0; vertex < welded.size(); ++vertex) {
    if (vertex % steps_between_checks == 0) check_cancelled();
    welded[vertex] = *distinct.insert(vertex).first;
  }
  return welded;
}

Closure closure_of(const Mesh& mesh, const std::vector<std::uint32_t>& welded,
                   const CancellationCheck& check_cancelled) {
  if (mesh.arrays().topology != Topology::faces) return Closure::open;
  // How many more faces run up each edge than down it. An edge is dropped when that is none, so
  // only the border of the faces so far is held.
  absl::flat_hash_map<std::pair<std::uint32_t, std::uint32_t>, std::int32_t> border;
  for (std::size_t number = 0; number < mesh.arrays().primitive_count(); ++number) {
    if (number % steps_between_checks == 0) check_cancelled();
    const TriangleCorners corners = mesh.vertices_of(number);
    for (std::size_t i = 0; i < 3; ++i) {
      const std::uint32_t from = welded[corners[i]];
      const std::uint32_t to = welded[corners[(i + 1) % 3]];
      if (from == to) continue;
      const auto edge = border.try_emplace({std::min(from, to), std::max(from, to)}, 0).first;
      edge->second += from < to ? 1 : -1;
      if (edge->second == 0) border.erase(edge);
    }
  }
  if (border.empty()) return Closure::oriented;
  const auto is_even = [](const auto& edge) { return edge.second % 2 == 0; };
  return std::ranges::all_of(border, is_even) ? Closure::unoriented : Closure::open;
}

std::vector<std::uint32_t> first_primitives_of(const Mesh& mesh,
                                               const std::vector<std::uint32_t>& welded,
                                               const CancellationCheck& check_cancelled) {
  std::vector<std::uint32_t> parents = welded;
  const auto root_of = [&](std::uint32_t vertex) {
    while (parents[vertex] != vertex) vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
  };
  const auto count = static_cast<std::uint32_t>(mesh.arrays().primitive_count());
  for (std::uint32_t number = 0; number < count; ++number) {
    if (number % steps_between_checks == 0) check_cancelled();
    const auto [a, b, c] = mesh.vertices_of(number);
    const std::array roots{root_of(a), root_of(b), root_of(c)};
    for (const std::uint32_t root : roots) parents[root] = std::ranges::min(roots);
  }
  std::vector<bool> is_listed(parents.size());
  std::vector<std::uint32_t> firsts;
  for (std::uint32_t number = 0; number < count; ++number) {
    const std::uint32_t root = root_of(mesh.vertices_of(number)[0]);
    const bool is_face = mesh.arrays().topology == Topology::faces;
    if (is_listed[root] || (is_face && !has_area(mesh.triangle_at(number)))) continue;
    is_listed[root] = true;
    firsts.push_back(number);
  }
  return firsts;
}

}  // namespace

Shells::Shells(const Mesh& mesh, const CancellationCheck& check_cancelled)
    : welded(weld_all(mesh.arrays(), check_cancelled)),
      first_primitives(first_primitives_of(mesh, welded, check_cancelled)),
      closure(closure_of(mesh, welded, check_cancelled)) {
  if (std::ranges::adjacent_find(welded, std::greater_equal()) == welded.end())
    welded = std::vector<std::uint32_t>();
}

}  // namespace hitscan
