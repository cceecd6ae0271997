#include "core/queries/surface_sample.h"

#include "core/queries/closest/instance_point.h"

namespace hitscan {

SurfaceSample::SurfaceSample(const Body& body, const Vec3& point, double rounding) {
  static const Filter everything;
  const Vec3& origin = body.frame().query_frame().origin;
  const QueryFrame frame(origin + point, std::nullopt, everything);
  InstancePointSearch search(body.cancellation());
  const PointCandidate& nearest = search.find({frame, body.instance()}, infinity);
  const Vec3& to_foot = nearest.vertex.at;
  const double distance = safe_length(to_foot);
  foot = frame.origin - origin + to_foot;
  primitive = nearest.primitive;

  // Near a face, its normal is finer than the way to the foot.
  const Vec3 normal = nearest.normal(frame);
  const bool is_over_face = safe_length(glm::cross(to_foot, normal)) <= rounding;
  const Vec3 away =
      is_over_face ? (glm::dot(to_foot, normal) > 0 ? -normal : normal) : -to_foot / distance;
  const bool is_inside =
      body.encloses(distance > rounding ? frame.origin : origin + (foot + away * rounding));
  depth = is_inside ? distance : -distance;
  inward = is_inside ? away : -away;
}

}  // namespace hitscan
