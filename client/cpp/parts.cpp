#include "client/cpp/parts.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <sstream>
#include <string>
#include <string_view>
#include <unordered_set>

#include "hitscan/rpc_error.h"

namespace hitscan::client {
namespace {

using google::protobuf::RepeatedField;

/// Fills one part after another, and sends each when the next thing needs room.
template <class Part>
class Packer {
 public:
  Packer(std::size_t total_bytes, std::size_t part_bytes, const SendPart<Part>& send)
      : total_bytes_(total_bytes), part_bytes_(part_bytes), send_(send) {}

  /// The part in which to put something of this size.
  Part& room_for(std::size_t bytes) {
    if (used_bytes_ >= part_bytes_) {
      sent_bytes_ += used_bytes_;
      used_bytes_ = 0;
      send(static_cast<double>(sent_bytes_) / static_cast<double>(total_bytes_));
    }
    used_bytes_ += bytes;
    return part_;
  }

  /// Appends `values` to the array that `array_in` finds in a part, over as many parts as it takes.
  template <class Value, class ArrayIn>
  void spread(const RepeatedField<Value>& values, ArrayIn array_in) {
    for (auto next = values.begin(); next != values.end() && wanted_;) {
      Part& part = room_for(0);
      const std::size_t fit = (part_bytes_ - used_bytes_ + sizeof(Value) - 1) / sizeof(Value);
      const std::size_t count = std::min<std::size_t>(fit, values.end() - next);
      const auto end = next + static_cast<std::ptrdiff_t>(count);
      array_in(part)->Add(next, end);
      used_bytes_ += count * sizeof(Value);
      next = end;
    }
  }

  void finish() { send(1); }

 private:
  void send(double fraction) {
    wanted_ = wanted_ && send_(part_, fraction);
    part_.Clear();
  }

