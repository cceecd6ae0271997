#pragma once

#include <cstddef>
#include <cstdint>
#include <glm/mat4x4.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/formats/gltf/buffers.h"
#include "client/formats/gltf/draco.h"

namespace hitscan::formats {

/// How a node deforms its mesh.
struct GltfPose {
  /// Of the morph targets.
  std::vector<double> weights;
  /// Empty without a skin. Otherwise, what each joint does to the vertices that follow it.
  std::vector<glm::dmat4> joints;
  /// For a primitive of a skinned mesh that names no joints.
  glm::dmat4 world_from_node{1};
};

/// The vertices of a glTF primitive, compressed or not. Each call throws `ReadError`, or what
/// `with_json` turns into one.
class GltfVertices {
 public:
  /// `primitive` has positions. All three outlive this.
  GltfVertices(const Json& document, GltfBuffers& buffers, const Json& primitive);

  /// x, y, z of each: morphed, and then skinned.
  [[nodiscard]] std::vector<double> positions(const GltfPose& pose) const;

  /// `width` numbers for each vertex.
  [[nodiscard]] std::vector<double> attribute(const std::string& name, std::size_t width,
                                              std::string_view role) const;

  /// If the primitive is compressed with Draco and has triangles, their indices.
  [[nodiscard]] std::vector<std::uint32_t> decoded_triangles() const {
    return draco_ ? draco_->indices() : std::vector<std::uint32_t>();
  }

 private:
  void morph(std::vector<double>& positions, const std::vector<double>& weights) const;
  void skin(std::vector<double>& positions, const GltfPose& pose) const;

  const Json& document_;
  GltfBuffers& buffers_;
  const Json& primitive_;
  const Json& compression_;
  std::optional<DracoGeometry> draco_;
};

}  // namespace hitscan::formats
