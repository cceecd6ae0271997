#pragma once

#include <optional>

#include "core/queries/pick/occlusion_resolver.h"
#include "core/queries/pick/target_finder.h"

namespace hitscan {

/// Finds the visible targets near the cursor, nearest to it first.
///
/// Boxes, arcs and candidates wait in order of their distance from the cursor. So it looks no
/// farther out than its answer, and casts a ray only for a candidate that would be the answer if it
/// were visible.
class CursorSearch {
 public:
  CursorSearch(const Scene& scene, const Camera& camera, Vec2 cursor, double radius,
               const Target& target, const Filter& filter,
               const CancellationCheck& check_cancelled);

  void leave_out(const Instance& object) { finder_.leave_out(object); }

  /// The best hit on an object that has had none.
  [[nodiscard]] std::optional<Hit> next();

 private:
  [[nodiscard]] std::optional<CursorCandidate> take_candidate(double most_quanta);
  [[nodiscard]] bool is_visible(CursorCandidate& candidate);
  /// Of candidates that project to one place, takes the nearest the camera. A plan view from a
  /// matrix of floats is a little tilted, and must not pick the bottom of a wall.
  void prefer_nearer(CursorCandidate& best);

  bool seeks_surfaces_;
  Visibility visibility_;
  CursorMetric metric_;
  CandidateQueue queue_{metric_, visibility_.query_frame()};
  ArcQueue arcs_;
  TargetFinder finder_;
  OcclusionResolver resolver_{metric_, visibility_, queue_};
  BestFirstTraversal traversal_;
};

}  // namespace hitscan
