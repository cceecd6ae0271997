#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/bvh/ray_query.h"

namespace hitscan {

/// Room for one entry for each ray or point of a batch, or each pixel of a picture.
struct HitColumns {
  /// Infinity for a miss.
  std::span<double> distances;
  /// Null for a miss.
  std::span<const Instance*> objects;
  /// -1 for a miss, and for a solid.
  std::span<std::int32_t> faces;
  /// x, y, z of each, and zeros for a miss. Empty if they are not wanted.
  std::span<float> normals;

  void set_misses(std::size_t first, std::size_t count) const {
    std::ranges::fill(distances.subspan(first, count), infinity);
    std::ranges::fill(objects.subspan(first, count), nullptr);
    std::ranges::fill(faces.subspan(first, count), -1);
    if (!normals.empty()) std::ranges::fill(normals.subspan(3 * first, 3 * count), 0.0F);
  }

  /// All but the normal.
  void set(std::size_t i, double distance, const Instance* object, std::int32_t face) const {
    distances[i] = distance;
    objects[i] = object;
    faces[i] = face;
  }

  /// From a query that has ended its traversal.
  void set(std::size_t i, const RayQuery<Nearest>& query, Detail detail) const {
    const HitCandidate& hit = query.collector().result();
    set(i, hit.distance(query.ray()), hit.instance, hit.face);
    if (!normals.empty()) set_normal(i, hit, query.ray(), detail);
  }

  void set_normal(std::size_t i, const HitCandidate& hit, const Ray& ray, Detail detail) const {
    if (hit.instance == nullptr) return set_normal(i, Vec3(0));
    set_normal(i, hit.point(LocalRay(ray, hit.instance->transform()), detail).normal());
  }

  void set_normal(std::size_t i, const glm::vec3& normal) const {
    for (int axis = 0; axis < 3; ++axis) normals[3 * i + axis] = normal[axis];
  }
};

}  // namespace hitscan
