#include "core/queries/tessellation.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/bvh/hit_candidate.h"

namespace hitscan {
namespace {

/// Calls `use` with the solid, if it is round.
template <class Use>
void if_round(const Solid& solid, const Use& use) {
  std::visit(Overloaded{[&](const RoundShape auto& shape) { use(shape); }, [](const auto&) {}},
             solid);
}

}  // namespace

Tessellation::Tessellation(const InstanceFrame& frame)
    : frame_(frame),
      solid_(with_solid(frame.instance(), frame.query_frame().filter.detail,
                        [](const auto& shape) { return Solid(shape); })) {
  if_round(solid_, [&](const auto& shape) {
    rounds_[0] = round_surface_of(shape, Feature::near_side);
    least_chord_error_ =
        0x1p-44 * shape.radius +
        4 * unit_roundoff * (rounds_[0].magnitude + max_norm(frame.local_origin()));
  });
  if (const auto* capsule = std::get_if<Capsule>(&solid_)) {
    rounds_[1] = round_surface_of(*capsule, Feature::start_near);
    rounds_[2] = round_surface_of(*capsule, Feature::end_near);
  }
}

std::span<const Feature> Tessellation::features() const {
  return std::visit([](const auto& shape) { return features_of(shape); }, solid_);
}

std::vector<Patch> Tessellation::patches_of(Feature feature) const {
  return std::visit([&](const auto& shape) { return hitscan::patches_of(shape, feature); }, solid_);
}

std::vector<Patch> Tessellation::edges() const {
  return std::visit([](const auto& shape) { return edges_of(shape); }, solid_);
}

Vec3 Tessellation::normal_at(Feature feature, const Vec3& local) const {
  return std::visit([&](const auto& shape) { return hitscan::normal_at(shape, feature, local); },
                    solid_);
}

void Tessellation::subdivide(const Patch& patch, std::vector<Patch>& patches) const {
  if_round(solid_, [&](const auto& shape) { hitscan::subdivide(shape, patch, patches); });
}

double Tessellation::chord_error_of(const Patch& patch) const {
  double error = 0;
  if_round(solid_, [&](const auto& shape) { error = hitscan::chord_error_of(shape, patch); });
  return error;
}

Vertex Tessellation::project_onto(const Patch& patch, const Vec3& local) const {
  const Feature feature = patch.neighbour.value_or(patch.feature);
  Vec3 closest = local;
  if_round(solid_, [&](const auto& shape) { closest = closest_point_on(shape, feature, local); });
  return frame_.vertex(closest);
}

ConvexPolygon Tessellation::whole_polygon(const Patch& patch) const {
  const auto [vertices, size] =
      std::visit([&](const auto& shape) { return polygon_of(shape, patch); }, solid_);
  ConvexPolygon polygon;
  for (const Vec3& local : std::span(vertices).first(size)) polygon.add(frame_.vertex(local));
  if (is_round()) {
    const RoundSurface& surface = round(patch.feature);
    const Matrix3 radial{surface.radial({1, 0, 0}), surface.radial({0, 1, 0}),
                         surface.radial({0, 0, 1})};
    polygon.set_chord_error(frame_.linear() * radial * chord_error_of(patch));
  }
  return polygon;
}

ConvexPolygon Tessellation::polygon(const Patch& patch) const {
  ConvexPolygon polygon = whole_polygon(patch);
  apply_filter(polygon, patch);
  return polygon;
}

void Tessellation::apply_filter(ConvexPolygon& polygon, const Patch& patch) const {
  const Feature feature = patch.feature;
  if (frame_.culls() && !patch.neighbour && !polygon.empty()) {
    const Vertex vertex = polygon.vertices()[0];
    if (side_of(feature) == Feature::near_side) {
      polygon.clip(std::array{front_half_space(feature)});
    } else if (!frame_.is_front(vertex.at, normal_at(feature, vertex.local))) {
      polygon = {};
    }
  }
  polygon.clip(frame_.query_frame().clip_planes);
}

// The part of a round surface that faces a point lies on one side of that point's polar plane.
Plane Tessellation::front_half_space(Feature feature) const {
  const RoundSurface& surface = round(feature);
  const std::optional<Vec3>& direction = frame_.query_frame().direction;
  const Vertex center = frame_.vertex(surface.center);
  const Vec3 to_viewer = surface.radial(frame_.inverse() * -direction.value_or(center.at));
  const Vec3 normal = to_viewer * frame_.inverse();
  return {normal, -glm::dot(normal, center.at) - (direction ? 0 : surface.radius * surface.radius)};
}

Plane Tessellation::half_space_of(Feature hemisphere) const {
  const Vec3 pole = pole_of(std::get<Capsule>(solid_), hemisphere);
  const Vec3 normal = pole * frame_.inverse();
  return {normal, -glm::dot(normal, frame_.vertex(round(hemisphere).center).at)};
}

ConvexPolygon Tessellation::filtered(std::initializer_list<Vertex> vertices,
                                     Feature feature) const {
  ConvexPolygon polygon(vertices);
  const double size = frame_.magnitude(round(feature).magnitude + round(feature).radius);
  polygon.set_chord_error(Matrix3(8 * unit_roundoff * size));
  if (is_hemisphere(feature)) polygon.clip(std::array{half_space_of(feature)});
  apply_filter(polygon, {feature});
  return polygon;
}

std::vector<Plane> Tessellation::planes_that_cut(Feature feature) const {
  std::vector<Plane> planes = frame_.query_frame().clip_planes;
  if (frame_.culls() && side_of(feature) == Feature::near_side) {
    planes.push_back(front_half_space(feature));
  }
  if (is_hemisphere(feature)) planes.push_back(half_space_of(feature));
  return planes;
}

std::optional<Vertex> Tessellation::minimize(
    std::vector<Patch> patches, std::span<const Plane> planes, double bound,
    absl::FunctionRef<Minimum(const ConvexPolygon&)> measure, std::size_t max_splits) const {
  struct Pending {
    double key;
    Patch patch;
    Vertex vertex;
  };
  const auto is_worse = [](const Pending& a, const Pending& b) { return a.key > b.key; };
  std::vector<Pending> pending;

  // At first the patches are a heap of lower bounds, so the first fine one is the best. If that
  // takes too long they become a stack, in the order of their true values, and the search goes
  // depth first.
  for (std::size_t splits = 0;; ++splits) {
    const std::size_t first_new = splits == max_splits ? 0 : pending.size();
    for (const Patch& patch : patches) {
      ConvexPolygon flat = polygon(patch);
      flat.clip(planes);
      if (flat.empty()) continue;
      const auto [vertex, value, error] = measure(flat);
      if (!(value - error <= bound)) continue;
      pending.push_back({value - error, patch, vertex});
      if (splits < max_splits) std::ranges::push_heap(pending, is_worse);
    }
    if (pending.empty()) return std::nullopt;

    if (splits < max_splits) {
      std::ranges::pop_heap(pending, is_worse);
    } else {
      const std::span fresh = std::span(pending).subspan(first_new);
      for (Pending& entry : fresh) {
        entry.key = measure({project_onto(entry.patch, entry.vertex.local)}).value;
      }
      std::ranges::sort(fresh, is_worse);
    }
    const Pending best = pending.back();
    pending.pop_back();
    if (is_fine(best.patch)) return best.vertex;
    patches.clear();
    subdivide(best.patch, patches);
  }
}

}  // namespace hitscan
