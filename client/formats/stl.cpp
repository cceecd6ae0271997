#include <algorithm>
#include <bit>
#include <cctype>
#include <optional>
#include <utility>

#include "client/formats/binary_number.h"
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

/// Facets share no vertices.
void add_solid(std::string_view name, v1::Mesh mesh, ModelBuilder& model) {
  for (int vertex = 0; vertex < mesh.positions_size() / 3; ++vertex) mesh.add_indices(vertex);
  if (!mesh.indices().empty()) model.add_part(name, std::move(mesh));
}

/// One byte over and over, text and then zeros, or Materialise's colour.
bool is_padding(std::string_view bytes) {
  const auto is_text = [](unsigned char c) {
    return std::isprint(c) != 0 || std::isspace(c) != 0 || c == 0x1A;
  };
  return bytes.empty() || bytes.find_first_not_of(bytes[0]) == std::string_view::npos ||
         bytes.starts_with("COLOR=") ||
         std::ranges::all_of(bytes.substr(0, bytes.find_last_not_of('\0') + 1), is_text);
}

/// Some programs never go back to set the count, and some pad the file.
std::size_t triangles_in(std::string_view bytes) {
  if (bytes.size() < header_bytes) throw ReadError("the file is cut short in its header");
  const std::size_t declared = uint32_at(bytes, count_offset);
  const std::size_t room = (bytes.size() - header_bytes) / triangle_bytes;
  if (room < declared) {
    throw ReadError("the file is cut short: it declares {} triangles, but holds {}", declared,
                    room);
  }
  const auto record = [&](std::size_t i) {
    return bytes.substr(header_bytes + triangle_bytes * i, triangle_bytes);
  };
  std::size_t count = room;
  while (count > declared && is_padding(record(count - 1))) --count;
  if (count == declared || is_padding(record(room))) return count;
  throw ReadError(
      "the file is cut short or malformed: it declares {} triangles, but holds {} and a part",
      declared, room);
}

void read_binary(std::string_view bytes, ModelBuilder& model) {
  const std::size_t count = triangles_in(bytes);
  v1::Mesh mesh;
  for (std::size_t i = 0; i < count; ++i) {
    model.note_progress(triangle_bytes * (count - i), bytes.size());
    const std::string_view triangle = bytes.substr(header_bytes + triangle_bytes * i);
    for (std::size_t number = 3; number < 12; ++number) {  // The first three are the normal.
      mesh.add_positions(std::bit_cast<float>(uint32_at(triangle, sizeof(float) * number)));
    }
  }
  add_solid("", std::move(mesh), model);
}

class TextReader {
 public:
  TextReader(std::string_view text, ModelBuilder& model)
      : rest_(text), size_(text.size()), model_(model) {}

  void read() && {
    for (std::string word = next_word(); !word.empty(); word = next_word()) {
      if (word != "solid") refuse("expected \"solid\", but found " + excerpt(word));
      read_solid();
    }
  }

 private:
  /// In lower case. Empty at the end of the file.
  std::string next_word() {
    while (trim(words_).empty() && !rest_.empty()) {
      words_ = take_line(rest_);
      ++line_;
      model_.note_progress(rest_.size(), size_);
    }
    return lower_case(take_word(words_));
  }

  /// The next word that gives a solid its structure. Normals, loops and colours are passed over.
  std::string next_keyword() {
    for (std::string word = next_word(); !word.empty(); word = next_word()) {
      if (word == "vertex" || word.ends_with("facet") || word.ends_with("solid")) return word;
    }
    throw ReadError("the file is cut short: it has no \"endsolid\"");
  }

  void read_solid() {
    const std::string_view name = trim(std::exchange(words_, {}));
    v1::Mesh mesh;
    for (std::string word = next_keyword(); word != "endsolid"; word = next_keyword()) {
      if (word != "facet") refuse(R"(expected "facet" or "endsolid", but found )" + excerpt(word));
      read_facet(mesh);
    }
    words_ = {};  // The name again.
    add_solid(name, std::move(mesh), model_);
  }

  void read_facet(v1::Mesh& mesh) {
    int vertices = 0;
    for (std::string word = next_keyword(); word != "endfacet"; word = next_keyword()) {
      if (word != "vertex") refuse("expected \"endfacet\", but found " + excerpt(word));
      read_vertex(mesh);
      ++vertices;
    }
    if (vertices != 3) refuse(fmt::format("a facet needs 3 vertices, but has {}", vertices));
  }

  void read_vertex(v1::Mesh& mesh) {
    const std::string_view written = words_;
    const auto refuse_vertex = [&] {
      if (rest_.empty()) throw ReadError("the file is cut short in a vertex");
      refuse("a vertex needs 3 finite numbers, not " + excerpt(trim(written)));
    };
    for (int axis = 0; axis < 3; ++axis) {
      const std::optional<double> coordinate = parse_decimal(take_word(words_));
      if (!coordinate) return refuse_vertex();
      mesh.add_positions(*coordinate);
    }
    if (std::string_view after = words_; parse_listed_number(take_word(after))) refuse_vertex();
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw ReadError("line {}: {}", line_, cause);
  }

  std::string_view rest_;
  std::size_t size_;
  /// What is left of the current line.
  std::string_view words_;
  std::size_t line_ = 0;
  ModelBuilder& model_;
};

}  // namespace

void read_stl(std::string_view bytes, ModelBuilder& model) {
  const bool is_utf16 = bytes.starts_with("\xFF\xFEs") || bytes.starts_with("\xFE\xFF");
  if (is_binary(bytes) && !is_utf16) return read_binary(bytes, model);
  TextReader(as_text(bytes), model).read();
}

}  // namespace hitscan::formats
