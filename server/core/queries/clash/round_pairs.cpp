#include "core/queries/clash/round_pairs.h"

#include <algorithm>

#include "core/bvh/hit_candidate.h"
#include "core/queries/patch_search.h"
#include "core/queries/surface_sample.h"

namespace hitscan {
namespace {

/// Where a ray from a point inside a round body leaves it.
Vec3 exit_from(const Body& body, const Vec3& inside, const Vec3& toward) {
  if (inside == toward) return inside;
  const Ray ray = Ray::along(body.frame().query_frame().origin + inside, toward - inside);
  double t = 0;
  for (const Crossing& crossing :
       cross_solid(body.instance(), LocalRay(ray, body.instance().transform()), {})) {
    t = std::max(t, crossing.t);
  }
  return inside + ray.direction * t;
}

/// The point of a set that is least deep in a round body, and that body's nearest point. The depth
/// is concave, so that is at a vertex. The set has no summand.
SurfaceGap shallowest_of(const ConvexSet& set, const Body& whole, double rounding) {
  SurfaceGap least{infinity, {}, {}};
  for (const Vec3& point : set.points) {
    const SurfaceSample sample(whole, point, rounding);
    const double depth = sample.depth - set.radius;
    if (depth < least.distance) least = {depth, point - sample.inward * set.radius, sample.foot};
  }
  return least;
}

/// The same for a round body. Any point of it outside the other will do.
std::optional<SurfaceGap> shallowest_of(const Body& part, const Body& whole, double rounding) {
  const ConvexSet& shape = *part.round();
  if (is_unclipped(part)) {
    if (shape.summand == ConvexSet::Summand::none) return shallowest_of(shape, whole, rounding);
    for (int side = 0; side < 6; ++side) {
      const Vec3 extreme = shape.support(Matrix3(side < 3 ? 1 : -1)[side % 3]);
      const SurfaceGap gap = shallowest_of({{extreme}}, whole, rounding);
      if (gap.distance < 0) return gap;
    }
  }
  const auto point = minimize_on(part, infinity, [&](const ConvexSet& patch) {
    const SurfaceGap gap = shallowest_of(ConvexSet{patch.points}, whole, rounding);
    return Measured{gap.distance - patch.radius, gap.on_a};
  });
  if (!point) return std::nullopt;
  return shallowest_of({{point->vertex.at}}, whole, rounding);
}

/// A point of both surfaces, by bisection along that of `a` from inside `b` to outside.
Vec3 on_both_surfaces(const Body& a, const Body& b, Vec3 inside, Vec3 outside) {
  const Vec3 center = a.round()->center();
  for (int step = 0; step < 56; ++step) {
    Vec3 way = direction_of(inside - center) + direction_of(outside - center);
    if (max_norm(way) < 0x1p-20) {
      way = glm::cross(inside - center, Matrix3(1)[(dominant_axis(inside - center) + 1) % 3]);
    }
    const Vec3 middle =
        exit_from(a, center, center + direction_of(way) * max_norm(inside - center));
    (b.encloses(b.frame().query_frame().origin + middle) ? inside : outside) = middle;
  }
  return inside;
}

/// Between what the clip planes leave of one, and all of the other as a solid.
std::optional<Separation> separation_of_clipped(const Body& clipped, const Body& other) {
  const auto nearest = minimize_on(clipped, infinity, [&](const ConvexSet& patch) {
    const Separation apart = separation(*other.round(), patch);
    return Measured{apart.gap, apart.on_b};
  });
  if (!nearest) return std::nullopt;
  return separation({{nearest->vertex.at}}, *other.round());
}

}  // namespace

std::optional<SurfaceGap> gap_between_round(const Body& a, const Body& b) {
  const double rounding =
      a.rounding() + b.rounding() + 0x1p-50 * max_norm(a.frame().query_frame().origin);
  const double resolution = rounding + smooth_resolution(*a.round(), *b.round());
  Separation apart = separation(*a.round(), *b.round());
  const auto is_kept = [&](const Vec3& point) {
    return !a.frame().query_frame().clips_all_of({point, Matrix3(0), resolution});
  };
  if (!is_kept(apart.on_a) || !is_kept(apart.on_b)) {
    const auto from_a = separation_of_clipped(a, b);
    const auto from_b = separation_of_clipped(b, a);
    if (!from_a || !from_b) return std::nullopt;
    // Each is no more than the gap between the two clipped surfaces.
    apart = from_a->gap >= from_b->gap ? *from_a
                                       : Separation{-from_b->normal, from_b->gap, from_b->on_b,
                                                    from_b->on_a, from_b->shared};
    if (std::min(from_a->gap, from_b->gap) < -resolution)
      apart = from_a->gap < from_b->gap ? *from_a : *from_b;
  }
  if (apart.gap > resolution) return SurfaceGap{apart.gap, apart.on_a, apart.on_b};
  if (apart.gap >= -resolution) return SurfaceGap{0, apart.on_a, apart.on_a};

  const auto of_a = shallowest_of(a, b, rounding);
  if (!of_a || of_a->distance > resolution) return of_a;
  const auto of_b = shallowest_of(b, a, rounding);
  if (!of_b) return std::nullopt;
  if (of_b->distance > resolution) return SurfaceGap{of_b->distance, of_b->on_b, of_b->on_a};
  const Vec3 point =
      of_a->distance >= -resolution ? of_a->on_a
      : of_b->distance >= -resolution
          ? of_b->on_a
          : on_both_surfaces(a, b, exit_from(a, apart.shared, of_b->on_a), of_a->on_a);
  return SurfaceGap{0, point, point};
}

SurfaceGap gap_to_polygon(const Body& round, const ConvexSet& polygon, double rounding) {
  rounding += round.rounding() + 0x1p-50 * max_norm(round.frame().query_frame().origin);
  const double resolution = rounding + smooth_resolution(*round.round(), polygon);
  const Separation apart = separation(*round.round(), polygon);
  if (apart.gap > resolution) return {apart.gap, apart.on_a, apart.on_b};
  const SurfaceGap shallowest = shallowest_of(polygon, round, rounding);
  if (shallowest.distance > resolution)
    return {shallowest.distance, shallowest.on_b, shallowest.on_a};
  Vec3 point = shallowest.distance >= 0 ? shallowest.on_a : apart.shared;
  if (shallowest.distance < 0 && apart.gap < -resolution) {
    point = exit_from(round, point, shallowest.on_a);
  }
  return {0, point, point};
}

}  // namespace hitscan
