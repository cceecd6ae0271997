#include <utility>
#include <vector>

#include "client/formats/assimp_import.h"
#include "client/formats/little_endian.h"
#include "client/formats/model_readers.h"
#include "client/formats/read_error.h"
#include "client/formats/text.h"

namespace hitscan::formats {
namespace {

/// A binary file is 80 free bytes, a count, and 50 bytes for each triangle.
constexpr std::size_t count_offset = 80;
constexpr std::size_t header_bytes = 84;
constexpr std::size_t triangle_bytes = 50;

/// A binary file may start with "solid" too, but its count of triangles holds a zero byte, or
/// else is more than 16 million and matches the file's size.
bool is_binary(std::string_view bytes) {
  return bytes.substr(0, header_bytes).find('\0') != std::string_view::npos ||
         (bytes.size() >= header_bytes &&
          bytes.size() == header_bytes + triangle_bytes * uint32_at(bytes, count_offset));
}

/// The header and the triangles, without any padding after them.
std::string_view whole_binary(std::string_view bytes) {
  if (bytes.size() < header_bytes) throw ReadError("the file is cut short in its header");
  const std::size_t declared = uint32_at(bytes, count_offset);
  const std::size_t present = (bytes.size() - header_bytes) / triangle_bytes;
  if (present != declared) {
    throw ReadError("the file {}: it declares {} triangles, but holds {}",
                    present < declared ? "is cut short" : "is malformed", declared, present);
  }
  return bytes.substr(0, header_bytes + triangle_bytes * declared);
}

bool is_three_numbers(std::string_view words) {
  return parse_number(take_word(words)) && parse_number(take_word(words)) &&
         parse_number(trim(words));
}

/// Checks the text, and returns the names of its solids. Assimp keeps only the first word of a
/// name, and passes over a facet that is broken or a file that is cut short.
std::vector<std::string_view> solids_of(std::string_view text) {
  std::vector<std::string_view> names;
  bool in_solid = false;
  int vertices = 0;
  for (std::size_t line = 1; !text.empty(); ++line) {
    std::string_view words = take_line(text);
    const std::string_view keyword = take_word(words);
    if (keyword.empty()) continue;
    if (!in_solid) {
      if (keyword != "solid") {
        throw ReadError("line {}: expected \"solid\", but found {}", line, excerpt(keyword));
      }
      names.push_back(trim(words));
    } else if (keyword == "vertex" && !text.empty()) {
      if (!is_three_numbers(words)) {
        throw ReadError("line {}: a vertex needs 3 finite numbers, not {}", line,
                        excerpt(trim(words)));
      }
      ++vertices;
    } else if (keyword == "endfacet") {
      if (vertices != 3) {
        throw ReadError("line {}: a facet needs 3 vertices, but has {}", line, vertices);
      }
      vertices = 0;
    }
    in_solid = keyword != "endsolid";
  }
  if (in_solid) throw ReadError("the file is cut short: it has no \"endsolid\"");
  return names;
}

void add_solid(std::string_view name, const aiMesh& solid, ModelBuilder& model) {
  v1::Mesh mesh;
  append_faces(solid, mesh, model);
  if (!mesh.indices().empty()) model.add_part(name, std::move(mesh));
}

}  // namespace

void read_stl(std::string_view bytes, ModelBuilder& model) {
  const bool is_utf16 = bytes.starts_with("\xFF\xFEs") || bytes.starts_with("\xFE\xFF");
  if (is_binary(bytes) && !is_utf16) {
    add_solid("", *import_scene(whole_binary(bytes), ".stl")->mMeshes[0], model);
    return;
  }
  const std::string_view text = trim(as_text(bytes));
  const std::vector<std::string_view> names = solids_of(text);
  const auto scene = import_scene(text, ".stl");
  if (scene->mNumMeshes != names.size()) {
    throw ReadError("only {} of its {} solids can be read", scene->mNumMeshes, names.size());
  }
  for (std::size_t i = 0; i < names.size(); ++i) add_solid(names[i], *scene->mMeshes[i], model);
}

}  // namespace hitscan::formats
