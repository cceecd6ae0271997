#include "core/queries/visibility.h"

#include <algorithm>

#include "core/bvh/ray_traversal.h"
#include "core/queries/input_precision.h"
#include "core/queries/raycast/caps.h"
#include "core/queries/tessellation.h"

namespace hitscan {
namespace {

Filter with_distances_as_planes(Filter filter, const Ray& ray) {
  const double start = glm::dot(ray.direction, ray.origin);
  if (const double min = std::exchange(filter.min_distance, 0); min > 0) {
    filter.clip_planes.push_back({ray.direction, -(start + std::min(min, 1e100))});
  }
  if (const double max = std::exchange(filter.max_distance, infinity); max < 1e100) {
    filter.clip_planes.push_back({-ray.direction, start + max});
  }
  return filter;
}

/// Keeps what projects to at most `reach` on one side of the centre.
Plane side_of_frustum(const Plane& coordinate, const Plane& w, double sense, double reach) {
  return {w.normal * reach - coordinate.normal * sense, w.offset * reach};
}

Plane through(const Vec3& point, const Vec3& normal, const Vec3& inward) {
  const Vec3 unit = direction_of(glm::dot(normal, inward) < 0 ? -normal : normal);
  return {unit, -glm::dot(unit, point)};
}

/// The greatest local coordinates near a point.
Vec3 local_size_at(const PointCandidate& point) {
  const Box box = point.primitive ? bounds_of(point.primitive->triangle)
                                  : point.instance->bounding_volume().box;
  return glm::max(magnitudes(box.min), magnitudes(box.max));
}

/// Bounds the rounding of `PointCandidate::position`, and of the doubles that it is computed from.
double double_error_of(const PointCandidate& point) {
  const Transform& transform = point.instance->transform();
  const Vec3 size = local_size_at(point);
  Vec3 terms(0);
  for (int axis = 0; axis < 3; ++axis) {
    // An entry that is zero is exact, and any other is as fine as its column.
    const Vec3& column = transform.linear()[axis];
    terms += Vec3(glm::notEqual(column, Vec3(0))) * (max_norm(column) * size[axis]);
  }
  return 0x1p-48 * (largest(terms) + max_norm(transform.translation()));
}

/// The `input_error` of a point's vertices and transform, along a unit vector of the world.
double input_error_of(const PointCandidate& point, const Vec3& along) {
  const Transform& transform = point.instance->transform();
  const Matrix3& linear = transform.linear();
  const Vec3 size = local_size_at(point);
  const Vec3 of_transform =
      input_error({linear[0], linear[1], linear[2]}) * (size.x + size.y + size.z) +
      input_error({transform.translation()});
  const double error = glm::dot(magnitudes(along), of_transform);
  const Vec3 local_along = magnitudes(along * linear);
  if (!point.primitive) {
    const Box box = point.instance->bounding_volume().box;
    return error + glm::dot(local_along, input_error({box.min, box.max}));
  }
  const auto& [a, b, c] = point.primitive->triangle;
  return error + glm::dot(local_along, input_error({a, b, c}));
}

/// Coordinates far from the origin may only look rounded, so the allowance for `input_error` is at
/// most this share of the occluder's size.
double max_input_error(const Instance& occluder) {
  const Box bounds = occluder.extent().bounds;
  return 0x1p-16 * largest(bounds.max - bounds.min);
}

}  // namespace

bool lies_behind(const PointCandidate& point, const PointCandidate& front, const Vec3& normal) {
  const Vec3 offset = point.position() - front.position();
  // A face that is seen within a float matrix's tilt of edge-on hides nothing.
  const double tilt = 0x1p-20 * max_norm(offset);
  const double gap =
      glm::dot(normal, offset) - (double_error_of(point) + double_error_of(front) + tilt);
  return gap > max_input_error(*front.instance) ||
         (gap > 0 && gap > input_error_of(point, normal) + input_error_of(front, normal));
}

Visibility::Visibility(const Scene& scene, const Camera& camera, Vec2 center, Vec2 half_size,
                       const Filter& filter, const CancellationCheck& check_cancelled)
    : scene_(scene),
      camera_(camera),
      check_cancelled_(check_cancelled),
      center_(center),
      projection_(camera.projection_at(center)),
      filter_(with_distances_as_planes(filter, projection_.ray)),
      query_frame_(
          projection_.ray.origin,
          camera.is_perspective() ? std::nullopt : std::optional(projection_.ray.direction),
          filter_) {
  const Vec2 reach =
      half_size * 1.0625 + Vec2(camera.viewport().width, camera.viewport().height) * 0x1p-20;
  frustum_ = {projection_.near,
              projection_.far,
              side_of_frustum(projection_.x, projection_.w, 1, reach.x),
              side_of_frustum(projection_.x, projection_.w, -1, reach.x),
              side_of_frustum(projection_.y, projection_.w, 1, reach.y),
              side_of_frustum(projection_.y, projection_.w, -1, reach.y)};
}

Ray Visibility::ray_at(Vec2 point) const {
  return camera_.ray_through(center_.x + point.x, center_.y + point.y);
}

std::pair<PointCandidate, double> Visibility::first_hit(const Ray& ray) const {
  const HitCandidate candidate =
      traverse_ray(scene_.tlas(), filter_, ray, Nearest(), check_cancelled_);
  if (const auto cap = cap_before(scene_.tlas(), filter_, ray, candidate.instance,
                                  candidate.distance(ray), check_cancelled_)) {
    const Hit hit = cap->describe(ray);
    const Vertex vertex{hit.position - query_frame_.origin, hit.local_position};
    return {{cap->instance, std::nullopt, Feature::whole, vertex, cap->plane}, cap->distance};
  }
  if (candidate.instance == nullptr) return {{}, infinity};
  const Vec3 at = ray.origin - query_frame_.origin + ray.direction * candidate.crossing.t;
  const LocalRay local_ray(ray, candidate.instance->transform());
  const Vec3 local = candidate.point(local_ray, filter_.detail).locate().local;
  std::optional<Primitive> primitive;
  if (candidate.is_on_mesh())
    primitive = candidate.instance->mesh()->primitive_at(candidate.primitive);
  return {{candidate.instance, primitive, candidate.crossing.feature, {at, local}},
          candidate.distance(ray)};
}

Vec3 Visibility::far_normal_of(const PointCandidate& surface) const {
  const Vec3 normal = surface.normal(query_frame_);
  return glm::dot(normal, query_frame_.line_of_sight(surface.vertex.at)) < 0 ? -normal : normal;
}

bool Visibility::hides(const PointCandidate& surface, const PointCandidate& point) const {
  return lies_behind(point, surface, far_normal_of(surface));
}

PointCandidate Visibility::occluder_of(const PointCandidate& point) {
  const Vec3& at = point.vertex.at;
  // An orthographic camera's rays start on its near plane, which may be oblique.
  const double depth = query_frame_.direction
                           ? projection_.near.height_of(at) /
                                 glm::dot(projection_.near.normal, *query_frame_.direction)
                           : glm::length(at);
  const double depth_error = 4 * t_tolerance * (glm::length(at) + max_norm(query_frame_.origin));
  Ray ray = ray_at(projection_.project(at));
  ray.max_distance = std::min(ray.max_distance, depth + depth_error);
  while (true) {
    count_step();
    const auto [surface, distance] = first_hit(ray);
    if (surface.instance != nullptr && hides(surface, point)) {
      remember_occluder(surface);
      return surface;
    }
    if (distance >= depth - depth_error) return {};
    // A ray that grazes the face which the point is on can meet it early, before what does hide.
    ray.min_distance = std::nextafter(distance, infinity);
  }
}

void Visibility::remember_occluder(const PointCandidate& occluder) {
  const InstanceFrame frame(query_frame_, *occluder.instance);
  const bool is_of_box = occluder.feature <= Feature::max_z;
  if (!occluder.primitive && !is_of_box) return;
  ConvexPolygon face = is_of_box ? Tessellation(frame).polygon({occluder.feature})
                                 : frame.polygon(*occluder.primitive);
  face.clip(query_frame_.clip_planes);
  face.clip(frustum().first(2));
  if (face.empty()) return;

  Vec3 middle(0);
  for (const Vertex& vertex : face.vertices()) middle += vertex.at;
  middle /= face.vertices().size();
  OcclusionVolume& volume = occlusion_volumes_[occluder_count_++ % occlusion_volumes_.size()];
  volume.clear();
  face.for_each_side([&](const Vertex& a, const Vertex& b) {
    const Vec3 across = glm::cross(b.at - a.at, query_frame_.line_of_sight(a.at));
    volume.push_back(through(a.at, across, middle - a.at));
  });
  const Vec3 normal = far_normal_of(occluder);
  volume.push_back({normal, -glm::dot(normal, middle) - max_input_error(*occluder.instance)});
}

bool Visibility::is_occluded(const OrientedBox& box) const {
  if (occluder_count_ == 0) return false;
  const Vec3 reach = magnitudes(box.center) + row_sums(box.half_sides);
  // Wide, since the planes of a small face are poorly known far from it. What it lets through only
  // costs a ray.
  const double margin =
      0x1p-19 * (reach.x + reach.y + reach.z) + 0x1p-45 * max_norm(query_frame_.origin);
  const auto keeps = [&](const Plane& plane) { return box.heights_over(plane).low > margin; };
  return std::ranges::any_of(occlusion_volumes_, [&](const OcclusionVolume& volume) {
    return !volume.empty() && std::ranges::all_of(volume, keeps);
  });
}

bool Visibility::is_occluded(const Vec3& a, const Vec3& b) const {
  return is_occluded(OrientedBox{(a + b) * 0.5, {(b - a) * 0.5, Vec3(0), Vec3(0)}, 0});
}

}  // namespace hitscan
