#pragma once

#include <bit>

#include "core/bvh/nodes/slot_tests.h"

namespace hitscan {

/// Visits some slots in the order of their keys, as long as those are within the bound, which falls
/// meanwhile.
template <class Visit>
void nearest_first(SlotMask slots, const SlotKeys& keys, const double& bound, const Visit& visit) {
  while (slots != 0) {
    auto nearest = static_cast<std::size_t>(std::countr_zero(slots));
    double least = keys[nearest];
    for (SlotMask rest = slots & (slots - 1); rest != 0; rest &= rest - 1) {
      const auto slot = static_cast<std::size_t>(std::countr_zero(rest));
      nearest += (slot - nearest) * static_cast<std::size_t>(keys[slot] < least);
      least = keys[slot] < least ? keys[slot] : least;
    }
    if (least > bound) return;
    slots &= ~(1U << nearest);
    visit(nearest);
  }
}

/// The same, for those whose keys are finite.
template <class Visit>
void nearest_first(const SlotKeys& keys, const double& bound, const Visit& visit) {
  SlotMask slots = 0;
  for (std::size_t slot = 0; slot < bvh_width; ++slot) {
    slots |= static_cast<SlotMask>(keys[slot] < infinity) << slot;
  }
  nearest_first(slots, keys, bound, visit);
}

}  // namespace hitscan
