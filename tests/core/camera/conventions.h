#pragma once

// Every way in which a renderer may hold its camera.

#include <bitset>
#include <vector>

#include <glm/gtc/matrix_transform.hpp>

#include "core/camera/camera.h"

namespace hitscan::test {

inline constexpr double near_plane = 0.5;
inline constexpr double far_plane = 40;

struct Convention {
  ClipSpace clip_space;
  bool orthographic;
  bool left_handed;
  bool reversed_z;
  bool infinite_far;
  bool origin_bottom_left;
  bool on_earth;
};

inline std::vector<Convention> every_convention() {
  std::vector<Convention> all;
  for (const ClipSpace space : {ClipSpace::direct3d, ClipSpace::opengl, ClipSpace::vulkan}) {
    for (unsigned choice = 0; choice < 64; ++choice) {
      const std::bitset<6> is(choice);
      if (!(is[0] && is[3])) all.push_back({space, is[0], is[1], is[2], is[3], is[4], is[5]});
    }
  }
  return all;
}

/// An off-centre projection, from GLM's right-handed one with depth 0..1.
inline glm::dmat4 projection_for(const Convention& convention) {
  glm::dmat4 projection = convention.orthographic
                              ? glm::orthoRH_ZO(-3.0, 5.0, -2.0, 1.0, near_plane, far_plane)
                              : glm::frustumRH_ZO(-0.3, 0.5, -0.2, 0.1, near_plane, far_plane);
  if (convention.infinite_far) {
    projection[2].z = -1;
    projection[3].z = -near_plane;
  }
  if (convention.left_handed) projection[2] = -projection[2];
  for (int i = 0; i < 4; ++i) {
    glm::dvec4& column = projection[i];
    if (convention.reversed_z) column.z = column.w - column.z;
    if (convention.clip_space == ClipSpace::opengl) column.z = 2 * column.z - column.w;
    if (convention.clip_space == ClipSpace::vulkan) column.y = -column.y;
  }
  return projection;
}

/// Where a renderer draws a point of view space.
inline glm::dvec2 project(const CameraSettings& camera, const Vec3& point) {
  const glm::dvec4 clip = camera.clip_from_view * glm::dvec4(point, 1);
  const double up = clip.y / clip.w * (camera.clip_space == ClipSpace::vulkan ? -1 : 1);
  const Viewport& viewport = camera.viewport;
  return {viewport.x + (1 + clip.x / clip.w) / 2 * viewport.width,
          viewport.y + (viewport.origin_bottom_left ? 1 + up : 1 - up) / 2 * viewport.height};
}

}  // namespace hitscan::test
