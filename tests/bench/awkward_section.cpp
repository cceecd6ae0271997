// Awkward input beside tidy input, each at one size and ten times it. All is over gRPC.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <memory>
#include <utility>

#include "tests/bench/awkward_inputs.h"
#include "tests/bench/contest.h"
#include "tests/bench/embree_peer.h"
#include "tests/bench/inputs.h"
#include "tests/bench/sections.h"
#include "tests/bench/stage.h"

namespace hitscan::bench {
namespace {

/// Times an awkward job against a tidy one, and prints a row.
struct Comparison {
  void operator()(const std::string& work, const std::string& against, const Contender& tidy,
                  const Contender& awkward) const {
    const auto times = run_in_turns(settings.rounds, {tidy, awkward});
    print_row({work, std::to_string(size), against, time_of(times[0]), time_of(times[1]),
               ratio_of(times[1], times[0])});
  }

  const Settings& settings;
  std::size_t size;
};

/// `count` points in a cube.
template <class Numbers>
void add_points(Numbers& numbers, const Vec3& center, double reach, std::size_t count) {
  test::Random random(9);
  for (std::size_t i = 0; i < 3 * count; ++i) {
    numbers.Add(center[static_cast<int>(i % 3)] + random.real(-reach, reach));
  }
}

void compare_strays(const Comparison& compare) {
  const Remote remote;
  const Vec3 middle = survey_corner + Vec3(survey_side / 2, survey_side / 2, 0);
  v1::FindClosestPointsRequest points;
  add_points(*points.mutable_points(), middle, survey_side / 2, 1000);
  v1::CastRaysRequest rays;
  rays.mutable_origin()->set_x(middle.x);
  rays.mutable_origin()->set_y(middle.y);
  rays.mutable_origin()->set_z(5);
  add_points(*rays.mutable_rays(), {0, 0, -2}, 1, 2000);

  const auto cast_in = [&](const std::string& scene) {
    rays.set_scene(scene);
    remote.client.cast_rays(rays);
  };
  const v1::Mesh ground = survey(compare.size, v1::TOPOLOGY_UNSPECIFIED);
  remote.upload(one_mesh(ground), "clean");
  remote.upload(one_mesh(with_first_vertices_at_origin(ground, 1)), "stray");
  compare(
      "2,000 rays on a survey with a vertex at the origin", "The clean mesh",
      [&] { cast_in("clean"); }, [&] { cast_in("stray"); });

  const auto search_in = [&](const std::string& scene) {
    points.set_scene(scene);
    remote.client.find_closest_points(points);
  };
  const v1::Mesh cloud = survey(compare.size, v1::TOPOLOGY_POINTS);
  remote.upload(one_mesh(cloud), "clean");
  remote.upload(one_mesh(with_first_vertices_at_origin(cloud, 1)), "stray");
  compare(
      "1,000 closest points in such a cloud", "The clean cloud", [&] { search_in("clean"); },
      [&] { search_in("stray"); });
  remote.upload(one_mesh(with_first_vertices_at_origin(cloud, compare.size * 3 / 5)), "stray");
  compare(
      "The same, with 60% of it at the origin", "The clean cloud", [&] { search_in("clean"); },
      [&] { search_in("stray"); });
}

void compare_filters(const Comparison& compare) {
  const Remote remote;
  remote.upload(labelled_spheres(compare.size));
  v1::FindClosestPointsRequest points;
  add_points(*points.mutable_points(), Vec3(0), 1, 1000);
  v1::CastRaysRequest rays;
  const std::vector<double> numbers = random_rays(10'000);
  rays.mutable_rays()->Assign(numbers.begin(), numbers.end());
  v1::PickAreaRequest area;
  *area.mutable_camera() = camera_of(Cursor::side);
  for (const v1::Vec2& corner : lasso_corners()) *area.add_outline() = corner;

  std::vector<std::pair<std::string, v1::Filter>> filters;
  const auto filter_to = [&](const char* name) -> v1::Filter& {
    return filters.emplace_back(name, v1::Filter()).second;
  };
  filter_to("one id").mutable_only()->add_ids("7");
  filter_to("a layer of 0.1%").set_layers(2);
  filter_to("a group of 0.1%").mutable_only()->add_groups("tag 7");
  filter_to("a group of 5%").mutable_only()->add_groups("kind 7");
  filter_to("one storey of ten").mutable_only()->add_groups("storey 0");
  v1::ObjectSet& lower = *filter_to("what skipping nine leaves").mutable_skip();
  for (int storey = 0; storey < 9; ++storey) lower.add_groups(fmt::format("storey {}", storey));

  const auto compare_each = [&](const char* work, const auto& plain, auto call) {
    for (const auto& [name, filter] : filters) {
      auto filtered = plain;
      *filtered.mutable_filter() = filter;
      compare(
          fmt::format("{}, of {}", work, name), "No filter", [&] { (remote.client.*call)(plain); },
          [&] { (remote.client.*call)(filtered); });
    }
  };
  compare_each("1,000 closest points", points, &Calls::find_closest_points);
  compare_each("10,000 rays", rays, &Calls::cast_rays);
  compare_each("A lasso", area, &Calls::pick_area);
}

void add_move(v1::UpdateSceneRequest& request, std::size_t object, const Vec3& by) {
  const glm::dmat4 transform = glm::translate(glm::dmat4(1), by);
  v1::ObjectTransforms& moves = *request.mutable_edit()->mutable_set_transforms();
  moves.add_ids(std::to_string(object));
  moves.mutable_transforms()->Add(glm::value_ptr(transform), glm::value_ptr(transform) + 16);
}

void compare_single_moves(const Comparison& compare) {
  const Remote remote;
  const v1::SceneEdit scene = spheres(compare.size);
  remote.upload(scene, "fresh");
  test::Random random(10);
  for (const bool moves_one : {true, false}) {
    remote.upload(scene);
    const Samples seconds = time_each(compare.size * 3 / 10, [&] {
      const int object = moves_one ? 0 : random.integer(0, scene.put_objects_size() - 1);
      const v1::Vec3& center = scene.put_objects(object).sphere().center();
      const Vec3 target{random.real(-1, 1), random.real(-1, 1), random.real(-1, 1)};
      v1::UpdateSceneRequest request;
      add_move(request, object, target - Vec3(center.x(), center.y(), center.z()));
      remote.client.update_scene(request);
    });
    const Samples worst{quantile(seconds, 1)};
    print_row({fmt::format("The worst of {} moves of {}", seconds.size(),
                           moves_one ? "one object" : "any object"),
               std::to_string(compare.size), "Their median", time_of(seconds), time_of(worst),
               fmt::format("{:.0f}", worst[0] / median(seconds))});

    v1::CastRaysRequest rays;
    const std::vector<double> numbers = random_rays(65'536);
    rays.mutable_rays()->Assign(numbers.begin(), numbers.end());
    const auto cast_in = [&](const std::string& name) {
      rays.set_scene(name);
      remote.client.cast_rays(rays);
    };
    compare(
        "65,536 rays after them", "A fresh scene", [&] { cast_in("fresh"); }, [&] { cast_in(""); });
  }
}

void compare_bulk_edits(const Comparison& compare) {
  const Remote remote;
  v1::SceneEdit scene = spheres(compare.size);
  for (v1::Object& object : *scene.mutable_put_objects()) object.add_groups("all");
  scene.set_clear(true);
  const auto upload = [&] { remote.upload(scene); };

  test::Random random(11);
  v1::UpdateSceneRequest moves;
  for (std::size_t i = 0; i < compare.size; i += 10) {
    add_move(moves, i, {random.real(-0.1, 0.1), random.real(-0.1, 0.1), 0});
  }
  compare("Move a tenth of the objects", "Their upload", upload,
          [&] { remote.client.update_scene(moves); });

  v1::UpdateSceneRequest hiding;
  v1::ObjectChange& change = *hiding.mutable_edit()->add_change_objects();
  change.mutable_objects()->add_groups("all");
  change.set_hidden(true);
  compare("Hide them all", "Their upload", upload, [&] { remote.client.update_scene(hiding); });
}

void compare_slivers(const Comparison& compare) {
  const std::vector<double> rays = random_rays(2000);
  const std::vector<float> floats(rays.begin(), rays.end());
  for (const auto& [name, mesh] : {std::pair("a fan", fan(compare.size)),
                                   std::pair("diagonal slivers", diagonal_slivers(compare.size))}) {
    const Remote remote;
    remote.upload(one_mesh(mesh));
    EmbreePeer embree(one_mesh(mesh));
    embree.build(EmbreePeer::Quality::high);
    Answers ours(rays.size() / 6);
    std::vector<EmbreePeer::Hit> theirs(ours.distances.size());
    compare(
        fmt::format("2,000 rays on {}", name), "Embree, at high quality",
        [&] { embree.cast(floats, theirs); }, [&] { remote.cast({rays}, ours); });
    std::size_t differences = 0;
    for (std::size_t i = 0; i < theirs.size(); ++i) {
      differences += std::abs(ours.distances[i] - theirs[i].distance) > 1e-3 ? 1 : 0;
    }
    // Embree's rays slip between slivers that are a few floats wide.
    require_agreement(differences < theirs.size() / 20, name);
  }
}

void compare_stretched_solids(const Comparison& compare) {
  const Remote remote;
  v1::FindClosestPointsRequest points;
  add_points(*points.mutable_points(), Vec3(0), 3, compare.size);
  const auto search_in = [&](const std::string& scene) {
    points.set_scene(scene);
    remote.client.find_closest_points(points);
  };
  const auto compare_on = [&](const char* name, const v1::Object& solid) {
    v1::SceneEdit edit;
    *edit.add_put_objects() = solid;
    remote.upload(edit, "round");
    const glm::dmat4 stretch =
        glm::scale(glm::rotate(glm::dmat4(1), 1.0, {1, 2, 3}), Vec3(3, 1, 0.5)) *
        glm::rotate(glm::dmat4(1), 0.5, {3, 1, 2});
    edit.mutable_put_objects(0)->mutable_transform()->Assign(glm::value_ptr(stretch),
                                                             glm::value_ptr(stretch) + 16);
    remote.upload(edit, "stretched");
    compare(
        fmt::format("Closest points on a stretched {}", name), "A round one",
        [&] { search_in("round"); }, [&] { search_in("stretched"); });
  };
  v1::Object solid;
  solid.set_id("solid");
  solid.mutable_sphere()->set_radius(1);
  compare_on("sphere", solid);
  solid.mutable_cylinder()->set_radius(1);
  solid.mutable_cylinder()->mutable_end()->set_y(2);
  compare_on("cylinder", solid);
}

}  // namespace

void compare_awkward_input(const Settings& settings) {
  struct Subject {
    const char* name;
    std::size_t size;
    void (*compare)(const Comparison&);
  };
  print_table_head("Awkward input",
                   {"Work", "Size", "Against", "Its time", "Hitscan", "Time ratio"});
  for (const auto& [name, size, compare] :
       {Subject{"Strays", 100'000, compare_strays}, Subject{"Filters", 20'000, compare_filters},
        Subject{"Single moves", 20'000, compare_single_moves},
        Subject{"Bulk edits", 20'000, compare_bulk_edits},
        Subject{"Slivers", 10'000, compare_slivers},
        Subject{"Stretched solids", 10'000, compare_stretched_solids}}) {
    if (!settings.wants(name)) continue;
    compare({settings, size});
    compare({settings, 10 * size});
  }
}

}  // namespace hitscan::bench
