#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <iterator>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "client/formats/model_readers.h"
#include "client/formats/read_error.h"
#include "client/formats/text.h"

namespace hitscan::formats {
namespace {

/// Statements about looks, or the details of a curve or surface: nothing that a ray can hit.
constexpr auto ignored_keywords = std::to_array<std::string_view>(
    {"vn",     "s",    "usemtl",   "mtllib",     "usemap",    "maplib", "mg",
     "bevel",  "lod",  "c_interp", "d_interp",   "ctech",     "stech",  "vp",
     "cstype", "deg",  "bmat",     "shadow_obj", "trace_obj", "step",   "parm",
     "trim",   "hole", "scrv",     "sp",         "end",       "con",    "curv2"});

/// Which `vt` each index of a mesh has, up to the last that has one.
using UvNumbers = std::vector<std::uint32_t>;
constexpr std::uint32_t no_uv_number = std::numeric_limits<std::uint32_t>::max();

/// One object. Until the file ends, its indices count through all its vertices.
struct ObjObject {
  std::string name;
  Primitives primitives{};
  UvNumbers face_uvs{};
  UvNumbers line_uvs{};
  /// The start and end of each run of vertices that the file lists under it.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> vertex_runs{};
  bool has_free_form = false;
};

bool has_no_elements(ObjObject& part) {
  return !part.has_free_form &&
         std::ranges::all_of(part.primitives.all(),
                             [](const v1::Mesh* mesh) { return mesh->indices().empty(); });
}

std::string_view before_comment(std::string_view line) { return line.substr(0, line.find('#')); }

bool names_objects(std::string_view text) {
  // The letter is rare, so most lines are never looked at.
  for (auto at = text.find('o'); at != std::string_view::npos; at = text.find('o', at + 1)) {
    const std::size_t before = text.substr(0, at).find_last_not_of(" \t\v\f");
    if (before != std::string_view::npos && text[before] != '\n' && text[before] != '\r') continue;
    if (std::string_view rest = text.substr(at); take_word(rest) == "o") return true;
  }
  return false;
}

/// Gives `mesh` the vertices that it uses, in the file's order, and numbers them from 0.
void take_own_vertices(v1::Mesh& mesh, const google::protobuf::RepeatedField<double>& positions) {
  for (const std::size_t vertex : renumber_vertices(mesh)) {
    const double* const xyz = positions.data() + 3 * vertex;
    mesh.mutable_positions()->Add(xyz, xyz + 3);
  }
}

class ObjReader {
 public:
  ObjReader(std::string_view text, ModelBuilder& model)
      : rest_(text), size_(text.size()), groups_are_objects_(!names_objects(text)), model_(model) {}

  void read() && {
    try {
      while (!rest_.empty()) read_statement(next_statement());
    } catch (const ReadError& error) {
      throw ReadError("line {}: {}", line_, error.what());
    }
    if (highest_vertex_ > vertex_count()) {
      throw ReadError("line {}: a {} uses vertex {}, but the file has only {}",
                      line_of_highest_vertex_, user_of_highest_vertex_, highest_vertex_,
                      vertex_count());
    }
    if (std::ranges::all_of(parts_, has_no_elements)) {
      make_vertices_points();
    } else {
      note_parts_of_unused_vertices();
    }
    share_out_vertices();
    for (ObjObject& part : parts_) {
      set_uvs(part.primitives.faces, std::exchange(part.face_uvs, {}));
      set_uvs(part.primitives.lines, std::exchange(part.line_uvs, {}));
      model_.place(part.name, model_.add_meshes(part.name, std::move(part.primitives)));
    }
  }

 private:
  std::int64_t vertex_count() const { return positions_.size() / 3; }

  void make_vertices_points() {
    for (ObjObject& part : parts_) {
      for (const auto& [start, end] : part.vertex_runs) {
        for (std::uint32_t i = start; i < end; ++i) part.primitives.points.add_indices(i);
      }
    }
  }

