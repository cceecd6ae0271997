#pragma once

#include <optional>
#include <span>

#include "core/bvh/nodes/tlas_draft.h"

namespace hitscan {

/// A subtree of the TLAS, over at least one instance. It keeps `frame` if that suits it. A cluster
/// that is too small for floats gets a frame of its own.
[[nodiscard]] Draft::Child build_tlas(std::span<const Instance* const> instances,
                                      std::optional<NumberedFrame> frame);

}  // namespace hitscan
