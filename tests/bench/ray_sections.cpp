// Many rays at a time: CastRays and Render against Embree.

#include <fmt/format.h>
#include <hwy/targets.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <sstream>

#include "tests/bench/contest.h"
#include "tests/bench/embree_peer.h"
#include "tests/bench/inputs.h"
#include "tests/bench/sections.h"
#include "tests/bench/stage.h"
#include "tests/bench/untuned_inputs.h"

namespace hitscan::bench {
namespace {

constexpr std::size_t ray_count = 2'000'000;
constexpr std::size_t image_side = 2048;

/// Calls `compare(title, server_flags)` with the best instruction set, and again with AVX2 if that
/// is AVX-512. Embree keeps its best.
void for_each_instruction_set(
    const std::function<void(const std::string&, const std::vector<std::string>&)>& compare) {
  compare("", {"--in-memory"});
  constexpr std::int64_t avx512 = HWY_AVX2 - 1;
  if ((hwy::SupportedTargets() & avx512) == 0) return;
  hwy::DisableTargets(avx512);
  compare(", with AVX2", {"--in-memory", "--no-avx512"});
  hwy::DisableTargets(0);
}

/// One scene in each contender, and room for their answers.
struct Field {
  Field(const v1::SceneEdit& edit, std::size_t count, std::vector<std::string> server_flags)
      : embree(edit),
        remote(std::move(server_flags)),
        core(edit),
        of_embree(count),
        of_remote(count),
        of_core(count) {
    embree.build();
    remote.upload(edit);
  }

  /// Embree rounds, so it may differ on a few rays that graze something. Returns on how many.
  [[nodiscard]] std::string differences(bool any_hit = false) const {
    require_agreement(
        any_hit || (of_remote.distances == of_core.distances && of_remote.faces == of_core.faces),
        "the server and the core");
    std::size_t differing = 0;
    for (std::size_t i = 0; i < of_embree.size(); ++i) {
      const double ours = of_remote.distances[i];
      const double theirs = of_embree[i].distance;
      const bool both_hit = std::max(ours, theirs) < hitscan::infinity;
      differing +=
          ours == theirs || (both_hit && (any_hit || std::abs(ours - theirs) < 1e-3)) ? 0 : 1;
    }
    require_agreement(differing < of_embree.size() / 1000, fmt::format("{} rays", differing));
    return std::to_string(differing);
  }

  [[nodiscard]] std::string share_that_hit() const {
    const auto misses = static_cast<double>(std::ranges::count(of_core.distances, infinity));
    return fmt::format("{:.0f}%", 100 - 100 * misses / static_cast<double>(of_embree.size()));
  }