  std::size_t total_bytes_;
  std::size_t part_bytes_;
  const SendPart<Part>& send_;
  Part part_;
  std::size_t used_bytes_ = 0;
  std::size_t sent_bytes_ = 0;
  bool wanted_ = true;
};

/// Allowed for the tags and lengths around a nested message.
constexpr std::size_t framing_bytes = 16;

template <class Value>
std::size_t bytes_of(const RepeatedField<Value>& values) {
  return values.size() * sizeof(Value);
}

constexpr int matrix_size = 16;

/// For a message that is never cut.
std::size_t bytes_of_whole(const google::protobuf::Message& message) {
  return framing_bytes + message.ByteSizeLong();
}

std::size_t bytes_to_place(const std::string& id) {
  return framing_bytes + id.size() + matrix_size * sizeof(double);
}

std::size_t bytes_of(const v1::SceneEdit& edit) {
  std::size_t bytes = 0;
  for (const v1::Mesh& mesh : edit.put_meshes()) {
    bytes += framing_bytes + mesh.id().size() + bytes_of(mesh.positions()) +
             bytes_of(mesh.indices()) + bytes_of(mesh.face_sizes()) + bytes_of(mesh.uvs()) +
             bytes_of(mesh.double_sided_faces());
  }
  for (const v1::MeshPositions& mesh : edit.set_positions())
    bytes += framing_bytes + mesh.mesh_id().size() + bytes_of(mesh.positions());
  for (const v1::Object& object : edit.put_objects()) bytes += bytes_of_whole(object);
  for (const std::string& id : edit.set_transforms().ids()) bytes += bytes_to_place(id);
  for (const v1::ObjectChange& change : edit.change_objects()) bytes += bytes_of_whole(change);
  return bytes;
}

std::size_t bytes_of(const v1::SegmentSet& set) {
  return bytes_of(set.coords()) + bytes_of(set.polyline_sizes());
}

/// In different parts, the server would join the two.
template <class Meshes, class IdOf>
void require_distinct(const Meshes& meshes, IdOf id_of, const std::string& list,
                      const std::string& member) {
  std::unordered_set<std::string_view> ids;
  for (const auto& mesh : meshes) {
    const std::string& id = std::invoke(id_of, mesh);
    if (ids.insert(id).second) continue;
    throw RpcError(grpc::INVALID_ARGUMENT,
                   (std::ostringstream() << list << '[' << ids.size() << "]." << member << " \""
                                         << id << "\" is put twice")
                       .str());
  }
}

void require_a_matrix_each(const v1::ObjectTransforms& placed) {
  const std::int64_t needed = std::int64_t{matrix_size} * placed.ids_size();
  if (placed.transforms_size() == needed) return;
  throw RpcError(grpc::INVALID_ARGUMENT,
                 "edit.set_transforms.transforms has " + std::to_string(placed.transforms_size()) +
                     " numbers, but needs 16 for each id: " + std::to_string(needed));
}

void pack(const v1::Mesh& mesh, Packer<v1::UploadSceneRequest>& packer) {
  const auto piece_in = [&](v1::UploadSceneRequest& part) {
    auto& meshes = *part.mutable_edit()->mutable_put_meshes();
    if (meshes.empty() || meshes.rbegin()->id() != mesh.id()) meshes.Add()->set_id(mesh.id());
    return &*meshes.rbegin();
  };
  v1::Mesh& first = *piece_in(packer.room_for(framing_bytes + mesh.id().size()));
  first.set_topology(mesh.topology());
  first.set_reversed_winding(mesh.reversed_winding());
  packer.spread(mesh.positions(), [&](auto& part) { return piece_in(part)->mutable_positions(); });
  packer.spread(mesh.indices(), [&](auto& part) { return piece_in(part)->mutable_indices(); });
  packer.spread(mesh.face_sizes(),
                [&](auto& part) { return piece_in(part)->mutable_face_sizes(); });
  packer.spread(mesh.uvs(), [&](auto& part) { return piece_in(part)->mutable_uvs(); });
  packer.spread(mesh.double_sided_faces(),
                [&](auto& part) { return piece_in(part)->mutable_double_sided_faces(); });
}

void pack(const v1::MeshPositions& mesh, Packer<v1::UploadSceneRequest>& packer) {
  const auto positions_in = [&](v1::UploadSceneRequest& part) {
    auto& meshes = *part.mutable_edit()->mutable_set_positions();
    if (meshes.empty() || meshes.rbegin()->mesh_id() != mesh.mesh_id())
      meshes.Add()->set_mesh_id(mesh.mesh_id());
    return meshes.rbegin()->mutable_positions();
  };
  positions_in(packer.room_for(framing_bytes + mesh.mesh_id().size()));
  packer.spread(mesh.positions(), positions_in);
}

/// Each id stays in one part with its matrix.
void pack(const v1::ObjectTransforms& placed, Packer<v1::UploadSceneRequest>& packer) {
  auto matrix = placed.transforms().begin();
  for (const std::string& id : placed.ids()) {
    auto& piece = *packer.room_for(bytes_to_place(id)).mutable_edit()->mutable_set_transforms();
    piece.add_ids(id);
    piece.mutable_transforms()->Add(matrix, matrix + matrix_size);
    matrix += matrix_size;
  }
}

template <class Part, class SetIn>
void pack(const v1::SegmentSet& set, Packer<Part>& packer, SetIn set_in) {
  packer.spread(set.coords(), [&](auto& part) { return set_in(part)->mutable_coords(); });
  packer.spread(set.polyline_sizes(),
                [&](auto& part) { return set_in(part)->mutable_polyline_sizes(); });
}

}  // namespace

void split(const v1::UploadSceneRequest& request, std::size_t part_bytes,
           const SendPart<v1::UploadSceneRequest>& send) {
  const v1::SceneEdit& edit = request.edit();
  require_distinct(edit.put_meshes(), &v1::Mesh::id, "edit.put_meshes", "id");
  require_distinct(edit.set_positions(), &v1::MeshPositions::mesh_id, "edit.set_positions",
                   "mesh_id");
  require_a_matrix_each(edit.set_transforms());
  Packer packer(bytes_of(edit), part_bytes, send);

  v1::UploadSceneRequest& first = packer.room_for(0);
  first.set_scene(request.scene());
  if (request.has_expected_revision()) first.set_expected_revision(request.expected_revision());
  first.mutable_edit()->set_clear(edit.clear());
  *first.mutable_edit()->mutable_delete_objects() = edit.delete_objects();
  *first.mutable_edit()->mutable_delete_meshes() = edit.delete_meshes();
  *first.mutable_edit()->mutable_delete_groups() = edit.delete_groups();
  first.mutable_edit()->set_delete_orphaned_meshes(edit.delete_orphaned_meshes());
  if (edit.has_options()) *first.mutable_edit()->mutable_options() = edit.options();

  for (const v1::Mesh& mesh : edit.put_meshes()) pack(mesh, packer);
  for (const v1::MeshPositions& mesh : edit.set_positions()) pack(mesh, packer);
  for (const v1::Object& object : edit.put_objects()) {
    *packer.room_for(bytes_of_whole(object)).mutable_edit()->add_put_objects() = object;
  }
  pack(edit.set_transforms(), packer);
  for (const v1::ObjectChange& change : edit.change_objects()) {
    *packer.room_for(bytes_of_whole(change)).mutable_edit()->add_change_objects() = change;
  }
  packer.finish();
}

void split(const v1::IntersectSegmentsRequest& request, std::size_t part_bytes,
           const SendPart<v1::StreamIntersectionsRequest>& send) {
  Packer packer(bytes_of(request.a()) + bytes_of(request.b()), part_bytes, send);

  v1::IntersectSegmentsRequest& first = *packer.room_for(0).mutable_part();
  first.set_pairwise(request.pairwise());
  first.set_tolerance(request.tolerance());
  *first.mutable_contacts() = request.contacts();
  first.set_interior_joins(request.interior_joins());
  first.set_loose_ends(request.loose_ends());
  *first.mutable_columns() = request.columns();
  if (request.has_a()) first.mutable_a()->set_extent(request.a().extent());
  if (request.has_b()) first.mutable_b()->set_extent(request.b().extent());

  pack(request.a(), packer, [](auto& part) { return part.mutable_part()->mutable_a(); });
  pack(request.b(), packer, [](auto& part) { return part.mutable_part()->mutable_b(); });
  packer.finish();
}

void split(const v1::SplitSegmentsRequest& request, std::size_t part_bytes,
           const SendPart<v1::StreamPiecesRequest>& send) {
  Packer packer(bytes_of(request.lines()) + bytes_of(request.heights()), part_bytes, send);

  v1::SplitSegmentsRequest& first = *packer.room_for(0).mutable_part();
  first.set_grid_size(request.grid_size());
  first.set_max_gap(request.max_gap());
  if (request.has_height_tolerance()) first.set_height_tolerance(request.height_tolerance());
  first.mutable_lines()->set_extent(request.lines().extent());

  pack(request.lines(), packer, [](auto& part) { return part.mutable_part()->mutable_lines(); });
  packer.spread(request.heights(),
                [](auto& part) { return part.mutable_part()->mutable_heights(); });
  packer.finish();
}

}  // namespace hitscan::client
