#pragma once

#include <absl/functional/function_ref.h>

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

/// Objects that single rays of a batch pass through.
struct RaySkips {
  [[nodiscard]] bool operator()(std::size_t ray, const Instance& instance) const {
    const auto has_it = [&](std::int32_t set) { return set >= 0 && sets[set].contains(instance); };
    return has_it(indices[2 * ray]) || has_it(indices[2 * ray + 1]);
  }

  std::vector<ObjectSet> sets{};
  /// Empty, or two places in `sets` for each ray; -1 for none.
  std::span<const std::int32_t> indices{};
};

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
  RaySkips skips{};
  /// Empty, or room for x, y, z of each ray's hit; zeros for a miss.
  std::span<double> positions{};
};

/// Fills the columns with what `cast` gives for each ray, bit for bit, using every thread of the
/// current oneTBB arena.
void cast_batch(const Scene& scene, const RayBatch& batch, const Filter& filter,
                const HitColumns& columns,
                const CancellationCheck& check_cancelled = never_cancelled);

/// The hits of some rays that are next to each other in a batch.
struct RayHits {
  /// For each ray.
  std::vector<std::uint32_t> counts;
  /// Ray after ray.
  std::vector<Hit> hits;
};

/// Passes on what `cast` gives for each of `count` rays, in order and from one thread at a time. Of
/// the batch, it heeds the rays and their skips.
void cast_batch_to_hits(const Scene& scene, const RayBatch& batch, std::size_t count,
                        const Filter& filter, std::size_t max_hits,
                        absl::FunctionRef<void(const RayHits&)> on_hits,
                        const CancellationCheck& check_cancelled = never_cancelled);

}  // namespace hitscan
