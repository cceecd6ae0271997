#include "core/bvh/collectors.h"

namespace hitscan {

void FirstFew::add(const HitCandidate& candidate, const LocalRay& ray) {
  const auto place = std::ranges::partition_point(in_instance_, [&](const HitCandidate& kept) {
    return order_within_instance(kept, candidate, ray) == Sign::negative;
  });
  if (place != in_instance_.end() && order_within_instance(*place, candidate, ray) == Sign::zero) {
    if (candidate.primitive < place->primitive) *place = candidate;
    return;
  }
  in_instance_.insert(place, candidate);
  keep_first(in_instance_);
}

void FirstFew::leave_instance(const Ray& ray) {
  double last_t = 0;
  for (HitCandidate& candidate : in_instance_) {
    // Hits a rounding apart keep their true order, and their distances must not contradict it.
    last_t = candidate.crossing.t = std::max(candidate.crossing.t, last_t);
    const auto place = std::ranges::partition_point(
        best_, [&](const HitCandidate& kept) { return !precedes(candidate, kept, ray); });
    best_.insert(place, candidate);
  }
  in_instance_.clear();
  keep_first(best_);
}

void FirstFew::keep_first(std::vector<HitCandidate>& candidates) {
  if (candidates.size() < count_) return;
  candidates.resize(count_);
  reach_ = std::min(reach_, surely_beyond(candidates.back().crossing.t));
}

}  // namespace hitscan
