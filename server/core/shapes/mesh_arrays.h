#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace hitscan {

/// Numbered by the vertices of a primitive.
enum class Topology : std::uint8_t { points = 1, lines = 2, faces = 3 };

/// A mesh as the caller sent it.
struct MeshArrays {
  /// x, y, z of each vertex.
  std::vector<double> positions;
  /// Empty: the vertices in order.
  std::vector<std::uint32_t> indices;
  /// Empty: every face is a triangle.
  std::vector<std::uint32_t> face_sizes;
  Topology topology = Topology::faces;
  /// Empty, or u, v of each vertex.
  std::vector<double> uvs{};
  /// Fronts and normals go by (c - a) x (b - a).
  bool reversed_winding = false;
  /// First face and count of each run of faces that are never culled. Runs may overlap.
  std::vector<std::uint32_t> double_sided_faces{};

  [[nodiscard]] std::size_t bytes() const {
    return sizeof(double) * (positions.size() + uvs.size()) +
           sizeof(std::uint32_t) * (indices.size() + face_sizes.size() + double_sided_faces.size());
  }
  [[nodiscard]] std::size_t vertex_count() const { return positions.size() / 3; }
  [[nodiscard]] std::size_t corner_count() const {
    return indices.empty() ? vertex_count() : indices.size();
  }
  [[nodiscard]] std::size_t primitive_size() const { return static_cast<std::size_t>(topology); }
  /// Triangles, lines or points.
  [[nodiscard]] std::size_t primitive_count() const {
    return face_sizes.empty() ? corner_count() / primitive_size()
                              : corner_count() - 2 * face_sizes.size();
  }
  /// Polygons, lines or points.
  [[nodiscard]] std::size_t face_count() const {
    return face_sizes.empty() ? primitive_count() : face_sizes.size();
  }
  [[nodiscard]] std::size_t count_of(Topology kind) const {
    return topology == kind ? primitive_count() : 0;
  }

  friend bool operator==(const MeshArrays&, const MeshArrays&) = default;
};

}  // namespace hitscan
