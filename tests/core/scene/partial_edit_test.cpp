#include "core/scene/partial_edit.h"

#include <gmock/gmock.h>

#include <map>

#include "tests/core/sample_scenes.h"

namespace hitscan::test {
namespace {

using ObjectsById = std::map<std::string, Object>;

ObjectsById objects_of(const Scene& scene) {
  ObjectsById objects;
  scene.objects().for_each(
      [&](const std::string& id, const Tlas::Entry& one) { objects[id] = one->object(); });
  return objects;
}

bool has_any(const std::vector<std::string>& these, const std::vector<std::string>& those) {
  return std::ranges::find_first_of(these, those) != these.end();
}

std::vector<std::string> random_groups(Random& random) {
  std::vector<std::string> groups(random.integer(0, 2));
  for (std::string& group : groups) group = random.one_of({"g", "h", "i", "j"});
  return groups;
}

/// Takes each step of the edit on a plain map.
void follow(ObjectsById& objects, const Edit& edit, const PartialEdit& partial) {
  std::erase_if(objects, [&](const auto& entry) {
    return edit.clear || has_any({entry.first}, edit.delete_objects) ||
           has_any(entry.second.groups, partial.delete_groups);
  });
  for (const Object& object : edit.put_objects) objects[object.id] = object;
  for (const auto& [id, transform] : partial.set_transforms)
    objects.at(id).world_from_local = transform;
  for (const ObjectChange& change : partial.change_objects) {
    for (const std::string& id : change.ids) static_cast<void>(objects.at(id));
    for (auto& [id, object] : objects) {
      if (!has_any({id}, change.ids) && !has_any(object.groups, change.groups)) continue;
      if (change.layers) object.layers = *change.layers;
      if (change.hidden) object.hidden = *change.hidden;
      if (change.move_by) object.world_from_local.translation += change.move_by->translation;
    }
  }
}

TEST(PartialEdit, DoesWhatItsStepsWouldInTurn) {
  Random random(88);
  Scene scene = Scene().edited(random_edit(random, 0));
  const auto some_id = [&] { return std::to_string(random.integer(0, 7)); };
  int refusals = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    Edit edit{.delete_objects = {some_id()}};
    for (int id = 0; id < 8; ++id) {
      if (!random.one_in(3)) continue;
      edit.put_objects.push_back(random_object(random, std::to_string(id)));
      edit.put_objects.back().groups = random_groups(random);
    }
    PartialEdit partial;
    if (random.one_in(3)) partial.delete_groups = random_groups(random);
    if (random.one_in(2)) partial.set_transforms = {{some_id(), scaled_by(Vec3(trial))}};
    partial.change_objects = {
        {{}, random_groups(random), moved_by({1, 2, 3}), std::nullopt, random.one_in(2)},
        {{some_id()}, random_groups(random), moved_by({0, 0, 1}), trial}};

    ObjectsById expected = objects_of(scene);
    try {
      follow(expected, edit, partial);
    } catch (const std::out_of_range&) {
      ASSERT_THROW(static_cast<void>(expand(scene, edit, partial)), EditError);
      ++refusals;
      continue;
    }
    scene = scene.edited(expand(scene, edit, partial));
    ASSERT_TRUE(objects_of(scene) == expected) << trial;

    for (const std::string group : {"g", "h", "i", "j"}) {
      const auto is_member = [&](const auto& entry) {
        return has_any(entry.second.groups, {group});
      };
      const auto* members = scene.groups().find(group);
      const std::size_t count = std::ranges::count_if(expected, is_member);
      ASSERT_EQ(members != nullptr, count > 0);
      ASSERT_EQ(members != nullptr ? members->size() : 0, count);
    }
  }
  EXPECT_GT(refusals, 100);
  EXPECT_LT(refusals, 1500);
}

TEST(PartialEdit, MovesInWorldSpaceAndNotPastTheLimit) {
  const Scene scene = scene_of({"a", Sphere{Vec3(0), 1}, scaled_by({1, 2, 3}, {1, 0, 0})});
  const auto moved = [&](const Affine& by) {
    return expand(scene, {}, {.change_objects = {{.ids = {"a"}, .move_by = by}}}).put_objects.at(0);
  };
  EXPECT_EQ(moved({{0, 1, 0, -1, 0, 0, 0, 0, 1}, {0, 0, 5}}).world_from_local,
            (Affine{{0, 1, 0, -2, 0, 0, 0, 0, 3}, {0, 1, 5}}));
  EXPECT_THROW(moved(scaled_by(Vec3(1e30))), EditError);
}

TEST(PartialEdit, DeletesOnlyTheMeshesThatTheEditOrphans) {
  Edit first;
  for (const char* id : {"orphaned", "replaced", "shared", "reused", "put again", "never placed"}) {
    first.put_meshes.push_back(named_mesh(id, {}));
    if (first.put_meshes.size() < 6)
      first.put_objects.push_back({.id = id, .shape = MeshId{id}, .groups = {"g"}});
  }
  first.put_objects[1].groups = {};
  first.put_objects.push_back({"sharer", MeshId{"shared"}});
  const Edit second{.put_meshes = {named_mesh("put again", {})},
                    .put_objects = {{"replaced", MeshId{"reused"}}}};
  EXPECT_THAT(expand(Scene().edited(first), second,
                     {.delete_groups = {"g"}, .delete_orphaned_meshes = true})
                  .delete_meshes,
              testing::UnorderedElementsAre("orphaned", "replaced"));
}

}  // namespace
}  // namespace hitscan::test
