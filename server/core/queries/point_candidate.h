#pragma once

#include <optional>

#include "core/bvh/query_frame.h"
#include "core/queries/hit.h"

namespace hitscan {

/// A point of an instance as a query without a ray finds it: enough to order it, and to build its
/// record later.
struct PointCandidate {
  /// Null for none.
  const Instance* instance = nullptr;
  /// Empty on a solid.
  std::optional<Primitive> primitive{};
  Feature feature = Feature::whole;
  Vertex vertex{};
  /// The clip plane on whose cap it lies, if any.
  const Plane* cap = nullptr;

  /// Orders the points of one object.
  [[nodiscard]] std::uint32_t number() const {
    return primitive ? primitive->number : static_cast<std::uint32_t>(feature);
  }

  [[nodiscard]] Vec3 position() const {
    return instance->transform().linear() * vertex.local + instance->transform().translation() +
           0.0;
  }

  /// Outward, in world space. Zero for a line or a point.
  [[nodiscard]] Vec3 normal(const QueryFrame& query_frame) const;

  [[nodiscard]] Hit describe(const QueryFrame& query_frame, double distance) const;
};

}  // namespace hitscan
