#pragma once

#include <cmath>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <numbers>
#include <utility>

#include "hitscan/camera.h"

namespace hitscan::cli {

inline constexpr client::Matrix identity = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

/// Counter-clockwise, seen from the positive end of the axis. Exact for multiples of 90 degrees.
inline glm::dmat4 rotation_about(int axis, double degrees) {
  int quarters = 0;
  const double radians = std::remquo(degrees, 90.0, &quarters) * (std::numbers::pi / 180);
  double cosine = std::cos(radians);
  double sine = std::sin(radians);
  for (int i = 0; i < (quarters & 3); ++i) cosine = -std::exchange(sine, cosine);

  const int u = (axis + 1) % 3;
  const int v = (axis + 2) % 3;
  glm::dmat4 rotation(1);
  rotation[u][u] = rotation[v][v] = cosine;
  rotation[u][v] = sine;
  rotation[v][u] = -sine;
  return rotation;
}

/// Where `load` puts a model: it is scaled, turned about x, y and z in that order, then moved.
struct Placement {
  client::Vector scale = {1, 1, 1};
  client::Vector degrees = {};
  client::Matrix move = identity;

  [[nodiscard]] bool turns() const {
    return degrees != client::Vector{} || glm::dmat3(glm::make_mat4(move.data())) != glm::dmat3(1);
  }

  [[nodiscard]] glm::dmat4 matrix() const {
    glm::dmat4 whole = glm::scale(glm::dmat4(1), glm::make_vec3(scale.data()));
    for (int axis = 0; axis < 3; ++axis) whole = rotation_about(axis, degrees[axis]) * whole;
    return glm::make_mat4(move.data()) * whole;
  }
};

}  // namespace hitscan::cli
