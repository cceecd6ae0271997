#include <algorithm>
#include <ranges>
#include <utility>

#include "handlers/handlers.h"
#include "handlers/limits.h"
#include "handlers/messages/edit_reader.h"
#include "handlers/messages/geometry.h"
#include "handlers/messages/hits.h"
#include "handlers/messages/objects.h"

namespace hitscan::api {
namespace {

void write(const std::string& name, const SceneSummary& scene, v1::SceneInfo& info) {
  info.set_name(name);
  info.set_revision(scene.revision);
  info.set_object_count(scene.objects);
  info.set_mesh_count(scene.meshes);
  info.set_triangle_count(scene.triangles);
  info.set_placed_triangle_count(scene.placed_triangles);
  info.set_line_count(scene.lines);
  info.set_point_count(scene.points);
  info.set_group_count(scene.groups);
  if (!scene.bounds.is_empty()) api::write(scene.bounds, *info.mutable_bounds());
  if (scene.options != SceneOptions()) api::write(scene.options, *info.mutable_options());
}

template <class Request>
std::size_t page_size_of(const Request& request) {
  if (request.page_size() == 0) return limits::default_page_size;
  return std::min<std::size_t>(request.page_size(), limits::page_size);
}

/// Adds the requested page of `entries` to a response. `add` returns the message that it made.
/// A token is the key of the last entry before its page.
template <class Value, class Request, class Response, class Add>
void write_page(const PersistentMap<Value>& entries, const Request& request, Response& response,
                const Add& add) {
  // Leaves room for the entry that passes it, however its metadata is divided, and for the token.
  constexpr std::size_t byte_budget = limits::part_bytes - 24 * limits::metadata_bytes;

  std::size_t room = page_size_of(request);
  std::size_t bytes = 0;
  const std::string* last_key = nullptr;
  entries.visit_after(request.page_token(), [&](const std::string& key, const Value& value) {
    if (room-- == 0 || bytes > byte_budget) {
      response.set_next_page_token(*last_key);
      return false;
    }
    constexpr std::size_t framing_and_bounds = 64;
    bytes += add(key, value).ByteSizeLong() + framing_and_bounds;
    last_key = &key;
    return true;
  });
}

/// The ids of a set's objects that may be on the requested page, with at least one more if there
/// is.
PersistentMap<std::monostate> ids_for_page(const Call& call, const Scene& scene,
                                           const v1::ListObjectsRequest& request) {
  PersistentMap<std::monostate> ids;
  const ObjectSet set = read(request.objects(), "objects");
  for (const std::string& id : set.ids) {
    if (id > request.page_token() && scene.objects().find(id) != nullptr) ids[id] = {};
  }
  for (const std::string& group : set.groups) {
    call.cancellation()();
    const auto* members = scene.groups().find(group);
    if (members == nullptr) continue;
    std::size_t room = page_size_of(request);
    members->visit_after(request.page_token(), [&](const std::string& id, std::monostate) {
      ids[id] = {};
      return room-- > 0;
    });
  }
  return ids;
}

/// Empty for an object without area, or with a singular transform.
Box bounds_of(const Instance& instance) {
  if (instance.can_be_found()) {
    const auto [bounds, tight_bounds, margin] = instance.extent();
    return {glm::max(bounds.min, tight_bounds.min), glm::min(bounds.max, tight_bounds.max)};
  }
  Object object = instance.object();
  if (!std::exchange(object.hidden, false)) return {};
  const auto* use = std::get_if<MeshUse>(&instance.shape());
  return bounds_of(Instance(object, use != nullptr ? use->mesh : nullptr, {}));
}

void add_part(Call& call, EditReader& reader, const v1::SceneEdit& part) {
  call.claim(reader.bytes_to_add(part));
  reader.add(part);
}

Revision apply(Call& call, const std::string& name, EditReader reader,
               std::optional<Revision> expected) {
  const std::size_t for_puts = reader.entry_bytes_of_puts();
  call.claim(reader.bytes_to_finish());
  auto [edit, partial] = std::move(reader).finish(call.cancellation());
  partial.before_copying = [&](std::size_t bytes) { call.claim(for_puts + bytes); };
  return call.catalog().update(name, edit, expected, call.cancellation(), partial);
}

}  // namespace

void update_scene(Call& call, const v1::UpdateSceneRequest& request,
                  v1::UpdateSceneResponse& response) {
  const std::string name = read_scene_name(request.scene());
  EditReader reader;
  add_part(call, reader, request.edit());
  response.set_revision(apply(call, name, std::move(reader), read_expected_revision(request)));
}

void upload_scene(Call& call) {
  v1::UploadSceneRequest part;
  call.read_first(part);
  const std::string name = read_scene_name(part.scene());
  const std::optional<Revision> expected = read_expected_revision(part);
  EditReader reader;
  add_part(call, reader, part.edit());
  while (call.read_next(part)) {
    if (!part.scene().empty() && part.scene() != name) {
      Field("scene").refuse("belongs in the first part of an upload alone");
    }
    if (part.has_expected_revision()) {
      Field("expected_revision").refuse("belongs in the first part of an upload alone");
    }
    add_part(call, reader, part.edit());
  }
  v1::UploadSceneResponse response;
  response.set_revision(apply(call, name, std::move(reader), expected));
  call.write(response, /*is_last=*/true);
}

void get_scene(Call& call, const v1::GetSceneRequest& request, v1::GetSceneResponse& response) {
  const SnapshotPtr snapshot = find_scene(call, request);
  write(read_scene_name(request.scene()), summary_of(snapshot->revision, snapshot->scene),
        *response.mutable_scene());
  for (const std::string& id : snapshot->left_out | std::views::take(limits::default_page_size)) {
    response.add_left_out_object_ids(id);
  }
}

void list_scenes(Call& call, const v1::ListScenesRequest& request,
                 v1::ListScenesResponse& response) {
  // One more tells whether there is another page.
  const ScenePage page =
      call.catalog().list(request.page_token(), page_size_of(request) + 1, call.cancellation());
  write_page(page.scenes, request, response,
             [&](const std::string& name, const SceneSummary& summary) -> auto& {
               v1::SceneInfo& info = *response.add_scenes();
               write(name, summary, info);
               return info;
             });
}

void list_objects(Call& call, const v1::ListObjectsRequest& request,
                  v1::ListObjectsResponse& response) {
  const SnapshotPtr snapshot = find_scene(call, request);
  response.set_revision(snapshot->revision);
  const Scene& scene = snapshot->scene;
  const auto add = [&](const std::string& id, const auto& /*value*/) -> auto& {
    v1::Object& message = *response.add_objects();
    const Instance& instance = **scene.objects().find(id);
    api::write(instance.object(), message);
    if (request.want_bounds()) {
      v1::Box& box = *response.add_bounds();
      if (const Box bounds = bounds_of(instance); !bounds.is_empty()) api::write(bounds, box);
    }
    return message;
  };
  if (request.has_objects()) {
    if (!request.group().empty())
      Field("group").refuse("and objects are both set; name the group in objects");
    write_page(ids_for_page(call, scene, request), request, response, add);
  } else if (request.group().empty()) {
    write_page(scene.objects(), request, response, add);
  } else if (const auto* members = scene.groups().find(read_id(request.group(), "group"))) {
    write_page(*members, request, response, add);
  }
}

void list_groups(Call& call, const v1::ListGroupsRequest& request,
                 v1::ListGroupsResponse& response) {
  const SnapshotPtr snapshot = find_scene(call, request);
  response.set_revision(snapshot->revision);
  write_page(snapshot->scene.groups(), request, response,
             [&](const std::string& name, const auto& members) -> auto& {
               v1::GroupInfo& info = *response.add_groups();
               info.set_name(name);
               info.set_object_count(members.size());
               return info;
             });
}

void delete_scene(Call& call, const v1::DeleteSceneRequest& request,
                  v1::DeleteSceneResponse& response) {
  response.set_revision(call.catalog().remove(
      read_scene_name(request.scene()), read_expected_revision(request), call.cancellation()));
}

}  // namespace hitscan::api
