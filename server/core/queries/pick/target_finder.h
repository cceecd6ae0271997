#pragma once

#include <cstdint>
#include <optional>
#include <unordered_set>

#include "core/bvh/best_first_traversal.h"
#include "core/queries/body.h"
#include "core/queries/pick/candidate_queue.h"
#include "core/queries/pick/solid_edges.h"
#include "core/queries/visibility.h"

namespace hitscan {

/// What a search near the cursor looks for.
struct Target {
  enum class Type : std::uint8_t { points, lines, surfaces, vertices, edges };

  Type type;
  /// For vertices and edges: see `find_creases`.
  std::optional<double> crease_angle{};
};

/// Queues the point nearest the cursor of each target that a traversal reaches, visible or not.
class TargetFinder final : public BestFirstQuery {
 public:
  /// All but the target outlive this.
  TargetFinder(const Target& target, const CursorMetric& metric, Visibility& visibility,
               CandidateQueue& queue, ArcQueue& arcs)
      : target_(target), metric_(metric), visibility_(visibility), queue_(queue), arcs_(arcs) {}

  void leave_out(const Instance& object) { left_out_.insert(&object); }
  [[nodiscard]] bool has_left_out_any() const { return !left_out_.empty(); }

  [[nodiscard]] double lower_bound(const OrientedBox& box) override;
  [[nodiscard]] bool wants(const Instance& instance) const override;
  [[nodiscard]] bool enter(const InstanceFrame& frame) override;
  void visit(const InstanceFrame& frame, const Primitive& primitive) override;

 private:
  void add_solid(const InstanceFrame& frame);
  void add_solid_edges(const InstanceFrame& frame);
  void add_creases(const InstanceFrame& frame);
  /// Bit i of `sides` is set if the side from vertex i to the next is an edge.
  void add_primitive(const InstanceFrame& frame, const Primitive& primitive, unsigned sides);
  /// The edge in which each capped plane cuts a face, or its ends on those `sides` of the face.
  void add_cuts(const Body& body, const std::optional<Primitive>& primitive,
                std::span<const Vertex> face, unsigned sides);
  void add_round_cuts(const Body& body);
  void add_polygon(CursorCandidate candidate, ConvexPolygon& polygon);

  Target target_;
  const CursorMetric& metric_;
  Visibility& visibility_;
  CandidateQueue& queue_;
  ArcQueue& arcs_;
  std::unordered_set<const Instance*> left_out_;
};

}  // namespace hitscan
