#include "core/query/find.h"

#include <variant>

namespace hitscan {
namespace {

/// Calls `use` with the sphere, box or cylinder that stands for an object at this detail.
template <class Use>
auto with_solid(const PlacedObject& object, Detail detail, const Use& use) {
  if (detail == Detail::surface) {
    if (const auto* sphere = std::get_if<Sphere>(&object.shape)) return use(*sphere);
    if (const auto* box = std::get_if<Box>(&object.shape)) return use(*box);
    return use(std::get<Cylinder>(object.shape));
  }
  const Hull hull = object.hull();
  return detail == Detail::bounding_sphere ? use(hull.sphere) : use(hull.box);
}

}  // namespace

SurfacePoint Find::point(const LocalRay& ray, Detail detail) const {
  if (facet != nullptr) return {facet->triangle, crossing.part, ray};
  return with_solid(*object, detail,
                    [&](const auto& solid) { return SurfacePoint{solid, crossing.part, ray}; });
}

Crossings cross_solid(const PlacedObject& object, const LocalRay& ray, const Filter& filter) {
  return with_solid(object, filter.detail,
                    [&](const auto& solid) { return crossings(solid, ray, filter.sides); });
}

}  // namespace hitscan
