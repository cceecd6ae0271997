#include "core/queries/pick/target_finder.h"

#include <vector>

#include "core/bvh/overlap_traversal.h"
#include "core/queries/pick/creases.h"
#include "core/queries/section/round_section.h"

namespace hitscan {

double TargetFinder::lower_bound(const OrientedBox& box) {
  const double quanta = metric_.lower_bound(box);
  return quanta == infinity || visibility_.is_occluded(box) ? infinity : quanta;
}

bool TargetFinder::wants(const Instance& instance) const {
  if (left_out_.contains(&instance)) return false;
  using enum Target::Type;
  switch (target_.type) {
    case points:
      return instance.topology() == Topology::points;
    case lines:
      return instance.topology() == Topology::lines;
    case surfaces:
      return instance.topology() == Topology::faces;
    case edges:
      return instance.topology() != Topology::points;
    case vertices:
      break;
  }
  return true;
}

bool TargetFinder::enter(const InstanceFrame& frame) {
  if (frame.mesh() == nullptr) {
    visibility_.cancellation()();
    target_.type == Target::Type::surfaces ? add_solid(frame) : add_solid_edges(frame);
    return false;
  }
  if (!target_.crease_angle || frame.instance().topology() != Topology::faces) return true;
  add_creases(frame);
  return false;
}

void TargetFinder::visit(const InstanceFrame& frame, const Primitive& primitive) {
  add_primitive(frame, primitive, frame.mesh()->polygon_edges_of(primitive));
}

void TargetFinder::add_solid(const InstanceFrame& frame) {
  const Tessellation solid(frame);
  const auto measure = [&](const ConvexPolygon& polygon) { return metric_.nearest_on(polygon); };
  for (const Feature feature : solid.features()) {
    const std::optional<Vertex> nearest =
        solid.minimize(solid.patches_of(feature), visibility_.frustum(),
                       metric_.radius + metric_.quantum, measure);
    if (nearest) queue_.push({{&frame.instance(), std::nullopt, feature, *nearest}});
  }
}

void TargetFinder::add_solid_edges(const InstanceFrame& frame) {
  const bool wants_edges = target_.type == Target::Type::edges;
  const Tessellation solid(frame);
  if (frame.query_frame().filter.capped_planes > 0) {
    const Body body(frame, visibility_.cancellation());
    if (body.round() && wants_edges) add_round_cuts(body);
    for (const Feature feature : body.round() ? std::span<const Feature>() : solid.features()) {
      add_cuts(body, std::nullopt, solid.whole_polygon({feature}).vertices(), 15);
    }
  }
  for (const Patch& edge : solid.edges()) {
    if (edge.is_curved()) {
      if (wants_edges) arcs_.push(frame.instance(), solid, edge);
      continue;
    }
    ConvexPolygon segment = solid.whole_polygon(edge);
    const auto candidate =
        candidate_on_edge(frame, solid, edge, segment.vertices()[0], target_.crease_angle);
    if (!candidate) continue;
    if (wants_edges) {
      add_polygon(*candidate, segment);
      continue;
    }
    for (const Vertex& end : segment.vertices()) {
      ConvexPolygon vertex{end};
      add_polygon(*candidate, vertex);
    }
  }
}

// Every face that meets an edge within the radius is itself within it, so no adjacency is stored.
void TargetFinder::add_creases(const InstanceFrame& frame) {
  std::vector<Primitive> primitives;
  any_overlapping(
      frame, [&](const OrientedBox& box) { return metric_.lower_bound(box) != infinity; },
      [&](const Primitive& primitive) {
        visibility_.count_step();
        primitives.push_back(primitive);
        return false;
      });
  const auto creases =
      find_creases(frame, primitives, *target_.crease_angle, visibility_.cancellation());
  for (std::size_t i = 0; i < primitives.size(); ++i)
    add_primitive(frame, primitives[i], creases[i]);
}

void TargetFinder::add_primitive(const InstanceFrame& frame, const Primitive& primitive,
                                 unsigned sides) {
  const CursorCandidate candidate{{&frame.instance(), primitive}};
  const bool wants_vertices = target_.type == Target::Type::vertices;
  if (!wants_vertices && target_.type != Target::Type::edges) {
    ConvexPolygon polygon = frame.polygon(primitive);
    return add_polygon(candidate, polygon);
  }

  const auto& [a, b, c] = primitive.triangle;
  const std::array vertices{frame.vertex(a), frame.vertex(b), frame.vertex(c)};
  if (frame.query_frame().filter.capped_planes > 0) {
    add_cuts(Body(frame, visibility_.cancellation()), primitive, vertices, sides);
  }
  if (sides == 0 || frame.is_culled(primitive)) return;
  const auto size = static_cast<unsigned>(frame.instance().topology());
  for (unsigned i = 0; i < size; ++i) {
    const bool begins_edge = (sides >> i & 1) != 0;
    const bool ends_edge = (sides >> (i + 2) % 3 & 1) != 0;
    if (wants_vertices && (begins_edge || ends_edge)) {
      ConvexPolygon vertex{vertices[i]};
      add_polygon(candidate, vertex);
    } else if (!wants_vertices && begins_edge && (size == 3 || i == 0)) {
      ConvexPolygon edge{vertices[i], vertices[(i + 1) % 3]};
      add_polygon(candidate, edge);
    }
  }
}

void TargetFinder::add_cuts(const Body& body, const std::optional<Primitive>& primitive,
                            std::span<const Vertex> face, unsigned sides) {
  const QueryFrame& frame = visibility_.query_frame();
  for (const Plane& plane : std::span(frame.clip_planes).first(frame.filter.capped_planes)) {
    const CursorCandidate candidate{{&body.instance(), primitive, Feature::whole, {}, &plane}};
    const auto add = [&](ConvexPolygon part) {
      part.set_chord_error(Matrix3(primitive ? body.rounding(*primitive) : body.rounding()));
      if (body.is_closed()) add_polygon(candidate, part);
    };
    ConvexPolygon cut;
    for (std::size_t i = 0; i < face.size(); ++i) {
      const auto [low, high] =
          std::ranges::minmax({face[i], face[(i + 1) % face.size()]}, {},
                              [&](const Vertex& vertex) { return plane.height_of(vertex.at); });
      const double below = plane.height_of(low.at);
      const double above = plane.height_of(high.at);
      if (below >= 0 || above < 0) continue;
      cut.add(mix(low, high, below / (below - above)));
      if (target_.type == Target::Type::vertices && (sides >> i & 1) != 0)
        add({cut.vertices().back()});
    }
    if (target_.type == Target::Type::edges && cut.vertices().size() == 2) add(cut);
  }
}

void TargetFinder::add_round_cuts(const Body& body) {
  const QueryFrame& frame = visibility_.query_frame();
  const InstanceFrame& instance = body.frame();
  const auto is_in_reach = [&](const Vec3& from, const Vec3& to, double error) {
    // An arc may also reach past the ends of its chord.
    return metric_.lower_bound({(from + to) * 0.5, Matrix3(0), glm::distance(from, to) + error}) !=
           infinity;
  };
  const auto vertex_at = [&](const Vec3& at) {
    return Vertex{at, instance.local_origin() + instance.inverse() * at};
  };
  for (const Plane& plane : std::span(frame.clip_planes).first(frame.filter.capped_planes)) {
    const std::vector<Vec3> loop =
        round_section(body, plane, 0x1p-26 * body.round()->inradius(), is_in_reach);
    for (std::size_t i = 0; i < loop.size(); ++i) {
      ConvexPolygon chord{vertex_at(loop[i]), vertex_at(loop[(i + 1) % loop.size()])};
      chord.set_chord_error(Matrix3(body.rounding()));
      add_polygon({{&body.instance(), std::nullopt, Feature::whole, {}, &plane}}, chord);
    }
  }
}

void TargetFinder::add_polygon(CursorCandidate candidate, ConvexPolygon& polygon) {
  polygon.clip(visibility_.query_frame().clip_planes);
  polygon.clip(visibility_.frustum());
  if (polygon.empty()) return;
  const std::span vertices = polygon.vertices();
  PointCandidate& point = candidate.point;
  if (vertices.size() > 2) {
    point.vertex = metric_.nearest_on(polygon).vertex;
  } else {
    polygon.for_each_side([&](const Vertex& a, const Vertex& b) {
      point.vertex = metric_.nearest_between(a, b, metric_.tolerance);
    });
  }
  candidate.ends = {vertices.front(), vertices.back()};
  queue_.push(candidate);
}

}  // namespace hitscan
