// What an editor asks.

#include <fmt/format.h>

#include "core/queries/closest/closest.h"
#include "core/queries/select/area.h"
#include "core/scene/partial_edit.h"
#include "handlers/messages/cameras.h"
#include "handlers/messages/field.h"
#include "tests/bench/cgal_peer.h"
#include "tests/bench/contest.h"
#include "tests/bench/inputs.h"
#include "tests/bench/sections.h"
#include "tests/bench/stage.h"

namespace hitscan::bench {
namespace {

void compare_closest_points(const Settings& settings, const v1::Mesh& scan) {
  print_table_head("FindClosestPoints: 100,000 points about the large scan, in process",
                   {"Points", "CGAL", "Core", "Speed"});
  const InProcess core(one_mesh(scan));
  const auto cgal = cgal_distances_to(api::span_of(scan.positions()), api::span_of(scan.indices()));
  for (const double spread : {0.005, 0.5}) {
    constexpr std::size_t count = 100'000;
    const std::vector<double> points = points_about(scan, count, spread);
    std::vector<double> theirs(count);
    Answers ours(count);
    std::vector<const Instance*> objects(count);
    std::vector<double> positions(3 * count);
    const auto times =
        run_in_turns(settings.rounds, {[&] { cgal(points, theirs); },
                                       [&] {
                                         find_closest_points(
                                             core.scene(), points, {},
                                             {ours.distances, objects, ours.faces, {}}, positions);
                                       }});
    const auto is_same = [](double a, double b) { return std::abs(a - b) < 1e-9; };
    require_agreement(std::ranges::equal(theirs, ours.distances, is_same), "closest points");
    print_row({fmt::format("Within {}% of its size", 50 * spread), time_of(times[0]),
               time_of(times[1]), ratio_of(times[0], times[1])});
  }
}

void time_selections(const Settings& settings) {
  print_table_head("Among 100,000 objects, in process", {"Work", "Objects", "Chosen", "Core"});
  constexpr int count = 100'000;
  Area lasso;
  for (const v1::Vec2& corner : lasso_corners()) lasso.outline.emplace_back(corner.x(), corner.y());
  const Camera camera = api::read_camera(camera_of(Cursor::side));

  const auto time = [&](const std::string& name, const v1::SceneEdit& edit) {
    const Scene scene = InProcess(edit).scene();
    const auto row = [&](const std::string& work, const std::function<std::size_t()>& run) {
      std::size_t chosen = 0;
      const auto times = run_in_turns(settings.rounds, {[&] { chosen = run(); }});
      print_row({work, name, std::to_string(chosen), time_of(times[0])});
    };
    const auto select = [&](bool fully_inside, bool visible_only) {
      return [&, area = Area{lasso.outline, fully_inside, visible_only}] {
        return objects_in(scene, camera, area).size();
      };
    };
    row("Lasso of 200 corners, touching", select(false, false));
    row("The same, fully inside", select(true, false));
    row("The same, visible only", select(false, true));

    test::Random random(7);
    PartialEdit moves;
    for (int i = 0; i < count; i += 10) {
      Affine transform = (*scene.objects().find(std::to_string(i)))->object().world_from_local;
      transform.translation += Vec3{random.real(-0.1, 0.1), random.real(-0.1, 0.1), 0};
      moves.set_transforms.emplace_back(std::to_string(i), transform);
    }
    row("Move, by packed transforms", [&] {
      const Edit whole = expand(scene, {}, moves);
      require_agreement(scene.edited(whole).objects().size() == count, "a move");
      return whole.put_objects.size();
    });
  };
  time("Spheres", spheres(count));
  time("Placed scans", placed_meshes(read_scan(settings.scan, 0), count));
}

void compare_forgiving_picks(const Settings& settings, const v1::Mesh& scan) {
  print_table_head("Picks within 8 pixels, over gRPC",
                   {"Work", "Found", "A plain pick on the large scan", "Hitscan", "Time ratio"});
  const Remote remote;
  remote.upload(one_mesh(scan));
  Cursor plain;
  const auto row = [&](const std::string& name, const v1::PickRayRequest& request) {
    Cursor cursor(request);
    double calls = 0;
    double found = 0;
    const auto forgiving = [&] {
      const v1::PickRayResponse answer = remote.client.pick_ray(cursor.next());
      calls += 1;
      found += !answer.hits().empty() && answer.hits(0).cursor_distance() > 0 ? 1 : 0;
    };
    const auto times = medians_in_turns(settings.rounds,
                                        {[&] { remote.client.pick_ray(plain.next()); }, forgiving});
    print_row({name, fmt::format("{:.0f}%", 100 * found / calls), time_of(times[0]),
               time_of(times[1]), ratio_of(times[1], times[0])});
  };

  v1::PickRayRequest snap;
  snap.mutable_snapping()->set_radius(8);
  snap.mutable_snapping()->add_kinds(v1::SNAP_VERTEX);
  snap.mutable_snapping()->add_kinds(v1::SNAP_EDGE);
  row("Snap on the large scan", snap);
  snap.mutable_snapping()->set_crease_angle(30);
  row("The same, to creases of 30 degrees", snap);

  remote.upload(one_mesh(cloud_about(scan)), "cloud");
  v1::PickRayRequest among_points;
  among_points.set_scene("cloud");
  among_points.set_radius(8);
  row("Pick among 10 M points", among_points);
}

}  // namespace

void compare_editing(const Settings& settings) {
  const v1::Mesh scan = read_scan(settings.scan, 2);
  if (settings.wants("FindClosestPoints")) compare_closest_points(settings, scan);
  if (settings.wants("Lasso and move")) time_selections(settings);
  if (settings.wants("Picks")) compare_forgiving_picks(settings, scan);
}

}  // namespace hitscan::bench
