#include "core/scene/partial_edit.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <string_view>
#include <unordered_map>

#include "core/limits.h"

namespace hitscan {
namespace {

using Cause = EditError::Cause;

class Expander {
 public:
  Expander(const Scene& scene, Edit edit, const PartialEdit& partial,
           const CancellationCheck& check_cancelled)
      : scene_(edit.clear ? Scene() : scene),
        edit_(std::move(edit)),
        partial_(partial),
        check_cancelled_(check_cancelled) {}

  Edit expand() && {
    delete_groups();
    for (std::size_t i = 0; i < edit_.put_objects.size(); ++i) {
      const Object& object = edit_.put_objects[i];
      places_[object.id] = i;
      for (const std::string& group : object.groups) put_in_group_[group].push_back(i);
    }
    reserve_copies();
    set_positions();
    set_transforms();
    for (std::size_t i = 0; i < partial_.change_objects.size(); ++i) change_objects(i);
    if (partial_.delete_orphaned_meshes) delete_orphaned_meshes();
    return std::move(edit_);
  }

 private:
  template <class Visit>
  void for_each_member(const std::string& group, const Visit& visit) const {
    check_cancelled_();
    if (const auto* members = scene_.groups().find(group)) {
      members->for_each([&](const std::string& id, std::monostate) { visit(id); });
    }
  }

  void delete_groups() {
    deleted_.insert(edit_.delete_objects.begin(), edit_.delete_objects.end());
    for (const std::string& group : partial_.delete_groups) {
      for_each_member(group, [&](const std::string& id) {
        if (deleted_.insert(id).second) edit_.delete_objects.push_back(id);
      });
    }
  }

  /// An `Object` is large, and slow to move as the list grows.
  void reserve_copies() {
    const std::size_t most = scene_.objects().size();
    std::size_t count = partial_.set_transforms.size();
    std::size_t bytes = 0;
    for (const ObjectChange& change : partial_.change_objects) {
      std::size_t chosen = change.ids.size();
      for (const std::string& group : change.groups) {
        if (const auto* members = scene_.groups().find(group)) chosen += members->size();
      }
      count += chosen;
      bytes += 2 * label_bytes_of(change) * std::min(chosen, most + edit_.put_objects.size());
    }
    for (const auto& [id, positions] : partial_.set_positions) {
      if (const auto* objects = scene_.placements().find(id)) count += objects->size();
      if (const MeshPtr* mesh = scene_.meshes().find(id)) {
        const MeshArrays& arrays = (*mesh)->arrays();
        bytes += arrays.bytes() + Mesh::most_primitive_bytes * arrays.primitive_count();
      }
    }
    count = std::min(count, most);
    partial_.before_copying(bytes + 2 * Scene::entry_bytes * count);
    edit_.put_objects.reserve(edit_.put_objects.size() + count);
    places_.reserve(edit_.put_objects.size() + count);
  }

  static std::size_t label_bytes_of(const ObjectChange& change) {
    constexpr std::size_t entry_bytes = 128;
    std::size_t bytes = 0;
    for (const auto& [key, value] : change.set_metadata)
      bytes += entry_bytes + key.size() + value.size();
    for (const std::string& group : change.add_groups) bytes += entry_bytes + group.size();
    return bytes;
  }

  void set_positions() {
    if (partial_.set_positions.empty()) return;
    absl::flat_hash_map<std::string, std::size_t> put;
    for (const NamedMesh& named : edit_.put_meshes) put.emplace(named.id, put.size());
    const absl::flat_hash_set<std::string_view> deleted(edit_.delete_meshes.begin(),
                                                        edit_.delete_meshes.end());
    std::vector<std::size_t> places;
    for (const auto& [id, positions] : partial_.set_positions) {
      const auto [found, is_new] = put.try_emplace(id, put.size());
      if (is_new) {
        const MeshPtr* mesh = deleted.contains(id) ? nullptr : scene_.meshes().find(id);
        if (mesh == nullptr) throw EditError(Cause::missing_deformed_mesh, places.size(), "", id);
        edit_.put_meshes.push_back({id, *mesh});
      }
      if (edit_.put_meshes[found->second].mesh->arrays().positions.size() != positions.size()) {
        throw EditError(Cause::wrong_position_count, places.size(), "", id);
      }
      places.push_back(found->second);
    }
    tbb::parallel_for(std::size_t{0}, places.size(), [&](std::size_t i) {
      MeshPtr& mesh = edit_.put_meshes[places[i]].mesh;
      mesh = std::make_shared<const Mesh>(*mesh, partial_.set_positions[i].positions,
                                          check_cancelled_);
    });
  }

  /// The object's place among the puts, to which it is added if need be.
  std::size_t place_of(const std::string& id, Cause if_missing, std::size_t index) {
    const auto [found, is_new] = places_.try_emplace(id, edit_.put_objects.size());
    if (!is_new) return found->second;
    const auto* object = deleted_.contains(id) ? nullptr : scene_.objects().find(id);
    if (object == nullptr) throw EditError(if_missing, index, id);
    if (++copies_ % 1024 == 0) check_cancelled_();
    edit_.put_objects.push_back((*object)->object());
    return found->second;
  }

  void set_transforms() {
    for (std::size_t i = 0; i < partial_.set_transforms.size(); ++i) {
      const auto& [id, transform] = partial_.set_transforms[i];
      const std::size_t place = place_of(id, Cause::missing_transformed_object, i);
      edit_.put_objects[place].world_from_local = transform;
    }
  }

