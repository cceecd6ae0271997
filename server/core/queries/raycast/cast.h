#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "core/bvh/filter.h"
#include "core/cancellation.h"
#include "core/math/ray.h"
#include "core/queries/hit.h"
#include "core/queries/hit_columns.h"
#include "core/scene/scene.h"

namespace hitscan {

/// The first `max_hits` hits of a ray, nearest first.
///
/// Hit or miss is exact for the numbers as given. Within one object so are the order of the hits
/// and their merging, which names the lowest face. Between objects, and against limits of
/// distance, the returned distance decides; it is within 1e-12 of the true one, relatively.
[[nodiscard]] std::vector<Hit> cast(const Scene& scene, const Ray& ray, const Filter& filter = {},
                                    std::size_t max_hits = 1,
                                    const CancellationCheck& check_cancelled = never_cancelled);

struct RayBatch {
  [[nodiscard]] static RayBatch of(std::span<const Ray> rays, bool any_hit = false) {
    return {[rays](std::size_t first, std::span<Ray> some) {
              std::ranges::copy(rays.subspan(first, some.size()), some.begin());
            },
            any_hit};
  }

  /// Fills a span with the rays from some number on. It is called from several threads, and may
  /// throw.
  std::function<void(std::size_t, std::span<Ray>)> read;
  /// Any hit will do, and need not be the nearest.
  bool any_hit = false;
  /// If set, it is told of each stretch of the columns once that is filled: in order and one at a
  /// time, while other threads go on. It takes the first entry and the count.
  std::function<void(std::size_t, std::size_t)> on_filled{};
};

/// Fills the columns with what `cast` gives for each ray, bit for bit, using every thread of the
/// current oneTBB arena.
void cast_batch(const Scene& scene, const RayBatch& batch, const Filter& filter,
                const HitColumns& columns,
                const CancellationCheck& check_cancelled = never_cancelled);

}  // namespace hitscan
