#pragma once

#include <vector>

#include "core/queries/volume.h"
#include "core/scene/scene.h"

namespace hitscan {

/// The objects that a volume touches or holds, and the closed ones that hold it, sorted by id. Only
/// what the clip planes keep counts. A gap within rounding counts as touching.
[[nodiscard]] std::vector<const Instance*> objects_overlapping(
    const Scene& scene, const Volume& volume, const Filter& filter = {},
    const CancellationCheck& check_cancelled = never_cancelled);

}  // namespace hitscan
