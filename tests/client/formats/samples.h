#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "client/formats/file.h"
#include "client/formats/model.h"
#include "client/formats/read_error.h"
#include "tests/support/process.h"

namespace hitscan::test {

inline formats::Model model_from(const std::string& file_name, const std::string& bytes) {
  return formats::read_model(ScratchFolder().write(file_name, bytes));
}

/// The message of the `ReadError` that `read` throws.
template <class Read>
std::string complaint_of(Read read) {
  try {
    static_cast<void>(read());
  } catch (const formats::ReadError& error) {
    return error.what();
  }
  return "it was read";
}

inline std::string complaint_about(const std::string& file_name, const std::string& bytes) {
  return complaint_of([&] { return model_from(file_name, bytes); });
}

inline std::vector<std::string> object_ids(const formats::Model& model) {
  std::vector<std::string> ids;
  for (const v1::Object& object : model.edit.put_objects()) ids.push_back(object.id());
  return ids;
}

/// The values as they lie in memory, one after another.
template <class... Values>
std::string binary(Values... values) {
  std::string bytes;
  (bytes.append(std::bit_cast<std::array<char, sizeof(Values)>>(values).data(), sizeof(Values)),
   ...);
  return bytes;
}

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

/// One of the small files that fuzzing starts from.
inline std::string seed_file(const std::string& name) {
  return formats::contents_of(std::filesystem::path(HITSCAN_SEEDS) / name);
}

inline bool is_model(const std::filesystem::path& path) {
  constexpr std::string_view extensions =
      ".obj .ply .stl .off .xyz .gltf .glb .fbx .dae .zae .3mf ";
  return path.has_extension() &&
         extensions.find(formats::extension_of(path) + ' ') != std::string_view::npos;
}

/// Where an object puts a point of its mesh.
inline std::array<double, 3> placed(const v1::Object& object, const std::array<double, 3>& point) {
  if (object.transform().empty()) return point;
  std::array<double, 3> result{};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column)
      result[row] += object.transform(4 * column + row) * point[column];
    result[row] += object.transform(12 + row);
  }
  return result;
}

/// Where an object puts one of its mesh's vertices.
inline std::array<double, 3> vertex_of(const formats::Model& model, int object_number, int vertex) {
  const v1::Object& object = model.edit.put_objects(object_number);
  const auto& xyz =
      std::ranges::find(model.edit.put_meshes(), object.mesh_id(), &v1::Mesh::id)->positions();
  return placed(object, {xyz.at(3 * vertex), xyz.at(3 * vertex + 1), xyz.at(3 * vertex + 2)});
}

inline std::map<std::string, std::string> metadata_of(const v1::Object& object) {
  return {object.metadata().begin(), object.metadata().end()};
}

inline auto is_about(double x, double y, double z) {
  return testing::Pointwise(testing::DoubleNear(1e-12), std::array{x, y, z});
}

/// The corners of the 4 mm square in the FBX and Collada seeds.
inline auto is_the_far_square() {
  return testing::ElementsAre(4500000.123, 0, 0, 4500000.127, 0, 0, 4500000.127, 0.004, 0,
                              4500000.123, 0.004, 0);
}

/// With a byte-order mark and CRLF.
inline std::string as_windows_saves(const std::string& text) {
  return "\xEF\xBB\xBF" + replaced(text, "\n", "\r\n");
}

}  // namespace hitscan::test