  /// Nothing is lost of a part that only lists vertices for others. The first is no `o` or `g`.
  void note_parts_of_unused_vertices() {
    std::vector<bool> used(vertex_count());
    for (ObjObject& part : parts_) {
      for (const v1::Mesh* const mesh : part.primitives.all()) {
        for (const std::uint32_t vertex : mesh->indices()) used[vertex] = true;
      }
    }
    const auto is_unused = [&](const auto& run) {
      const auto end = used.begin() + run.second;
      return std::find(used.begin() + run.first, end, true) == end;
    };
    for (ObjObject& part : std::span(parts_).subspan(1)) {
      if (part.vertex_runs.empty() || !has_no_elements(part)) continue;
      if (std::ranges::all_of(part.vertex_runs, is_unused)) model_.leave_out("vertex-only object");
    }
  }

  /// The only mesh of faces, or the only mesh, has every vertex, and so keeps the file's numbers.
  void share_out_vertices() {
    std::vector<v1::Mesh*> meshes;
    std::vector<v1::Mesh*> of_faces;
    for (ObjObject& part : parts_) {
      std::ranges::copy_if(part.primitives.all(), std::back_inserter(meshes),
                           [](const v1::Mesh* mesh) { return !mesh->indices().empty(); });
      if (!part.primitives.faces.indices().empty()) of_faces.push_back(&part.primitives.faces);
    }
    const std::vector<v1::Mesh*>& rivals = of_faces.empty() ? meshes : of_faces;
    v1::Mesh* const heir = rivals.size() == 1 ? rivals.front() : nullptr;
    for (v1::Mesh* const mesh : meshes) {
      if (mesh != heir) take_own_vertices(*mesh, positions_);
    }
    if (heir != nullptr) heir->mutable_positions()->Swap(&positions_);
  }

  /// A backslash at the end of a line joins the next to it, unless it ends a comment.
  std::string_view next_statement() {
    joined_.clear();
    while (true) {
      ++line_;
      model_.note_progress(rest_.size(), size_);
      const std::string_view line = trim(take_line(rest_));
      if (!line.ends_with('\\') || before_comment(line) != line) {
        return joined_.empty() ? line : joined_.append(line);
      }
      if (rest_.empty()) throw ReadError("the file is cut short after a backslash");
      joined_.append(line).back() = ' ';
    }
  }

  void read_statement(std::string_view words) {
    const std::string_view keyword = take_word(words);
    if (keyword == "v") {
      read_vertex(before_comment(words));
    } else if (keyword == "vt") {
      read_uv(before_comment(words));
    } else if (keyword == "f" || keyword == "fo") {
      read_face(before_comment(words));
    } else if (keyword == "o") {
      current_part_ = parts_.size();
      parts_.push_back({std::string(trim(words))});
    } else if (keyword == "g") {
      if (groups_are_objects_) enter_group(std::string(trim(words)));
    } else if (keyword == "l") {
      read_polyline(before_comment(words));
    } else if (keyword == "p") {
      read_points(before_comment(words));
    } else if (keyword == "curv" || keyword == "surf") {
      model_.leave_out(keyword == "curv" ? "free-form curve" : "free-form surface");
      parts_[current_part_].has_free_form = true;
    } else if (!before_comment(keyword).empty() &&
               std::ranges::find(ignored_keywords, keyword) == ignored_keywords.end()) {
      model_.leave_out("unknown statement");
    }
  }

  /// A group may be left and taken up again.
  void enter_group(const std::string& name) {
    const auto [group, is_new] = groups_.try_emplace(name, parts_.size());
    if (is_new) parts_.push_back({name});
    current_part_ = group->second;
  }

  /// A weight or a colour may follow x, y and z.
  void read_vertex(std::string_view words) {
    int count = 0;
    for (auto word = take_word(words); !word.empty(); word = take_word(words)) {
      if (++count <= 3) {
        positions_.Add(coordinate_from(word));
      } else if (!parse_listed_number(word)) {
        throw ReadError("{} is not a number", excerpt(word));
      }
    }
    if (count < 3) throw ReadError("a vertex needs 3 coordinates, but has {}", count);
    const auto end = static_cast<std::uint32_t>(vertex_count());
    auto& runs = parts_[current_part_].vertex_runs;
    if (runs.empty() || runs.back().second != end - 1) runs.emplace_back(end - 1, end);
    runs.back().second = end;
  }

  void read_face(std::string_view words) {
    v1::Mesh& mesh = parts_[current_part_].primitives.faces;
    std::uint32_t corners = 0;
    for (auto word = take_word(words); !word.empty(); word = take_word(words), ++corners) {
      add_corner(word, "face", mesh, parts_[current_part_].face_uvs);
    }
    if (corners < 3) throw ReadError("a face needs 3 corners or more, but has {}", corners);
    mesh.add_face_sizes(corners);
  }

