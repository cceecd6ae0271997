#include "client/lib/parts.h"

#include <algorithm>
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

std::size_t bytes_of(const v1::Object& object) { return framing_bytes + object.ByteSizeLong(); }

std::size_t bytes_of(const v1::SceneEdit& edit) {
  std::size_t bytes = 0;
  for (const v1::Mesh& mesh : edit.put_meshes()) {
    bytes += framing_bytes + mesh.id().size() + bytes_of(mesh.positions()) +
             bytes_of(mesh.indices()) + bytes_of(mesh.face_sizes());
  }
  for (const v1::Object& object : edit.put_objects()) bytes += bytes_of(object);
  return bytes;
}

std::size_t bytes_of(const v1::SegmentSet& set) {
  return bytes_of(set.coords()) + bytes_of(set.polyline_sizes());
}

void require_distinct_meshes(const v1::SceneEdit& edit) {
  std::unordered_set<std::string_view> ids;
  for (const v1::Mesh& mesh : edit.put_meshes()) {
    if (!ids.insert(mesh.id()).second) {
      throw RpcError(grpc::INVALID_ARGUMENT, "edit.put_meshes[" + std::to_string(ids.size()) +
                                                 "].id \"" + mesh.id() + "\" is put twice");
    }
  }
}

void pack(const v1::Mesh& mesh, Packer<v1::UploadSceneRequest>& packer) {
  const auto piece_in = [&](v1::UploadSceneRequest& part) {
    auto& meshes = *part.mutable_edit()->mutable_put_meshes();
    if (meshes.empty() || meshes.rbegin()->id() != mesh.id()) meshes.Add()->set_id(mesh.id());
    return &*meshes.rbegin();
  };
  piece_in(packer.room_for(framing_bytes + mesh.id().size()));
  packer.spread(mesh.positions(), [&](auto& part) { return piece_in(part)->mutable_positions(); });
  packer.spread(mesh.indices(), [&](auto& part) { return piece_in(part)->mutable_indices(); });
  packer.spread(mesh.face_sizes(),
                [&](auto& part) { return piece_in(part)->mutable_face_sizes(); });
}

template <class SetIn>
void pack(const v1::SegmentSet& set, Packer<v1::StreamIntersectionsRequest>& packer, SetIn set_in) {
  packer.spread(set.coords(), [&](auto& part) { return set_in(part)->mutable_coords(); });
  packer.spread(set.polyline_sizes(),
                [&](auto& part) { return set_in(part)->mutable_polyline_sizes(); });
}

}  // namespace

void split(const v1::UploadSceneRequest& request, std::size_t part_bytes,
           const SendPart<v1::UploadSceneRequest>& send) {
  const v1::SceneEdit& edit = request.edit();
  require_distinct_meshes(edit);
  Packer packer(bytes_of(edit), part_bytes, send);

  v1::UploadSceneRequest& first = packer.room_for(0);
  first.set_scene(request.scene());
  if (request.has_expected_revision()) first.set_expected_revision(request.expected_revision());
  first.mutable_edit()->set_clear(edit.clear());
  *first.mutable_edit()->mutable_delete_objects() = edit.delete_objects();
  *first.mutable_edit()->mutable_delete_meshes() = edit.delete_meshes();

  for (const v1::Mesh& mesh : edit.put_meshes()) pack(mesh, packer);
  for (const v1::Object& object : edit.put_objects()) {
    *packer.room_for(bytes_of(object)).mutable_edit()->add_put_objects() = object;
  }
  packer.finish();
}

void split(const v1::IntersectSegmentsRequest& request, std::size_t part_bytes,
           const SendPart<v1::StreamIntersectionsRequest>& send) {
  Packer packer(bytes_of(request.a()) + bytes_of(request.b()), part_bytes, send);

  v1::IntersectSegmentsRequest& first = *packer.room_for(0).mutable_part();
  first.set_pairwise(request.pairwise());
  if (request.has_a()) first.mutable_a()->set_extent(request.a().extent());
  if (request.has_b()) first.mutable_b()->set_extent(request.b().extent());

  pack(request.a(), packer, [](auto& part) { return part.mutable_part()->mutable_a(); });
  pack(request.b(), packer, [](auto& part) { return part.mutable_part()->mutable_b(); });
  packer.finish();
}

}  // namespace hitscan::client
