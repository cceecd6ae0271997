#pragma once

#include <nlohmann/json.hpp>

#include "tests/client/formats/samples.h"

namespace hitscan::test {

/// A glTF file in the making. At first, node 0 places one triangle, whose positions are accessor 0.
struct GltfFile {
  using Json = nlohmann::json;

  GltfFile() { add_floats("VEC3", {0, 0, 0, 1, 0, 0, 0, 1, 0}); }

  std::size_t add_view(const std::string& bytes) {
    json["bufferViews"].push_back(
        {{"buffer", 0}, {"byteOffset", buffer.size()}, {"byteLength", bytes.size()}});
    buffer += bytes;
    return json["bufferViews"].size() - 1;
  }

  std::size_t add_accessor(const std::string& type, int component_type, std::size_t count,
                           const std::string& bytes) {
    const std::size_t view = add_view(bytes);
    json["accessors"].push_back({{"bufferView", view},
                                 {"type", type},
                                 {"componentType", component_type},
                                 {"count", count}});
    return json["accessors"].size() - 1;
  }

  std::size_t add_floats(const std::string& type, const std::vector<float>& numbers) {
    std::string bytes;
    for (const float number : numbers) bytes += binary(number);
    const std::size_t width = type == "MAT4" ? 16 : type.back() - '0';
    return add_accessor(type, 5126, numbers.size() / width, bytes);
  }

  Json& primitive() { return json["meshes"][0]["primitives"][0]; }

  void set_nodes(const char* nodes) { json["nodes"] = Json::parse(nodes); }

  /// With its chunks unpadded.
  [[nodiscard]] std::string glb() const {
    Json whole = json;
    whole["buffers"][0]["byteLength"] = buffer.size();
    const auto chunk = [](const std::string& type, const std::string& bytes) {
      return binary(static_cast<std::uint32_t>(bytes.size())) + type + bytes;
    };
    const std::string chunks = chunk("JSON", whole.dump()) + chunk({'B', 'I', 'N', 0}, buffer);
    return "glTF" + binary(2U, static_cast<std::uint32_t>(12 + chunks.size())) + chunks;
  }

  [[nodiscard]] formats::Model read() const { return model_from("m.glb", glb()); }
  [[nodiscard]] std::string complaint() const { return complaint_about("m.glb", glb()); }

  Json json = Json::parse(R"({
    "asset": {"version": "2.0"},
    "scenes": [{"nodes": [0]}],
    "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}]})");
  std::string buffer;
};

}  // namespace hitscan::test
