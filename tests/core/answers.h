#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/queries/raycast/cast.h"

namespace hitscan::test {

/// The columns of a batch or a picture.
struct Answers {
  explicit Answers(std::size_t count)
      : distances(count), objects(count), faces(count), normals(3 * count) {}

  [[nodiscard]] HitColumns columns() { return {distances, objects, faces, normals}; }

  /// Adds the entry that stands for one ray's hits.
  void add(const std::vector<Hit>& hits) {
    const Hit hit = hits.empty() ? Hit{nullptr, infinity, {}, {}, Vec3(0), false, {}} : hits[0];
    const glm::vec3 normal(hit.normal);
    distances.push_back(hit.distance);
    objects.push_back(hit.object);
    faces.push_back(hit.on_mesh ? static_cast<int>(hit.on_mesh->face) : -1);
    normals.insert(normals.end(), {normal.x, normal.y, normal.z});
  }

  [[nodiscard]] std::size_t hit_count() const {
    return objects.size() - std::ranges::count(objects, nullptr);
  }

  friend bool operator==(const Answers&, const Answers&) = default;

  std::vector<double> distances;
  std::vector<const Instance*> objects;
  std::vector<std::int32_t> faces;
  std::vector<float> normals;
};

}  // namespace hitscan::test
