#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/bvh/nodes/tlas_draft.h"

namespace hitscan {

/// A node of the TLAS, over at least one instance or subtree. It keeps `frame` if that suits it. A
/// cluster that is too small for floats gets a frame of its own.
[[nodiscard]] Draft::Child build_tlas(std::vector<Draft::Child> items,
                                      std::optional<NumberedFrame> frame);

[[nodiscard]] Draft::Child build_tlas(std::span<const Instance* const> instances,
                                      const std::optional<NumberedFrame>& frame);

}  // namespace hitscan
