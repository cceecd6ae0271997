#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "core/bvh/instance.h"
#include "core/math/ray.h"
#include "core/shapes/crossing.h"

namespace hitscan {

/// What a ray is tested against.
enum class Detail : std::uint8_t { surface, bounding_sphere, bounding_box };

/// The objects that have one of these ids, or are in one of these groups.
struct ObjectSet {
  std::unordered_set<std::string> ids{};
  std::unordered_set<std::string> groups{};

  [[nodiscard]] bool contains(const Instance& instance) const {
    const auto is_named = [&](const std::string& group) { return groups.contains(group); };
    return (!ids.empty() && ids.contains(instance.id())) ||
           (!groups.empty() && std::ranges::any_of(instance.groups(), is_named));
  }
};

/// Which hits count.
struct Filter {
  /// Empty: objects on any layer or none.
  std::optional<std::uint64_t> layers{};
  std::optional<ObjectSet> only{};
  ObjectSet skip{};
  Sides sides = Sides::both;
  std::vector<Plane> clip_planes{};
  /// Neither is negative.
  double min_distance = 0;
  double max_distance = infinity;
  Detail detail = Detail::surface;
  /// Where one of the first so many clip planes cuts a closed object, the cut is a face of it.
  std::size_t capped_planes = 0;

  [[nodiscard]] bool admits(const Instance& instance) const {
    return (!layers || (*layers & instance.layers()) != 0) && (!only || only->contains(instance)) &&
           !skip.contains(instance);
  }

  /// Passes the mask of whatever it admits.
  [[nodiscard]] MaskTest mask_test(const GroupBits& group_bits) const {
    const auto has_bit = [&](const std::string& group) {
      return group_bits.find(group) != nullptr;
    };
    // This is asked for each point of a batch, so a long list is not looked up.
    MaskTest test{layers, std::nullopt,
                  skip.groups.size() <= 64 ? mask_of(skip.groups, group_bits) : 0};
    if (only && only->ids.empty() && std::ranges::all_of(only->groups, has_bit)) {
      test.groups = mask_of(only->groups, group_bits);
    }
    return test;
  }

  /// Which sides of a primitive count, or with none, of the solid that stands for the object.
  [[nodiscard]] Sides sides_of(const Instance& instance,
                               std::uint32_t primitive = no_primitive) const {
    const bool is_spared =
        sides == Sides::both || instance.is_double_sided() ||
        (primitive != no_primitive && instance.mesh()->is_double_sided(primitive));
    return is_spared ? Sides::both : Sides::front;
  }

  [[nodiscard]] bool can_stop_rays(const Instance& instance) const {
    return instance.topology() == Topology::faces && admits(instance);
  }
};

}  // namespace hitscan
