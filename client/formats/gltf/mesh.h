#pragma once

#include <cstddef>

#include "client/formats/gltf/buffers.h"
#include "client/formats/gltf/vertices.h"
#include "client/formats/model_builder.h"

namespace hitscan::formats {

/// The primitives of a glTF document's mesh, joined by topology, with their vertices in the file's
/// order. What they lose is counted in `model`. Throws `ReadError`.
[[nodiscard]] Primitives read_gltf_mesh(const Json& document, GltfBuffers& buffers,
                                        std::size_t index, const GltfPose& pose,
                                        ModelBuilder& model);

}  // namespace hitscan::formats
