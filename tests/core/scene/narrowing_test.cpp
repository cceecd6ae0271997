// What spares a filtered query the objects that it leaves out.

#include <gtest/gtest.h>

#include "core/bvh/best_first_traversal.h"
#include "core/queries/closest/closest.h"
#include "tests/core/answers.h"
#include "tests/core/sample_scenes.h"

namespace hitscan::test {
namespace {

/// In one of four storeys by its height, and one of 200 rooms by its number.
Object labelled(Random& random, int number) {
  const Vec3 center = random_vector(random, 2);
  return {.id = std::to_string(number),
          .shape = Sphere{center, 0.05},
          .layers = center.x < -1.5 ? 2U : 1U,
          .hidden = random.one_in(50),
          .groups = {"storey " + std::to_string(static_cast<int>(center.z + 2)),
                     "room " + std::to_string(number % 200)}};
}

class Building : public testing::Test {
 protected:
  /// It grows in steps, so that groups become large while they have members.
  Building() {
    for (int first = 0; first < count; first += 100) {
      Edit edit;
      for (int i = first; i < first + 100; ++i) edit.put_objects.push_back(labelled(random, i));
      scene = scene.edited(edit);
    }
  }

  /// How many objects that the filter leaves out a search of the whole scene comes to.
  [[nodiscard]] static std::size_t rejected_in(const Scene& searched, const Filter& filter) {
    return for_each_within(searched.tlas(), {Vec3(0), std::nullopt, filter}, infinity,
                           [](const InstanceFrame& /*frame*/) {});
  }

  /// Against a scene that has only what the filter admits.
  void expect_same_answers(const Filter& filter) {
    Edit admitted;
    scene.objects().for_each([&](const std::string& /*id*/, const Tlas::Entry& object) {
      if (filter.admits(*object)) admitted.put_objects.push_back(object->object());
    });
    const Scene alone = Scene().edited(admitted);
    std::vector<double> points(300);
    for (double& coordinate : points) coordinate = random.real(-3, 3);
    std::vector<double> positions(points.size());
    Answers ours(100);
    Answers expected(100);
    find_closest_points(scene, points, filter, ours.columns(), positions);
    find_closest_points(alone, points, {}, expected.columns(), positions);
    EXPECT_EQ(ours.distances, expected.distances);

    const Scene narrow = scene.narrowed(filter, count);
    EXPECT_EQ(rejected_in(narrow, filter), 0);
    for (int i = 0; i < 100; ++i) {
      const Ray ray = random_ray(random);
      const std::string hits = spell_out(cast(alone, ray, {}, 9));
      ASSERT_EQ(spell_out(cast(scene, ray, filter, 9)), hits);
      ASSERT_EQ(spell_out(cast(narrow, ray, filter, 9)), hits);
    }
  }

  static constexpr int count = 4000;
  Random random{46};
  Scene scene;
};

TEST_F(Building, AFilterGivesTheAnswersOfASceneWithoutWhatItLeavesOut) {
  expect_same_answers({.layers = 2});
  expect_same_answers({.only = ObjectSet{.ids = {"7", "8", "none"}, .groups = {"room 7"}}});
  expect_same_answers({.only = ObjectSet{.groups = {"storey 0", "room 3"}}});
  expect_same_answers({.layers = 2, .only = ObjectSet{.groups = {"storey 0", "storey 3"}}});
  expect_same_answers({.only = ObjectSet{.groups = {"none"}}});
  expect_same_answers({.skip = {.groups = {"storey 0", "storey 1", "storey 2"}}});
}

TEST_F(Building, MasksCullALayerOrALargeGroupHoweverManySmallOnesThereAre) {
  EXPECT_LT(rejected_in(scene, {.layers = 2}), count / 8);
  EXPECT_LT(rejected_in(scene, {.only = ObjectSet{.groups = {"storey 0"}}}), count / 8);
  EXPECT_LT(rejected_in(scene, {.skip = {.groups = {"storey 0"}}}), count / 8);
}

TEST_F(Building, TheBitOfAnEmptiedGroupGoesToAnother) {
  for (int round = 0; round < 70; ++round) {
    Edit edit;
    for (int i = 0; i < 512; ++i) {
      edit.put_objects.push_back({.id = "guest " + std::to_string(i),
                                  .shape = Sphere{{i, 9, 9}, 1},
                                  .groups = {"party " + std::to_string(round)}});
    }
    scene = scene.edited(edit);
  }
  EXPECT_EQ(scene.tlas().group_bits().size(), 5);
  EXPECT_LT(rejected_in(scene, {.only = ObjectSet{.groups = {"party 69"}}}), count / 8);
  expect_same_answers({.only = ObjectSet{.groups = {"party 69"}}});
}

}  // namespace
}  // namespace hitscan::test
