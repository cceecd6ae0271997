#include "core/queries/closest/instance_point.h"

#include "core/bvh/best_first_traversal.h"
#include "core/queries/closest/solid_point.h"

namespace hitscan {

const PointCandidate& InstancePointSearch::find(const InstanceFrame& frame, double reach) {
  best_ = {};
  square_ = reach * reach * (1 + 8 * unit_roundoff);
  if (frame.mesh() != nullptr) {
    for_each_within(frame, square_, [&](const Primitive& primitive) { visit(frame, primitive); });
    return best_;
  }
  count_work(64);
  const Tessellation solid(frame);
  for (const Feature feature : solid.features()) {
    const std::optional<Vertex> vertex = closest_point(frame, solid, feature, std::sqrt(square_));
    if (vertex) offer({&frame.instance(), std::nullopt, feature, *vertex});
  }
  return best_;
}

inline void InstancePointSearch::visit(const InstanceFrame& frame, const Primitive& primitive) {
  count_work(1);
  if (is_surely_farther(frame, primitive.triangle)) return;
  ConvexPolygon polygon = frame.polygon(primitive);
  polygon.clip(frame.query_frame().clip_planes);
  if (!polygon.empty()) offer({&frame.instance(), primitive, Feature::whole, polygon.nearest()});
}

// By a plane that faces the origin, and has the whole triangle behind it.
inline bool InstancePointSearch::is_surely_farther(const InstanceFrame& frame,
                                                   const Triangle& triangle) const {
  const Vec3 a = frame.vertex(triangle.a).at;
  const Vec3 b = frame.vertex(triangle.b).at;
  const Vec3 c = frame.vertex(triangle.c).at;
  const Vec3 toward = a + b + c;
  const double depth = smallest({glm::dot(a, toward), glm::dot(b, toward), glm::dot(c, toward)});
  return depth > 0 && depth * depth > square_ * glm::dot(toward, toward) * (1 + 0x1p-30);
}

inline void InstancePointSearch::offer(const PointCandidate& point) {
  const double square = glm::dot(point.vertex.at, point.vertex.at);
  const bool wins_a_tie = best_.instance == nullptr || point.number() < best_.number();
  if (square > square_ || (square == square_ && !wins_a_tie)) return;
  best_ = point;
  square_ = square;
}

inline void InstancePointSearch::count_work(std::size_t effort) {
  effort_ += effort;
  if (effort_ < 1024) return;
  effort_ = 0;
  check_cancelled_();
}

}  // namespace hitscan
