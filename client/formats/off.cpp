#include <cstdint>
#include <utility>
#include <vector>

#include "client/formats/model_readers.h"
#include "client/formats/read_error.h"
#include "client/formats/text.h"

namespace hitscan::formats {
namespace {

bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

/// A vertex or a face to a line, where a colour of any length may follow what is read.
class OffReader {
 public:
  OffReader(std::string_view text, ModelBuilder& model)
      : rest_(text), size_(text.size()), model_(model) {}

  void read() && {
    try {
      read_keyword();
      const std::uint32_t vertices = index_from(next_header_word(), "a count of vertices");
      const std::uint32_t faces = index_from(next_header_word(), "a count of faces");
      take_word(words_);  // The count of edges, which are not listed.
      if (!trim(words_).empty()) throw ReadError("{} follows the counts", excerpt(trim(words_)));
      for (std::uint32_t i = 0; i < vertices; ++i) {
        if (!next_line())
          throw ReadError("the file is cut short: it has {} of its {} vertices", i, vertices);
        read_vertex();
      }
      for (std::uint32_t i = 0; i < faces; ++i) {
        if (!next_line())
          throw ReadError("the file is cut short: it has {} of its {} faces", i, faces);
        read_face(vertices);
      }
      if (next_line())
        throw ReadError("the file holds more than its header declares: {}", excerpt(words_));
    } catch (const ReadError& error) {
      throw ReadError("line {}: {}", line_, error.what());
    }
    primitives_.share(std::move(positions_), std::move(uvs_));
    model_.place("", model_.add_meshes("", std::move(primitives_)));
  }

 private:
  /// Moves to the next line that has more than a comment.
  bool next_line() {
    for (words_ = {}; words_.empty() && !rest_.empty(); ++line_) {
      const std::string_view line = take_line(rest_);
      words_ = trim(line.substr(0, line.find('#')));
    }
    model_.note_progress(rest_.size(), size_);
    return !words_.empty();
  }

  std::string_view next_header_word() {
    if (trim(words_).empty() && !next_line())
      throw ReadError("the file is cut short in its header");
    return take_word(words_);
  }

  /// [ST][C][N][4][n]OFF, which may be absent, or run into the first count.
  void read_keyword() {
    next_line();
    if (words_.find("OFF") == std::string_view::npos) return;
    const std::string_view line = words_;
    has_uvs_ = take_prefix(words_, "ST");
    for (const char* letter : {"C", "N", "C"}) take_prefix(words_, letter);
    is_homogeneous_ = take_prefix(words_, "4");
    const bool has_dimension = take_prefix(words_, "n");
    if (!take_prefix(words_, "OFF")) throw ReadError("{} is not a kind of OFF", excerpt(line));
    if (trim(words_).starts_with("BINARY")) throw ReadError("it is binary OFF; save it as text");
    if (!has_dimension) return;
    if (const std::string_view dimension = next_header_word(); dimension != "3") {
      throw ReadError("its vertices have {} dimensions, not 3", excerpt(dimension));
    }
  }

  std::string_view next_value(std::string_view owner) {
    const std::string_view word = take_word(words_);
    if (!word.empty()) return word;
    if (rest_.empty()) throw ReadError("the file is cut short in a {}", owner);
    throw ReadError("a {} has too few numbers", owner);
  }

  /// The uv comes last, after any normal and colour.
  void read_vertex() {
    std::array<double, 3> xyz{};
    for (double& coordinate : xyz) coordinate = coordinate_from(next_value("vertex"));
    const double weight = is_homogeneous_ ? coordinate_from(next_value("vertex")) : 1;
    if (weight == 0) throw ReadError("a vertex has a weight of 0");
    for (const double coordinate : xyz) positions_.Add(coordinate / weight);
    Uv uv = {no_uv[0], no_uv[0]};
    for (auto word = take_word(words_); !word.empty(); word = take_word(words_)) {
      const std::optional<double> number = parse_any_number(word);
      if (!number) throw ReadError("{} is not a number", excerpt(word));
      uv = {uv[1], *number};
    }
    if (has_uvs_) uvs_.Add(uv.begin(), uv.end());
  }

  void read_face(std::uint32_t vertices) {
    const std::uint32_t size = index_from(take_word(words_), "a count of corners");
    if (size == 0) throw ReadError("a face has no corners");
    corners_.clear();
    while (corners_.size() < size) {
      corners_.push_back(index_from(next_value("face"), "a vertex number"));
      if (corners_.back() < vertices) continue;
      throw ReadError("a face uses vertex {}, but there are only {}", corners_.back(), vertices);
    }
    primitives_.add_polygon(corners_);
  }

  std::string_view rest_;
  std::size_t size_;
  /// What is left of the current line.
  std::string_view words_;
  std::size_t line_ = 0;

  bool has_uvs_ = false;
  bool is_homogeneous_ = false;
  google::protobuf::RepeatedField<double> positions_;
  google::protobuf::RepeatedField<double> uvs_;
  std::vector<std::uint32_t> corners_;
  Primitives primitives_;
  ModelBuilder& model_;
};

}  // namespace

void read_off(std::string_view bytes, ModelBuilder& model) {
  OffReader(as_text(bytes), model).read();
}

}  // namespace hitscan::formats
