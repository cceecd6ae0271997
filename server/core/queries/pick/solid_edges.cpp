#include "core/queries/pick/solid_edges.h"

#include <algorithm>

#include "core/queries/pick/creases.h"

namespace hitscan {

std::optional<CursorCandidate> candidate_on_edge(const InstanceFrame& frame,
                                                 const Tessellation& solid, const Patch& edge,
                                                 const Vertex& vertex,
                                                 std::optional<double> crease_angle) {
  const auto normal_of = [&](Feature feature) {
    return direction_of(direction_of(solid.normal_at(feature, vertex.local)) * frame.inverse());
  };
  Feature feature = edge.feature;
  const bool is_border = solid.whole_polygon({*edge.neighbour, edge.a, edge.b}).empty();
  if (!is_border) {
    const Vec3 bend = normal_of(*edge.neighbour) - normal_of(edge.feature);
    if (crease_angle && glm::length(bend) <= chord_of_crease(*crease_angle)) return std::nullopt;
    if (glm::dot(bend, frame.query_frame().line_of_sight(vertex.at)) < 0) feature = *edge.neighbour;
  }
  const bool is_back = !frame.is_front(vertex.at, solid.normal_at(feature, vertex.local));
  if (is_back && frame.culls()) return std::nullopt;
  return CursorCandidate{.point = {&frame.instance(), std::nullopt, feature, vertex},
                         .ends = {vertex, vertex},
                         .is_back = is_back};
}

void ArcQueue::push(const Instance& instance, const Tessellation& solid, const Patch& arc) {
  ConvexPolygon chord = solid.polygon(arc);
  chord.clip(visibility_.frustum());
  if (chord.empty()) return;
  const Minimum nearest = metric_.nearest_on(chord);
  const double distance = std::max(nearest.value - nearest.error, 0.0);
  if (distance <= metric_.radius + metric_.quantum) {
    arcs_.push({std::floor(distance / metric_.quantum), &instance, arc});
  }
}

bool ArcQueue::step(double limit) {
  if (arcs_.empty() || arcs_.top().quanta > limit) return false;
  const Instance& instance = *arcs_.top().instance;
  const Patch arc = arcs_.top().patch;
  arcs_.pop();
  const InstanceFrame frame(visibility_.query_frame(), instance);
  const Tessellation solid(frame);
  const ConvexPolygon chord = solid.whole_polygon(arc);
  const Vertex& start = chord.vertices()[0];
  const Vertex& end = chord.vertices()[1];
  const Vertex middle = solid.project_onto(arc, mix(start, end, 0.5).local);

  const Vec3 sagitta = middle.at - (start.at + end.at) * 0.5;
  const OrientedBox bounds{
      middle.at - sagitta * 0.5, {(end.at - start.at) * 0.5, sagitta * 0.5, Vec3(0)}, 0};
  if (visibility_.is_occluded(bounds)) return true;

  // By way of its middle, since the ends of an arc that is seen edge-on may project to one place.
  const auto length_to = [&](const Vertex& vertex) {
    return glm::distance(metric_.projection.project(middle.at),
                         metric_.projection.project(vertex.at));
  };
  if (!solid.is_fine(arc) && length_to(start) + length_to(end) > metric_.step) {
    std::vector<Patch> halves;
    solid.subdivide(arc, halves);
    for (const Patch& half : halves) push(instance, solid, half);
    return true;
  }

  // Two rays cost far less than the search for the nearest point.
  const auto is_visible = [&](const Vertex& vertex) {
    return visibility_.is_visible({&instance, std::nullopt, arc.feature, vertex});
  };
  if (!is_visible(start) && !is_visible(end)) return true;

  // Where an arc is centred on the cursor, any point of it will do.
  constexpr std::size_t max_splits = 256;
  const std::optional<Vertex> nearest = solid.minimize(
      {arc}, visibility_.frustum(), metric_.radius + metric_.quantum,
      [&](const ConvexPolygon& polygon) { return metric_.nearest_on(polygon); }, max_splits);
  if (!nearest) return true;
  const Vertex on_curve = solid.project_onto(arc, nearest->local);
  if (const auto candidate = candidate_on_edge(frame, solid, arc, on_curve, crease_angle_)) {
    candidates_.push(*candidate);
  }
  return true;
}

}  // namespace hitscan
