#include "core/scene/scene.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <string_view>
#include <utility>

namespace hitscan {

/// Changes a copy of a scene that no query has seen yet.
class Scene::Editor {
 public:
  /// `original` outlives this.
  Editor(const Scene& original, const Edit& edit, const CancellationCheck& check_cancelled)
      : original_(original), scene_(original), edit_(edit), check_cancelled_(check_cancelled) {}

  Scene apply() && {
    for (const std::string& id : edit_.delete_objects) {
      const Tlas::Entry* entry = original_.objects().find(id);
      if (entry != nullptr && handled_ids_.insert(id).second) changes_.push_back({entry, nullptr});
    }
    const absl::flat_hash_set<std::string_view> deleted = handled_ids_;
    for (const std::string& id : edit_.delete_meshes) take_mesh(id);
    for (const auto& [id, mesh] : edit_.put_meshes) {
      take_mesh(id);
      scene_.meshes_[id] = mesh;
      count(mesh->arrays(), 1);
    }
    give_bits_to_large_groups();

    std::vector<Binding> placements;
    placements.reserve(displaced_.size() + edit_.put_objects.size());
    for (const Object& object : displaced_) {
      placements.push_back(bind(object, EditError::Cause::mesh_in_use, 0));
    }
    for (std::size_t i = 0; i < edit_.put_objects.size(); ++i) {
      placements.push_back(bind(edit_.put_objects[i], EditError::Cause::missing_mesh, i));
    }
    place(placements, deleted);
    for (const Tlas::Change& change : changes_) reindex(change);
    free_bits_of_empty_groups();

    check_cancelled_();
    scene_.tlas_.change(changes_);
    scene_.options_ = edit_.options.value_or(scene_.options_);
    return std::move(scene_);
  }

 private:
  struct Binding {
    const Object* object;
    MeshPtr mesh;
  };

  static void remove_from(ObjectIndex& index, const std::string& name, const std::string& id) {
    auto& ids = index[name];
    ids.erase(id);
    if (ids.empty()) index.erase(name);
  }

  void count(const MeshArrays& mesh, int times) {
    scene_.triangle_count_ += times * mesh.count_of(Topology::faces);
    scene_.line_count_ += times * mesh.count_of(Topology::lines);
    scene_.point_count_ += times * mesh.count_of(Topology::points);
  }

  /// The mesh's objects are put again, on whichever mesh has its id by the end of the edit.
  void take_mesh(const std::string& id) {
    const MeshPtr* mesh = scene_.meshes_.find(id);
    if (mesh == nullptr) return;
    count((*mesh)->arrays(), -1);
    scene_.meshes_.erase(id);
    displace(original_.placements_.find(id));
  }

  /// Has some objects put again, unless the edit deletes or puts them.
  void displace(const PersistentMap<std::monostate>* ids) {
    if (ids == nullptr) return;
    if (!std::exchange(has_noted_puts_, true)) {
      for (const Object& object : edit_.put_objects) handled_ids_.insert(object.id);
    }
    ids->for_each([&](const std::string& id, std::monostate) {
      if (handled_ids_.insert(id).second)
        displaced_.push_back((*original_.objects().find(id))->object());
    });
  }

  /// A large group gets a bit when its earlier members are few to put again, for the edit's size.
  /// A smaller one is quickly `narrowed` to.
  void give_bits_to_large_groups() {
    constexpr std::size_t large = 512;
    GroupBits& bits = scene_.tlas_.group_bits();
    if (bits.size() == 64) return;
    absl::flat_hash_map<std::string_view, std::size_t> new_counts;
    for (const Object& object : edit_.put_objects) {
      for (const std::string& group : object.groups) {
        if (bits.find(group) != nullptr) continue;
        const auto* members = original_.groups_.find(group);
        if (members == nullptr || members->find(object.id) == nullptr) ++new_counts[group];
      }
    }
    std::vector<std::pair<std::size_t, std::string_view>> grown;
    for (const auto& [group, new_count] : new_counts) {
      const auto* members = original_.groups_.find(group);
      const std::size_t size = members != nullptr ? members->size() : 0;
      if (size + new_count >= large && size <= std::max(large, edit_.put_objects.size())) {
        grown.emplace_back(size + new_count, group);
      }
    }
    if (grown.empty()) return;

    std::ranges::sort(grown, std::greater());
    std::uint64_t free = ~std::uint64_t{0};
    bits.for_each([&](const std::string& /*group*/, std::uint64_t bit) { free &= ~bit; });
    for (auto next = grown.begin(); next != grown.end() && free != 0; ++next) {
      free ^= bits[next->second] = std::bit_floor(free);
      displace(original_.groups_.find(next->second));
    }
  }

  void free_bits_of_empty_groups() {
    if (!has_left_a_group_) return;
    const GroupBits bits = scene_.tlas_.group_bits();
    bits.for_each([&](const std::string& group, std::uint64_t /*bit*/) {
      if (scene_.groups_.find(group) == nullptr) scene_.tlas_.group_bits().erase(group);
    });
  }

