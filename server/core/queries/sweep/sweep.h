#pragma once

#include <span>

#include "core/queries/hit_columns.h"
#include "core/queries/volume.h"
#include "core/scene/scene.h"

namespace hitscan {

struct SweepQuery {
  Volume volume;
  /// The gap to leave between the volume and what stops it.
  double skin = 0;
  /// Six numbers a path: the volume's offset at its start, then at its end.
  std::span<const double> paths;
};

/// Room for x, y, z of each path.
struct SweepColumns {
  /// The offset at which the volume ends.
  std::span<double> stops;
  // Zeros for a miss.
  std::span<double> positions;
  std::span<double> normals;
};

/// Moves a volume along each path until a surface stops it. Ties go by object id, then face.
///
/// A surface stops it only if the path goes nearer than the skin, by more than rounding, and nearer
/// than it is at the start. So it slides along what it rests on, and may leave what it overlaps. It
/// stops two roundings short of the skin, where a rounding is 2^-48 of the coordinates, and a slide
/// ends no nearer than it began. Uses every thread of the current oneTBB arena.
void sweep(const Scene& scene, const SweepQuery& query, const Filter& filter,
           const HitColumns& hits, const SweepColumns& columns,
           const CancellationCheck& check_cancelled = never_cancelled);

}  // namespace hitscan
