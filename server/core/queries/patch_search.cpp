#include "core/queries/patch_search.h"

#include "core/queries/tessellation.h"

namespace hitscan {

std::optional<PointCandidate> minimize_on(const Body& body, double bound,
                                          absl::FunctionRef<Measured(const ConvexSet&)> measure) {
  constexpr std::size_t max_splits = 512;
  const Filter both_sides{.clip_planes = body.frame().query_frame().filter.clip_planes};
  const QueryFrame query_frame(body.frame().query_frame().origin, std::nullopt, both_sides);
  const InstanceFrame frame(query_frame, body.instance());
  const Vec3 shift = frame.vertex(Vec3(0)).at;
  double least = bound;
  const auto of_polygon = [&](const ConvexPolygon& polygon) {
    body.count_step();
    ConvexSet patch = ConvexSet::of(polygon);
    patch.radius =
        glm::length(Vec3(polygon.chord_error_along({1, 0, 0}), polygon.chord_error_along({0, 1, 0}),
                         polygon.chord_error_along({0, 0, 1})));
    const auto [value, at] = measure(patch);
    return Minimum{{at, frame.inverse() * (at - shift)}, value, 0};
  };
  const Tessellation solid(frame);
  std::optional<PointCandidate> best;
  for (const Feature feature : solid.features()) {
    const auto vertex =
        solid.minimize(solid.patches_of(feature), {}, least, of_polygon, max_splits);
    if (!vertex) continue;
    const Vertex on_surface = solid.project_onto({feature}, vertex->local);
    const double value = measure({{on_surface.at}}).value;
    if (best && value >= least) continue;
    least = std::min(least, value);
    best = {&body.instance(), std::nullopt, feature, on_surface};
  }
  return best;
}

bool is_unclipped(const Body& body) {
  return std::ranges::all_of(body.frame().query_frame().clip_planes, [&](const Plane& plane) {
    return plane.height_of(body.round()->support(-direction_of(plane.normal))) >= 0;
  });
}

}  // namespace hitscan
