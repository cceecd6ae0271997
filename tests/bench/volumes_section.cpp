// Clashes, sweeps, signed distances and sections, against FCL, Bullet and CGAL.

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <numeric>

#include "client/formats/model.h"
#include "handlers/messages/field.h"
#include "tests/bench/bullet_peer.h"
#include "tests/bench/cgal_mesh_peer.h"
#include "tests/bench/contest.h"
#include "tests/bench/fcl_peer.h"
#include "tests/bench/inputs.h"
#include "tests/bench/sections.h"
#include "tests/bench/stage.h"

namespace hitscan::bench {
namespace {

void print_contest(const Settings& settings, const std::string& work, const std::string& peer,
                   const Contender& of_hitscan, const Contender& of_peer,
                   const std::function<std::string()>& compare) {
  const std::vector<Samples> seconds = run_in_turns(settings.rounds, {of_hitscan, of_peer});
  print_row({work, time_of(seconds[0]), peer, time_of(seconds[1]), ratio_of(seconds[1], seconds[0]),
             compare()});
}

/// Makes the calls from 0 to `count`, with two under way at once.
void two_at_a_time(std::size_t count, const std::function<void(std::size_t)>& call) {
  std::atomic<std::size_t> next = 0;
  const auto caller = [&] {
    for (std::size_t i = next++; i < count; i = next++) call(i);
  };
  std::future<void> other = std::async(std::launch::async, caller);
  caller();
  other.get();
}

void replace_scene(const Remote& remote, v1::SceneEdit edit) {
  edit.set_clear(true);
  remote.upload(edit);
}

/// Each mesh is scaled to reach about 1 from the origin, and the parts are turned and scattered so
/// that each meets about one other.
v1::SceneEdit scattered_parts(std::vector<v1::Mesh> meshes, int count) {
  v1::SceneEdit edit;
  for (v1::Mesh& mesh : meshes) {
    Box bounds;
    for (int i = 0; i < mesh.positions_size(); i += 3)
      bounds = join(bounds, vector_at(&mesh.positions()[i]));
    for (int i = 0; double& x : *mesh.mutable_positions()) {
      x = (x - bounds.center()[i++ % 3]) * 2 / largest(bounds.max - bounds.min);
    }
    *edit.add_put_meshes() = std::move(mesh);
  }
  test::Random random(7);
  const auto vector = [&] {
    return Vec3{random.real(-1, 1), random.real(-1, 1), random.real(-1, 1)};
  };
  for (int i = 0; i < count; ++i) {
    const glm::dmat4 move = glm::translate(glm::dmat4(1), vector() * std::cbrt(2.0 * count));
    const Vec3 axis = vector();
    const glm::dmat4 transform = glm::rotate(move, random.real(0, 6.3), axis);
    v1::Object& object = *edit.add_put_objects();
    object.set_id(std::to_string(i));
    object.set_mesh_id(edit.put_meshes(i % edit.put_meshes_size()).id());
    object.mutable_transform()->Add(glm::value_ptr(transform), glm::value_ptr(transform) + 16);
  }
  return edit;
}

void compare_clashes(const Settings& settings, const Remote& remote, const std::string& parts,
                     const std::vector<v1::Mesh>& meshes, int count, v1::ClashDetail detail) {
  const bool with_depths = detail == v1::CLASH_DETAIL_DEPTHS;
  const std::string work = fmt::format("Clashes among {} {}{}", count, parts,
                                       with_depths                         ? ", with depths"
                                       : detail == v1::CLASH_DETAIL_POINTS ? ", with points"
                                                                           : ", kinds");
  if (!settings.wants(work)) return;
  const v1::SceneEdit edit = scattered_parts(meshes, count);
  replace_scene(remote, edit);
  const auto fcl = fcl_collisions_in(edit);
  v1::FindClashesRequest request;
  request.set_detail(detail);
  ObjectPairs ours;
  ObjectPairs theirs;
  int unsure_count = 0;
  const auto keep = [&](const v1::FindClashesResponse& part) {
    for (const v1::Clash& clash : part.clashes()) {
      unsure_count += clash.max_depth() > 1.005 * clash.depth() + 1e-9 ? 1 : 0;
      if (clash.kind() == v1::CLASH_KIND_CLASH || clash.kind() == v1::CLASH_KIND_TOUCH)
        ours.emplace_back(std::minmax(std::stoi(clash.a()), std::stoi(clash.b())));
    }
  };
  const auto ask = [&] {
    ours.clear();
    unsure_count = 0;
    remote.client.find_clashes(request, keep);
  };
  print_contest(
      settings, work, "FCL", ask, [&] { theirs = fcl(); },
      [&] {
        std::ranges::sort(ours);
        require_agreement(ours == theirs,
                          fmt::format("{} and {} pairs", ours.size(), theirs.size()));
        return fmt::format("The same {} pairs{}", ours.size(),
                           with_depths ? fmt::format("; {} searches cut short", unsure_count) : "");
      });
}

void compare_sweeps(const Settings& settings, const Remote& remote, const std::string& scan,
                    const v1::Mesh& mesh) {
  const std::string work = "100,000 sweeps, " + scan;
  if (!settings.wants(work)) return;
  replace_scene(remote, one_mesh(mesh));
  const Sweeps bullet = bullet_sweeps_in(mesh);

  // Short moves, which start clear of the surface but near it.
  constexpr double radius = 0.01;
  constexpr std::size_t half = 50'000;
  v1::FindClosestPointsRequest near;
  const std::vector<double> points = points_about(mesh, 12 * half, 0.1);
  near.mutable_points()->Assign(points.begin(), points.end());
  const v1::FindClosestPointsResponse gaps = remote.client.find_closest_points(near);
  test::Random random(8);
  std::vector<double> paths;
  for (int i = 0; paths.size() < 12 * half; ++i) {
    if (gaps.hits().distances().at(i) < 3.5 * radius) continue;
    const std::span start = std::span(points).subspan(std::size_t{3} * i, 3);
    for (const double x : start) paths.push_back(static_cast<float>(x));
    for (const double x : start) paths.push_back(static_cast<float>(x + random.real(-0.2, 0.2)));
  }

  std::vector<double> ours(2 * half);
  std::vector<double> theirs(2 * half);
  const auto paths_of = [&](std::size_t kind) {
    return std::span(paths).subspan(6 * half * kind, 6 * half);
  };
  const auto ask = [&](std::size_t kind) {
    v1::SweepRequest request;
    v1::Volume& volume = *request.mutable_volume();
    if (kind == 0) {
      volume.mutable_sphere()->set_radius(radius);
    } else {
      volume.mutable_capsule()->mutable_start()->set_y(-2 * radius);
      volume.mutable_capsule()->mutable_end()->set_y(2 * radius);
      volume.mutable_capsule()->set_radius(radius);
    }
    request.mutable_paths()->Assign(paths_of(kind).begin(), paths_of(kind).end());
    std::ranges::copy(remote.client.sweep(request).hits().distances(), &ours[half * kind]);
  };
  const auto ask_peer = [&] {
    bullet(radius, 0, paths_of(0), std::span(theirs).first(half));
    bullet(radius, 2 * radius, paths_of(1), std::span(theirs).last(half));
  };
  print_contest(
      settings, work, "Bullet", [&] { two_at_a_time(2, ask); }, ask_peer,
      [&] {
        // Bullet stops within 0.001 of a surface, which along a grazing path is much sooner.
        const auto agree = [](double a, double b) {
          return a == b || std::abs(a - b) < radius ? 1.0 : 0.0;
        };
        const double share = std::transform_reduce(ours.begin(), ours.end(), theirs.begin(), 0.0,
                                                   std::plus(), agree) /
                             (2 * half);
        require_agreement(share > 0.98, fmt::format("only {} of the sweeps", share));
        return fmt::format("{:.1f}% within a radius", 100 * share);
      });
}

void compare_signed_distances(const Settings& settings, const Remote& remote, const v1::Mesh& mesh,
                              std::size_t side) {
  const std::string work = fmt::format("Signed distance on a {}^3 grid", side);
  if (!settings.wants(work)) return;
  replace_scene(remote, one_mesh(mesh));
  const MeshQuery cgal =
      cgal_signed_distances_to(api::span_of(mesh.positions()), api::span_of(mesh.indices()));
  std::vector<double> points;
  for (std::size_t i = 0; i < side * side * side; ++i) {
    for (const std::size_t step : {i % side, i / side % side, i / side / side}) {
      points.push_back((static_cast<double>(step) + 0.5) * 2 / static_cast<double>(side) - 1);
    }
  }
  std::vector<double> ours(points.size() / 3);
  std::vector<double> theirs(ours.size());
  const std::size_t in_call = 4 * side * side;
  const auto ask = [&](std::size_t call) {
    v1::FindClosestPointsRequest request;
    request.set_signed_distances(true);
    const std::span some = std::span(points).subspan(3 * in_call * call, 3 * in_call);
    request.mutable_points()->Assign(some.begin(), some.end());
    std::ranges::copy(remote.client.find_closest_points(request).hits().distances(),
                      &ours[in_call * call]);
  };
  print_contest(
      settings, work, "CGAL", [&] { two_at_a_time(side / 4, ask); }, [&] { cgal(points, theirs); },
      [&] {
        const auto agree = [](double a, double b) { return std::abs(a - b) < 1e-12; };
        require_agreement(std::ranges::equal(ours, theirs, agree), work);
        return "All within 1e-12";
      });
}

void compare_sections(const Settings& settings, const Remote& remote, const std::string& scan,
                      const v1::Mesh& mesh) {
  const std::string work = "100 sections, " + scan;
  if (!settings.wants(work)) return;
  replace_scene(remote, one_mesh(mesh));
  const MeshQuery cgal =
      cgal_section_lengths_of(api::span_of(mesh.positions()), api::span_of(mesh.indices()));
  std::vector<double> heights(100);
  for (int i = 0; double& height : heights) height = 0.019 * (i++ - 49.5);
  std::vector<double> ours(heights.size());
  std::vector<double> theirs(heights.size());
  const auto ask = [&](std::size_t i) {
    v1::SectionRequest request;
    request.mutable_plane()->mutable_normal()->set_y(1);
    request.mutable_plane()->set_offset(-heights[i]);
    ours[i] = 0;
    remote.client.section(request, [&](const v1::SectionResponse& part) {
      for (const v1::Outline& loop : part.outlines()) {
        const auto& xyz = loop.positions();
        for (int j = 0; j < xyz.size(); j += 3) {
          ours[i] += glm::distance(vector_at(&xyz[j]), vector_at(&xyz[(j + 3) % xyz.size()]));
        }
      }
    });
  };
  print_contest(
      settings, work, "CGAL", [&] { two_at_a_time(heights.size(), ask); },
      [&] { cgal(heights, theirs); },
      [&] {
        const auto agree = [](double a, double b) { return std::abs(a - b) < 1e-9; };
        require_agreement(std::ranges::equal(ours, theirs, agree), work);
        return "Lengths within 1e-9";
      });
}

}  // namespace

void compare_volumes(const Settings& settings) {
  print_table_head("Volumes", {"Work", "Hitscan", "Peer", "Its time", "Speed", "Answers"});
  const Remote remote({"--in-memory", "--max-query-time", "3600"});
  const v1::Mesh small = read_scan(settings.scan, 0);
  const v1::Mesh large = read_scan(settings.scan, 2);
  const v1::SceneEdit assembly = formats::read_model(settings.assembly).edit;
  const std::vector parts(assembly.put_meshes().begin(), assembly.put_meshes().end());
  for (const int count : {1000, 10'000}) {
    compare_clashes(settings, remote, "CAD parts", parts, count, v1::CLASH_DETAIL_KINDS);
  }
  compare_clashes(settings, remote, "small scans", {small}, 10'000, v1::CLASH_DETAIL_KINDS);
  compare_clashes(settings, remote, "CAD parts", parts, 10'000, v1::CLASH_DETAIL_POINTS);
  compare_clashes(settings, remote, "CAD parts", parts, 1000, v1::CLASH_DETAIL_DEPTHS);
  compare_clashes(settings, remote, "small scans", {small}, 100, v1::CLASH_DETAIL_DEPTHS);
  compare_sweeps(settings, remote, "small scan", small);
  compare_sweeps(settings, remote, "large scan", large);
  for (const std::size_t side : {64, 128}) compare_signed_distances(settings, remote, small, side);
  compare_sections(settings, remote, "small scan", small);
  compare_sections(settings, remote, "large scan", large);
}

}  // namespace hitscan::bench
