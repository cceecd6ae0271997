#include "tests/core/sample_scenes.h"

#include <algorithm>
#include <array>
#include <map>
#include <numbers>
#include <sstream>
#include <utility>

#include <glm/matrix.hpp>

#include "core/limits.h"

namespace hitscan::test {
namespace {

std::ostream& operator<<(std::ostream& out, const Vec3& v) {
  return out << '(' << v.x << ' ' << v.y << ' ' << v.z << ')';
}

/// Empty if the hit is right.
std::string fault_in(const Hit& hit, const TrueHit& truth, double size) {
  if (std::abs(hit.distance - truth.distance) > 1e-12 * truth.distance) return "distance";
  if (hit.front_face != truth.front_face) return "front_face";
  if ((hit.on_mesh ? std::optional(hit.on_mesh->face) : std::nullopt) != truth.face) return "face";
  if (!(max_norm(hit.normal - truth.normal) <= 1e-9)) return "normal";
  // The oracle truncates where the core rounds.
  const double slack = 0x1p-51 * (max_norm(truth.position) + (truth.face ? 0 : 4 * size));
  return max_norm(hit.position - truth.position) <= slack ? "" : "position";
}

}  // namespace

Vec3 random_vector(Random& random, double reach) {
  return Vec3{random.real(-1, 1), random.real(-1, 1), random.real(-1, 1)} * reach;
}

Vec3 grid_vector(Random& random, int reach) {
  return {random.integer(-reach, reach), random.integer(-reach, reach),
          random.integer(-reach, reach)};
}

Matrix3 random_linear(Random& random) {
  return {random_vector(random), random_vector(random), random_vector(random)};
}

Matrix3 grid_linear(Random& random) {
  while (true) {
    const Matrix3 m{grid_vector(random, 2), grid_vector(random, 2), grid_vector(random, 2)};
    if (glm::determinant(m) != 0) return m;
  }
}

Affine moved_by(const Vec3& translation) { return {Matrix3(1), translation}; }

Affine scaled_by(const Vec3& scale, const Vec3& translation) {
  return {{scale.x, 0, 0, 0, scale.y, 0, 0, 0, scale.z}, translation};
}

Vec3 vertex_of(const MeshArrays& mesh, std::size_t vertex) {
  const double* xyz = &mesh.positions[3 * vertex];
  return {xyz[0], xyz[1], xyz[2]};
}

MeshArrays lumpy_ball(Random& random, int level, const Vec3& center, double radius) {
  std::vector<Vec3> points{{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
  std::vector<std::uint32_t> indices{0, 2, 4, 2, 1, 4, 1, 3, 4, 3, 0, 4,
                                     2, 0, 5, 1, 2, 5, 3, 1, 5, 0, 3, 5};
  for (; level > 0; --level) {
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> midpoints;
    const auto midpoint = [&](std::uint32_t a, std::uint32_t b) {
      const auto [entry, is_new] = midpoints.try_emplace(std::minmax(a, b), points.size());
      if (is_new) points.push_back(glm::normalize(points[a] + points[b]));
      return entry->second;
    };
    const std::vector<std::uint32_t> coarse = std::exchange(indices, {});
    for (std::size_t i = 0; i < coarse.size(); i += 3) {
      const auto [a, b, c] = std::array{coarse[i], coarse[i + 1], coarse[i + 2]};
      const auto [ab, bc, ca] = std::array{midpoint(a, b), midpoint(b, c), midpoint(c, a)};
      indices.insert(indices.end(), {a, ab, ca, ab, b, bc, ca, bc, c, ab, bc, ca});
    }
  }
  MeshArrays mesh{{}, indices, {}};
  for (const Vec3& point : points) {
    const Vec3 placed = center + point * (radius * random.real(0.8, 1));
    mesh.positions.insert(mesh.positions.end(), {placed.x, placed.y, placed.z});
  }
  return mesh;
}

MeshArrays fan_and_far_ball(Random& random, std::uint32_t count, double size) {
  MeshArrays mesh{{0, 0, 0}, {}, {}};
  for (std::uint32_t i = 0; i < count; ++i) {
    const double angle = 2 * std::numbers::pi * i / count;
    const Vec3 rim =
        (Vec3(2, 2, -1) * std::cos(angle) + Vec3(-1, 2, 2) * std::sin(angle)) * size / 3.0;
    mesh.positions.insert(mesh.positions.end(), {rim.x, rim.y, rim.z});
    mesh.indices.insert(mesh.indices.end(), {0, i + 1, (i + 1) % count + 1});
  }
  const MeshArrays ball = lumpy_ball(random, 3, far_ball * size, size);
  mesh.positions.insert(mesh.positions.end(), ball.positions.begin(), ball.positions.end());
  for (const std::uint32_t vertex : ball.indices) mesh.indices.push_back(vertex + count + 1);
  return mesh;
}

NamedMesh named_mesh(std::string id, MeshArrays arrays) {
  return {std::move(id), std::make_shared<const Mesh>(std::move(arrays))};
}

Object random_object(Random& random, std::string id) {
  const Vec3 corner = grid_vector(random, 1);
  Object object{std::move(id), MeshId{random.one_of({"ball", "pebble"})}};
  if (random.one_in(2)) {
    object.shape = random.one_of<decltype(Object::shape)>(
        {Sphere{corner, 1}, Box{corner, corner + 1.0}, Cylinder{corner, corner + 1.0, 0.5}});
  }
  // Those on the grid often coincide, and so tie.
  object.world_from_local = random.one_in(2)
                                ? moved_by(grid_vector(random, 2) * 2.0)
                                : Affine{random_linear(random), random_vector(random, 5)};
  object.layers = random.integer(0, 3);
  object.hidden = random.one_in(20);
  return object;
}

Edit random_edit(Random& random, int object_count) {
  Edit edit{.put_meshes = {named_mesh("ball", lumpy_ball(random, 3)),
                           named_mesh("pebble", lumpy_ball(random, 0))}};
  for (int i = 0; i < object_count; ++i) {
    edit.put_objects.push_back(random_object(random, std::to_string(i)));
  }
  return edit;
}

Ray random_ray(Random& random) {
  const bool is_on_grid = random.one_in(3);
  const Vec3 origin = is_on_grid ? grid_vector(random, 7) : random_vector(random, 9);
  const Vec3 direction = is_on_grid ? grid_vector(random, 1) : random_vector(random, 4) - origin;
  return Ray::along(origin, direction == Vec3(0) ? Vec3(0, 0, 1) : direction);
}

Scene scene_of(const Object& solid) { return Scene().edited({.put_objects = {solid}}); }

Scene scene_of(MeshArrays mesh, const Affine& world_from_local) {
  return Scene().edited({.put_meshes = {named_mesh("mesh", std::move(mesh))},
                         .put_objects = {{"mesh", MeshId{"mesh"}, world_from_local}}});
}

std::vector<Hit> all_hits(const Scene& scene, const Vec3& origin, const Vec3& direction,
                          const Filter& filter) {
  return cast(scene, {Ray::along(origin, direction)}, filter, limits::hits);
}

std::string spell_out(const std::vector<Hit>& hits) {
  std::ostringstream out;
  out.precision(17);
  for (const Hit& hit : hits) {
    out << hit.object->id() << " at " << hit.distance << hit.position << hit.local_position
        << hit.normal << (hit.front_face ? " front" : " back");
    if (const auto& on = hit.on_mesh) out << " face " << on->face << ' ' << on->u << ' ' << on->v;
    out << '\n';
  }
  return out.str();
}

testing::AssertionResult agrees_with_oracle(const Scene& scene, const OracleRay& ray,
                                            std::size_t& hit_count) {
  InstancePtr object;
  scene.objects().for_each(
      [&](const std::string& /*id*/, const Tlas::Entry& one) { object = one.instance; });
  const Mesh* mesh = object->mesh();
  const std::vector<TrueHit> truth =
      true_hits(object->object(), mesh != nullptr ? mesh->arrays() : MeshArrays(), ray);

  const Ray cast_ray = (ray.is_segment ? Ray::between : Ray::along)(ray.origin, ray.second);
  Filter filter{.sides = ray.cull_back_faces ? Sides::front : Sides::both};
  for (const auto& [a, b, c, d] : ray.clip_planes) filter.clip_planes.push_back({{a, b, c}, d});
  const std::vector<Hit> hits = cast(scene, cast_ray, filter, limits::hits);
  hit_count += hits.size();

  const auto failure = [&](const std::string& fault) {
    std::ostringstream out;
    out.precision(17);
    out << "wrong " << fault << " for " << ray.origin << ray.second << ":\n" << spell_out(hits);
    for (const TrueHit& hit : truth) {
      out << "true: " << hit.distance << hit.position << hit.normal << hit.front_face << " face "
          << hit.face.value_or(0) << '\n';
    }
    return testing::AssertionFailure() << out.str();
  };
  if (hits.size() != truth.size()) return failure("number of hits");
  for (std::size_t i = 0; i < hits.size(); ++i) {
    std::string fault = fault_in(
        hits[i], truth[i], largest(object->extent().bounds.max - object->extent().bounds.min));
    if (i > 0 && hits[i].distance < hits[i - 1].distance) fault = "order";
    if (!fault.empty()) return failure(fault);
  }

  double distance = 0;
  const Instance* named = nullptr;
  std::int32_t face = 0;
  cast_batch(scene, RayBatch::of({&cast_ray, 1}), filter,
             {{&distance, 1}, {&named, 1}, {&face, 1}, {}});
  const bool is_same = hits.empty()
                           ? named == nullptr
                           : distance == hits[0].distance &&
                                 static_cast<std::uint32_t>(face) == truth[0].face.value_or(-1);
  return is_same ? testing::AssertionSuccess() : failure("nearest hit");
}

}  // namespace hitscan::test
