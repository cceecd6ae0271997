#include <gtest/gtest.h>

#include <map>
#include <set>

#include "core/bvh/best_first_traversal.h"
#include "core/bvh/collectors.h"
#include "core/bvh/nodes/blas.h"
#include "core/bvh/nodes/tlas_node.h"
#include "core/bvh/overlap_traversal.h"
#include "core/limits.h"
#include "core/shapes/triangle_test.h"
#include "tests/core/sample_scenes.h"

namespace hitscan::test {
namespace {

TEST(Tlas, StaysShallowAsObjectsComeOneByOneInARowOrInAHeap) {
  for (const double step : {3.0, 0.0}) {
    Scene scene;
    for (int i = 0; i < 5000; ++i) {
      scene = scene.edited({.put_objects = {{std::to_string(i), Sphere{{step * i, 0, 0}, 1}}}});
      ASSERT_LE(scene.tlas().root().totals().height, 16);
    }
    for (int i = 0; i < 5000; ++i) {
      ASSERT_EQ(scene.tlas().root().totals().instance_count, 5000 - i);
      scene = scene.edited({.delete_objects = {std::to_string(i)}});
    }
    EXPECT_TRUE(scene.tlas().is_empty());
  }
}

TEST(Tlas, SeparatesAClusterTooSmallForFloats) {
  Random random(71);
  Edit edit{.put_objects = {{"antipode", Sphere{-on_earth, 1}}}};
  for (int i = 0; i < 2000; ++i) {
    edit.put_objects.push_back(
        {std::to_string(i), Sphere{on_earth + random_vector(random, 0.01), 1e-6}});
  }
  const Scene scene = Scene().edited(edit);

  // The expected number of nodes that a ray through the cluster meets.
  double area = 0;
  const auto add_area = [&](const auto& self, const TlasNode& node) -> void {
    if (node.totals().bounds.half_area() < 1) area += node.totals().bounds.half_area();
    for (std::size_t slot = 0; slot < bvh_width; ++slot) {
      if (node.has(slot) && !node.holds_instance(slot)) self(self, node.node_at(slot));
    }
  };
  add_area(add_area, scene.tlas().root());
  EXPECT_LT(area / (3 * 0.02 * 0.02), 20);
}

/// How many nodes have boxes that a ray along z meets, on average over the square from -1 to 1.
double mean_nodes_met(const TlasNode& node) {
  double sum = 0;
  for (std::size_t slot = 0; slot < bvh_width; ++slot) {
    if (!node.has(slot) || node.holds_instance(slot)) continue;
    const Box box = node.world_box_at(slot);
    const Vec3 size = glm::clamp(box.max, -1.0, 1.0) - glm::clamp(box.min, -1.0, 1.0);
    sum += size.x * size.y / 4 + mean_nodes_met(node.node_at(slot));
  }
  return sum;
}

TEST(Tlas, IsAsGoodWithAStrayFarAway) {
  Random random(72);
  Edit crowd;
  for (int i = 0; i < 5000; ++i) {
    crowd.put_objects.push_back({std::to_string(i), Sphere{random_vector(random), 0.01}});
  }
  const Scene alone = Scene().edited(crowd);
  const double most = mean_nodes_met(alone.tlas().root()) + 10;
  for (const double far : {1e3, 1e7, 1e15, 1e29}) {
    for (const Sphere& stray : {Sphere{Vec3(far), 1}, Sphere{{0, -far, 0}, far - 2}}) {
      Edit both = crowd;
      both.put_objects.push_back({"stray", stray});
      EXPECT_LT(mean_nodes_met(Scene().edited(both).tlas().root()), most) << far;
      EXPECT_LT(mean_nodes_met(alone.edited({.put_objects = {{"stray", stray}}}).tlas().root()),
                most)
          << far;
    }
  }
}

/// The nodes of a TLAS, by their places in its arrays.
void add_nodes(const TlasNode& node, std::set<const Node*>& nodes) {
  nodes.insert(&node.node());
  for (std::size_t slot = 0; slot < bvh_width; ++slot) {
    if (node.has(slot) && !node.holds_instance(slot)) add_nodes(node.node_at(slot), nodes);
  }
}

std::size_t new_nodes_in(const TlasNode& node, const std::set<const Node*>& old) {
  if (old.contains(&node.node())) return 0;
  std::size_t count = 1;
  for (std::size_t slot = 0; slot < bvh_width; ++slot) {
    if (node.has(slot) && !node.holds_instance(slot))
      count += new_nodes_in(node.node_at(slot), old);
  }
  return count;
}

TEST(Tlas, NoMoveRewritesMuchOfItAndItStaysAsGood) {
  Random random(74);
  const auto somewhere = [&](int i) {
    return Object{std::to_string(i), Sphere{random_vector(random), 0.01}};
  };
  constexpr int count = 8000;
  Edit crowd;
  for (int i = 0; i < count; ++i) crowd.put_objects.push_back(somewhere(i));
  const Scene fresh = Scene().edited(crowd);
  const std::uint32_t node_count = fresh.tlas().root().totals().node_count;

  Scene scene = fresh;
  for (int step = 0; step < 100; ++step) {
    const Scene before = scene;
    std::set<const Node*> old;
    add_nodes(before.tlas().root(), old);
    for (int i = 0; i < 10; ++i) scene = scene.edited({.put_objects = {somewhere(0)}});
    ASSERT_LT(new_nodes_in(scene.tlas().root(), old), node_count / 4);
  }
  const double fresh_cost = mean_nodes_met(fresh.tlas().root());
  EXPECT_LT(mean_nodes_met(scene.tlas().root()), 1.1 * fresh_cost);

  // Each object jumps about twice.
  for (int step = 0; step < 2 * count; ++step) {
    scene = scene.edited({.put_objects = {somewhere(random.integer(0, count - 1))}});
  }
  EXPECT_EQ(scene.tlas().root().arrays, fresh.tlas().root().arrays);
  EXPECT_LT(mean_nodes_met(scene.tlas().root()), 1.5 * fresh_cost);
}

TEST(Tlas, RemovesInstancesOfWidelyDifferentSizes) {
  Edit edit;
  for (int i = 0; i < 1600; ++i) {
    const double size = std::ldexp(1.0, 90 - i / 2);
    edit.put_objects.push_back({std::to_string(i), Sphere{{size, i % 2 * size, 0}, size / 8}});
  }
  Scene scene = Scene().edited(edit);
  ASSERT_GT(scene.tlas().root().totals().height, 21);
  for (int i = 1599; i > 1200; i -= 7) {
    const auto [center, radius] = std::get<Sphere>(edit.put_objects[i].shape);
    const Ray ray = Ray::along(center + Vec3(0, 0, 2 * radius), {0, 0, -1});
    ASSERT_EQ(cast(scene, ray).size(), 1);
    scene = scene.edited({.delete_objects = {std::to_string(i)}});
    ASSERT_TRUE(cast(scene, ray).empty());
  }
}

TEST(Tlas, LeavesEachSnapshotAsItWasWhateverIsMadeFromIt) {
  Random random(73);
  std::vector scenes{Scene().edited(random_edit(random, 200))};
  std::vector<Ray> rays;
  while (rays.size() < 20) rays.push_back(random_ray(random));
  const auto answers_of = [&](const Scene& scene) {
    std::string answers;
    for (const Ray& ray : rays) answers += spell_out(cast(scene, ray));
    return answers;
  };
  std::vector expected{answers_of(scenes[0])};
  for (int step = 0; step < 200; ++step) {
    const Scene& base = scenes[random.integer(std::max(step - 3, 0), step)];
    const Object object = random_object(random, std::to_string(random.integer(0, 250)));
    scenes.push_back(base.edited({.put_objects = {object}}));
    expected.push_back(answers_of(scenes.back()));
  }
  for (std::size_t i = 0; i < scenes.size(); ++i)
    ASSERT_EQ(answers_of(scenes[i]), expected[i]) << i;
}

TEST(Frame, GrowsABoxAlongEachAxisByTheRoundingAlongIt) {
  const Box far_along_x{{1, 0, 0}, {1, 0, 0}};
  const Box padded = Frame::padded(far_along_x);
  EXPECT_LT(padded.max.x - 1, 0x1p-20);
  EXPECT_LT(padded.max.y, 0x1p-28);
}

TEST(TinyMesh, FillsItsFrameSoThatItsBlasCulls) {
  for (const double size : {1.0, 1e-20, 1e-170, 1e-225}) {
    const Mesh mesh({{0, 0, 0, 2 * size, 0, 0, 0, size, 0}, {}, {}});
    const double reach = mesh.blas().frame(0).to_frame(Vec3(2 * size, 0, 0)).x;
    EXPECT_GE(reach, 0.5) << "size " << size;
    EXPECT_LT(reach, 1) << "size " << size;
  }
}

using Entry = std::tuple<double, std::string, std::uint32_t>;

/// Distance, id and face of every hit, with no BVH: each triangle of each object in turn.
std::vector<Entry> by_plain_loop(const Scene& scene, const Ray& ray, const Filter& filter) {
  FirstFew collector(limits::hits);
  scene.objects().for_each([&](const std::string& /*id*/, const Tlas::Entry& object) {
    if (!object->can_be_found() || !filter.admits(*object)) return;
    const LocalRay local(ray, object->transform());
    if (object->mesh() != nullptr && filter.detail == Detail::surface) {
      for (std::uint32_t i = 0; i < object->mesh()->arrays().primitive_count(); ++i) {
        const TriangleTest test(local);
        test(object->mesh()->triangle_at(i), [&](const Crossing& crossing) {
          collector.add(HitCandidate::on_mesh(*object, i, crossing), local);
        });
      }
    } else {
      for (const Crossing& crossing : cross_solid(*object, local, filter)) {
        if (crossing.t >= 0) collector.add(HitCandidate::on_solid(*object, crossing), local);
      }
    }
    collector.leave_instance(ray);
  });
  std::vector<Entry> entries;
  for (const HitCandidate& candidate : collector.result()) {
    entries.emplace_back(candidate.distance(ray), candidate.instance->id(),
                         std::max(candidate.face, 0));
  }
  return entries;
}

TEST(Bvh, AfterShuffledEditsEqualALoopOverTheObjects) {
  Random random(42);
  Edit whole = random_edit(random, 0);
  Scene scene = Scene().edited(whole);
  std::map<std::string, Object> objects;
  for (int step = 0; step < 2000; ++step) {
    const std::string id = std::to_string(random.integer(0, 150));
    Edit edit;
    if (random.one_in(4)) {
      edit.delete_objects = {id};
      objects.erase(id);
    } else {
      edit.put_objects = {objects[id] = random_object(random, id)};
    }
    if (random.one_in(200)) {
      edit.put_meshes = {whole.put_meshes[1] = named_mesh("pebble", lumpy_ball(random, 1))};
    }
    scene = scene.edited(edit);
  }
  for (const auto& [id, object] : objects) whole.put_objects.push_back(object);
  const Scene made_at_once = Scene().edited(whole);

  std::size_t hit_count = 0;
  for (int i = 0; i < 500; ++i) {
    const Ray ray = random_ray(random);
    Filter filter{.detail = random.one_of({Detail::surface, Detail::surface, Detail::bounding_box,
                                           Detail::bounding_sphere})};
    if (random.one_in(3)) filter.layers = 2;
    const std::vector<Hit> hits = cast(scene, {ray}, filter, limits::hits);
    ASSERT_EQ(spell_out(hits), spell_out(cast(made_at_once, {ray}, filter, limits::hits)));

    std::vector<Entry> entries;
    entries.reserve(hits.size());
    for (const Hit& hit : hits) {
      entries.emplace_back(hit.distance, hit.object->id(), hit.on_mesh ? hit.on_mesh->face : 0);
    }
    ASSERT_EQ(entries, by_plain_loop(scene, ray, filter));
    hit_count += hits.size();
  }
  EXPECT_GT(hit_count, 1500);
}

/// Looks for the lowest vertices.
struct LowestFirst final : BestFirstQuery {
  double lower_bound(const OrientedBox& box) override { return box.heights_over(floor).low; }
  [[nodiscard]] bool wants(const Instance& /*instance*/) const override { return true; }
  bool enter(const InstanceFrame& frame) override { return frame.mesh() != nullptr; }
  void visit(const InstanceFrame& frame, const Primitive& primitive) override {
    heights.insert(frame.vertex(primitive.triangle.a).at.z);
  }

