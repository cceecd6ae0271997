#pragma once

#include <variant>

#include "core/bvh/filter.h"
#include "core/bvh/instance.h"
#include "core/overloaded.h"
#include "core/shapes/surface_point.h"

namespace hitscan {

/// A hit as a traversal finds it: enough to order it, and to build its full record later.
struct HitCandidate {
  [[nodiscard]] static HitCandidate on_solid(const Instance& instance, const Crossing& crossing) {
    return {&instance, no_primitive, -1, crossing};
  }
  [[nodiscard]] static HitCandidate on_mesh(const Instance& instance, std::uint32_t primitive,
                                            const Crossing& crossing) {
    return {&instance, primitive, static_cast<std::int32_t>(instance.mesh()->face_of(primitive)),
            crossing};
  }

  /// Null for a miss.
  const Instance* instance = nullptr;
  /// Its number, if a face of a mesh was hit.
  std::uint32_t primitive = no_primitive;
  /// -1 for a miss, and for a solid.
  std::int32_t face = -1;
  Crossing crossing{infinity, Feature::whole, false};

  [[nodiscard]] bool is_on_mesh() const { return primitive != no_primitive; }
  [[nodiscard]] Triangle triangle() const { return instance->mesh()->triangle_at(primitive); }

  /// Infinity for a miss.
  [[nodiscard]] double distance(const Ray& ray) const {
    return crossing.t * ray.speed + 0.0;  // Adding zero turns -0 into 0.
  }

  /// `ray` is in the object's space.
  [[nodiscard]] SurfacePoint point(const LocalRay& ray, Detail detail) const;
};

/// Calls `use` with the solid that stands for an instance at this detail. A mesh has none at its
/// surface.
template <class Use>
auto with_solid(const Instance& instance, Detail detail, const Use& use) {
  const auto use_bounds = [&] {
    const BoundingVolume bounds = instance.bounding_volume();
    return detail == Detail::bounding_sphere ? use(bounds.sphere) : use(bounds.box);
  };
  if (detail != Detail::surface) return use_bounds();
  return std::visit(Overloaded{[&](const MeshUse&) { return use_bounds(); },
                               [&](const auto& solid) { return use(solid); }},
                    instance.shape());
}

/// What a ray is tested against, for any object but a mesh in full detail.
[[nodiscard]] Crossings cross_solid(const Instance& instance, const LocalRay& ray,
                                    const Filter& filter);

/// The exact order of two hits on one instance: negative if `a` comes first, zero at one point.
[[nodiscard]] inline Sign order_within_instance(const HitCandidate& a, const HitCandidate& b,
                                                const LocalRay& ray) {
  if (!a.is_on_mesh()) {
    // Neither is an entry only for a ray along a capsule's side.
    const bool is_first = a.crossing.front || (!b.crossing.front && a.crossing.t < b.crossing.t);
    return is_first ? Sign::negative : Sign::positive;
  }
  if (b.crossing.t > surely_beyond(a.crossing.t)) return Sign::negative;
  if (a.crossing.t > surely_beyond(b.crossing.t)) return Sign::positive;
  return crossing_order(a.triangle(), b.triangle(), ray);
}

/// Between objects the returned distance decides, and then the id.
[[nodiscard]] inline bool precedes(const HitCandidate& a, const HitCandidate& b, const Ray& ray) {
  if (a.distance(ray) != b.distance(ray)) return a.distance(ray) < b.distance(ray);
  return a.instance->id() < b.instance->id();
}

}  // namespace hitscan
