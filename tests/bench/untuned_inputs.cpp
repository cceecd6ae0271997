#include "tests/bench/untuned_inputs.h"

#include <cmath>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <numbers>
#include <utility>

#include "client/formats/model.h"
#include "core/scene/scene.h"
#include "hitscan/camera.h"
#include "tests/bench/stage.h"
#include "tests/support/random.h"

namespace hitscan::bench {
namespace {

constexpr int rooms_across = 6;
constexpr double room_side = 2.0 / rooms_across;
constexpr double room_height = 0.2;

void add_box(v1::Mesh& mesh, const glm::vec3& min, const glm::vec3& max) {
  const int first = mesh.positions_size() / 3;
  for (int corner = 0; corner < 8; ++corner) {
    for (int axis = 0; axis < 3; ++axis)
      mesh.add_positions(((corner >> axis & 1) != 0 ? max : min)[axis]);
  }
  for (const int corner : {0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4,
                           2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5}) {
    mesh.add_indices(first + corner);
  }
}

v1::Mesh& add_mesh(v1::SceneEdit& edit, const std::string& id) {
  edit.add_put_meshes()->set_id(id);
  return *edit.mutable_put_meshes()->rbegin();
}

void place(v1::SceneEdit& edit, const std::string& mesh, const glm::mat4& transform) {
  v1::Object& object = *edit.add_put_objects();
  object.set_id(std::to_string(edit.put_objects_size()));
  object.set_mesh_id(mesh);
  object.mutable_transform()->Add(glm::value_ptr(transform), glm::value_ptr(transform) + 16);
}

/// Along x from the origin, and a room long.
void add_walls(v1::SceneEdit& edit) {
  constexpr double half = 0.004;
  add_box(add_mesh(edit, "wall"), {half, 0, -half}, {room_side - half, room_height, half});
  v1::Mesh& doorway = add_mesh(edit, "doorway");
  add_box(doorway, {half, 0, -half}, {0.19, room_height, half});
  add_box(doorway, {0.19, 0.15, -half}, {0.27, room_height, half});
  add_box(doorway, {0.27, 0, -half}, {room_side - half, room_height, half});
  v1::Mesh& slabs = add_mesh(edit, "slabs");
  add_box(slabs, {-1, -0.01, -1}, {1, 0, 1});
  add_box(slabs, {-1, room_height, -1}, {1, room_height + 0.01, 1});

  place(edit, "slabs", glm::mat4(1));
  const glm::mat4 x_to_z(0, 0, 1, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 0, 1);
  for (int line = 0; line <= rooms_across; ++line) {
    for (int room = 0; room < rooms_across; ++room) {
      const glm::vec3 start(room * room_side - 1, 0, line * room_side - 1);
      const char* const mesh = line % rooms_across == 0 ? "wall" : "doorway";
      place(edit, mesh, glm::translate(glm::mat4(1), start));
      place(edit, mesh, glm::translate(glm::mat4(1), {start.z, 0, start.x}) * x_to_z);
    }
  }
}

void add_furniture(v1::SceneEdit& edit) {
  v1::Mesh& table = add_mesh(edit, "table");
  add_box(table, {-0.04, 0.046, -0.025}, {0.04, 0.05, 0.025});
  for (const double x : {-0.038, 0.034}) {
    for (const double z : {-0.023, 0.019}) add_box(table, {x, 0, z}, {x + 0.004, 0.046, z + 0.004});
  }
  v1::Mesh& shelves = add_mesh(edit, "shelves");
  for (int shelf = 0; shelf < 5; ++shelf) {
    const double y = 0.01 + 0.025 * shelf;
    add_box(shelves, {-0.03, y - 0.002, -0.01}, {0.03, y, 0.01});
    for (int book = 0; book < 14; ++book) {
      const double x = 0.004 * book - 0.028;
      add_box(shelves, {x, y, -0.007}, {x + 0.003, y + 0.013 + 0.002 * (book % 4), 0.007});
    }
  }

  test::Random random(7);
  for (int i = 0; i < 6 * rooms_across * rooms_across; ++i) {
    const int room = i / 6;
    const int row = room / rooms_across;
    const glm::dvec2 inside{random.real(0.2, 0.85), random.real(0.2, 0.85)};
    const glm::vec2 at((glm::dvec2(room % rooms_across, row) + inside) * room_side - 1.0);
    const glm::mat4 pose = glm::rotate(glm::translate(glm::mat4(1), {at.x, 0, at.y}),
                                       static_cast<float>(random.real(0, 6)), {0, 1, 0});
    place(edit, i % 3 == 0 ? "shelves" : "table", pose);
    if (i % 3 == 0) continue;
    place(edit, "ornament", glm::scale(glm::translate(pose, {0, 0.062, 0}), glm::vec3(0.012F)));
  }
}

void add_ray(std::vector<double>& rays, const glm::vec3& origin, double azimuth, double rise) {
  const glm::vec2 level(std::sqrt(1 - rise * rise) *
                        glm::dvec2(std::cos(azimuth), std::sin(azimuth)));
  rays.insert(rays.end(),
              {origin.x, origin.y, origin.z, level.x, static_cast<float>(rise), level.y});
}

}  // namespace

v1::SceneEdit interior(v1::Mesh ornament) {
  v1::SceneEdit edit;
  ornament.set_id("ornament");
  *edit.add_put_meshes() = std::move(ornament);
  add_walls(edit);
  add_furniture(edit);
  return edit;
}

std::vector<double> rays_in_interior(std::size_t count) {
  test::Random random(8);
  std::vector<double> rays;
  while (rays.size() < 6 * count) {
    const glm::dvec3 origin{random.real(-1, 1), random.real(0, room_height), random.real(-1, 1)};
    const double azimuth = random.real(0, 2 * std::numbers::pi);
    add_ray(rays, origin, azimuth, random.real(-1, 1));
  }
  return rays;
}

std::vector<double> lidar_sweeps(std::size_t count) {
  constexpr std::size_t rings = 64;
  constexpr std::size_t columns = 1024;
  std::vector<double> rays;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t sweep = i / (rings * columns);
    const std::size_t column = i / rings % columns;
    const glm::dvec3 origin{-0.93 + 0.06 * static_cast<double>(sweep % 32), 0.14, 0.23};
    add_ray(rays, origin, 2 * std::numbers::pi * static_cast<double>(column) / columns,
            -0.42 + 0.6 * static_cast<double>(i % rings) / rings);
  }
  return rays;
}

v1::Camera camera_in_interior(std::size_t side) {
  return client::make_camera(client::look_at({0.03125, 0.109375, 0.03125}, {0.3, 0.06, 0.24}),
                             client::perspective(1.2, 1, 0.001), static_cast<double>(side),
                             static_cast<double>(side));
}

v1::SceneEdit read_assembly(const std::string& path) {
  v1::SceneEdit edit = formats::read_model(path).edit;
  const Box bounds = InProcess(edit).scene().bounds();
  const glm::dmat4 fit = glm::translate(
      glm::scale(glm::dmat4(1), Vec3(2 / largest(bounds.max - bounds.min))), -bounds.center());
  for (v1::Object& object : *edit.mutable_put_objects()) {
    const glm::mat4 transform(
        object.transform().empty() ? fit : fit * glm::make_mat4(object.transform().data()));
    object.mutable_transform()->Assign(glm::value_ptr(transform), glm::value_ptr(transform) + 16);
  }
  return edit;
}

}  // namespace hitscan::bench