  void change_objects(std::size_t index) {
    const ObjectChange& change = partial_.change_objects[index];
    std::vector<std::size_t> chosen;
    const auto choose = [&](const std::string& id) {
      chosen.push_back(place_of(id, Cause::missing_changed_object, index));
    };
    std::ranges::for_each(change.ids, choose);
    for (const std::string& group : change.groups) {
      const std::size_t first = chosen.size();
      const std::vector<std::size_t>& put = put_in_group_[group];
      chosen.insert(chosen.end(), put.begin(), put.end());
      for_each_member(group, [&](const std::string& id) {
        if (!deleted_.contains(id)) choose(id);
      });
      // A put or an earlier change may have taken it out.
      const auto has_left = [&](std::size_t place) {
        return std::ranges::count(edit_.put_objects[place].groups, group) == 0;
      };
      chosen.erase(std::remove_if(chosen.begin() + static_cast<std::ptrdiff_t>(first), chosen.end(),
                                  has_left),
                   chosen.end());
    }
    std::ranges::sort(chosen);
    chosen.erase(std::ranges::unique(chosen).begin(), chosen.end());
    for (const std::size_t place : chosen) {
      Object& object = edit_.put_objects[place];
      object.layers = change.layers.value_or(object.layers);
      object.hidden = change.hidden.value_or(object.hidden);
      if (change.move_by) move(object, *change.move_by, index);
      change_metadata(object, change, index);
      change_groups(place, change, index);
    }
  }

  void change_metadata(Object& object, const ObjectChange& change, std::size_t index) const {
    if (change.remove_metadata.empty() && change.set_metadata.empty()) return;
    check_cancelled_();
    for (const std::string& key : change.remove_metadata) object.metadata.erase(key);
    for (const auto& [key, value] : change.set_metadata) object.metadata[key] = value;
    std::size_t bytes = 0;
    for (const auto& [key, value] : object.metadata) bytes += key.size() + value.size();
    if (bytes > limits::metadata_bytes) throw EditError(Cause::too_much_metadata, index, object.id);
  }

  void change_groups(std::size_t place, const ObjectChange& change, std::size_t index) {
    Object& object = edit_.put_objects[place];
    if (!change.remove_groups.empty()) check_cancelled_();
    for (const std::string& group : change.remove_groups) std::erase(object.groups, group);
    for (const std::string& group : change.add_groups) {
      if (std::ranges::count(object.groups, group) > 0) continue;
      if (object.groups.size() == limits::groups)
        throw EditError(Cause::too_many_groups, index, object.id);
      object.groups.push_back(group);
      put_in_group_[group].push_back(place);
    }
  }

  static void move(Object& object, const Affine& by, std::size_t index) {
    auto& [linear, translation] = object.world_from_local;
    linear = by.linear * linear;
    translation = by.linear * translation + by.translation;
    if (std::ranges::max({max_norm(linear[0]), max_norm(linear[1]), max_norm(linear[2]),
                          max_norm(translation)}) > limits::coordinate) {
      throw EditError(Cause::moved_too_far, index, object.id);
    }
  }

  void delete_orphaned_meshes() {
    std::unordered_map<std::string_view, std::size_t> lost_objects;
    const auto lose = [&](const std::string& id) {
      const auto* object = scene_.objects().find(id);
      if (object == nullptr) return;
      if (const auto* mesh = std::get_if<MeshUse>(&(*object)->shape())) ++lost_objects[mesh->id];
    };
    std::ranges::for_each(deleted_, lose);
    for (const Object& object : edit_.put_objects) {
      if (!deleted_.contains(object.id)) lose(object.id);
    }
    for (const Object& object : edit_.put_objects) {
      if (const auto* mesh = std::get_if<MeshId>(&object.shape)) lost_objects.erase(mesh->id);
    }
    for (const NamedMesh& mesh : edit_.put_meshes) lost_objects.erase(mesh.id);
    for (const auto& [id, count] : lost_objects) {
      if (count == scene_.placements().find(id)->size()) edit_.delete_meshes.emplace_back(id);
    }
  }

  Scene scene_;
  Edit edit_;
  const PartialEdit& partial_;
  const CancellationCheck& check_cancelled_;

  absl::flat_hash_set<std::string> deleted_;
  /// Places in `edit_.put_objects`, which ends with `copies_` objects from the scene.
  absl::flat_hash_map<std::string, std::size_t> places_;
  std::unordered_map<std::string, std::vector<std::size_t>> put_in_group_;
  std::size_t copies_ = 0;
};

}  // namespace

Edit expand(const Scene& scene, Edit edit, const PartialEdit& partial,
            const CancellationCheck& check_cancelled) {
  if (partial.options || (edit.clear && !edit.options && scene.options() != SceneOptions())) {
    const auto [ephemeral, keep_revisions, up] = partial.options.value_or(OptionsChange());
    const SceneOptions& before = scene.options();
    edit.options = {ephemeral.value_or(before.ephemeral),
                    keep_revisions.value_or(before.keep_revisions), up.value_or(before.up)};
  }
  if (!partial.changes_contents()) return edit;
  return Expander(scene, std::move(edit), partial, check_cancelled).expand();
}

}  // namespace hitscan
