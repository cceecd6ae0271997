// What a game asks in each tick.

#include <fmt/format.h>

#include <atomic>
#include <cmath>
#include <deque>
#include <filesystem>
#include <glm/gtc/type_ptr.hpp>
#include <thread>

#include "tests/bench/contest.h"
#include "tests/bench/embree_peer.h"
#include "tests/bench/inputs.h"
#include "tests/bench/sections.h"
#include "tests/bench/stage.h"

namespace hitscan::bench {
namespace {

constexpr int frame_count = 16;
constexpr int ticks_in_round = 100;

void create_ephemeral(const Remote& remote, v1::SceneEdit edit, std::uint32_t keep_revisions) {
  edit.set_clear(true);
  edit.mutable_options()->set_ephemeral(true);
  edit.mutable_options()->set_keep_revisions(keep_revisions);
  remote.upload(edit);
}

/// The mean seconds of a tick, in each round.
std::vector<Samples> time_ticks(int rounds, const Contender& theirs, const Contender& ours) {
  const auto repeated = [](const Contender& tick) {
    return [&] {
      for (int i = 0; i < ticks_in_round; ++i) tick();
    };
  };
  std::vector<Samples> times = run_in_turns(rounds, {repeated(theirs), repeated(ours)});
  for (Samples& samples : times) {
    for (double& seconds : samples) seconds /= ticks_in_round;
  }
  return times;
}

void print_times(const std::string& work, const std::string& peer,
                 const std::vector<Samples>& times) {
  print_row({work, peer, time_of(times[0]), time_of(times[1]), ratio_of(times[1], times[0])});
}

void require_same_hits(std::span<const EmbreePeer::Hit> theirs, const v1::HitColumns& ours) {
  for (int i = 0; const EmbreePeer::Hit& hit : theirs) {
    const double distance = ours.distances(i++);
    require_agreement(hit.distance == distance || std::abs(hit.distance - distance) < 1e-3,
                      "a tick");
  }
}

v1::Mesh hitbox() {
  v1::Mesh mesh;
  mesh.set_id("hitbox");
  for (int corner = 0; corner < 8; ++corner) {
    for (int axis = 0; axis < 3; ++axis) mesh.add_positions((corner >> axis & 1) != 0 ? 1 : -1);
  }
  for (const int index : {0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4,
                          2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5}) {
    mesh.add_indices(index);
  }
  return mesh;
}

/// Each instance drifts its own way. If it is to be `scattered`, it jumps anywhere in each tick.
void compare_ticks(const Settings& settings, std::size_t count, bool scattered) {
  const v1::SceneEdit scene = placed_meshes(hitbox(), count);
  std::vector<v1::UpdateSceneRequest> edits(frame_count);
  std::vector<std::vector<float>> floats(frame_count);
  test::Random random(8);
  for (const v1::Object& object : scene.put_objects()) {
    glm::mat4 transform(glm::make_mat4(object.transform().data()));
    glm::vec4 step(0);
    for (int axis = 0; axis < 3; ++axis)
      step[axis] = static_cast<float>(random.real(-0.002, 0.002));
    for (int frame = 0; frame < frame_count; ++frame) {
      transform[3] += step;
      for (int axis = 0; scattered && axis < 3; ++axis)
        transform[3][axis] = static_cast<float>(random.real(-1, 1));
      const std::span numbers(glm::value_ptr(transform), 16);
      v1::ObjectTransforms& moved = *edits[frame].mutable_edit()->mutable_set_transforms();
      moved.add_ids(object.id());
      moved.mutable_transforms()->Add(numbers.begin(), numbers.end());
      floats[frame].insert(floats[frame].end(), numbers.begin(), numbers.end());
    }
  }
  const std::vector<double> rays = random_rays(64);
  const std::vector<float> float_rays(rays.begin(), rays.end());

  EmbreePeer embree(scene);
  embree.build();  // For instances, its default commits sooner than its dynamic mode does.
  std::vector<EmbreePeer::Hit> theirs(64);
  int their_tick = 0;
  const auto in_embree = [&] {
    embree.set_transforms(floats[their_tick++ % frame_count]);
    embree.cast(float_rays, theirs);
  };

  const Remote remote;
  constexpr std::uint32_t lag = 6;
  create_ephemeral(remote, scene, 5 * lag);
  for (std::uint32_t i = 0; i < lag; ++i) remote.client.update_scene(edits[0]);
  v1::CastRaysRequest batch;
  batch.mutable_rays()->Add(rays.begin(), rays.end());
  int our_tick = 0;
  const auto in_hitscan = [&] {
    batch.set_at_revision(remote.client.update_scene(edits[our_tick++ % frame_count]).revision() -
                          lag);
    remote.client.cast_rays(batch);
  };

  const auto times = time_ticks(settings.rounds, in_embree, in_hitscan);
  batch.clear_at_revision();
  require_same_hits(theirs, remote.client.cast_rays(batch).hits());
  print_times(fmt::format("A tick: {} transforms{}, then 64 rays at an earlier revision", count,
                          scattered ? " to random places" : ""),
              "Embree's commit and rays", times);
}

/// A sheet that waves, of two triangles for each square.
v1::Mesh sheet(int number, int rows, int frame) {
  constexpr int columns = 60;
  v1::Mesh mesh;
  mesh.set_id(std::to_string(number));
  for (int row = 0; row <= rows; ++row) {
    for (int column = 0; column <= columns; ++column) {
      const double x = 2.0 * column / columns - 1;
      const double y = 2.0 * row / rows - 1;
      const double z = number / 5.0 - 1 + 0.05 * std::sin(5 * x + 3 * y + 0.4 * frame);
      for (const double coordinate : {x, y, z}) mesh.add_positions(static_cast<float>(coordinate));
      if (row == rows || column == columns) continue;
      for (const int step : {0, 1, columns + 2, 0, columns + 2, columns + 1})
        mesh.add_indices(row * (columns + 1) + column + step);
    }
  }
  return mesh;
}

void compare_refits(const Settings& settings, int rows) {
  constexpr int mesh_count = 10;
  v1::SceneEdit scene;
  std::vector<v1::UpdateSceneRequest> edits(frame_count);
  std::vector<std::vector<float>> floats(frame_count);
  for (int number = 0; number < mesh_count; ++number) {
    const v1::Mesh& mesh = *scene.add_put_meshes() = sheet(number, rows, 0);
    v1::Object& object = *scene.add_put_objects();
    object.set_id(mesh.id());
    object.set_mesh_id(mesh.id());
    for (int frame = 0; frame < frame_count; ++frame) {
      v1::MeshPositions& moved = *edits[frame].mutable_edit()->add_set_positions();
      moved.set_mesh_id(mesh.id());
      *moved.mutable_positions() = sheet(number, rows, frame).positions();
      floats[frame].insert(floats[frame].end(), moved.positions().begin(), moved.positions().end());
    }
  }
  const std::vector<float> ray{0.3F, 0.2F, 5, 0, 0, -1};

  EmbreePeer embree(scene);
  embree.build(EmbreePeer::Quality::dynamic);
  std::vector<EmbreePeer::Hit> theirs(1);
  int their_tick = 0;
  const auto in_embree = [&] {
    embree.set_positions(floats[their_tick++ % frame_count]);
    embree.cast(ray, theirs);
  };

  const Remote remote;
  create_ephemeral(remote, scene, 0);
  v1::CastRaysRequest batch;
  batch.mutable_rays()->Add(ray.begin(), ray.end());
  v1::CastRaysResponse ours;
  int our_tick = 0;
  const auto in_hitscan = [&] {
    remote.client.update_scene(edits[our_tick++ % frame_count]);
    ours = remote.client.cast_rays(batch);
  };

  const auto times = time_ticks(settings.rounds, in_embree, in_hitscan);
  require_same_hits(theirs, ours.hits());
  print_times(fmt::format("New positions for 10 meshes of {} triangles, then a ray", 120 * rows),
              "Embree's refit", times);
}

void compare_watchers(const Settings& settings, int count) {
  const Remote remote;
  create_ephemeral(remote, spheres(1), 0);
  std::atomic<int> unheard = count;
  const auto wait_for_all = [&] {
    for (int left = unheard; left > 0; left = unheard) unheard.wait(left);
  };
  std::deque<std::jthread> watchers;
  for (int i = 0; i < count; ++i) {
    watchers.emplace_back([&](const std::stop_token& stop) {
      const auto hear = [&](const v1::WatchSceneResponse& /*changes*/) {
        if (--unheard == 0) unheard.notify_one();
      };
      Client(remote.server.address()).watch_scene({}, hear, stop);
    });
  }
  wait_for_all();

  const auto empty_server = test::ServerProcess::of(
      {{std::filesystem::read_symlink("/proc/self/exe"), "--serve-empty-picks"}});
  const Client empty(empty_server.address());
  v1::UpdateSceneRequest edit;
  *edit.mutable_edit() = spheres(1);
  const auto empty_calls = [&] {
    for (int i = 0; i < count; ++i) empty.pick_ray({});
  };
  // The watchers may hear before the edit has its answer, so the edit itself is counted too.
  const auto until_heard = [&] {
    unheard = count;
    remote.client.update_scene(edit);
    wait_for_all();
  };
  print_times(fmt::format("An edit, until {} watchers have heard", count),
              fmt::format("{} empty calls", count),
              time_ticks(settings.rounds, empty_calls, until_heard));
}

}  // namespace

void compare_live_scenes(const Settings& settings) {
  print_table_head("Live scenes", {"Work", "Peer", "Its time", "Hitscan", "Time ratio"});
  for (const int scale : {1, 10}) {
    const auto wants = [&](const char* row) {
      return settings.wants(fmt::format("{} x{};", row, scale));
    };
    if (wants("Tick")) compare_ticks(settings, std::size_t{3072} * scale, /*scattered=*/false);
    if (wants("Scatter")) compare_ticks(settings, std::size_t{3072} * scale, /*scattered=*/true);
    if (wants("Positions")) compare_refits(settings, 50 * scale);
  }
  if (settings.wants("Watchers")) compare_watchers(settings, 100);
}

}  // namespace hitscan::bench
