#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "core/bvh/instance.h"

namespace hitscan {

enum class Snap : std::uint8_t { vertex, edge };

/// A point of an object that a query has found. It points into its scene.
struct Hit {
  /// The primitive that was hit: local_position = a + u (b - a) + v (c - a).
  struct OnMesh {
    std::uint32_t face;
    /// Only the first `vertex_count` differ for a line or a point.
    TriangleCorners vertices;
    std::size_t vertex_count;
    double u;
    double v;
    std::optional<Vec2> texture_uv;

    /// `u` and `v` are on the primitive's triangle.
    [[nodiscard]] static OnMesh of(const Mesh& mesh, const Primitive& primitive, double u,
                                   double v) {
      if (mesh.swaps_corners()) std::swap(u, v);
      const MeshArrays& arrays = mesh.arrays();
      OnMesh on{
          primitive.face, mesh.vertices_of(primitive.number), arrays.primitive_size(), u, v, {}};
      if (arrays.uvs.empty()) return on;
      const auto uv = [&](int corner) {
        const double* pair = &arrays.uvs[std::size_t{2} * on.vertices[corner]];
        return Vec2(pair[0], pair[1]);
      };
      on.texture_uv = uv(0) + (uv(1) - uv(0)) * u + (uv(2) - uv(0)) * v;
      return on;
    }

    friend bool operator==(const OnMesh&, const OnMesh&) = default;
  };

  const Instance* object;
  double distance;
  Vec3 position;
  Vec3 local_position;
  /// Zero for a line or a point.
  Vec3 normal;
  bool front_face;
  std::optional<OnMesh> on_mesh;

  std::optional<Snap> snapped_to{};
  /// In viewport units.
  double cursor_distance = 0;
  bool on_cap = false;
};

}  // namespace hitscan
