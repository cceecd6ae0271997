#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "core/bvh/primitive.h"
#include "core/bvh/shells.h"
#include "core/cancellation.h"
#include "core/shapes/bounding_volume.h"
#include "core/shapes/mesh_arrays.h"
#include "core/shapes/triangulation.h"

namespace hitscan {

class Blas;

/// A mesh with its BLAS, built once and shared by all its instances.
class Mesh {
 public:
  /// About what building takes for each primitive at its peak, beside the arrays.
  static constexpr std::size_t most_primitive_bytes = 112;

  /// The arrays agree with one another, and are within the limits.
  explicit Mesh(MeshArrays arrays, const CancellationCheck& check_cancelled = never_cancelled);

  /// The same with as many other positions. Its BLAS is refitted, unless that would be too poor.
  Mesh(const Mesh& before, std::vector<double> positions, const CancellationCheck& check_cancelled);

  Mesh(const Mesh&) = delete;
  Mesh& operator=(const Mesh&) = delete;

  [[nodiscard]] const MeshArrays& arrays() const { return arrays_; }

  /// For the traversals. Only a mesh with a bounding volume has one.
  [[nodiscard]] const Blas& blas() const { return *blas_; }

  /// Around the vertices that primitives use. Empty without primitives, or if no face has area.
  [[nodiscard]] const std::optional<BoundingVolume>& bounding_volume() const {
    return bounding_volume_;
  }

  /// Worked out for the first query that needs an inside. The mesh has a bounding volume.
  [[nodiscard]] const Shells& shells(const CancellationCheck& check_cancelled) const;

  /// Whether each primitive has its corners b and c swapped, so that its front is the mesh's.
  [[nodiscard]] bool swaps_corners() const { return swaps_corners_; }

  // These take a `Primitive::number`.

  [[nodiscard]] bool is_double_sided(std::size_t number) const {
    return !is_double_sided_.empty() && is_double_sided_[face_of(number)];
  }

  [[nodiscard]] std::uint32_t face_of(std::size_t number) const {
    return polygon_triangles_.empty() ? static_cast<std::uint32_t>(number)
                                      : polygon_triangles_[number].face;
  }

  /// In the caller's winding.
  [[nodiscard]] TriangleCorners vertices_of(std::size_t number) const {
    if (triangle_indices_ == nullptr) return unlisted_vertices_of(number);
    const std::uint32_t* const corners = triangle_indices_ + 3 * number;
    return {corners[0], corners[1], corners[2]};
  }

  [[nodiscard]] Triangle triangle_at(std::size_t number) const {
    const auto [a, b, c] = vertices_of(number);
    return {position(a), position(swaps_corners_ ? c : b), position(swaps_corners_ ? b : c)};
  }

  [[nodiscard]] Primitive primitive_at(std::size_t number) const {
    return {triangle_at(number), face_of(number), static_cast<std::uint32_t>(number)};
  }

  /// `triangle_at` reads a triangle's indices and then its positions, so a traversal prefetches
  /// first one and then the other. This has the indices, or where there are none, as many bytes.
  [[nodiscard]] const char* triangle_array() const {
    return triangle_indices_ != nullptr ? reinterpret_cast<const char*>(triangle_indices_)
                                        : reinterpret_cast<const char*>(arrays_.positions.data());
  }

  // GCC drops a call that does nothing but prefetch, unless it is inlined at once.
  [[gnu::always_inline]] void prefetch_positions(std::size_t number) const {
    for (const std::size_t vertex : vertices_of(number)) {
      __builtin_prefetch(&arrays_.positions[3 * vertex]);
      __builtin_prefetch(&arrays_.positions[3 * vertex + 2]);
    }
  }

  /// Bit i is set unless the triangle's side from corner i to the next cuts through its polygon.
  [[nodiscard]] unsigned polygon_edges_of(const Primitive& primitive) const {
    return polygon_triangles_.empty() ? 7 : polygon_triangles_[primitive.number].polygon_edges;
  }

  /// The sum of `normal_of` each triangle of a primitive's face.
  [[nodiscard]] Vec3 face_normal_of(const Primitive& primitive) const;

 private:
  Mesh(MeshArrays arrays, const Blas* to_refit, const CancellationCheck& check_cancelled);

  struct PolygonTriangle {
    std::uint32_t face : 29;
    std::uint32_t polygon_edges : 3;
  };

  [[nodiscard]] Vec3 position(std::size_t vertex) const {
    return vector_at(&arrays_.positions[3 * vertex]);
  }

  [[nodiscard]] std::uint32_t vertex_at_corner(std::size_t corner) const;
  /// For lines, points, and triangles whose vertices are in order.
  [[nodiscard]] TriangleCorners unlisted_vertices_of(std::size_t number) const;

  void triangulate_polygons(const CancellationCheck& check_cancelled);
  [[nodiscard]] std::optional<BoundingVolume> find_bounding_volume(
      const CancellationCheck& check_cancelled) const;

  std::shared_ptr<const Blas> blas_;
  /// Into one of the arrays below.
  const std::uint32_t* triangle_indices_ = nullptr;
  MeshArrays arrays_;
  bool swaps_corners_;
  /// Where the mesh has face sizes, the triangles that its polygons are cut into.
  std::vector<PolygonTriangle> polygon_triangles_;
  std::vector<std::uint32_t> polygon_indices_;
  std::optional<BoundingVolume> bounding_volume_;
  /// Empty, or a flag for each face.
  std::vector<bool> is_double_sided_;
  mutable std::timed_mutex shells_mutex_;
  mutable std::atomic<bool> has_shells_ = false;
  mutable std::unique_ptr<const Shells> shells_;
};

}  // namespace hitscan
