#include "client/formats/fbx/deformers.h"

#include <glm/gtc/type_ptr.hpp>
#include <vector>

#include "client/formats/skinning.h"

namespace hitscan::formats {
namespace {

std::size_t vertex_from(double index, std::span<const double> positions) {
  const std::size_t count = positions.size() / 3;
  if (index >= 0 && index < static_cast<double>(count)) return static_cast<std::size_t>(index);
  throw ReadError("a deformer uses vertex {}, but there are only {}", index, count);
}

/// The weight of each shape of a channel at some percentage. Each is whole at its own percentage,
/// and fades toward its neighbours', or toward 0 for the first.
std::vector<double> shape_weights(double percent, std::span<const double> whole_at) {
  std::vector<double> weights(whole_at.size());
  std::size_t next = 0;
  while (next + 1 < whole_at.size() && whole_at[next] < percent) ++next;
  const double start = next == 0 ? 0 : whole_at[next - 1];
  weights[next] = whole_at[next] != start ? (percent - start) / (whole_at[next] - start) : 1;
  if (next > 0) weights[next - 1] = 1 - weights[next];
  return weights;
}

void add_shape(const FbxRecord& shape, double weight, UnpackingAllowance& allowance,
               std::span<double> positions) {
  const std::vector<double> indices = shape.array("Indexes", allowance);
  const std::vector<double> offsets = shape.array("Vertices", allowance);
  if (offsets.size() != 3 * indices.size()) {
    throw ReadError("a blend shape has {} indices, but {} vertices", indices.size(),
                    offsets.size() / 3);
  }
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    positions[3 * vertex_from(indices[i / 3], positions) + i % 3] += weight * offsets[i];
  }
}

}  // namespace

void FbxDeformers::apply_blend_shapes(Id geometry, std::span<double> positions) const {
  for (const auto& blend : objects.children_of(geometry, "Deformer", "BlendShape")) {
    for (const auto& [id, channel] : objects.children_of(blend.id, "Deformer")) {
      const FbxRecord& saved = channel->child("DeformPercent");
      const double percent = FbxProperties(*channel).number(
          "DeformPercent", saved.values.empty() ? 0 : saved.value(0).number());
      const auto shapes = objects.children_of(id, "Geometry", "Shape");
      if (percent == 0 || shapes.empty()) continue;
      std::vector<double> whole_at = channel->array("FullWeights", allowance);
      // Blender keeps a weight for each vertex there, and has one shape to a channel.
      if (whole_at.size() != shapes.size()) whole_at.assign(shapes.size(), 100);
      const std::vector<double> weights = shape_weights(percent, whole_at);
      for (std::size_t i = 0; i < shapes.size(); ++i) {
        if (weights[i] != 0) add_shape(*shapes[i].record, weights[i], allowance, positions);
      }
    }
  }
}

void FbxDeformers::apply_skin(Id geometry, const glm::dmat4& world_from_node,
                              const glm::dmat4& node_from_geometry,
                              std::span<double> positions) const {
  Skinning skinning(positions);
  const Id skin = objects.children_of(geometry, "Deformer", "Skin").front().id;
  for (const auto& [id, cluster] : objects.children_of(skin, "Deformer", "Cluster")) {
    const auto bones = objects.children_of(id, "Model");
    const std::vector<double> indices = cluster->array("Indexes", allowance);
    if (bones.empty() || !poses.contains(bones.front().id) || indices.empty()) continue;
    const std::vector<double> weights = cluster->array("Weights", allowance);
    // From the mesh's node to the bone, as they were when bound.
    const std::vector<double> bind = cluster->array("Transform", allowance);
    if (weights.size() != indices.size() || bind.size() != 16) {
      throw ReadError("a cluster of its skin lacks its Transform, or a weight for each index");
    }
    const glm::dmat4 joint = poses.at(bones.front().id).world_from_node() *
                             glm::make_mat4(bind.data()) * node_from_geometry;
    for (std::size_t i = 0; i < indices.size(); ++i) {
      skinning.add(vertex_from(indices[i], positions), weights[i], joint);
    }
  }
  skinning.finish(world_from_node * node_from_geometry);
}

}  // namespace hitscan::formats
