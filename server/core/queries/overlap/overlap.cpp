#include "core/queries/overlap/overlap.h"

#include <algorithm>

#include "core/queries/convex_cell.h"
#include "core/queries/patch_search.h"

namespace hitscan {
namespace {

/// A point of the volume that the clip planes keep. Empty if there is none.
std::optional<Vec3> kept_point_of(const ConvexSet& shape, const QueryFrame& frame) {
  constexpr int most_cuts = 200;
  ConvexCell cell(OrientedBox::around(shape.bounds(), Vec3(0)));
  for (const Plane& plane : frame.clip_planes) cell = cell.clipped(plane);
  for (int cuts = 0; cuts < most_cuts && !cell.empty(); ++cuts) {
    const Vec3 center = cell.center();
    const Separation outside = separation({{center}}, shape);
    if (outside.gap <= 0x1p-40 * max_norm(shape.bounds())) return center;
    cell = cell.clipped({-outside.normal, shape.reach_along(outside.normal)});
  }
  return std::nullopt;
}

bool touches_surface(const Body& body, const ConvexSet& shape, double rounding) {
  if (body.round()) {
    const double reach = rounding + body.rounding() + smooth_resolution(shape, *body.round());
    if (separation(shape, *body.round()).gap > reach) return false;
    return is_unclipped(body) || minimize_on(body, reach, [&](const ConvexSet& patch) {
             const Separation apart = separation(shape, patch);
             // All of an overlap is as good, so the smallest patch is followed.
             return Measured{apart.gap <= 0 ? -1 / (1 + patch.radius) : apart.gap, apart.shared};
           });
  }
  ConvexSet grown = shape;
  grown.radius += rounding;
  double t_max = 1;
  body.for_each_along(
      {grown.oriented_bounds(0)}, t_max,
      [&](const OrientedBox& box) { return !are_apart(grown, ConvexSet::of(box)); },
      [&](const Primitive& primitive) {
        body.count_step();
        const ConvexSet polygon = body.clipped(primitive);
        if (polygon.points.empty() || !body.counts(primitive)) return;
        const double reach = body.rounding(primitive) + smooth_resolution(shape, polygon);
        if (separation(grown, polygon).gap <= reach) t_max = -1;
      });
  return t_max < 0;
}

}  // namespace

std::vector<const Instance*> objects_overlapping(const Scene& scene, const Volume& volume,
                                                 const Filter& filter,
                                                 const CancellationCheck& check_cancelled) {
  const QueryFrame frame(volume.center, std::nullopt, filter);
  const double rounding = 0x1p-50 * (max_norm(volume.center) + volume.size);
  const std::optional<Vec3> inner =
      filter.clip_planes.empty() ? Vec3(0) : kept_point_of(volume.shape, frame);
  std::vector<const Instance*> found;
  for_each_along(scene.tlas(), frame, {volume.shape.oriented_bounds(rounding)}, 1,
                 [&](const InstanceFrame& candidate) {
                   check_cancelled();
                   const Body body(candidate, check_cancelled);
                   if (touches_surface(body, volume.shape, rounding) ||
                       (inner && body.encloses(volume.center + *inner))) {
                     found.push_back(&candidate.instance());
                   }
                 });
  std::ranges::sort(found, {}, &Instance::id);
  return found;
}

}  // namespace hitscan
