#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/bvh/ray_query.h"
#include "core/bvh/tlas.h"
#include "core/cancellation.h"
#include "core/shapes/ray_grid.h"

namespace hitscan {

/// Some rays, which need not be coherent.
template <class Collector>
struct RayStream {
  /// They are numbered from `first` up to `last`.
  std::size_t first;
  std::size_t last;
  /// Fills a span with the rays from some number on.
  absl::FunctionRef<void(std::size_t, std::span<Ray>)> read;
  /// Each ray gets a copy.
  Collector collector;
  /// Called once for each ray, in any order, when its traversal has ended.
  absl::FunctionRef<void(std::size_t, const RayQuery<Collector>&)> finish;
  /// If present, tells whether a ray passes through an instance that the filter admits.
  std::optional<absl::FunctionRef<bool(std::size_t, const Instance&)>> skips{};
};

/// Takes each ray through both levels of the BVH, on this thread and with the best instruction set
/// that the processor has.
void traverse_stream(const Tlas& tlas, const Filter& filter, const RayStream<Nearest>& rays,
                     const CancellationCheck& check_cancelled);
void traverse_stream(const Tlas& tlas, const Filter& filter, const RayStream<FirstFew>& rays,
                     const CancellationCheck& check_cancelled);

/// What a collector keeps of one ray.
template <class Collector>
[[nodiscard]] auto traverse_ray(const Tlas& tlas, const Filter& filter, const Ray& ray,
                                const Collector& collector,
                                const CancellationCheck& check_cancelled) {
  auto result = collector.result();
  const auto read = [&](std::size_t /*first*/, std::span<Ray> one) { one.front() = ray; };
  const auto finish = [&](std::size_t /*number*/, const RayQuery<Collector>& query) {
    result = query.collector().result();
  };
  traverse_stream(tlas, filter, RayStream<Collector>{0, 1, read, collector, finish},
                  check_cancelled);
  return result;
}

/// A camera's rays through a tile of pixels.
struct RayTile {
  /// Each is from 1 to `RayGrid::side`.
  std::size_t width;
  std::size_t height;
  bool has_one_origin;
  /// Without one, the rays are traversed as a stream.
  std::optional<GridProjection> projection;
  /// Returns the same rays each time. It is not called for a tile that sees nothing.
  absl::FunctionRef<const RayGrid&()> rays;
};

/// The nearest hit of each ray of a tile.
struct TileHits {
  /// While a tile is rasterised, the number of each pixel that is left to a stream.
  static constexpr std::uint64_t deferred = 1;

  /// Returns its number.
  [[nodiscard]] std::uint64_t add(const HitCandidate& hit) {
    candidates.emplace_back(hit).crossing.t = 0;
    return candidates.size() - 1;
  }

  RayGrid::Of<double> ts;
  /// Each is a place in `candidates`.
  RayGrid::Of<std::uint64_t> numbers;
  /// Pixels share these, so the t of each hit is 0. The first is a miss. Empty if the tile sees
  /// nothing, and the arrays are then not set.
  std::vector<HitCandidate> candidates;
};

/// Gives the same bits as `traverse_stream`, mostly by rasterising. The filter's detail is the
/// surface.
void traverse_tile(const Tlas& tlas, const Filter& filter, const RayTile& tile, TileHits& hits,
                   const CancellationCheck& check_cancelled);

}  // namespace hitscan
