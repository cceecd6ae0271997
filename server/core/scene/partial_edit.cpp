#include "core/scene/partial_edit.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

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
    std::size_t count = partial_.set_transforms.size();
    for (const ObjectChange& change : partial_.change_objects) {
      count += change.ids.size();
      for (const std::string& group : change.groups) {
        if (const auto* members = scene_.groups().find(group)) count += members->size();
      }
    }
    count = edit_.put_objects.size() + std::min(count, scene_.objects().size());
    edit_.put_objects.reserve(count);
    places_.reserve(count);
  }

  /// The object's place among the puts, to which it is added if need be.
  std::size_t place_of(const std::string& id, Cause if_missing, std::size_t index) {
    const auto [found, is_new] = places_.try_emplace(id, edit_.put_objects.size());
    if (!is_new) return found->second;
    const auto* object = deleted_.contains(id) ? nullptr : scene_.objects().find(id);
    if (object == nullptr) throw EditError(if_missing, index, id);
    constexpr std::size_t batch = 1024;
    if (++copies_ % batch == 0) {
      check_cancelled_();
      partial_.before_copying(copies_ + batch);
    }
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
      const std::vector<std::size_t>& put = put_in_group_[group];
      chosen.insert(chosen.end(), put.begin(), put.end());
      for_each_member(group, [&](const std::string& id) {
        if (!deleted_.contains(id) && !is_replaced(id)) choose(id);
      });
    }
    std::ranges::sort(chosen);
    chosen.erase(std::ranges::unique(chosen).begin(), chosen.end());
    for (const std::size_t place : chosen) {
      Object& object = edit_.put_objects[place];
      object.layers = change.layers.value_or(object.layers);
      object.hidden = change.hidden.value_or(object.hidden);
      if (change.move_by) move(object, *change.move_by, index);
    }
  }

  /// By one of the edit's own puts.
  [[nodiscard]] bool is_replaced(const std::string& id) const {
    if (edit_.put_objects.size() == copies_) return false;
    const auto found = places_.find(id);
    return found != places_.end() && found->second < edit_.put_objects.size() - copies_;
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
  return Expander(scene, std::move(edit), partial, check_cancelled).expand();
}

}  // namespace hitscan
