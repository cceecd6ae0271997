#include "core/scene/scene.h"

#include <tbb/parallel_for.h>

#include <unordered_set>
#include <utility>

namespace hitscan {

/// Changes a copy of a scene that no query has seen yet.
class Scene::Editor {
 public:
  Editor(Scene scene, const CancellationCheck& check_cancelled)
      : scene_(std::move(scene)), check_cancelled_(check_cancelled) {}

  Scene apply(const Edit& edit) && {
    for (const std::string& id : edit.delete_objects) take_object(id);
    for (const Object& object : edit.put_objects) take_object(object.id);
    for (const std::string& id : edit.delete_meshes) take_mesh(id);
    for (const auto& [id, mesh] : edit.put_meshes) {
      take_mesh(id);
      scene_.meshes_[id] = mesh;
      count(mesh->arrays(), 1);
    }

    std::vector<Binding> placements;
    placements.reserve(displaced_.size() + edit.put_objects.size());
    for (const Object& object : displaced_) placements.push_back(displaced(object));
    for (std::size_t i = 0; i < edit.put_objects.size(); ++i) {
      placements.push_back(put(edit.put_objects[i], i));
    }
    for (InstancePtr& object : place(placements)) add_object(std::move(object));

    check_cancelled_();
    scene_.tlas_.change(removed_, added_);
    return std::move(scene_);
  }

 private:
  struct Binding {
    const Object* object;
    MeshPtr mesh;
  };

  static void strike(ObjectIndex& index, const std::string& name, const std::string& id) {
    auto& ids = index[name];
    ids.erase(id);
    if (ids.empty()) index.erase(name);
  }

  void count(const MeshArrays& mesh, int times) {
    scene_.triangle_count_ += times * mesh.count_of(Topology::faces);
    scene_.line_count_ += times * mesh.count_of(Topology::lines);
    scene_.point_count_ += times * mesh.count_of(Topology::points);
  }

  /// The TLAS keeps it until the end of the edit.
  void take_object(const std::string& id) {
    const Tlas::Entry* entry = scene_.objects().find(id);
    if (entry == nullptr || !taken_.insert(entry->instance.get()).second) return;
    const Instance& object = **entry;
    if (const auto* use = std::get_if<MeshUse>(&object.shape())) {
      strike(scene_.placements_, use->id, id);
      scene_.placed_triangle_count_ -= use->mesh->arrays().count_of(Topology::faces);
    }
    for (const std::string& group : object.groups()) strike(scene_.groups_, group, id);
    removed_.push_back(entry->instance);
  }

  /// The mesh's objects go too, to come back on whichever mesh has its id by the end of the edit.
  void take_mesh(const std::string& id) {
    const MeshPtr* mesh = scene_.meshes_.find(id);
    if (mesh == nullptr) return;
    count((*mesh)->arrays(), -1);
    scene_.meshes_.erase(id);
    if (const auto* found = scene_.placements_.find(id)) {
      const PersistentMap<std::monostate> users = *found;
      users.for_each([&](const std::string& user, std::monostate) {
        displaced_.push_back((*scene_.objects().find(user))->object());
        take_object(user);
      });
    }
  }

  [[nodiscard]] Binding displaced(const Object& object) const {
    const std::string& id = std::get<MeshId>(object.shape).id;
    if (const MeshPtr* mesh = scene_.meshes_.find(id)) return {&object, *mesh};
    throw EditError(EditError::Cause::mesh_in_use, 0, object.id, id);
  }

  [[nodiscard]] Binding put(const Object& object, std::size_t index) const {
    const auto* named = std::get_if<MeshId>(&object.shape);
    if (named == nullptr) return {&object, nullptr};
    if (const MeshPtr* mesh = scene_.meshes_.find(named->id)) return {&object, *mesh};
    throw EditError(EditError::Cause::missing_mesh, index, object.id, named->id);
  }

  [[nodiscard]] std::vector<InstancePtr> place(const std::vector<Binding>& placements) const {
    std::vector<InstancePtr> placed(placements.size());
    tbb::parallel_for(
        tbb::blocked_range<std::size_t>(0, placed.size(), 256),
        [&](const auto& range) {
          check_cancelled_();
          for (std::size_t i = range.begin(); i < range.end(); ++i) {
            placed[i] = new Instance(*placements[i].object, placements[i].mesh);
          }
        },
        tbb::simple_partitioner());
    return placed;
  }

  void add_object(InstancePtr object) {
    const std::string& id = object->id();
    if (const auto* use = std::get_if<MeshUse>(&object->shape())) {
      scene_.placements_[use->id][id] = {};
      scene_.placed_triangle_count_ += use->mesh->arrays().count_of(Topology::faces);
    }
    for (const std::string& group : object->groups()) scene_.groups_[group][id] = {};
    added_.push_back(std::move(object));
  }

  Scene scene_;
  const CancellationCheck& check_cancelled_;
  /// Objects whose mesh has been replaced or deleted.
  std::vector<Object> displaced_;
  /// What the TLAS loses and gains.
  std::vector<InstancePtr> removed_;
  std::vector<InstancePtr> added_;
  std::unordered_set<const Instance*> taken_;
};

Scene Scene::edited(const Edit& edit, const CancellationCheck& check_cancelled) const {
  return Editor(edit.clear ? Scene() : *this, check_cancelled).apply(edit);
}

}  // namespace hitscan
