#include "core/bvh/hit_candidate.h"

namespace hitscan {

SurfacePoint HitCandidate::point(const LocalRay& ray, Detail detail) const {
  if (is_on_mesh()) return {triangle(), crossing.feature, ray};
  return with_solid(*instance, detail,
                    [&](const auto& solid) { return SurfacePoint{solid, crossing.feature, ray}; });
}

Crossings cross_solid(const Instance& instance, const LocalRay& ray, const Filter& filter) {
  return with_solid(instance, filter.detail, [&](const auto& solid) {
    return crossings(solid, ray, filter.sides_of(instance));
  });
}

}  // namespace hitscan
