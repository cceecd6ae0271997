#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/persistent_map.h"

namespace hitscan {

/// The layers and groups of some instances, by which a traversal culls what a filter leaves out.
struct LabelMask {
  void add(const LabelMask& other) {
    layers |= other.layers;
    groups |= other.groups;
    shared_groups &= other.shared_groups;
  }

  std::uint64_t layers = 0;
  /// The `GroupBits` that any of them has, and that all have.
  std::uint64_t groups = 0;
  std::uint64_t shared_groups = ~std::uint64_t{0};
};

/// A bit of its own for each of up to 64 of a scene's large groups.
using GroupBits = PersistentMap<std::uint64_t>;

template <class Groups>
[[nodiscard]] std::uint64_t mask_of(const Groups& groups, const GroupBits& bits) {
  std::uint64_t all = 0;
  for (const std::string& group : groups) {
    if (const std::uint64_t* bit = bits.find(group)) all |= *bit;
  }
  return all;
}

/// What a filter asks of a `LabelMask`: any of these layers, any of these groups, and not all in
/// one of the skipped groups.
struct MaskTest {
  [[nodiscard]] bool passes_all() const { return !layers && !groups && skipped_groups == 0; }

  [[nodiscard]] bool passes(const LabelMask& mask) const {
    return (!layers || (*layers & mask.layers) != 0) && (!groups || (*groups & mask.groups) != 0) &&
           (skipped_groups & mask.shared_groups) == 0;
  }

  std::optional<std::uint64_t> layers;
  std::optional<std::uint64_t> groups;
  std::uint64_t skipped_groups = 0;
};

}  // namespace hitscan
