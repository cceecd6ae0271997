#include "tests/core/queries/flat_oracle.h"

#include <algorithm>
#include <numbers>

namespace hitscan::test {
namespace {

constexpr int slices = 32;
constexpr double slice = 2 * std::numbers::pi / slices;

/// Scaled by this, a solid cut into slices holds the true one.
const double growth = 1 / (std::cos(slice / 2) * std::cos(slice / 2));

std::vector<Flat> flats_of(const Sphere& sphere, double scale) {
  const auto at = [&](int around, int down) {
    const double ring = down % (slices / 2) == 0 ? 0 : std::sin(down * slice);
    const Vec3 unit(ring * std::cos(around * slice), ring * std::sin(around * slice),
                    std::cos(down * slice));
    return sphere.center + unit * (sphere.radius * scale);
  };
  std::vector<Flat> flats;
  for (int i = 0; i < slices; ++i) {
    for (int j = 0; j < slices / 2; ++j) {
      if (j > 0) flats.push_back({at(i, j), at(i + 1, j + 1), at(i + 1, j)});
      if (j + 1 < slices / 2) flats.push_back({at(i, j), at(i, j + 1), at(i + 1, j + 1)});
    }
  }
  return flats;
}

std::vector<Flat> flats_of(const Cylinder& cylinder, double scale) {
  const auto& [start, end, radius] = cylinder;
  const Vec3 x = glm::normalize(glm::cross(end - start, Vec3(0.3, -0.5, 0.8)));
  const Vec3 y = glm::normalize(glm::cross(end - start, x));
  std::vector<Flat> flats;
  for (int i = 0; i < slices; ++i) {
    const Vec3 a = (x * std::cos(i * slice) + y * std::sin(i * slice)) * (radius * scale);
    const Vec3 b =
        (x * std::cos((i + 1) * slice) + y * std::sin((i + 1) * slice)) * (radius * scale);
    flats.insert(flats.end(), {{start + a, start + b, end + b, end + a},
                               {start, start + b, start + a},
                               {end, end + a, end + b}});
  }
  return flats;
}

/// Two hemispheres, and the band between their rims.
std::vector<Flat> flats_of(const Capsule& capsule, double scale) {
  const Vec3 z = glm::normalize(capsule.end - capsule.start);
  const Vec3 x = glm::normalize(glm::cross(z, Vec3(0.3, -0.5, 0.8)));
  const Vec3 y = glm::cross(z, x);
  const auto at = [&](int i, int ring) {
    const bool is_of_end = ring <= slices / 4;
    const double from_pole = (is_of_end ? ring : ring - 1) * slice;
    const Vec3 spoke = (x * std::cos(i * slice) + y * std::sin(i * slice)) * std::sin(from_pole);
    return (is_of_end ? capsule.end : capsule.start) +
           (spoke + z * std::cos(from_pole)) * (capsule.radius * scale);
  };
  std::vector<Flat> flats;
  for (int i = 0; i < slices; ++i) {
    for (int j = 0; j <= slices / 2; ++j) {
      if (j > 0) flats.push_back({at(i, j), at(i + 1, j + 1), at(i + 1, j)});
      if (j < slices / 2) flats.push_back({at(i, j), at(i, j + 1), at(i + 1, j + 1)});
    }
  }
  return flats;
}

std::vector<Flat> flats_of(const Box& box) {
  const auto at = [&](int bits) {
    return glm::mix(box.min, box.max, glm::bvec3(bits & 1, bits & 2, bits & 4));
  };
  return {{at(0), at(4), at(6), at(2)}, {at(1), at(3), at(7), at(5)}, {at(0), at(1), at(5), at(4)},
          {at(2), at(6), at(7), at(3)}, {at(0), at(2), at(3), at(1)}, {at(4), at(5), at(7), at(6)}};
}

std::vector<Flat> flats_of(const MeshArrays& mesh) {
  std::vector<Flat> flats(mesh.corner_count() / mesh.primitive_size());
  for (std::size_t i = 0; i < mesh.corner_count(); ++i) {
    flats[i / mesh.primitive_size()].push_back(
        vertex_of(mesh, mesh.indices.empty() ? i : mesh.indices[i]));
  }
  return flats;
}

Model model_of(const Object& object, const Scene& scene) {
  Model model{object};
  if (const auto* sphere = std::get_if<Sphere>(&object.shape)) {
    model = {object, Topology::faces, flats_of(*sphere, 1), flats_of(*sphere, growth),
             sphere->radius};
  } else if (const auto* rod = std::get_if<Cylinder>(&object.shape)) {
    model = {object, Topology::faces, flats_of(*rod, 1), flats_of(*rod, growth), rod->radius};
  } else if (const auto* pill = std::get_if<Capsule>(&object.shape)) {
    model = {object, Topology::faces, flats_of(*pill, 1), flats_of(*pill, growth), pill->radius};
  } else if (const auto* box = std::get_if<Box>(&object.shape)) {
    model.inner = flats_of(*box);
  } else {
    const MeshArrays& mesh = (*scene.meshes().find(std::get<MeshId>(object.shape).id))->arrays();
    model = {object, mesh.topology, flats_of(mesh)};
  }
  const auto& [linear, translation] = object.world_from_local;
  model.thickness *= (growth - 1) * glm::length(row_sums(linear));
  for (std::vector<Flat>* flats : {&model.inner, &model.outer}) {
    for (Flat& flat : *flats) {
      for (Vec3& corner : flat) corner = linear * corner + translation;
      if (glm::determinant(linear) < 0) std::ranges::reverse(flat);
    }
  }
  return model;
}

Flat cut(const Flat& flat, const Plane& plane) {
  Flat rest;
  for (std::size_t i = 0; i < flat.size(); ++i) {
    const Vec3& a = flat[i];
    const Vec3& b = flat[(i + 1) % flat.size()];
    const double above_a = glm::dot(plane.normal, a) + plane.offset;
    const double above_b = glm::dot(plane.normal, b) + plane.offset;
    if (above_a >= 0) rest.push_back(a);
    if (above_a * above_b < 0 && (flat.size() > 2 || i == 0)) {
      rest.push_back(glm::mix(a, b, above_a / (above_a - above_b)));
    }
  }
  return rest;
}

std::vector<Flat> cut(std::vector<Flat> flats, const std::vector<Plane>& planes) {
  for (Flat& flat : flats) {
    for (const Plane& plane : planes) {
      const auto is_out = [&](const Vec3& p) {
        return glm::dot(plane.normal, p) + plane.offset < 0;
      };
      if (std::ranges::any_of(flat, is_out)) flat = cut(flat, plane);
    }
  }
  std::erase(flats, Flat());
  return flats;
}

Vec3 normal_of_flat(const Flat& flat) {
  Vec3 normal(0);
  for (std::size_t i = 2; i < flat.size(); ++i)
    normal += glm::cross(flat[i - 1] - flat[0], flat[i] - flat[0]);
  return normal;
}

template <class Point>
double distance_to_side(const Point& point, const Point& a, const Point& b) {
  const double t = a == b ? 0 : glm::dot(point - a, b - a) / glm::dot(b - a, b - a);
  return glm::distance(point, glm::mix(a, b, std::clamp(t, 0.0, 1.0)));
}

double turn_of(Vec2 a, Vec2 b, Vec2 c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

Vec3 random_eye(Random& random) {
  // In a statement of its own, since the order of operands differs between processors.
  const double distance = random.one_of({3.0, 6.0, 9.0, 39.0});
  return glm::normalize(random_vector(random)) * distance;
}

}  // namespace

World::World(Random& random, int object_count) {
  MeshArrays wire = lumpy_ball(random, 1);
  wire.topology = Topology::lines;
  MeshArrays cloud{lumpy_ball(random, 2).positions, {}, {}, Topology::points};
  Edit edit{.put_meshes = {named_mesh("ball", lumpy_ball(random, 2)),
                           named_mesh("pebble", lumpy_ball(random, 0)),
                           named_mesh("wire", std::move(wire)),
                           named_mesh("cloud", std::move(cloud))}};
  for (int i = 0; i < object_count; ++i) {
    Object object = random_object(random, std::to_string(i));
    if (i % 4 == 0) object.shape = MeshId{i % 8 == 0 ? "wire" : "cloud"};
    if (i % 8 == 3) object.shape = Capsule{Vec3(0), {1, 0.5, 1}, 0.5};
    object.hidden = false;
    object.world_from_local.translation = random_vector(random, 4);
    edit.put_objects.push_back(object);
  }
  scene = Scene().edited(edit);
  for (Object& object : edit.put_objects) {
    models.push_back(model_of(object, scene));
    object.world_from_local.translation += on_earth;
  }
  scene_on_earth = Scene().edited(edit);
}

Filter random_section(Random& random) {
  Filter filter{.sides = random.one_in(4) ? Sides::front : Sides::both};
  for (int count = random.integer(0, 2); count > 0; --count) {
    filter.clip_planes.push_back({random_vector(random), random.real(0, 2)});
  }
  return filter;
}

std::vector<Flat> filtered(const std::vector<Flat>& flats, const Filter& filter,
                           const std::function<bool(const Vec3&, const Vec3&)>& faces_viewer) {
  std::vector<Flat> facing;
  std::ranges::copy_if(flats, std::back_inserter(facing), [&](const Flat& flat) {
    return filter.sides == Sides::both || flat.size() < 3 ||
           faces_viewer(flat[0], normal_of_flat(flat));
  });
  return cut(std::move(facing), filter.clip_planes);
}

double distance_between(const Vec3& point, const std::vector<Flat>& flats) {
  double least = infinity;
  for (const Flat& flat : flats) {
    const Vec3 normal = normal_of_flat(flat);
    bool is_over = normal != Vec3(0);
    for (std::size_t i = 0; i < flat.size(); ++i) {
      const Vec3& next = flat[(i + 1) % flat.size()];
      least = std::min(least, distance_to_side(point, flat[i], next));
      is_over &= glm::dot(glm::cross(next - flat[i], point - flat[i]), normal) >= 0;
    }
    if (is_over)
      least = std::min(least, std::abs(glm::dot(glm::normalize(normal), point - flat[0])));
  }
  return least;
}

Viewer::Viewer(Random& random, const Convention& convention)
    : convention_(convention),
      eye_(random_eye(random)),
      forward_(glm::normalize(random_vector(random) - eye_)) {
  const glm::dmat4 view =
      (convention.left_handed
           ? glm::lookAtLH<double, glm::defaultp>
           : glm::lookAtRH<double, glm::defaultp>)(eye_, eye_ + forward_, random_vector(random));
  settings_ = {{Matrix3(view), Vec3(view[3])},
               projection_for(convention),
               {30, -20, 640, 480, convention.origin_bottom_left},
               convention.clip_space,
               convention.reversed_z};
}

Camera Viewer::camera() const {
  CameraSettings settings = settings_;
  settings.view_from_world.translation -= settings.view_from_world.linear * offset();
  return Camera(settings);
}

Filter Viewer::moved(Filter filter) const {
  for (Plane& plane : filter.clip_planes) plane.offset -= glm::dot(plane.normal, offset());
  return filter;
}

Vec2 Viewer::draw(const Vec3& point) const {
  return project(settings_, settings_.view_from_world.linear * (point - eye_));
}

Vec2 Viewer::random_cursor(Random& random, const World& world) const {
  while (true) {
    const Model& model = world.models[random.integer(0, static_cast<int>(world.models.size()) - 1)];
    const Vec3 point = model.inner[random.integer(0, static_cast<int>(model.inner.size()) - 1)][0];
    const Vec2 cursor = draw(point) + Vec2(random_vector(random, 10));
    if (is_in_depth(point) && glm::length(cursor) < 2000) return cursor;
  }
}

std::vector<Plane> Viewer::depth_planes() const {
  const double start = glm::dot(forward_, eye_);
  return {{forward_, -start - near_plane},
          {-forward_, start + (convention_.infinite_far ? 1e9 : far_plane)}};
}

bool Viewer::is_in_depth(const Vec3& point) const {
  const double depth = glm::dot(forward_, point - eye_);
  return depth >= near_plane && (depth <= far_plane || convention_.infinite_far);
}

std::vector<Flat> Viewer::kept(const std::vector<Flat>& flats, const Filter& filter) const {
  return filtered(flats, filter, [&](const Vec3& corner, const Vec3& normal) {
    return glm::dot(normal, convention_.orthographic ? forward_ : corner - eye_) < 0;
  });
}

std::vector<Flat> Viewer::in_depth(const std::vector<Flat>& flats) const {
  return cut(flats, depth_planes());
}

double Viewer::cursor_distance(Vec2 cursor, const std::vector<Flat>& flats) const {
  double least = infinity;
  for (const Flat& flat : flats) {
    for (std::size_t i = 0; i < flat.size(); ++i) {
      least = std::min(least,
                       distance_to_side(cursor, draw(flat[i]), draw(flat[(i + 1) % flat.size()])));
    }
  }
  return least;
}

bool Viewer::shows(const World& world, const Vec3& point, const Filter& filter, double lead) const {
  const Vec2 drawn = draw(point);
  const Ray ray = Camera(settings_).ray_through(drawn.x, drawn.y);
  const std::vector<Hit> hits = cast(world.scene, ray, filter);
  return hits.empty() || hits[0].distance > glm::distance(ray.origin, point) - lead;
}

bool is_inside(Vec2 point, const std::vector<Vec2>& lasso) {
  int crossings = 0;
  for (std::size_t i = 0; i < lasso.size(); ++i) {
    const Vec2 a = lasso[i];
    const Vec2 b = lasso[(i + 1) % lasso.size()];
    if ((a.x < point.x) == (b.x < point.x)) continue;
    crossings += a.y + (b.y - a.y) * (point.x - a.x) / (b.x - a.x) > point.y ? 1 : 0;
  }
  return crossings % 2 == 1;
}

Coverage coverage_of(const std::vector<Flat>& kept, const Viewer& viewer,
                     const std::vector<Vec2>& lasso) {
  Coverage coverage;
  for (const Flat& flat : kept) {
    for (const Vec3& corner : flat) coverage.some_outside |= !viewer.is_in_depth(corner);
  }
  std::vector<Vec2> drawn;
  for (const Flat& flat : viewer.in_depth(kept)) {
    drawn.clear();
    for (const Vec3& corner : flat) drawn.push_back(viewer.draw(corner));
    (is_inside(drawn[0], lasso) ? coverage.some_inside : coverage.some_outside) = true;
    bool meets = is_inside(lasso[0], drawn) && drawn.size() > 2;
    for (std::size_t i = 0; i < drawn.size() * lasso.size(); ++i) {
      const Vec2 a = drawn[i / lasso.size()];
      const Vec2 b = drawn[(i / lasso.size() + 1) % drawn.size()];
      const Vec2 c = lasso[i % lasso.size()];
      const Vec2 d = lasso[(i + 1) % lasso.size()];
      meets |= turn_of(a, b, c) * turn_of(a, b, d) < 0 && turn_of(c, d, a) * turn_of(c, d, b) < 0;
    }
    if (meets) return {true, true};
  }
  return coverage;
}

}  // namespace hitscan::test
