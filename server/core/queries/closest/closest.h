#pragma once

#include <span>

#include "core/cancellation.h"
#include "core/queries/hit_columns.h"
#include "core/scene/scene.h"

namespace hitscan {

/// For each point, the nearest point of any surface, line or point that the filter lets through,
/// up to its `max_distance`. Its `min_distance` is 0 and its detail is the surface. Ties go by
/// object id, then face. `points` and `positions` have x, y, z of each, with zeros for a miss.
///
/// Distances are rounded as the coordinates are. Uses every thread of the current oneTBB arena.
void find_closest_points(const Scene& scene, std::span<const double> points, const Filter& filter,
                         const HitColumns& columns, std::span<double> positions,
                         const CancellationCheck& check_cancelled = never_cancelled);

/// Negates each of those distances whose point the clip planes keep and a closed object that the
/// filter admits has inside it. That is exact, and zero stays positive.
void negate_inside(const Scene& scene, std::span<const double> points, const Filter& filter,
                   std::span<double> distances,
                   const CancellationCheck& check_cancelled = never_cancelled);

}  // namespace hitscan
