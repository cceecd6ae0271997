#include "tests/bench/awkward_inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/bench/inputs.h"

namespace hitscan::bench {
namespace {

void add_vertex(v1::Mesh& mesh, const Vec3& at) {
  for (const double number : {at.x, at.y, at.z}) mesh.add_positions(number);
}

void add_triangle(v1::Mesh& mesh, std::size_t a, std::size_t b, std::size_t c) {
  for (const std::size_t corner : {a, b, c}) mesh.add_indices(static_cast<std::uint32_t>(corner));
}

/// On the unit circle about the diagonal.
Vec3 spoke(std::size_t i, std::size_t count) {
  const double angle = 2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(count);
  return direction_of({1, -1, 0}) * std::cos(angle) + direction_of({1, 1, -2}) * std::sin(angle);
}

}  // namespace

v1::Mesh survey(std::size_t count, v1::Topology topology) {
  const bool has_faces = topology != v1::TOPOLOGY_POINTS;
  const auto side = static_cast<std::size_t>(std::sqrt(has_faces ? count / 2 : count));
  v1::Mesh mesh;
  mesh.set_id("mesh");
  mesh.set_topology(topology);
  for (std::size_t row = 0; row < side; ++row) {
    for (std::size_t column = 0; column < side; ++column) {
      const Vec2 at = Vec2(column, row) * (survey_side / static_cast<double>(side));
      add_vertex(mesh, survey_corner + Vec3(at, 0.2 * std::sin(at.x) * std::cos(at.y)));
      if (!has_faces || row == 0 || column == 0) continue;
      const std::size_t here = row * side + column;
      add_triangle(mesh, here - side - 1, here - side, here);
      add_triangle(mesh, here - side - 1, here, here - 1);
    }
  }
  return mesh;
}

v1::Mesh with_first_vertices_at_origin(v1::Mesh mesh, std::size_t count) {
  std::fill_n(mesh.mutable_positions()->begin(), 3 * count, 0.0);
  return mesh;
}

v1::Mesh fan(std::size_t count) {
  v1::Mesh mesh;
  mesh.set_id("mesh");
  for (std::size_t i = 0; i < count; ++i) {
    add_vertex(mesh, glm::vec3(spoke(i, count)));
    add_triangle(mesh, count, i, (i + 1) % count);
  }
  add_vertex(mesh, Vec3(0));
  return mesh;
}

v1::Mesh diagonal_slivers(std::size_t count) {
  v1::Mesh mesh;
  mesh.set_id("mesh");
  for (std::size_t i = 0; i < count; i += 2) {
    for (const double end : {-0.7, 0.7}) add_vertex(mesh, glm::vec3(0.4 * spoke(i, count) + end));
    add_triangle(mesh, i, (i + 2) % count, i + 1);
    add_triangle(mesh, i + 1, (i + 2) % count, (i + 3) % count);
  }
  return mesh;
}

v1::SceneEdit labelled_spheres(std::size_t count) {
  v1::SceneEdit edit = spheres(count);
  for (int i = 0; v1::Object & object : *edit.mutable_put_objects()) {
    object.add_groups("all");
    object.add_groups(fmt::format("tag {}", i % 1000));
    object.add_groups(fmt::format("kind {}", i % 20));
    object.add_groups(fmt::format("storey {}", std::floor(5 * (object.sphere().center().y() + 1))));
    object.set_layers(i++ % 1000 == 0 ? 2 : 1);
  }
  return edit;
}

}  // namespace hitscan::bench
