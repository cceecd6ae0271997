#pragma once

#include <optional>
#include <vector>

#include "core/bvh/tlas.h"
#include "core/cancellation.h"
#include "core/queries/hit.h"
#include "core/queries/hit_columns.h"

/// Caps: the faces in which a filter's `capped_planes` cut closed objects. They are in no BVH. A
/// ray meets such a plane once, and the objects that have that point inside them are hit there.
namespace hitscan {

struct CapHit {
  const Instance* instance;
  double distance;
  /// One of the filter's.
  const Plane* plane;

  /// Out of the part that is kept.
  [[nodiscard]] Vec3 normal() const { return 0.0 - direction_of(plane->normal); }

  [[nodiscard]] Hit describe(const Ray& ray) const;
};

/// Those up to `reach`, by distance and then id. Hit or miss is exact. Where a face lies in the
/// plane, there is no cap.
[[nodiscard]] std::vector<CapHit> cap_hits(const Tlas& tlas, const Filter& filter, const Ray& ray,
                                           double reach, const CancellationCheck& check_cancelled);

/// The first of them, if it comes before a hit on `instance` at `distance`: null and infinity for
/// none.
[[nodiscard]] std::optional<CapHit> cap_before(const Tlas& tlas, const Filter& filter,
                                               const Ray& ray, const Instance* instance,
                                               double distance,
                                               const CancellationCheck& check_cancelled);

/// Puts that in place of a ray's entry in the columns, and returns it.
std::optional<CapHit> put_cap_first(const Tlas& tlas, const Filter& filter, const Ray& ray,
                                    const HitColumns& columns, std::size_t i,
                                    const CancellationCheck& check_cancelled);

}  // namespace hitscan
