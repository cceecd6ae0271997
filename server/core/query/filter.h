#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "core/math/ray.h"
#include "core/scene/object.h"
#include "core/shapes/crossing.h"

namespace hitscan {

/// What a ray is tested against.
enum class Detail : std::uint8_t { surface, bounding_sphere, bounding_box };

/// Which hits count.
struct Filter {
  /// Empty: objects on any layer or none.
  std::optional<std::uint64_t> layers{};
  std::optional<std::unordered_set<std::string>> only{};
  std::unordered_set<std::string> skip{};
  Sides sides = Sides::both;
  std::vector<Plane> clip_planes{};
  /// Neither is negative.
  double min_distance = 0;
  double max_distance = infinity;
  Detail detail = Detail::surface;

  [[nodiscard]] bool admits(const Object& object) const {
    return (!layers || (*layers & object.layers) != 0) && (!only || only->contains(object.id)) &&
           (skip.empty() || !skip.contains(object.id));
  }
};

}  // namespace hitscan
