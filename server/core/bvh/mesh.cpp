#include "core/bvh/mesh.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include "core/bvh/nodes/blas.h"

namespace hitscan {
namespace {

std::vector<bool> flag_double_sided_faces(const MeshArrays& mesh) {
  const std::vector<std::uint32_t>& runs = mesh.double_sided_faces;
  if (runs.empty()) return {};
  // Marking where each run ends keeps the time linear, however they overlap.
  std::vector<std::uint32_t> ends(mesh.face_count() + 1);
  for (std::size_t i = 0; i < runs.size(); i += 2) {
    ends[runs[i]] = std::max(ends[runs[i]], runs[i] + runs[i + 1]);
  }
  std::vector<bool> flags(mesh.face_count());
  std::uint32_t end = 0;
  for (std::size_t face = 0; face < flags.size(); ++face) {
    end = std::max(end, ends[face]);
    flags[face] = face < end;
  }
  return flags;
}

MeshArrays with_positions(const MeshArrays& mesh, std::vector<double> positions) {
  const auto& [replaced, indices, face_sizes, topology, uvs, reversed_winding, double_sided_faces] =
      mesh;
  return {std::move(positions), indices,           face_sizes, topology, uvs,
          reversed_winding,     double_sided_faces};
}

}  // namespace

Mesh::Mesh(MeshArrays arrays, const CancellationCheck& check_cancelled)
    : Mesh(std::move(arrays), nullptr, check_cancelled) {}

Mesh::Mesh(const Mesh& before, std::vector<double> positions,
           const CancellationCheck& check_cancelled)
    : Mesh(with_positions(before.arrays_, std::move(positions)), before.blas_.get(),
           check_cancelled) {}

Mesh::Mesh(MeshArrays arrays, const Blas* to_refit, const CancellationCheck& check_cancelled)
    : arrays_(std::move(arrays)),
      swaps_corners_(arrays_.reversed_winding && arrays_.topology == Topology::faces),
      is_double_sided_(flag_double_sided_faces(arrays_)) {
  if (!arrays_.face_sizes.empty()) {
    triangulate_polygons(check_cancelled);
    triangle_indices_ = polygon_indices_.data();
  } else if (arrays_.topology == Topology::faces && !arrays_.indices.empty()) {
    triangle_indices_ = arrays_.indices.data();
  }
  bounding_volume_ = find_bounding_volume(check_cancelled);
  if (!bounding_volume_) return;
  const auto at = [&](std::size_t number) { return triangle_at(number); };
  const Triangles triangles{arrays_.primitive_count(), at};
  if (to_refit != nullptr)
    blas_ = to_refit->refitted(triangles, bounding_volume_->box, check_cancelled);
  if (!blas_) blas_ = std::make_shared<Blas>(triangles, bounding_volume_->box, check_cancelled);
}

const Shells& Mesh::shells(const CancellationCheck& check_cancelled) const {
  while (!has_shells_) {
    check_cancelled();
    const std::unique_lock lock(shells_mutex_, std::chrono::milliseconds(5));
    if (!lock || has_shells_) continue;
    shells_ = std::make_unique<Shells>(*this, check_cancelled);
    has_shells_ = true;
  }
  return *shells_;
}

TriangleCorners Mesh::unlisted_vertices_of(std::size_t number) const {
  const std::size_t first = arrays_.primitive_size() * number;
  const std::size_t last = first + arrays_.primitive_size() - 1;
  return {vertex_at_corner(first), vertex_at_corner(std::min(first + 1, last)),
          vertex_at_corner(last)};
}

Vec3 Mesh::face_normal_of(const Primitive& primitive) const {
  if (polygon_triangles_.empty()) return normal_of(primitive.triangle);
  std::size_t first = primitive.number;
  while (first > 0 && face_of(first - 1) == primitive.face) --first;
  Vec3 sum(0);
  for (std::size_t i = 0; i < arrays_.face_sizes[primitive.face] - 2; ++i) {
    sum += normal_of(triangle_at(first + i));
  }
  return sum;
}

std::uint32_t Mesh::vertex_at_corner(std::size_t corner) const {
  return arrays_.indices.empty() ? static_cast<std::uint32_t>(corner) : arrays_.indices[corner];
}

void Mesh::triangulate_polygons(const CancellationCheck& check_cancelled) {
  polygon_indices_.reserve(3 * arrays_.primitive_count());
  polygon_triangles_.reserve(arrays_.primitive_count());

  std::vector<Vec3> corners;
  std::size_t first = 0;
  for (std::uint32_t face = 0; face < arrays_.face_sizes.size(); ++face) {
    if (face % 1024 == 0) check_cancelled();
    corners.resize(arrays_.face_sizes[face]);
    for (std::size_t i = 0; i < corners.size(); ++i) {
      corners[i] = position(vertex_at_corner(first + i));
    }
    const auto side = [&](std::size_t from, std::size_t to) {
      return (from + 1) % corners.size() == to ? 1 : 0;
    };
    for (const auto [a, b, c] : triangulate(corners, check_cancelled)) {
      const int polygon_edges = swaps_corners() ? side(c, a) | side(b, c) << 1 | side(a, b) << 2
                                                : side(a, b) | side(b, c) << 1 | side(c, a) << 2;
      polygon_triangles_.push_back({face & 0x1fffffffU, polygon_edges & 7U});
      for (const std::size_t corner : {a, b, c}) {
        polygon_indices_.push_back(vertex_at_corner(first + corner));
      }
    }
    first += corners.size();
  }
}

std::optional<BoundingVolume> Mesh::find_bounding_volume(
    const CancellationCheck& check_cancelled) const {
  for (std::size_t number = 0;; ++number) {
    if (number == arrays_.primitive_count()) return std::nullopt;
    if (arrays_.topology != Topology::faces || has_area(triangle_at(number))) break;
    if (number % 1024 == 0) check_cancelled();
  }

  std::vector<std::uint8_t> is_used(arrays_.vertex_count(), arrays_.indices.empty() ? 1 : 0);
  for (const std::uint32_t vertex : arrays_.indices) is_used[vertex] = 1;

  Box box;
  for (std::size_t vertex = 0; vertex < is_used.size(); ++vertex) {
    if (is_used[vertex] != 0) box = join(box, position(vertex));
  }

  // Squares are taken at about unit size, where they cannot underflow.
  const Vec3 center = box.center();
  const double unit = std::ldexp(1.0, std::max(std::ilogb(largest(box.max - box.min)), -1000));
  double radius_squared = 0;
  for (std::size_t vertex = 0; vertex < is_used.size(); ++vertex) {
    const Vec3 offset = (position(vertex) - center) * (1 / unit);
    if (is_used[vertex] != 0) radius_squared = std::max(radius_squared, glm::dot(offset, offset));
  }
  return BoundingVolume{box, {center, round_up_radius(std::sqrt(radius_squared) * unit)}};
}

}  // namespace hitscan