  EmbreePeer embree;
  Remote remote;
  InProcess core;
  std::vector<EmbreePeer::Hit> of_embree;
  Answers of_remote;
  Answers of_core;
};

}  // namespace

void compare_rays(const Settings& settings) {
  const std::vector<double> random = random_rays(ray_count);
  const v1::Mesh scan = read_scan(settings.scan, 0);
  const test::ScratchFolder folder;
  for_each_instruction_set([&](const std::string& title, std::vector<std::string> flags) {
    print_table_head("CastRays: 2 M rays, in calls of 65,536" + title,
                     {"Scene", "Hits", "Embree", "Core", "Its speed", "One caller", "Speed",
                      "Speed of two callers", "Rays that differ"});
    const auto compare = [&](const std::string& name, const v1::SceneEdit& edit,
                             const std::vector<double>& rays, RayOptions options = {}) {
      if (!settings.wants(name + title)) return;
      Field field(edit, ray_count, flags);
      const CallerRays sent(rays, options);
      const std::vector<float> floats(rays.begin(), rays.end());
      const auto embree_cast = options.any_hit ? &EmbreePeer::cast_to_any_hit : &EmbreePeer::cast;
      const auto times = run_in_turns(
          settings.rounds, {[&] { field.core.cast(rays, field.of_core, options.any_hit); },
                            [&] { (field.embree.*embree_cast)(floats, field.of_embree); },
                            [&] { field.remote.cast(sent, field.of_remote, 1); },
                            [&] { field.remote.cast(sent, field.of_remote, 2); }});
      print_row({name, field.share_that_hit(), time_of(times[1]), time_of(times[0]),
                 ratio_of(times[1], times[0]), time_of(times[2]), ratio_of(times[1], times[2]),
                 ratio_of(times[1], times[3]), field.differences(options.any_hit)});
    };
    const v1::SceneEdit large = one_mesh(read_scan(settings.scan, 2));
    const std::vector<double> sweeps = lidar_sweeps(ray_count);
    compare("100,000 spheres", spheres(100'000), random);
    compare("10,000 placed scans", placed_meshes(scan, 10'000), random);
    compare("Large scan", large, random);
    compare("Small scan", one_mesh(scan), random);
    compare("Interior", interior(scan), rays_in_interior(ray_count));
    compare("CAD assembly", read_assembly(settings.assembly), random);
    compare("Lidar in the interior", interior(scan), sweeps);
    compare("Large scan, any hit", large, random, {.any_hit = true});
    compare("Small scan, as floats", one_mesh(scan), random, {.as_floats = true});
    compare("Lidar, from one origin", interior(scan), sweeps, {.from_one_origin = true});
    flags.insert(flags.end(), {"--listen", "unix:" + (folder.path() / "socket").string()});
    compare("Small scan, over a Unix socket", one_mesh(scan), random);
  });
}

void compare_python(const Settings& settings) {
  print_table_head("CastRays from NumPy: 2 M random rays, two calls at a time",
                   {"Scene", "C++ client", "Python", "Speed"});
  const std::vector<double> rays = random_rays(ray_count);
  const test::ScratchFolder folder;
  const std::string file = folder.write(
      "rays", {reinterpret_cast<const char*>(rays.data()), std::span(rays).size_bytes()});
  const auto compare = [&](const std::string& name, const v1::SceneEdit& edit) {
    if (!settings.wants(name)) return;
    const Remote remote;
    remote.upload(edit);
    Answers answers(ray_count);
    // The script times itself, which leaves out starting Python.
    Samples of_python;
    const auto cast_from_python = [&] {
      const test::Outcome outcome = test::run(
          {{HITSCAN_PYTHON, "-B", HITSCAN_PYTHON_RAYS, remote.server.address(), "default", file}});
      std::uint64_t checksum = 0;
      std::istringstream(outcome.out) >> of_python.emplace_back() >> checksum;
      for (const double distance : answers.distances) {
        checksum -= std::bit_cast<std::uint64_t>(distance);
      }
      require_agreement(checksum == 0, "the two clients " + outcome.err);
    };
    const Samples of_cpp = run_in_turns(
        settings.rounds, {[&] { remote.cast({rays}, answers, 2); }, cast_from_python})[0];
    of_python.erase(of_python.begin());
    print_row({name, time_of(of_cpp), time_of(of_python), ratio_of(of_cpp, of_python)});
  };
  compare("Large scan", one_mesh(read_scan(settings.scan, 2)));
  compare("100,000 spheres", spheres(100'000));
}

void compare_render(const Settings& settings) {
  const v1::Mesh scan = read_scan(settings.scan, 0);
  const v1::SceneEdit large = one_mesh(read_scan(settings.scan, 2));
  const v1::RenderRequest outside = picture_by(camera_of(image_side));
  v1::RenderRequest cut = outside;
  cut.mutable_filter()->add_clip_planes()->mutable_normal()->set_z(-1);
  for_each_instruction_set([&](const std::string& title, const std::vector<std::string>& flags) {
    print_table_head("Render: 2048 x 2048" + title,
                     {"Scene", "Hits", "Embree's packets", "Core", "Its speed", "Hitscan", "Speed",
                      "Rays that differ"});
    const auto compare = [&](const std::string& name, const v1::SceneEdit& edit,
                             const v1::RenderRequest& request) {
      if (!settings.wants(name + title)) return;
      Field field(edit, image_side * image_side, flags);
      const auto times =
          run_in_turns(settings.rounds, {[&] { field.core.render(request, field.of_core); },
                                         [&] { field.embree.render(request, field.of_embree); },
                                         [&] { field.remote.render(request, field.of_remote); }});
      print_row({name, field.share_that_hit(), time_of(times[1]), time_of(times[0]),
                 ratio_of(times[1], times[0]), time_of(times[2]), ratio_of(times[1], times[2]),
                 field.differences()});
    };
    compare("Large scan", large, outside);
    compare("Large scan, cut by a clip plane", large, cut);
    compare("100,000 spheres", spheres(100'000), outside);
    compare("10,000 placed scans", placed_meshes(scan, 10'000), outside);
    compare("Interior", interior(scan), picture_by(camera_in_interior(image_side)));
    compare("CAD assembly", read_assembly(settings.assembly), outside);
  });
}

void compare_processors(const Settings& settings) {
  print_table_head("Instruction sets and threads: the core on the large scan",
                   {"Instruction set", "Rays, one thread", "Rays, two", "Gain",
                    "Render, one thread", "Render, two", "Gain"});
  InProcess core(one_mesh(read_scan(settings.scan, 2)));
  const std::vector<double> rays = random_rays(ray_count);
  const v1::RenderRequest picture = picture_by(camera_of(image_side));
  Answers of_rays(ray_count);
  Answers of_pixels(image_side * image_side);
  const Contender cast = [&] { core.cast(rays, of_rays); };
  const Contender render = [&] { core.render(picture, of_pixels); };
  cast();
  render();
  const std::pair expected{of_rays.distances, of_pixels.distances};

  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    const auto times = run_in_turns(
        settings.rounds,
        {on_threads(1, cast), on_threads(2, cast), on_threads(1, render), on_threads(2, render)});
    require_agreement(expected == std::pair{of_rays.distances, of_pixels.distances},
                      hwy::TargetName(target));
    print_row({hwy::TargetName(target), time_of(times[0]), time_of(times[1]),
               ratio_of(times[0], times[1]), time_of(times[2]), time_of(times[3]),
               ratio_of(times[2], times[3])});
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace hitscan::bench
