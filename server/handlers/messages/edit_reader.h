#pragma once

#include <cstddef>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/scene/partial_edit.h"
#include "handlers/messages/field.h"
#include "hitscan/v1/scene.pb.h"

namespace hitscan::api {

/// Checks the parts of an edit, and joins them. An error counts its places through the joined edit.
class EditReader {
 public:
  /// Arrays of a mesh that an earlier part began join onto it, and an object replaces one that an
  /// earlier part put.
  void add(const v1::SceneEdit& part);

  /// About how much more memory each step needs, up to the edit's place in a scene. None for an
  /// edit that only deletes, so that a full server can be emptied.
  [[nodiscard]] std::size_t bytes_to_add(const v1::SceneEdit& part) const;
  [[nodiscard]] std::size_t bytes_to_finish() const;
  /// The part of that which is not taken until the scene is edited.
  [[nodiscard]] std::size_t entry_bytes_of_puts() const;

  /// Checks each whole mesh, and builds its BLAS.
  [[nodiscard]] std::pair<Edit, PartialEdit> finish(const CancellationCheck& check_cancelled) &&;

 private:
  /// Where each id is in its list, and which part last put it.
  class IdIndex {
   public:
    /// The id's place, which for a new id is the next. Refuses one that this part has put before.
    std::size_t claim(const std::string& id, std::size_t part, const Field& list,
                      const char* member = "id");

   private:
    struct Slot {
      std::size_t index;
      std::size_t part;
    };
    std::unordered_map<std::string, Slot> places_;
  };

  void add_deletes(const v1::SceneEdit& part);
  void add_mesh(const v1::Mesh& mesh);
  void add_positions(const v1::MeshPositions& part);
  void add_changes(const v1::SceneEdit& part);
  void add_object(const v1::Object& object);

  Edit edit_;
  PartialEdit partial_;
  /// The arrays of each of `edit_.put_meshes`.
  std::vector<MeshArrays> arrays_;
  IdIndex mesh_places_;
  IdIndex object_places_;
  IdIndex position_places_;
  std::size_t array_bytes_ = 0;
  std::size_t part_count_ = 0;
};

}  // namespace hitscan::api
