#include "client/formats/gltf/document.h"

#include <array>
#include <glm/ext/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <string>

#include "client/formats/binary_number.h"

namespace hitscan::formats {
namespace {

/// A GLB is a magic word, a version and its length, then the length and type of a chunk of JSON.
constexpr std::size_t header_bytes = 20;

std::string_view json_chunk(std::string_view glb) {
  if (glb.size() < header_bytes) throw ReadError("the file is cut short in its header");
  if (const std::size_t declared = uint32_at(glb, 8); glb.size() < declared) {
    throw ReadError("the file is cut short: it has {} of its {} bytes", glb.size(), declared);
  }
  if (uint32_at(glb, 4) > 2) throw ReadError("it is a GLB of version {}", uint32_at(glb, 4));
  return glb.substr(header_bytes, uint32_at(glb, 12));
}

/// glTF 1 need not state its version, but it keeps its meshes by name, where glTF 2 has an array.
std::string major_version(const Json& document) {
  if (document.contains("meshes") && document["meshes"].is_object()) return "1";
  const Json& version = document.at("asset").at("version");
  const std::string text =
      version.is_string() ? version.get<std::string>() : std::to_string(version.get<double>());
  return text.substr(0, text.find('.'));
}

}  // namespace

bool is_glb(std::string_view bytes) { return bytes.starts_with("glTF"); }

std::string_view gltf_json(std::string_view bytes) {
  return is_glb(bytes) ? json_chunk(bytes) : bytes;
}

std::string_view gltf_binary_chunk(std::string_view bytes) {
  if (!is_glb(bytes)) return {};
  // Each chunk starts with its length and type. It should be padded to a multiple of four bytes,
  // and its length should count the padding.
  const std::size_t end = header_bytes + json_chunk(bytes).size();
  for (const std::size_t start : {end, (end + 3) / 4 * 4}) {
    if (bytes.size() < start + 8 || !bytes.substr(start + 4).starts_with("BIN")) continue;
    return bytes.substr(start + 8, uint32_at(bytes, start));
  }
  return {};
}

void require_version_2(const Json& document) {
  const std::string version = major_version(document);
  if (version == "1") throw ReadError("it is glTF 1, not 2; convert it, or export it as glTF 2.0");
  if (version != "2") throw ReadError("it is glTF {}, not 2", excerpt(version));
}

const Json::array_t& list_in(const Json& object, const char* key) {
  static const Json::array_t none;
  return object.contains(key) ? object[key].get_ref<const Json::array_t&>() : none;
}

const Json& item_in(const Json& document, const char* key, std::size_t index) {
  const Json::array_t& items = list_in(document, key);
  if (index >= items.size()) throw ReadError("{}[{}] is used, but does not exist", key, index);
  return items[index];
}

const Json& member_of(const Json& object, const char* key) {
  static const Json none;
  return object.contains(key) ? object[key] : none;
}

const Json& extension_in(const Json& object, const char* name) {
  return member_of(member_of(object, "extensions"), name);
}

std::string name_in(const Json& object) {
  const Json& name = member_of(object, "name");
  return name.is_string() ? name.get<std::string>() : "";
}

glm::dmat4 composed(const double* translation, const double* rotation, const double* scale) {
  return glm::translate(glm::dmat4(1), glm::make_vec3(translation)) *
         glm::mat4_cast(glm::dquat(rotation[3], rotation[0], rotation[1], rotation[2])) *
         glm::scale(glm::dmat4(1), glm::make_vec3(scale));
}

glm::dmat4 parent_from_local(const Json& node) {
  if (node.contains("matrix")) {
    return glm::make_mat4(node["matrix"].get<std::array<double, 16>>().data());
  }
  const auto t = node.value("translation", std::array{0.0, 0.0, 0.0});
  const auto r = node.value("rotation", std::array{0.0, 0.0, 0.0, 1.0});
  const auto s = node.value("scale", std::array{1.0, 1.0, 1.0});
  return composed(t.data(), r.data(), s.data());
}

}  // namespace hitscan::formats
