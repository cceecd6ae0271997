#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/bvh/mesh_tree.h"
#include "core/failure.h"
#include "core/shapes/polygon.h"
#include "core/shapes/shapes.h"

namespace hitscan {

/// A mesh as the caller sent it.
struct MeshArrays {
  /// x, y, z of each vertex.
  std::vector<double> positions;
  /// Empty: the vertices in order.
  std::vector<std::uint32_t> indices;
  /// Empty: every face is a triangle.
  std::vector<std::uint32_t> face_sizes;

  [[nodiscard]] std::size_t vertex_count() const { return positions.size() / 3; }
  [[nodiscard]] std::size_t corner_count() const {
    return indices.empty() ? vertex_count() : indices.size();
  }
  [[nodiscard]] std::size_t triangle_count() const {
    return face_sizes.empty() ? corner_count() / 3 : corner_count() - 2 * face_sizes.size();
  }

  friend bool operator==(const MeshArrays&, const MeshArrays&) = default;
};

/// Triangles with their tree, built once and shared by every object that places them.
class Mesh {
 public:
  /// About what building takes for each triangle at its peak, beside the arrays.
  static constexpr std::size_t most_triangle_bytes = 160;

  /// The arrays agree with one another, and are within the limits.
  explicit Mesh(MeshArrays arrays, const Checkpoint& checkpoint = never_stop);

  [[nodiscard]] const MeshArrays& arrays() const { return arrays_; }
  [[nodiscard]] const MeshTree& tree() const { return tree_; }

  /// Around the vertices that faces use. Empty if their box has no area.
  [[nodiscard]] const std::optional<Hull>& hull() const { return hull_; }

  /// The vertices of a triangle, by its `Facet::number`.
  [[nodiscard]] TriangleCorners vertices_of(std::size_t number) const;

 private:
  [[nodiscard]] std::uint32_t vertex_at_corner(std::size_t corner) const;
  [[nodiscard]] Vec3 position(std::size_t vertex) const;

  /// Fills `cut_polygons_`, and returns the face of each triangle.
  std::vector<std::uint32_t> cut_polygons(const Checkpoint& checkpoint);
  [[nodiscard]] std::optional<Hull> find_hull() const;

  MeshTree tree_;
  MeshArrays arrays_;
  /// The vertices of each triangle, where the mesh has face sizes.
  std::vector<TriangleCorners> cut_polygons_;
  std::optional<Hull> hull_;
};

}  // namespace hitscan
