#include "client/formats/gltf/vertices.h"

#include <utility>

#include "client/formats/gltf/accessors.h"
#include "client/formats/skinning.h"

namespace hitscan::formats {

GltfVertices::GltfVertices(const Json& document, GltfBuffers& buffers, const Json& primitive)
    : document_(document),
      buffers_(buffers),
      primitive_(primitive),
      compression_(extension_in(primitive, "KHR_draco_mesh_compression")) {
  if (compression_.is_null()) return;
  draco_.emplace(buffers.view(compression_.at("bufferView")), buffers.allowance());
}

std::vector<double> GltfVertices::positions(const GltfPose& pose) const {
  std::vector<double> positions = attribute("POSITION", 3, "positions");
  morph(positions, pose.weights);
  if (!pose.joints.empty()) skin(positions, pose);
  return positions;
}

std::vector<double> GltfVertices::attribute(const std::string& name, std::size_t width,
                                            std::string_view role) const {
  const GltfAccessor accessor(document_, buffers_, primitive_.at("attributes").at(name));
  if (!draco_ || !compression_.at("attributes").contains(name))
    return accessor.numbers(width, role);
  std::vector<double> numbers = draco_->attribute(compression_["attributes"][name], width);
  buffers_.allowance().spend(numbers.size() * sizeof(float));
  return accessor.normalized(std::move(numbers));
}

void GltfVertices::morph(std::vector<double>& positions, const std::vector<double>& weights) const {
  for (std::size_t target = 0; target < weights.size(); ++target) {
    if (weights[target] == 0) continue;
    const Json::array_t& targets = list_in(primitive_, "targets");
    if (target >= targets.size() || !targets[target].contains("POSITION")) continue;
    const std::vector<double> offsets =
        GltfAccessor(document_, buffers_, targets[target]["POSITION"], positions.size() / 3)
            .numbers(3, "a morph target");
    if (offsets.size() != positions.size()) {
      throw ReadError("morph target {} has {} vertices, not {}", target, offsets.size() / 3,
                      positions.size() / 3);
    }
    for (std::size_t i = 0; i < positions.size(); ++i) positions[i] += weights[target] * offsets[i];
  }
}

void GltfVertices::skin(std::vector<double>& positions, const GltfPose& pose) const {
  Skinning skinning(positions);
  const auto name_of = [](const char* kind, int set) { return fmt::format("{}_{}", kind, set); };
  int set = 0;
  for (; primitive_["attributes"].contains(name_of("JOINTS", set)); ++set) {
    const std::vector<double> joints = attribute(name_of("JOINTS", set), 4, "joints");
    const std::vector<double> weights = attribute(name_of("WEIGHTS", set), 4, "weights");
    if (joints.size() / 4 != positions.size() / 3 || weights.size() != joints.size()) {
      throw ReadError("it has {} vertices, but joints for {} and weights for {}",
                      positions.size() / 3, joints.size() / 4, weights.size() / 4);
    }
    for (std::size_t i = 0; i < joints.size(); ++i) {
      if (weights[i] == 0) continue;
      if (!(joints[i] >= 0 && joints[i] < static_cast<double>(pose.joints.size()))) {
        throw ReadError("it uses joint {}, but its skin has {}", joints[i], pose.joints.size());
      }
      skinning.add(i / 4, weights[i], pose.joints[static_cast<std::size_t>(joints[i])]);
    }
  }
  skinning.finish(set == 0 ? pose.world_from_node : pose.joints.front());
}

}  // namespace hitscan::formats
