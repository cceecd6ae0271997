#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "client/formats/model.h"

namespace hitscan::formats {

/// What one part of a file draws, as a mesh for each topology. The points too have indices here,
/// and a mesh without any is not there.
struct Primitives {
  v1::Mesh faces;
  v1::Mesh lines;
  v1::Mesh points;

  [[nodiscard]] std::array<v1::Mesh*, 3> all() { return {&faces, &lines, &points}; }
};

/// One of the meshes of a part.
struct Piece {
  /// What its name has after the part's: nothing for the first, and then #lines or #points.
  std::string suffix;
  std::string mesh_id;
};

/// Gathers what a reader finds, and gives it the ids that `read_model` promises.
class ModelBuilder {
 public:
  explicit ModelBuilder(std::string_view name);

  /// Returns the mesh's id. Throws `ReadError` if a position or an index cannot be.
  std::string add_mesh(std::string_view part_name, v1::Mesh mesh);

  std::vector<Piece> add_meshes(const std::string& part_name, Primitives primitives);

  v1::Object& add_object(std::string_view part_name, const std::string& mesh_id);

  /// A mesh, and the one object that places it.
  void add_part(std::string_view part_name, v1::Mesh mesh);

  void leave_out(const std::string& kind, std::size_t count = 1);

  /// Throws `ReadError` if there is nothing to find.
  [[nodiscard]] Model finish() &&;

 private:
  /// Each id given out, and the last number tried for a repeat of it.
  using TakenIds = std::unordered_map<std::string, std::size_t>;

  std::string new_id(std::string_view part_name, TakenIds& taken) const;

  Model model_;
  TakenIds mesh_ids_;
  TakenIds object_ids_;
};

}  // namespace hitscan::formats
