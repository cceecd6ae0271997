#pragma once

#include <algorithm>
#include <utility>

#include "core/bvh/collectors.h"
#include "core/bvh/filter.h"
#include "core/bvh/hit_candidate.h"

namespace hitscan {

/// The state of one ray during traversal: its shrinking interval, and its hits so far.
template <class Collector>
class RayQuery {
 public:
  /// Beyond any t within the coordinate limit.
  static constexpr double farthest = 1e100;

  /// `filter` outlives this.
  RayQuery(const Ray& ray, const Filter& filter, Collector collector)
      : ray_(ray), filter_(&filter), collector_(std::move(collector)) {
    const double min = ray_.min_distance = std::max(ray.min_distance, filter.min_distance);
    const double max = ray_.max_distance = std::min(ray.max_distance, filter.max_distance);
    t_min_ = -0x1p-900;
    t_max_ = std::min(surely_beyond(ray.end), farthest);
    if (min != 0) t_min_ = std::min(min / ray.speed * (1 - 4 * t_tolerance) + t_min_, farthest);
    if (max != infinity) t_max_ = std::min(surely_beyond(max / ray.speed), t_max_);
  }

  [[nodiscard]] const Ray& ray() const { return ray_; }
  [[nodiscard]] const Collector& collector() const { return collector_; }

  /// A traversal may skip whatever lies truly before `t_min` or beyond `t_max`. Both are finite.
  [[nodiscard]] double t_min() const { return t_min_; }
  [[nodiscard]] double t_max() const { return t_max_; }

  /// Keeps a hit on the current instance, if it passes the filter.
  [[gnu::always_inline]] void offer(const HitCandidate& candidate, const LocalRay& local_ray) {
    const double distance = candidate.distance(ray_);
    if (distance < ray_.min_distance || distance > ray_.max_distance) return;
    if (filter_->sides_of(*candidate.instance, candidate.primitive) == Sides::front &&
        !candidate.crossing.front)
      return;
    const bool may_be_past_end = surely_beyond(candidate.crossing.t) > ray_.end;
    if ((may_be_past_end || !filter_->clip_planes.empty()) &&
        is_cut_off(candidate, local_ray, may_be_past_end)) {
      return;
    }
    collector_.add(candidate, local_ray);
    t_max_ = std::min(t_max_, collector_.reach());
  }

  void leave_instance() {
    collector_.leave_instance(ray_);
    t_max_ = std::min(t_max_, collector_.reach());
  }

 private:
  [[nodiscard, gnu::noinline]] bool is_cut_off(const HitCandidate& candidate,
                                               const LocalRay& local_ray,
                                               bool may_be_past_end) const {
    const SurfacePoint point = candidate.point(local_ray, filter_->detail);
    const auto keeps = [&](const Plane& plane) { return point.is_kept_by(plane); };
    return (may_be_past_end && point.is_past_end()) ||
           !std::ranges::all_of(filter_->clip_planes, keeps);
  }

  Ray ray_;
  const Filter* filter_;
  double t_min_;
  double t_max_;
  Collector collector_;
};

}  // namespace hitscan
