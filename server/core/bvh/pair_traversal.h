#pragma once

#include "core/bvh/query_frame.h"

namespace hitscan {

/// What a query supplies to `for_each_pair`.
class PairQuery {
 public:
  virtual ~PairQuery() = default;

  /// No more than the score of anything in two boxes, one of each instance. Infinity culls them.
  [[nodiscard]] virtual double lower_bound(const OrientedBox& a, const OrientedBox& b) = 0;

  /// Each is null for a solid.
  virtual void visit(const Primitive* a, const Primitive* b) = 0;

  // These may fall during the traversal.

  /// Boxes that are farther apart are culled.
  double reach = 0;
  /// So are those whose lower bound is above this. While it is infinite, no bound is asked for, and
  /// minus infinity ends the traversal.
  double bound = infinity;
};

/// Descends the BLASes of two instances together, the larger box first and its children by their
/// lower bounds, or else by the distances of their centres. Both are in one query's frame.
void for_each_pair(const InstanceFrame& a, const InstanceFrame& b, PairQuery& query);

/// Around an instance, along its own axes.
[[nodiscard]] OrientedBox oriented_bounds_of(const InstanceFrame& frame);

}  // namespace hitscan
