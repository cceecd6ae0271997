#pragma once

#include "core/cancellation.h"
#include "core/queries/point_candidate.h"

namespace hitscan {

/// Finds the point of an instance that is nearest a query's origin, of what the filter leaves.
class InstancePointSearch {
 public:
  /// The check outlives this.
  explicit InstancePointSearch(const CancellationCheck& check_cancelled)
      : check_cancelled_(check_cancelled) {}

  /// Its instance is null if there is none within about `reach`. Ties go by face.
  [[nodiscard]] const PointCandidate& find(const InstanceFrame& frame, double reach);

 private:
  void visit(const InstanceFrame& frame, const Primitive& primitive);
  [[nodiscard]] bool is_surely_farther(const InstanceFrame& frame, const Triangle& triangle) const;
  void offer(const PointCandidate& point);
  void count_work(std::size_t effort);

  const CancellationCheck& check_cancelled_;
  std::size_t effort_ = 0;
  PointCandidate best_;
  /// Its squared distance, or that which it must beat.
  double square_ = infinity;
};

}  // namespace hitscan
