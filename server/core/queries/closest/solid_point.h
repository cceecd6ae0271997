#pragma once

#include <optional>

#include "core/queries/tessellation.h"

namespace hitscan {

/// The point nearest the query's origin of what the filter leaves of a solid's feature, under any
/// transform. It may be left out if it is farther than `bound`.
[[nodiscard]] std::optional<Vertex> closest_point(const InstanceFrame& frame,
                                                  const Tessellation& solid, Feature feature,
                                                  double bound);

}  // namespace hitscan
