#pragma once

#include <functional>
#include <span>

#include "hitscan/v1/scene.pb.h"

namespace hitscan::bench {

/// Takes a capsule about the y axis, which with no half height is a sphere, and six numbers for
/// each path. Gives how far it travels along each, or infinity.
using Sweeps = std::function<void(double radius, double half_height, std::span<const double> paths,
                                  std::span<double> distances)>;

/// Builds Bullet's `btBvhTriangleMeshShape`, in floats. The result uses every thread.
[[nodiscard]] Sweeps bullet_sweeps_in(const v1::Mesh& mesh);

}  // namespace hitscan::bench