  Plane floor{{0, 0, 1}, 0};
  std::multiset<double> heights;
};

TEST(Bvh, EachTraversalReachesAllThatALoopFindsAndSkipsMostOfTheRest) {
  Random random(43);
  const Scene scene = Scene().edited(random_edit(random, 300));
  const Filter filter{.layers = 2};
  const QueryFrame frame(Vec3(0), std::nullopt, filter);
  LowestFirst all;
  scene.objects().for_each([&](const std::string& /*id*/, const Tlas::Entry& instance) {
    if (!instance->can_be_found() || !filter.admits(*instance)) return;
    if (const Mesh* mesh = instance->mesh()) {
      for (std::size_t i = 0; i < mesh->arrays().primitive_count(); ++i) {
        all.visit({frame, *instance}, mesh->primitive_at(i));
      }
    }
  });
  ASSERT_GT(all.heights.size(), 1000);
  const double limit = *std::next(all.heights.begin(), 100);

  LowestFirst best_first;
  for (BestFirstTraversal traversal(scene.tlas(), frame, best_first); traversal.step(limit);) {
  }
  LowestFirst overlap;
  const auto reaches = [&](const OrientedBox& box) { return overlap.lower_bound(box) <= limit; };
  for_each_overlapping(
      scene.tlas(), frame,
      [&](const OrientedBox& box) { return reaches(box) ? Overlap::some : Overlap::none; },
      [&](const InstanceFrame& instance, bool /*is_inside*/) {
        if (instance.mesh() == nullptr) return;
        any_overlapping(instance, reaches, [&](const Primitive& primitive) {
          overlap.visit(instance, primitive);
          return false;
        });
      });
  const auto below_limit = [&](const LowestFirst& query) {
    return std::vector(query.heights.begin(), query.heights.upper_bound(limit));
  };
  for (const LowestFirst* query : {&best_first, &overlap}) {
    EXPECT_EQ(below_limit(*query), below_limit(all));
    EXPECT_LT(query->heights.size(), all.heights.size() / 2);
  }
}

}  // namespace
}  // namespace hitscan::test
