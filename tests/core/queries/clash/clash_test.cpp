#include "core/queries/clash/clash.h"

#include <gmock/gmock.h>

#include <map>

#include "tests/core/queries/volume_oracle.h"

namespace hitscan::test {
namespace {

using enum ClashKind;
using Kind = std::optional<ClashKind>;
using Shape = std::variant<Solid, MeshArrays>;

struct Part {
  Shape shape;
  Affine map{};
};

Scene scene_of_parts(const std::vector<Part>& parts) {
  Edit edit;
  for (const auto& [shape, map] : parts) {
    const std::string id(1, static_cast<char>('a' + edit.put_objects.size()));
    Object& object = edit.put_objects.emplace_back(Object{id, MeshId{id}, map});
    if (const auto* mesh = std::get_if<MeshArrays>(&shape)) {
      edit.put_meshes.push_back(named_mesh(id, *mesh));
    } else {
      std::visit([&](const auto& solid) { object.shape = solid; }, std::get<Solid>(shape));
    }
  }
  return Scene().edited(edit);
}

std::vector<Clash> clashes_in(const Scene& scene, const ClashQuery& query = {},
                              const Filter& filter = {}) {
  std::vector<Clash> found;
  find_clashes(scene, query, filter, [&](const Clash& one) { found.push_back(one); });
  return found;
}

/// Its objects are gone.
std::optional<Clash> clash_of(const Part& a, const Part& b, const ClashQuery& query = {},
                              const Filter& filter = {}) {
  const std::vector<Clash> found = clashes_in(scene_of_parts({a, b}), query, filter);
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

Kind kind_of(const Part& a, const Part& b, double tolerance = 0, const Filter& filter = {}) {
  const auto found = clash_of(a, b, {.tolerance = tolerance, .detail = ClashDetail::kinds}, filter);
  return found ? Kind(found->kind) : std::nullopt;
}

Part box(const Vec3& min, const Vec3& max) { return {Solid(Box{min, max})}; }
Part sphere(const Vec3& center, double radius) { return {Solid(Sphere{center, radius})}; }

Part sheet(const Vec3& corner, const Vec3& u, const Vec3& v) {
  MeshArrays mesh{{}, {0, 1, 2, 0, 2, 3}, {}};
  for (const Vec3& p : {corner, corner + u, corner + u + v, corner + v}) {
    mesh.positions.insert(mesh.positions.end(), {p.x, p.y, p.z});
  }
  return {mesh};
}

/// Calls `use` with each point of a lattice of this step, up to `reach` from the origin.
template <class Use>
void for_each_lattice_point(int reach, int steps_in_unit, const Use& use) {
  const int most = reach * steps_in_unit;
  for (int x = -most; x <= most; ++x) {
    for (int y = -most; y <= most; ++y) {
      for (int z = -most; z <= most; ++z) use(Vec3(x, y, z) / static_cast<double>(steps_in_unit));
    }
  }
}

Kind true_kind(const Voxels& a, const Voxels& b, const Vec3& offset_of_b) {
  bool meet = false;
  bool share = false;
  bool a_has_part_inside = false;
  for_each_lattice_point(3, 4, [&](const Vec3& point) {
    const int of_a = a.octants_at(point);
    const int of_b = of_a > 0 ? b.octants_at(point - offset_of_b) : 0;
    meet = meet || (of_a % 8 != 0 && of_b % 8 != 0);
    share = share || (of_a == 8 && of_b == 8);
    a_has_part_inside = a_has_part_inside || (of_a % 8 != 0 && of_b == 8);
  });
  if (meet) return share ? clash : touch;
  return !share ? Kind() : a_has_part_inside ? inside : contains;
}

TEST(Clashes, OfVoxelsWhoseFacesCoincideAreExactUnderAnyTransform) {
  Random random(1);
  std::map<Kind, int> counts;
  for (int trial = 0; trial < 250; ++trial) {
    const Box block{Vec3(0), glm::abs(grid_vector(random, 1)) + 1.0};
    const bool is_box = random.one_in(3);
    const Voxels a = is_box ? Voxels::of(block) : Voxels::random(random, random.integer(0, 1));
    Voxels b = Voxels::random(random, random.integer(0, 2));
    if (random.one_in(8)) b = Voxels::of({Vec3(-2), Vec3(3)});
    const bool fills_round_a = random.one_in(4);
    if (fills_round_a) std::erase_if(b.cells, [&](auto cell) { return a.cells.contains(cell); });
    if (b.cells.empty()) continue;
    const Vec3 offset =
        fills_round_a ? Vec3(0) : grid_vector(random, 2) * random.one_of({1.0, 0.5});
    // With no offset, a transform that rounds is the same for both.
    const Affine map{offset == Vec3(0) ? random_linear(random) : grid_linear(random),
                     random.one_of({Vec3(0), offset == Vec3(0) ? on_earth : grid_on_earth})};
    const Part of_a{is_box ? Shape(Solid(block)) : a.mesh(random), map};
    const Part of_b{b.mesh(random), {map.linear, map.translation + map.linear * offset}};
    const Kind truth = true_kind(a, b, offset);
    ASSERT_EQ(kind_of(of_a, of_b), truth) << trial;
    ++counts[truth];
  }
  for (const Kind kind : {Kind(), Kind(clash), Kind(touch), Kind(inside)})
    EXPECT_GT(counts[kind], 4);
}

/// By the separating axis theorem, in integers that doubles hold exactly.
Kind true_kind(const std::vector<Corners>& a, const std::vector<Corners>& b) {
  std::vector<Vec3> edges;
  for (const auto* solid : {&a, &b}) {
    for (const auto& [p, q, r] : *solid) edges.insert(edges.end(), {q - p, r - q, p - r});
  }
  const auto top = [](const std::vector<Corners>& solid, const Vec3& axis) {
    double most = -infinity;
    for (const Corners& face : solid) {
      for (const Vec3& corner : face) most = std::max(most, glm::dot(corner, axis));
    }
    return most;
  };
  double gap = -infinity;
  bool a_is_within = true;
  bool b_is_within = true;
  for (const Vec3& u : edges) {
    for (const Vec3& v : edges) {
      const Vec3 axis = glm::cross(u, v);
      if (axis == Vec3(0)) continue;
      gap = std::max(gap, -top(b, -axis) - top(a, axis));
      a_is_within = a_is_within && top(a, axis) < top(b, axis);
      b_is_within = b_is_within && top(b, axis) < top(a, axis);
    }
  }
  if (gap >= 0) return gap > 0 ? Kind() : touch;
  return a_is_within ? inside : b_is_within ? contains : clash;
}

TEST(Clashes, OfTetrahedraOnAGridAreExactAndTheirDistancesCountEdgeAgainstEdge) {
  Random random(2);
  std::map<Kind, int> counts;
  const MeshArrays unit{
      {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1}, {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3}, {}};
  for (int trial = 0; trial < 1500; ++trial) {
    const Vec3 origin = random.one_of({Vec3(0), grid_on_earth});
    const Affine a{grid_linear(random), grid_vector(random, 1)};
    const Affine b{grid_linear(random), grid_vector(random, 1)};
    const Kind truth = true_kind(triangles_of(unit, a), triangles_of(unit, b));
    const auto found = clash_of({unit, {a.linear, a.translation + origin}},
                                {unit, {b.linear, b.translation + origin}},
                                {.clearance = 99, .detail = ClashDetail::points});
    ASSERT_EQ(found->kind, truth.value_or(near)) << trial;
    ASSERT_NEAR(found->distance, distance_between(triangles_of(unit, a), triangles_of(unit, b)),
                1e-12);
    const Vec3 on_a = found->point_a - origin;
    const Vec3 on_b = found->point_b - origin;
    ASSERT_NEAR(glm::distance(on_a, on_b), found->distance, 1e-8) << trial;
    ASSERT_LT(distance_between({{on_a, on_a, on_a}}, triangles_of(unit, a)), 1e-8) << trial;
    ASSERT_LT(distance_between({{on_b, on_b, on_b}}, triangles_of(unit, b)), 1e-8) << trial;
    ++counts[truth];
  }
  for (const Kind kind : {Kind(), Kind(clash), Kind(touch)}) EXPECT_GT(counts[kind], 100);
}

TEST(Clashes, HaveADepthWithinHalfAPercentOfTheDeepestSharedPoint) {
  Random random(3);
  int deep = 0;
  for (int trial = 0; trial < 40; ++trial) {
    const Voxels a = Voxels::random(random, 1);
    const Voxels b = Voxels::random(random, 1);
    const Vec3 offset = grid_vector(random, 3) * 0.5;
    double sampled = 0;
    for_each_lattice_point(2, 4, [&](const Vec3& p) {
      if (a.octants_at(p) == 0 || b.octants_at(p - offset) == 0) return;
      sampled = std::max({sampled, a.distance_to_surface(p), b.distance_to_surface(p - offset)});
    });
    if (true_kind(a, b, offset) != clash) continue;
    const Affine map{random_rotation(random), random.one_of({Vec3(0), on_earth})};
    const Clash found =
        *clash_of({a.mesh(random), map},
                  {b.mesh(random), {map.linear, map.translation + map.linear * offset}});
    EXPECT_GE(found.max_depth, sampled - 1e-7) << trial;
    EXPECT_LE(found.depth, sampled + 0.22) << trial;  // The lattice's reach.
    EXPECT_LE(found.max_depth, found.depth * 1.005 + 1e-7) << trial;
    ++deep;
  }
  EXPECT_GT(deep, 15);
}

TEST(Clashes, OfSpheresAndCapsulesAgreeWithTheirAxes) {
  Random random(4);
  std::map<ClashKind, int> counts;
  for (int trial = 0; trial < 400; ++trial) {
    const auto capsule = [&] {
      const Vec3 start = random_vector(random);
      const Vec3 end = random.one_in(3) ? start : random_vector(random);
      return Capsule{start, end, random.real(0.05, 0.7)};
    };
    const Capsule a = capsule();
    const Capsule b = capsule();
    const Affine map{random_rotation(random), random.one_of({Vec3(0), on_earth})};
    const Clash found = *clash_of({Solid(a), map}, {Solid(b), map}, {.clearance = 9});
    const double apart = distance_between(Corners{a.start, a.end, a.end}, {b.start, b.end, b.end});
    const double gap = apart - a.radius - b.radius;
    ++counts[found.kind];
    ASSERT_EQ(found.kind == near, gap > 0) << trial;
    if (found.kind == near) {
      ASSERT_NEAR(found.distance, gap, 1e-8) << trial;
    }
    const double depth = std::clamp(-gap, 0.0, std::max(a.radius, b.radius));
    ASSERT_LE(found.depth, depth + 1e-7) << trial;
    ASSERT_GE(found.depth * 1.005, depth - 1e-7) << trial;
  }
  EXPECT_GT(counts[clash], 50);
  EXPECT_GT(counts[near], 50);
}

TEST(Clashes, TellStackedFromOverlapping) {
  const Part cube = box(Vec3(0), Vec3(1));
  EXPECT_EQ(kind_of(cube, box({0, 1, 0}, {1, 2, 1})), touch);
  EXPECT_EQ(kind_of(cube, box(Vec3(1), Vec3(2))), touch);
  EXPECT_EQ(kind_of(cube, box({0, std::nextafter(1.0, 0), 0}, {1, 2, 1})), clash);
  EXPECT_EQ(kind_of(cube, box({0, std::nextafter(1.0, 2), 0}, {1, 2, 1})), Kind());
  EXPECT_EQ(kind_of(cube, cube), clash);
  EXPECT_EQ(kind_of(cube, box({0.5, 0, 0}, {1.5, 1, 1})), clash);
  EXPECT_EQ(kind_of(sphere(Vec3(0), 2), sphere({3, 4, 0}, 3)), touch);
  EXPECT_EQ(kind_of(cube, sphere({0.5, 2, 0.5}, 1)), touch);
  EXPECT_EQ(kind_of(sphere(Vec3(0), 2), sphere(Vec3(0), 2)), clash);
  EXPECT_EQ(kind_of(cube, sphere(Vec3(0.5), 0.1)), contains);
  EXPECT_EQ(kind_of(cube, sphere(Vec3(0.5), 9)), inside);
  const Part post{Solid(Cylinder{{0.5, 1, 0.5}, {0.5, 2, 0.5}, 0.2})};
  EXPECT_EQ(kind_of(cube, post), touch);
  EXPECT_EQ(kind_of(post, post), clash);
}

TEST(Clashes, WithinTheToleranceAreTouchesButAThinCableThroughAWallIsNot) {
  Random random(5);
  for (const Vec3& origin : {Vec3(0), on_earth}) {
    const Affine map{random_rotation(random), origin};
    const auto placed = [&](const Shape& shape) { return Part{shape, map}; };
    for (const Part& wall : {placed(Solid(Box{Vec3(0), {4, 3, 1}})),
                             placed(Voxels::of({Vec3(0), {4, 3, 1}}).mesh(random))}) {
      for (const double gap : {-1e-7, 0.0, 1e-7}) {
        EXPECT_EQ(kind_of(wall, placed(Solid(Box{{0, 3 + gap, 0}, {4, 6, 1}})), 1e-3), touch);
        EXPECT_EQ(kind_of(wall, placed(Solid(Sphere{{2, 4 + gap, 0.5}, 1})), 1e-3), touch);
      }
      EXPECT_EQ(kind_of(wall, placed(Solid(Box{{0, 2.998, 0}, {4, 6, 1}})), 1e-3), clash);
      for (const Solid& cable : {Solid(Cylinder{{1, 1, -5}, {1, 1, 5}, 2.5e-4}),
                                 Solid(Box{{1, 1, -5}, {1.0005, 1.0005, 5}})}) {
        const Clash found = *clash_of(wall, placed(cable), {.tolerance = 1e-3});
        EXPECT_EQ(found.kind, clash);
        EXPECT_NEAR(found.depth, 0.5, 0.0025);
      }
    }
  }
}

TEST(Clashes, OfOpenSurfacesNeedOneToPassThrough) {
  const Part floor = sheet({-2, 0, -2}, {4, 0, 0}, {0, 0, 4});
  for (const double tolerance : {0.0, 1e-3}) {
    EXPECT_EQ(kind_of(floor, sheet({-1, -1, 0}, {2, 0, 0}, {0, 2, 0}), tolerance), clash);
    EXPECT_EQ(kind_of(floor, sheet({-1, 0, 0}, {2, 0, 0}, {0, 2, 0}), tolerance), touch);
    EXPECT_EQ(kind_of(floor, floor, tolerance), touch);
    EXPECT_EQ(kind_of(floor, box(Vec3(0), Vec3(1)), tolerance), touch);
    EXPECT_EQ(kind_of(floor, box(Vec3(-1), Vec3(1)), tolerance), clash);
    EXPECT_EQ(kind_of(floor, box(Vec3(-9), Vec3(9)), tolerance), inside);
    EXPECT_EQ(kind_of(floor, {Solid(Capsule{{0, -1, 1}, {0, 1, 1}, 2.5e-4})}, tolerance), clash);
  }
  EXPECT_EQ(kind_of(floor, sheet({-1, -1e-7, 0}, {2, 0, 0}, {0, 2, 0}), 1e-3), touch);
  const MeshArrays wire{{0, -1, 1, 0, 1, 1}, {}, {}, Topology::lines};
  EXPECT_EQ(kind_of({wire}, box({-2, -0.5, -2}, {2, 0.5, 2})), clash);
  EXPECT_EQ(kind_of({wire}, box({-2, 1, -2}, {2, 2, 2})), touch);
}

TEST(Clashes, BeamsThatCrossAreAsFarApartAsTheirEdges) {
  const Clash found = *clash_of(box({-5, 0, -0.1}, {5, 0.2, 0.1}),
                                box({-0.1, 0.21, -5}, {0.1, 0.4, 5}), {.clearance = 0.05});
  EXPECT_EQ(found.kind, near);
  EXPECT_NEAR(found.distance, 0.01, 1e-15);
}

TEST(Clashes, CountOnlyWhatTheClipPlanesKeep) {
  const Filter above{.clip_planes = {{{0, 1, 0}, -2}}};
  const Part tower = box(Vec3(0), {1, 5, 1});
  EXPECT_EQ(kind_of(tower, sphere({1, 1, 1}, 0.5), 0, above), Kind());
  EXPECT_EQ(kind_of(tower, box(Vec3(0.5), Vec3(1.5)), 0, above), Kind());
  EXPECT_EQ(kind_of(tower, sphere({1, 3, 1}, 0.5), 0, above), clash);
  EXPECT_EQ(kind_of(tower, box(Vec3(0.5), {2, 3, 2}), 0, above), clash);
}

TEST(Clashes, ComeOnceAndSortedForTheSetsAsked) {
  const Part ball = sphere(Vec3(0), 1);
  const Scene scene = scene_of_parts({ball, ball, ball, sphere(Vec3(9), 1)});
  const auto pairs = [&](const ClashQuery& query, const Filter& filter = {}) {
    std::string text;
    for (const Clash& one : clashes_in(scene, query, filter))
      text += one.a->id() + one.b->id() + ' ';
    return text;
  };
  EXPECT_EQ(pairs({}), "ab ac bc ");
  EXPECT_EQ(pairs({.a = ObjectSet{{"c", "b"}, {}}}), "bc ");
  EXPECT_EQ(pairs({.a = ObjectSet{{"c", "b"}, {}}, .b = ObjectSet{{"a", "b", "c"}, {}}}),
            "ba bc ca ");
  EXPECT_EQ(pairs({}, {.skip = ObjectSet{{"b"}, {}}}), "ac ");
}

TEST(Clashes, FindAShellInsideThoughAnotherIsNearerAndAPlaneClips) {
  Voxels two = Voxels::of({Vec3(0), Vec3(1)});
  two.cells.insert({6, 0, 0});
  Random random(3);
  const Part shells{two.mesh(random)};
  const Part room = box(Vec3(-4), Vec3(5.9));
  for (const double offset : {100.0, -0.5}) {
    EXPECT_EQ(kind_of(shells, room, 0, {.clip_planes = {{{0, 0, 1}, offset}}}), inside);
  }
  EXPECT_EQ(kind_of(shells, room, 0, {.clip_planes = {{{1, 0, 0}, -3}}}), std::nullopt);
}

TEST(Clashes, OfAThinCableWithASheetHeedTheTolerance) {
  const auto cable_to = [](double x) {
    return Part{Solid(Capsule{{-1, 0, 0}, {x, 0, 0}, 2.5e-4})};
  };
  const Part wall = sheet({0, -5, -5}, {0, 10, 0}, {0, 0, 10});
  EXPECT_EQ(kind_of(cable_to(-5e-5), wall, 1e-3), touch);
  EXPECT_EQ(kind_of(cable_to(2e-3), wall, 1e-3), clash);
}

}  // namespace
}  // namespace hitscan::test
