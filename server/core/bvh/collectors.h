#pragma once

// A collector keeps the hits of one ray. It is told of one instance at a time, in any order:
//
//     add(candidate, local_ray)   a hit on the current instance, which has passed the filter
//     leave_instance(ray)         that instance has no more
//     reach()                     no hit whose true t is above this can change the answer
//
// Each instance's hits are ordered among themselves first. So what an instance contributes depends
// on it alone, and neither on the shape of the BVH nor on the order of traversal.

#include <algorithm>
#include <cstddef>
#include <vector>

#include "core/bvh/hit_candidate.h"

namespace hitscan {

/// Keeps the first hit.
class Nearest {
 public:
  /// With `any_will_do`, the first that is found ends the traversal.
  explicit Nearest(bool any_will_do = false) : any_will_do_(any_will_do) {}

  void add(const HitCandidate& candidate, const LocalRay& ray) {
    if (in_instance_.instance != nullptr) {
      const Sign order = order_within_instance(candidate, in_instance_, ray);
      if (order == Sign::positive) return;
      if (order == Sign::zero && candidate.primitive > in_instance_.primitive) return;
    }
    in_instance_ = candidate;
    reach_ = any_will_do_ ? -1 : std::min(reach_, surely_beyond(candidate.crossing.t));
  }

  void leave_instance(const Ray& ray) {
    if (in_instance_.instance == nullptr) return;
    if (best_.instance == nullptr || precedes(in_instance_, best_, ray)) best_ = in_instance_;
    in_instance_.instance = nullptr;
  }

  [[nodiscard]] double reach() const { return reach_; }
  [[nodiscard]] const HitCandidate& result() const { return best_; }

 private:
  HitCandidate in_instance_;
  HitCandidate best_;
  double reach_ = infinity;
  bool any_will_do_;
};

/// Keeps the first hits, in order.
class FirstFew {
 public:
  explicit FirstFew(std::size_t count) : count_(count) {}

  void add(const HitCandidate& candidate, const LocalRay& ray);
  void leave_instance(const Ray& ray);

  [[nodiscard]] double reach() const { return reach_; }
  [[nodiscard]] const std::vector<HitCandidate>& result() const { return best_; }

 private:
  void keep_first(std::vector<HitCandidate>& candidates);

  std::size_t count_;
  std::vector<HitCandidate> in_instance_;
  std::vector<HitCandidate> best_;
  double reach_ = infinity;
};

}  // namespace hitscan
