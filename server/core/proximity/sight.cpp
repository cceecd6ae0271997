#include "core/proximity/sight.h"

#include <algorithm>

#include "core/proximity/solid.h"
#include "core/query/walk.h"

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

/// Keeps what is drawn at most `reach` to one side of the centre.
Plane side_of_window(const Plane& coordinate, const Plane& w, double sense, double reach) {
  return {w.normal * reach - coordinate.normal * sense, w.offset * reach};
}

Plane through(const Vec3& point, const Vec3& normal, const Vec3& inward) {
  const Vec3 unit = direction_of(glm::dot(normal, inward) < 0 ? -normal : normal);
  return {unit, -glm::dot(unit, point)};
}

}  // namespace

Sight::Sight(const Scene& scene, const Camera& camera, Vec2 center, Vec2 half_size,
             const Filter& filter, const Checkpoint& checkpoint)
    : scene_(scene),
      camera_(camera),
      checkpoint_(checkpoint),
      center_(center),
      lens_(camera.lens_at(center)),
      filter_(with_distances_as_planes(filter, lens_.ray)),
      standpoint_(lens_.ray.origin,
                  camera.is_perspective() ? std::nullopt : std::optional(lens_.ray.direction),
                  filter_) {
  const Vec2 reach =
      half_size * 1.0625 + Vec2(camera.viewport().width, camera.viewport().height) * 0x1p-20;
  window_ = {lens_.near,
             lens_.far,
             side_of_window(lens_.x, lens_.w, 1, reach.x),
             side_of_window(lens_.x, lens_.w, -1, reach.x),
             side_of_window(lens_.y, lens_.w, 1, reach.y),
             side_of_window(lens_.y, lens_.w, -1, reach.y)};
}

double Sight::tolerance_at(double distance) const {
  return 1e-6 * distance + 0x1p-46 * max_norm(standpoint_.origin);
}

Spot Sight::first_before(Vec2 point, double depth) const {
  Shot shot = camera_.shot_through(center_.x + point.x, center_.y + point.y);
  shot.max_distance = std::min(shot.max_distance, depth);
  if (shot.max_distance < shot.min_distance) return {};
  Probe probe(shot, filter_, Nearest());
  walk(scene_.tree(), filter_, std::span(&probe, 1), checkpoint_);
  const Find& find = probe.collector().result();
  if (find.object == nullptr) return {};
  const Vec3 at = shot.ray.origin - standpoint_.origin + shot.ray.direction * find.crossing.t;
  const LocalRay local(shot.ray, find.object->transform);
  return {find.object,
          find.facet,
          find.crossing.part,
          {at, local.origin + local.direction * find.crossing.t}};
}

Spot Sight::cover_of(const Vec3& at) {
  pace();
  // An orthographic camera's rays start on its near plane, which may be oblique.
  const double depth =
      standpoint_.direction
          ? lens_.near.height_of(at) / glm::dot(lens_.near.normal, *standpoint_.direction)
          : glm::length(at);
  const Spot cover = first_before(lens_.draw(at), depth - tolerance_at(glm::length(at)));
  if (cover.object != nullptr) remember_shadow_of(cover);
  return cover;
}

void Sight::remember_shadow_of(const Spot& cover) {
  const Placement placement(standpoint_, *cover.object);
  const bool is_of_box = cover.part <= Part::max_z;
  if (cover.facet == nullptr && !is_of_box) return;
  Piece face = is_of_box ? Solid(placement).piece({cover.part}) : placement.piece(*cover.facet);
  face.clip(standpoint_.clip_planes);
  face.clip(window().first(2));
  if (face.empty()) return;

  Vec3 middle(0);
  for (const Corner& corner : face.corners()) middle += corner.at;
  middle /= face.corners().size();
  Shadow& shadow = shadows_[shadow_count_++ % shadows_.size()];
  shadow.clear();
  face.for_each_side([&](const Corner& a, const Corner& b) {
    const Vec3 normal = glm::cross(b.at - a.at, standpoint_.line_of_sight(a.at));
    shadow.push_back(through(a.at, normal, middle - a.at));
  });
  shadow.push_back(through(middle, cover.normal(standpoint_), standpoint_.line_of_sight(middle)));
}

bool Sight::is_in_shadow(const Block& block) const {
  if (shadow_count_ == 0) return false;
  const Vec3 reach = magnitudes(block.center) + row_sums(block.half_sides);
  const double margin = 2 * tolerance_at(reach.x + reach.y + reach.z);
  const auto keeps = [&](const Plane& plane) { return block.heights_over(plane).low > margin; };
  return std::ranges::any_of(shadows_, [&](const Shadow& shadow) {
    return !shadow.empty() && std::ranges::all_of(shadow, keeps);
  });
}

bool Sight::is_in_shadow(const Vec3& a, const Vec3& b) const {
  return is_in_shadow(Block{(a + b) * 0.5, {(b - a) * 0.5, Vec3(0), Vec3(0)}, 0});
}

}  // namespace hitscan
