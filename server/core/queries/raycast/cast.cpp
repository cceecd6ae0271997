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

std::vector<Hit> hits_of(const Scene& scene, const Ray& ray, const Filter& filter,
                         std::size_t max_hits, std::span<const HitCandidate> candidates,
                         const CancellationCheck& check_cancelled) {
  std::vector<Hit> hits;
  hits.reserve(candidates.size());
  for (const HitCandidate& candidate : candidates) {
    if (hits.size() % 16 == 15) check_cancelled();
    hits.push_back(describe(candidate, ray, filter.detail));
  }
  if (filter.capped_planes > 0) add_caps(scene, ray, filter, max_hits, hits, check_cancelled);
  return hits;
}

/// A filter that also skips what one ray of a batch does.
Filter with_skips(Filter filter, const RaySkips& skips, std::size_t ray) {
  for (const std::int32_t set : skips.indices.subspan(2 * ray, 2)) {
    if (set < 0) continue;
    filter.skip.ids.insert(skips.sets[set].ids.begin(), skips.sets[set].ids.end());
    filter.skip.groups.insert(skips.sets[set].groups.begin(), skips.sets[set].groups.end());
  }
  return filter;
}

/// Calls `use` with the filter for the caps that a ray meets, which are in no traversal.
template <class Use>
auto with_cap_filter(const Filter& filter, const RaySkips& skips, std::size_t ray, const Use& use) {
  return filter.capped_planes == 0 || skips.indices.empty() ? use(filter)
                                                            : use(with_skips(filter, skips, ray));
}

struct Block {
  std::size_t first;
  std::size_t last;
};

template <class Collector, class Finish>
void traverse_block(const Scene& scene, const RayBatch& batch, const Filter& filter, Block block,
                    const Collector& collector, const Finish& finish,
                    const CancellationCheck& check_cancelled) {
  check_cancelled();
  RayStream<Collector> rays{block.first, block.last, batch.read, collector, finish};
  if (!batch.skips.indices.empty()) rays.skips.emplace(batch.skips);
  traverse_stream(scene.tlas(), filter, rays, check_cancelled);
}

/// Divides `count` rays into blocks. Runs `work` on them in parallel, and `hand_over` on its
/// results in order.
template <class Work, class HandOver>
void for_each_block(std::size_t count, std::size_t most_block_size, const Work& work,
                    const HandOver& hand_over) {
  // A traversal's slots run empty at the end of each block, which costs less the longer it is.
  const std::size_t least_block_size = std::min<std::size_t>(512, most_block_size);
  const auto threads = static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
  if (count <= least_block_size) return hand_over(work({0, count}));

  std::size_t next = 0;
  const auto take_block = [&](tbb::flow_control& flow) {
    if (next == count) flow.stop();
    // The last blocks are smaller, so that the threads end together.
    const std::size_t size =
        std::clamp((count - next) / (2 * threads), least_block_size, most_block_size);
    const std::size_t first = std::exchange(next, std::min(next + size, count));
    return Block{first, next};
  };
  using Result = std::invoke_result_t<Work, Block>;
  using enum tbb::filter_mode;
  tbb::parallel_pipeline(4 * threads,
                         tbb::make_filter<void, Block>(serial_in_order, take_block) &
                             tbb::make_filter<Block, Result>(parallel, work) &
                             tbb::make_filter<Result, void>(serial_in_order, hand_over));
}

}  // namespace

std::vector<Hit> cast(const Scene& scene, const Ray& ray, const Filter& filter,
                      std::size_t max_hits, const CancellationCheck& check_cancelled) {
  return hits_of(scene, ray, filter, max_hits,
                 traverse_ray(scene.tlas(), filter, ray, FirstFew(max_hits), check_cancelled),
                 check_cancelled);
}

void cast_batch(const Scene& scene, const RayBatch& batch, const Filter& filter,
                const HitColumns& columns, const CancellationCheck& check_cancelled) {
  const auto add_cap_and_position = [&](std::size_t i, const RayQuery<Nearest>& query) {
    const Ray& ray = query.ray();
    const auto put_cap = [&](const Filter& own) {
      return put_cap_first(scene.tlas(), own, ray, columns, i, check_cancelled);
    };
    const std::optional<CapHit> cap =
        filter.capped_planes > 0 ? with_cap_filter(filter, batch.skips, i, put_cap) : std::nullopt;
    if (batch.positions.empty()) return;
    const HitCandidate& hit = query.collector().result();
    Vec3 position(0);
    if (cap) {
      position = cap->describe(ray).position;
    } else if (hit.instance != nullptr) {
      position = hit.point(LocalRay(ray, hit.instance->transform()), filter.detail).locate().world;
    }
    for (int axis = 0; axis < 3; ++axis) batch.positions[3 * i + axis] = position[axis];
  };
  const bool is_plain = filter.capped_planes == 0 && batch.positions.empty();
  const auto finish = [&](std::size_t i, const RayQuery<Nearest>& query) {
    columns.set(i, query, filter.detail);
    if (!is_plain) [[unlikely]] {
      add_cap_and_position(i, query);
    }
  };
  for_each_block(
      columns.distances.size(), /*most_block_size=*/4096,
      [&](Block block) {
        traverse_block(scene, batch, filter, block, Nearest(batch.any_hit), finish,
                       check_cancelled);
        return block;
      },
      [&](Block block) {
        if (batch.on_filled) batch.on_filled(block.first, block.last - block.first);
      });
}

void cast_batch_to_hits(const Scene& scene, const RayBatch& batch, std::size_t count,
                        const Filter& filter, std::size_t max_hits,
                        absl::FunctionRef<void(const RayHits&)> on_hits,
                        const CancellationCheck& check_cancelled) {
  constexpr std::size_t most_hits_in_block = 1 << 16;
  const auto cast_block = [&](Block block) {
    std::vector<std::vector<Hit>> of_rays(block.last - block.first);
    const auto finish = [&](std::size_t i, const RayQuery<FirstFew>& query) {
      of_rays[i - block.first] = with_cap_filter(filter, batch.skips, i, [&](const Filter& own) {
        return hits_of(scene, query.ray(), own, max_hits, query.collector().result(),
                       check_cancelled);
      });
    };
    traverse_block(scene, batch, filter, block, FirstFew(max_hits), finish, check_cancelled);
    RayHits found;
    for (const std::vector<Hit>& hits : of_rays) {
      found.counts.push_back(static_cast<std::uint32_t>(hits.size()));
      found.hits.insert(found.hits.end(), hits.begin(), hits.end());
    }
    return found;
  };
  for_each_block(count, std::clamp<std::size_t>(most_hits_in_block / max_hits, 1, 1024), cast_block,
                 on_hits);
}

}  // namespace hitscan
