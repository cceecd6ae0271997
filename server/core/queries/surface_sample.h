#pragma once

#include <optional>

#include "core/queries/body.h"

namespace hitscan {

/// A body's signed distance at a point, whatever the filter.
struct SurfaceSample {
  /// `point` is in the body's query frame, where distances under `rounding` are lost.
  SurfaceSample(const Body& body, const Vec3& point, double rounding);

  /// Through the foot, with heights that are depths.
  [[nodiscard]] Plane tangent_plane() const { return {inward, -glm::dot(inward, foot)}; }

  /// Positive inside.
  double depth;
  /// The nearest point of the surface.
  Vec3 foot;
  /// The unit vector along which the depth grows.
  Vec3 inward;
  /// That the foot is on, if the body is a mesh.
  std::optional<Primitive> primitive;
};

}  // namespace hitscan