  void read_polyline(std::string_view words) {
    ObjObject& part = parts_[current_part_];
    std::vector<std::string_view> corners;
    for (auto word = take_word(words); !word.empty(); word = take_word(words))
      corners.push_back(word);
    if (corners.size() < 2) {
      throw ReadError("a line needs 2 vertices or more, but has {}", corners.size());
    }
    for (std::size_t i = 1; i < corners.size(); ++i) {
      add_corner(corners[i - 1], "line", part.primitives.lines, part.line_uvs);
      add_corner(corners[i], "line", part.primitives.lines, part.line_uvs);
    }
  }

  void add_corner(std::string_view corner, std::string_view user, v1::Mesh& mesh, UvNumbers& uvs) {
    mesh.add_indices(vertex_of(corner, user));
    const std::size_t slash = corner.find('/');
    if (slash == std::string_view::npos) return;
    const std::string_view rest = corner.substr(slash + 1);
    const std::string_view written = rest.substr(0, rest.find('/'));
    if (written.empty()) return;
    const std::int64_t number = parse_integer(written).value_or(0);
    const std::int64_t index = number < 0 ? std::ssize(uvs_) / 2 + number : number - 1;
    uvs.resize(mesh.indices_size(), no_uv_number);
    if (std::in_range<std::uint32_t>(index)) uvs.back() = static_cast<std::uint32_t>(index);
  }

  /// v is 0 unless it is given.
  void read_uv(std::string_view words) {
    const std::string_view u = take_word(words);
    const std::string_view v = take_word(words);
    uvs_.push_back(parse_listed_number(u).value_or(no_uv[0]));
    uvs_.push_back(v.empty() ? 0 : parse_listed_number(v).value_or(no_uv[0]));
  }

  void set_uvs(v1::Mesh& mesh, const UvNumbers& numbers) {
    if (numbers.empty()) return;
    model_.set_corner_uvs(mesh, [&](std::size_t corner) {
      return corner < numbers.size() ? uv_at(uvs_, numbers[corner]) : no_uv;
    });
  }

  void read_points(std::string_view words) {
    for (auto word = take_word(words); !word.empty(); word = take_word(words)) {
      parts_[current_part_].primitives.points.add_indices(vertex_of(word, "point"));
    }
  }

  /// A corner is `v`, `v/vt`, `v//vn` or `v/vt/vn`. A `v` counts from 1, or back from -1.
  std::uint32_t vertex_of(std::string_view corner, std::string_view user) {
    const char* const begin = corner.data();
    const char* const end = begin + corner.size();
    std::int32_t number = 0;
    const auto [stop, error] = std::from_chars(begin, end, number);
    if (error != std::errc() || number == 0 || (stop != end && *stop != '/')) {
      throw ReadError("{} is not a vertex number", excerpt(corner));
    }
    if (number < -vertex_count()) {
      throw ReadError("a {} uses vertex {}, but only {} come before it", user, number,
                      vertex_count());
    }
    if (number > highest_vertex_) {
      highest_vertex_ = number;
      line_of_highest_vertex_ = line_;
      user_of_highest_vertex_ = user;
    }
    return static_cast<std::uint32_t>(number > 0 ? number - 1 : vertex_count() + number);
  }

  std::string_view rest_;
  std::size_t size_;
  std::size_t line_ = 0;
  std::string joined_;

  google::protobuf::RepeatedField<double> positions_;
  std::vector<double> uvs_;
  // A face may come before its vertices, so this is checked at the end.
  std::int32_t highest_vertex_ = 0;
  std::size_t line_of_highest_vertex_ = 0;
  std::string_view user_of_highest_vertex_;

  bool groups_are_objects_;
  std::vector<ObjObject> parts_{1};
  std::unordered_map<std::string, std::size_t> groups_{{"", 0}};
  std::size_t current_part_ = 0;
  ModelBuilder& model_;
};

}  // namespace

void read_obj(std::string_view bytes, ModelBuilder& model) {
  ObjReader(as_text(bytes), model).read();
}

}  // namespace hitscan::formats
