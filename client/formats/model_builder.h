#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <glm/mat4x4.hpp>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "client/formats/labels.h"
#include "client/formats/model.h"

namespace hitscan::formats {

/// What one part of a file draws, as a mesh for each topology. The points too have indices here,
/// and a mesh without any is not there.
struct Primitives {
  v1::Mesh faces;
  v1::Mesh lines;
  v1::Mesh points;

  [[nodiscard]] std::array<v1::Mesh*, 3> all() { return {&faces, &lines, &points}; }

  /// A face, or with two corners a line, or with one a point.
  void add_polygon(std::span<const std::uint32_t> corners);

  /// Gives the vertices to each mesh. If none has indices, they are points.
  void share(google::protobuf::RepeatedField<double> positions,
             google::protobuf::RepeatedField<double> uvs = {});
};

using Uv = std::array<double, 2>;

/// Stands for a uv that a file lacks or garbles.
inline constexpr Uv no_uv = {std::numeric_limits<double>::quiet_NaN(), 0};

/// Pair number `index` of `uvs`, or `no_uv`.
[[nodiscard]] inline Uv uv_at(std::span<const double> uvs, std::size_t index) {
  return index < uvs.size() / 2 ? Uv{uvs[2 * index], uvs[2 * index + 1]} : no_uv;
}

/// Numbers the vertices that `mesh` uses from 0, in their order, and returns their old numbers.
[[nodiscard]] std::vector<std::uint32_t> renumber_vertices(v1::Mesh& mesh);

/// One of the meshes of a part.
struct PartMesh {
  /// What its name has after the part's: nothing for the first, and then #lines or #points.
  std::string suffix;
  std::string mesh_id;
};

/// Gathers what a reader finds, and gives it the ids that `read_model` promises.
class ModelBuilder {
 public:
  explicit ModelBuilder(std::string_view name, OnProgress on_progress = {});

  /// Returns the mesh's id. Throws `ReadError` if a position or an index cannot be.
  std::string add_mesh(std::string_view part_name, v1::Mesh mesh);

  std::vector<PartMesh> add_meshes(const std::string& part_name, Primitives primitives);

  /// Adds a node that has others below it to their ancestry, as a group.
  void enter_assembly(std::string_view name, Ancestry& ancestry);

  /// An object for each piece. A transform that flattens the mesh is baked into a copy of it,
  /// since the server hits nothing whose transform is singular.
  void place(const std::string& part_name, const std::vector<PartMesh>& pieces,
             const glm::dmat4& world_from_local = glm::dmat4(1), const Ancestry& ancestry = {},
             const Metadata& metadata = {});

  /// Gives a mesh that has its positions the uv of each of its indices. A vertex keeps its number
  /// and its first uv, and has a copy at the end for each other. If one is not usable, all are
  /// left out.
  void set_corner_uvs(v1::Mesh& mesh, const std::function<Uv(std::size_t corner)>& uv_of);

  /// A mesh, and the one object that places it.
  void add_part(std::string_view part_name, v1::Mesh mesh);

  /// 0, 1 or 2 for x, y or z.
  void set_up_axis(std::size_t axis, double sign = 1) {
    if (axis < 3 && (axis != 1 || sign < 0)) model_.up[axis] = sign;
  }

  void leave_out(const std::string& kind, std::size_t count = 1);

  /// Cheap enough to call for every line.
  void note_progress(std::size_t bytes_left, std::size_t bytes) {
    if (bytes - bytes_left >= next_report_) report_progress(bytes - bytes_left, bytes);
  }

  /// Throws `ReadError` if there is nothing to find.
  [[nodiscard]] Model finish() &&;

 private:
  /// Each id given out, and the last number tried for a repeat of it.
  using TakenIds = std::unordered_map<std::string, std::size_t>;

  v1::Object& add_object(std::string_view part_name, const std::string& mesh_id);
  void label(v1::Object& object, const Ancestry& ancestry, const Metadata& metadata);
  const std::string& flattened(const std::string& mesh_id, const glm::dmat3& linear);
  void drop_unusable_uvs(v1::Mesh& mesh);
  void report_progress(std::size_t bytes_done, std::size_t bytes);
  std::string new_id(std::string_view part_name, TakenIds& taken) const;

  Model model_;
  OnProgress on_progress_;
  std::size_t next_report_ = 0;
  TakenIds mesh_ids_;
  TakenIds object_ids_;
  TakenIds group_names_;
  std::unordered_map<std::string, int> mesh_numbers_;
  std::map<std::pair<std::string, std::array<double, 9>>, std::string> flattened_ids_;
  /// What the objects' labels and the flattened meshes may yet take. A small file can repeat either
  /// millions of times.
  std::size_t label_bytes_left_ = std::size_t{256} << 20;
  std::size_t copy_bytes_left_ = std::size_t{256} << 20;
};

}  // namespace hitscan::formats
