#include "core/queries/raycast/cast.h"

#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/bvh/ray_traversal.h"
#include "core/queries/raycast/caps.h"

namespace hitscan {
namespace {

Hit describe(const HitCandidate& candidate, const Ray& ray, Detail detail) {
  const LocalRay local_ray(ray, candidate.instance->transform());
  const SurfacePoint point = candidate.point(local_ray, detail);
  const SurfacePoint::Location location = point.locate();
  std::optional<Hit::OnMesh> on_mesh;
  if (candidate.is_on_mesh()) {
    const Mesh& mesh = *candidate.instance->mesh();
    on_mesh = Hit::OnMesh::of(mesh, mesh.primitive_at(candidate.primitive), location.u, location.v);
  }
  return {candidate.instance, candidate.distance(ray),  location.world, location.local,
          point.normal(),     candidate.crossing.front, on_mesh};
}

/// Merges them in. One point of one object stays one hit.
void add_caps(const Scene& scene, const Ray& ray, const Filter& filter, std::size_t max_hits,
              std::vector<Hit>& hits, const CancellationCheck& check_cancelled) {
  const double reach = hits.size() == max_hits ? hits.back().distance : infinity;
  for (const CapHit& cap : cap_hits(scene.tlas(), filter, ray, reach, check_cancelled)) {
    const auto is_same_point = [&](const Hit& hit) {
      return hit.object == cap.instance && surely_beyond(cap.distance) >= hit.distance &&
             surely_beyond(hit.distance) >= cap.distance;
    };
    const auto place = std::ranges::partition_point(hits, [&](const Hit& hit) {
      return std::tie(hit.distance, hit.object->id()) < std::tie(cap.distance, cap.instance->id());
    });
    if (std::cmp_equal(place - hits.begin(), max_hits)) return;
    if (std::ranges::any_of(hits, is_same_point)) continue;
    hits.insert(place, cap.describe(ray));
    if (hits.size() > max_hits) hits.pop_back();
  }
}

}  // namespace

std::vector<Hit> cast(const Scene& scene, const Ray& ray, const Filter& filter,
                      std::size_t max_hits, const CancellationCheck& check_cancelled) {
  const std::vector<HitCandidate> candidates =
      traverse_ray(scene.tlas(), filter, ray, FirstFew(max_hits), check_cancelled);
  std::vector<Hit> hits;
  hits.reserve(candidates.size());
  for (const HitCandidate& candidate : candidates) {
    if (hits.size() % 16 == 15) check_cancelled();
    hits.push_back(describe(candidate, ray, filter.detail));
  }
  if (filter.capped_planes > 0) add_caps(scene, ray, filter, max_hits, hits, check_cancelled);
  return hits;
}

void cast_batch(const Scene& scene, const RayBatch& batch, const Filter& filter,
                const HitColumns& columns, const CancellationCheck& check_cancelled) {
  struct Block {
    std::size_t first;
    std::size_t last;
  };
  // A traversal's slots run empty at the end of each block, which costs less the longer it is.
  constexpr std::size_t least_block_size = 512;
  constexpr std::size_t most_block_size = 4096;
  const auto threads = static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());

  const auto finish = [&](std::size_t i, const RayQuery<Nearest>& query) {
    columns.set(i, query, filter.detail);
    if (filter.capped_planes > 0) [[unlikely]] {
      put_cap_first(scene.tlas(), filter, query.ray(), columns, i, check_cancelled);
    }
  };
  const std::size_t count = columns.distances.size();
  std::size_t next = 0;
  const auto take_block = [&](tbb::flow_control& flow) {
    if (next == count) flow.stop();
    // The last blocks are smaller, so that the threads end together.
    const std::size_t size =
        std::clamp((count - next) / (2 * threads), least_block_size, most_block_size);
    const std::size_t first = std::exchange(next, std::min(next + size, count));
    return Block{first, next};
  };
  const auto cast_block = [&](Block block) {
    check_cancelled();
    const RayStream<Nearest> rays{block.first, block.last, batch.read, Nearest(batch.any_hit),
                                  finish};
    traverse_stream(scene.tlas(), filter, rays, check_cancelled);
    return block;
  };
  const auto hand_over = [&](Block block) {
    if (batch.on_filled) batch.on_filled(block.first, block.last - block.first);
  };
  using enum tbb::filter_mode;
  tbb::parallel_pipeline(4 * threads,
                         tbb::make_filter<void, Block>(serial_in_order, take_block) &
                             tbb::make_filter<Block, Block>(parallel, cast_block) &
                             tbb::make_filter<Block, void>(serial_in_order, hand_over));
}

}  // namespace hitscan
