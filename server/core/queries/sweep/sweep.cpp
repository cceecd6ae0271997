#include "core/queries/sweep/sweep.h"

#include <tbb/parallel_for.h>

#include <glm/gtc/type_ptr.hpp>

#include "core/queries/sweep/path.h"

namespace hitscan {

void sweep(const Scene& scene, const SweepQuery& query, const Filter& filter,
           const HitColumns& hits, const SweepColumns& columns,
           const CancellationCheck& check_cancelled) {
  const std::size_t count = hits.distances.size();
  const Scene searched = scene.narrowed_for_rays(filter, count);
  const auto answer = [&](std::size_t i) {
    const auto write = [&](std::span<double> column, const Vec3& vector) {
      std::copy_n(glm::value_ptr(vector), 3, &column[3 * i]);
    };
    const Vec3 start = vector_at(&query.paths[6 * i]);
    const Vec3 end = vector_at(&query.paths[6 * i + 3]);
    const double length = safe_length(end - start);
    const QueryFrame frame(query.volume.center + start, std::nullopt, filter);
    const PathSweep::Stop stop =
        PathSweep(searched.tlas(), frame, query.volume, end - start, query.skin, check_cancelled)
            .run(filter.min_distance / length,
                 length > filter.max_distance ? filter.max_distance / length : 1);
    const bool is_hit = stop.instance != nullptr;
    hits.set(i, is_hit ? stop.t * length : infinity, stop.instance, stop.face);
    write(columns.stops,
          stop.t == 1 ? end + stop.lift : start + ((end - start) * stop.t + stop.lift));
    write(columns.positions, is_hit ? frame.origin + stop.point : Vec3(0));
    write(columns.normals, stop.normal + 0.0);
  };
  tbb::parallel_for(
      tbb::blocked_range<std::size_t>(0, count, 32),
      [&](const auto& range) {
        check_cancelled();
        for (std::size_t i = range.begin(); i < range.end(); ++i) answer(i);
      },
      tbb::simple_partitioner());
}

}  // namespace hitscan