  [[nodiscard]] Binding bind(const Object& object, EditError::Cause if_missing,
                             std::size_t index) const {
    const auto* named = std::get_if<MeshId>(&object.shape);
    if (named == nullptr) return {&object, nullptr};
    if (const MeshPtr* mesh = scene_.meshes_.find(named->id)) return {&object, *mesh};
    throw EditError(if_missing, index, object.id, named->id);
  }

  void place(const std::vector<Binding>& placements,
             const absl::flat_hash_set<std::string_view>& deleted) {
    const std::size_t first = changes_.size();
    changes_.resize(first + placements.size());
    tbb::parallel_for(
        tbb::blocked_range<std::size_t>(0, placements.size(), 256),
        [&](const auto& range) {
          check_cancelled_();
          for (std::size_t i = range.begin(); i < range.end(); ++i) {
            const auto& [object, mesh] = placements[i];
            changes_[first + i] = {
                deleted.contains(object->id) ? nullptr : original_.objects().find(object->id),
                new Instance(*object, mesh, scene_.tlas_.group_bits())};
          }
        },
        tbb::simple_partitioner());
  }

  /// Most puts only move or hide an object, which leaves the indexes as they are.
  void reindex(const Tlas::Change& change) {
    const std::string& id = change.after != nullptr ? change.after->id() : (*change.before)->id();
    const Instance* const before = change.before != nullptr ? &**change.before : nullptr;
    const Instance* const after = change.after.get();

    const auto use_of = [](const Instance* object) {
      return object != nullptr ? std::get_if<MeshUse>(&object->shape()) : nullptr;
    };
    const MeshUse* const lost = use_of(before);
    const MeshUse* const gained = use_of(after);
    const bool keeps_mesh = lost != nullptr && gained != nullptr && lost->id == gained->id;
    if (lost != nullptr) {
      if (!keeps_mesh) remove_from(scene_.placements_, lost->id, id);
      scene_.placed_triangle_count_ -= lost->mesh->arrays().count_of(Topology::faces);
    }
    if (gained != nullptr) {
      if (!keeps_mesh) scene_.placements_[gained->id][id] = {};
      scene_.placed_triangle_count_ += gained->mesh->arrays().count_of(Topology::faces);
    }

    const auto groups_of = [](const Instance* object) {
      return object != nullptr ? object->groups() : std::span<const std::string>();
    };
    if (std::ranges::equal(groups_of(before), groups_of(after))) return;
    has_left_a_group_ |= !groups_of(before).empty();
    for (const std::string& group : groups_of(before)) remove_from(scene_.groups_, group, id);
    for (const std::string& group : groups_of(after)) scene_.groups_[group][id] = {};
  }

  const Scene& original_;
  Scene scene_;
  const Edit& edit_;
  const CancellationCheck& check_cancelled_;
  /// Objects whose mesh has been replaced or deleted, or one of whose groups has got a bit.
  std::vector<Object> displaced_;
  /// The ids of objects that need no displacing: deleted or displaced ones, and once any is to
  /// be displaced, those that the edit puts.
  absl::flat_hash_set<std::string_view> handled_ids_;
  bool has_noted_puts_ = false;
  bool has_left_a_group_ = false;
  std::vector<Tlas::Change> changes_;
};

Scene Scene::edited(const Edit& edit, const CancellationCheck& check_cancelled) const {
  return Editor(edit.clear ? Scene() : *this, edit, check_cancelled).apply();
}

std::optional<std::vector<const Instance*>> Scene::candidates_for(const Filter& filter,
                                                                  std::size_t max_count) const {
  if (filter.only) {
    std::vector<const PersistentMap<std::monostate>*> groups;
    std::size_t member_count = 0;
    for (const std::string& name : filter.only->groups) {
      const auto* members = groups_.find(name);
      if (members == nullptr) continue;
      groups.push_back(members);
      member_count += members->size();
    }
    if (filter.only->ids.size() + member_count <= max_count) {
      absl::flat_hash_set<const Instance*> seen;
      std::vector<const Instance*> named;
      const auto add = [&](const std::string& id, std::monostate = {}) {
        const Tlas::Entry* entry = objects().find(id);
        if (entry == nullptr || !(*entry)->can_be_found()) return;
        if (seen.insert(&**entry).second) named.push_back(&**entry);
      };
      std::ranges::for_each(filter.only->ids, add);
      for (const auto* members : groups) members->for_each(add);
      return named;
    }
  }
  return tlas_.passing(filter.mask_test(tlas_.group_bits()), max_count);
}

Scene Scene::narrowed(const Filter& filter, std::size_t max_count) const {
  if (!filter.layers && !filter.only && filter.skip.ids.empty() && filter.skip.groups.empty()) {
    return *this;
  }
  auto admitted = candidates_for(filter, max_count);
  if (!admitted) return *this;
  std::erase_if(*admitted, [&](const Instance* instance) { return !filter.admits(*instance); });
  Scene narrow = *this;
  narrow.tlas_ = tlas_.with_only(*admitted);
  return narrow;
}

}  // namespace hitscan
