#include "core/queries/point_candidate.h"

#include <algorithm>

#include "core/queries/tessellation.h"

namespace hitscan {
namespace {

/// u and v of a point of a primitive.
Vec2 weights_of(const Vec3& local, const Triangle& triangle) {
  const auto share = [](double part, double whole) {
    return part > 0 && whole > 0 ? std::min(part / whole, 1.0) : 0;
  };
  const Vec3 to_b = triangle.b - triangle.a;
  const Vec3 to_c = triangle.c - triangle.a;
  const Vec3 offset = local - triangle.a;
  if (!has_area(triangle)) {
    const auto along = [&](const Vec3& side) {
      return share(glm::dot(offset, side), glm::dot(side, side));
    };
    const double u = along(to_b);
    const double v = along(to_c);
    return max_norm(to_b * u - offset) <= max_norm(to_c * v - offset) ? Vec2(u, 0) : Vec2(0, v);
  }
  const Vec3 normal = normal_of(triangle);
  const auto area = [&](const Vec3& p, const Vec3& q) {
    return glm::dot(glm::cross(p, q), normal);
  };
  const double whole = area(to_b, to_c);
  return {share(area(offset, to_c), whole), share(area(to_b, offset), whole)};
}

}  // namespace

Vec3 PointCandidate::normal(const QueryFrame& query_frame) const {
  if (instance->topology() != Topology::faces) return Vec3(0);
  if (cap != nullptr) return 0.0 - direction_of(cap->normal);
  const InstanceFrame frame(query_frame, *instance);
  Vec3 local;
  if (!primitive) {
    local = Tessellation(frame).normal_at(feature, vertex.local);
  } else {
    local = has_area(primitive->triangle) ? normal_of(primitive->triangle)
                                          : frame.mesh()->face_normal_of(*primitive);
  }
  return direction_of(direction_of(local) * frame.inverse()) + 0.0;
}

Hit PointCandidate::describe(const QueryFrame& query_frame, double distance) const {
  const Vec3 outward = normal(query_frame);
  Hit hit{instance,   distance,
          position(), vertex.local,
          outward,    glm::dot(outward, query_frame.line_of_sight(vertex.at)) < 0,
          {}};
  hit.on_cap = cap != nullptr;
  if (primitive && !hit.on_cap) {
    const Vec2 weights = weights_of(vertex.local, primitive->triangle);
    hit.on_mesh = Hit::OnMesh::of(*instance->mesh(), *primitive, weights.x, weights.y);
  }
  return hit;
}

}  // namespace hitscan
