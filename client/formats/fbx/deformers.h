#pragma once

#include <glm/mat4x4.hpp>
#include <map>
#include <span>

#include "client/formats/fbx/objects.h"
#include "client/formats/fbx/transform.h"

namespace hitscan::formats {

/// Poses the vertices of an FBX geometry as the file saves it. Each call throws `ReadError`.
struct FbxDeformers {
  using Id = FbxObjects::Id;

  [[nodiscard]] bool has_skin(Id geometry) const {
    return !objects.children_of(geometry, "Deformer", "Skin").empty();
  }

  /// `positions` has x, y, z of each vertex.
  void apply_blend_shapes(Id geometry, std::span<double> positions) const;

  /// Takes them to world space. Those that follow no bone go with their own node.
  void apply_skin(Id geometry, const glm::dmat4& world_from_node,
                  const glm::dmat4& node_from_geometry, std::span<double> positions) const;

  const FbxObjects& objects;
  /// Of each node.
  const std::map<Id, FbxPose>& poses;
  UnpackingAllowance& allowance;
};

}  // namespace hitscan::formats
