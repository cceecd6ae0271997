#include "core/queries/pick/cursor_search.h"

#include <algorithm>
#include <vector>

namespace hitscan {

CursorSearch::CursorSearch(const Scene& scene, const Camera& camera, Vec2 cursor, double radius,
                           const Target& target, const Filter& filter,
                           const CancellationCheck& check_cancelled)
    : seeks_surfaces_(target.type == Target::Type::surfaces),
      visibility_(scene, camera, cursor, Vec2(radius), filter, check_cancelled),
      metric_(visibility_.projection(), camera.viewport(), radius),
      arcs_(target.crease_angle, metric_, visibility_, queue_),
      finder_(target, metric_, visibility_, queue_, arcs_),
      traversal_(scene.tlas(), visibility_.query_frame(), finder_) {}

std::optional<Hit> CursorSearch::next() {
  std::optional<CursorCandidate> best = take_candidate(infinity);
  while (best && !is_visible(*best)) best = take_candidate(infinity);
  if (!best) return std::nullopt;
  if (!finder_.has_left_out_any()) prefer_nearer(*best);

  const PointCandidate& point = best->point;
  leave_out(*point.instance);
  Hit hit = point.describe(visibility_.query_frame(), metric_.rank_of(point.vertex.at).depth);
  hit.cursor_distance = glm::length(metric_.projection.project(point.vertex.at));
  return hit;
}

std::optional<CursorCandidate> CursorSearch::take_candidate(double most_quanta) {
  while (true) {
    visibility_.count_step();
    const double limit = std::min(queue_.least_quanta(), most_quanta);
    if (traversal_.step(std::min(limit, arcs_.least_quanta())) || arcs_.step(limit)) continue;
    if (queue_.empty() || queue_.least_quanta() > most_quanta) return std::nullopt;
    const CursorCandidate candidate = queue_.pop();
    if (finder_.wants(*candidate.point.instance)) return candidate;
  }
}

bool CursorSearch::is_visible(CursorCandidate& candidate) {
  if (candidate.state == CursorCandidate::State::visible) return true;
  return seeks_surfaces_ ? resolver_.resolve_surface(candidate.point)
                         : resolver_.resolve_edge(candidate);
}

void CursorSearch::prefer_nearer(CursorCandidate& best) {
  const Vec2 place = metric_.projection.project(best.point.vertex.at);
  const double most_quanta = best.rank.quanta + metric_.tolerance / metric_.quantum;
  std::vector<CursorCandidate> passed_over;
  while (std::optional<CursorCandidate> rival = take_candidate(most_quanta)) {
    const Vec3& at = rival->point.vertex.at;
    const Vec3 away = direction_of(visibility_.query_frame().line_of_sight(at));
    if (glm::distance(metric_.projection.project(at), place) <= metric_.tolerance &&
        lies_behind(best.point, rival->point, away)) {
      if (!is_visible(*rival)) continue;
      std::swap(best, *rival);
    }
    passed_over.push_back(*rival);
  }
  for (const CursorCandidate& candidate : passed_over) queue_.restore(candidate);
}

}  // namespace hitscan
