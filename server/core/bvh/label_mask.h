#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "core/persistent_map.h"

namespace hitscan {

/// The layers and groups of some instances, by which a traversal culls what a filter leaves out.
struct LabelMask {
  LabelMask& operator|=(const LabelMask& other) {
    layers |= other.layers;
    groups |= other.groups;
    return *this;
  }

  std::uint64_t layers = 0;
  /// See `GroupBits`.
  std::uint64_t groups = 0;
};

/// A bit of its own for each of up to 64 of a scene's large groups.
using GroupBits = PersistentMap<std::uint64_t>;

[[nodiscard]] inline std::uint64_t mask_of(std::span<const std::string> groups,
                                           const GroupBits& bits) {
  std::uint64_t all = 0;
  for (const std::string& group : groups) {
    if (const std::uint64_t* bit = bits.find(group)) all |= *bit;
  }
  return all;
}

/// What a filter asks of a `LabelMask`: any of these layers, and any of these groups.
struct MaskTest {
  [[nodiscard]] bool passes_all() const { return !layers && !groups; }

  [[nodiscard]] bool passes(const LabelMask& mask) const {
    return (!layers || (*layers & mask.layers) != 0) && (!groups || (*groups & mask.groups) != 0);
  }

  std::optional<std::uint64_t> layers;
  std::optional<std::uint64_t> groups;
};

}  // namespace hitscan
