// Making scenes, and how that and each query grow with their size.

#include <fmt/format.h>

#include "tests/bench/contest.h"
#include "tests/bench/embree_peer.h"
#include "tests/bench/inputs.h"
#include "tests/bench/sections.h"
#include "tests/bench/stage.h"
#include "tests/support/process_memory.h"

namespace hitscan::bench {
namespace {

/// A scene on a server that has held nothing else.
class Loaded {
 public:
  explicit Loaded(v1::SceneEdit edit) : bytes_before_(test::resident_bytes(remote.server.id())) {
    *upload_.mutable_edit() = std::move(edit);
    upload_.mutable_edit()->set_clear(true);
    ray_.mutable_ray()->mutable_origin()->set_z(3);
    ray_.mutable_ray()->mutable_direction()->set_z(-1);
    upload_and_cast();
    bytes = test::resident_bytes(remote.server.id()) - bytes_before_;
    peak_bytes = test::peak_resident_bytes(remote.server.id()) - bytes_before_;
  }

  v1::CastRayResponse upload_and_cast() const {
    remote.client.upload_scene(upload_);
    return remote.client.cast_ray(ray_);
  }

  [[nodiscard]] const v1::SceneEdit& edit() const { return upload_.edit(); }

  Remote remote;
  /// What the server grew by: once the scene was loaded, and at most.
  double bytes = 0;
  double peak_bytes = 0;

 private:
  double bytes_before_;
  v1::UploadSceneRequest upload_;
  v1::CastRayRequest ray_;
};

void print_growth(const std::string& work, const std::vector<Samples>& times) {
  print_row({work, time_of(times[0]), time_of(times[1]), ratio_of(times[1], times[0])});
}

void print_growth(const std::string& what, double small_bytes, double large_bytes) {
  print_row({what, fmt::format("{:.0f} MB", small_bytes / 1e6),
             fmt::format("{:.0f} MB", large_bytes / 1e6),
             fmt::format("{:.2f}", large_bytes / small_bytes)});
}

}  // namespace

void compare_upload(const Settings& settings) {
  print_table_head("Upload to first hit", {"Scene", "Embree's build", "Core", "Hitscan",
                                           "Time ratio", "Bytes a triangle or sphere"});
  const auto compare = [&](const std::string& name, v1::SceneEdit edit, double item_count) {
    if (!settings.wants(name)) return;
    const Loaded loaded(std::move(edit));
    EmbreePeer embree(loaded.edit());
    const auto times = run_in_turns(
        settings.rounds, {[&] { embree.build(); }, [&] { const InProcess core(loaded.edit()); },
                          [&] { loaded.upload_and_cast(); }});

    EmbreePeer::Hit hit{};
    embree.cast(std::array<float, 6>{0, 0, 3, 0, 0, -1}, {&hit, 1});
    const v1::CastRayResponse answer = loaded.upload_and_cast();
    require_agreement(answer.hits().empty()
                          ? hit.distance == infinity
                          : std::abs(answer.hits(0).distance() - hit.distance) < 1e-4,
                      "the first hit");
    print_row({name, time_of(times[0]), time_of(times[1]), time_of(times[2]),
               ratio_of(times[2], times[0]), fmt::format("{:.0f}", loaded.bytes / item_count)});
  };
  const v1::Mesh scan = read_scan(settings.scan, 2);
  compare("Large scan", one_mesh(scan), scan.indices_size() / 3.0);
  compare("100,000 spheres", spheres(100'000), 100'000);
}

void compare_scene_sizes(const Settings& settings) {
  print_table_head("Scenes and rays at ten times the size, over gRPC",
                   {"Work", "As above", "Ten times", "Ratio"});
  constexpr std::size_t ray_count = 2'000'000;
  const std::vector<double> rays = random_rays(10 * ray_count);
  Answers answers(ray_count);

  const auto compare = [&](const std::string& name, const Loaded& small, const Loaded& large) {
    print_growth(name + ": upload",
                 run_in_turns(settings.rounds, {[&] { small.upload_and_cast(); },
                                                [&] { large.upload_and_cast(); }}));
    print_growth(name + ": memory", small.bytes, large.bytes);
    print_growth(name + ": peak memory", small.peak_bytes, large.peak_bytes);
    print_growth(name + ": 2 M rays",
                 run_in_turns(settings.rounds, {[&] { small.remote.cast({rays}, answers); },
                                                [&] { large.remote.cast({rays}, answers); }}));
  };
  const Loaded scan(one_mesh(read_scan(settings.scan, 2)));
  compare("Triangles", scan, Loaded(one_mesh(part_of(read_scan(settings.scan, 4), 10.0 / 16))));
  const v1::Mesh small_scan = read_scan(settings.scan, 0);
  compare("Placed scans", Loaded(placed_meshes(small_scan, 10'000)),
          Loaded(placed_meshes(small_scan, 100'000)));
  compare("Spheres", Loaded(spheres(100'000)), Loaded(spheres(1'000'000)));

  Answers many(10 * ray_count);
  print_growth("Rays", run_in_turns(settings.rounds, {[&] { scan.remote.cast({rays}, answers); },
                                                      [&] { scan.remote.cast({rays}, many); }}));
  constexpr std::size_t large_side = 6476;
  Answers pixels(large_side * large_side);
  print_growth(
      "Pixels",
      run_in_turns(settings.rounds,
                   {[&] { scan.remote.render(picture_by(camera_of(2048)), pixels); },
                    [&] { scan.remote.render(picture_by(camera_of(large_side)), pixels); }}));
}

}  // namespace hitscan::bench
