#pragma once

#include <algorithm>
#include <array>

#include "core/bvh/nodes/node.h"

namespace hitscan {

/// Visits the slots whose keys are finite and within the bound, which falls meanwhile.
template <class Visit>
void nearest_first(std::array<double, bvh_width> keys, const double& bound, const Visit& visit) {
  while (true) {
    const auto least = std::ranges::min_element(keys);
    if (*least > bound || *least == infinity) return;
    *least = infinity;
    visit(static_cast<std::size_t>(least - keys.begin()));
  }
}

}  // namespace hitscan
