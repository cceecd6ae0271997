#include "core/scene/mesh.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace hitscan {

Mesh::Mesh(MeshArrays arrays, const Checkpoint& checkpoint)
    : arrays_(std::move(arrays)), hull_(find_hull()) {
  if (!hull_) return;
  const std::vector<std::uint32_t> faces = cut_polygons(checkpoint);
  const auto facet_at = [&](std::size_t index) {
    const auto number = static_cast<std::uint32_t>(index);
    const auto [a, b, c] = vertices_of(number);
    return Facet{
        {position(a), position(b), position(c)}, faces.empty() ? number : faces[number], number};
  };
  tree_ = MeshTree(arrays_.triangle_count(), facet_at, hull_->box, checkpoint);
}

TriangleCorners Mesh::vertices_of(std::size_t number) const {
  if (!cut_polygons_.empty()) return cut_polygons_[number];
  return {vertex_at_corner(3 * number), vertex_at_corner(3 * number + 1),
          vertex_at_corner(3 * number + 2)};
}

std::uint32_t Mesh::vertex_at_corner(std::size_t corner) const {
  return arrays_.indices.empty() ? static_cast<std::uint32_t>(corner) : arrays_.indices[corner];
}

Vec3 Mesh::position(std::size_t vertex) const {
  const double* xyz = &arrays_.positions[3 * vertex];
  return {xyz[0], xyz[1], xyz[2]};
}

std::vector<std::uint32_t> Mesh::cut_polygons(const Checkpoint& checkpoint) {
  std::vector<std::uint32_t> faces;
  if (arrays_.face_sizes.empty()) return faces;
  faces.reserve(arrays_.triangle_count());
  cut_polygons_.reserve(arrays_.triangle_count());

  std::vector<Vec3> corners;
  std::size_t first = 0;
  for (std::uint32_t face = 0; face < arrays_.face_sizes.size(); ++face) {
    if (face % 1024 == 0) checkpoint();
    corners.resize(arrays_.face_sizes[face]);
    for (std::size_t i = 0; i < corners.size(); ++i) {
      corners[i] = position(vertex_at_corner(first + i));
    }
    for (const auto [a, b, c] : triangulate(corners, checkpoint)) {
      cut_polygons_.push_back(
          {vertex_at_corner(first + a), vertex_at_corner(first + b), vertex_at_corner(first + c)});
      faces.push_back(face);
    }
    first += corners.size();
  }
  return faces;
}

std::optional<Hull> Mesh::find_hull() const {
  std::vector<std::uint8_t> is_used(arrays_.vertex_count(), arrays_.indices.empty() ? 1 : 0);
  for (const std::uint32_t vertex : arrays_.indices) is_used[vertex] = 1;

  Box box;
  for (std::size_t vertex = 0; vertex < is_used.size(); ++vertex) {
    if (is_used[vertex] != 0) box = join(box, position(vertex));
  }
  if (!has_area(box)) return std::nullopt;

  // Squares are taken at about unit size, where they cannot underflow.
  const Vec3 center = box.center();
  const double unit = std::ldexp(1.0, std::max(std::ilogb(largest(box.max - box.min)), -1000));
  double radius_squared = 0;
  for (std::size_t vertex = 0; vertex < is_used.size(); ++vertex) {
    const Vec3 offset = (position(vertex) - center) * (1 / unit);
    if (is_used[vertex] != 0) radius_squared = std::max(radius_squared, glm::dot(offset, offset));
  }
  return Hull{box, {center, round_up_radius(std::sqrt(radius_squared) * unit)}};
}

}  // namespace hitscan
