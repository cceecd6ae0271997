#pragma once

#include <absl/functional/function_ref.h>

#include <vector>

#include "core/bvh/query_frame.h"
#include "core/bvh/tlas.h"

namespace hitscan {

/// What a query supplies to a `BestFirstTraversal`. It is shown only what passes the filter.
class BestFirstQuery {
 public:
  virtual ~BestFirstQuery() = default;

  /// No more than the score of anything in the box. Infinity culls it.
  [[nodiscard]] virtual double lower_bound(const OrientedBox& box) = 0;

  /// Asked before each step within an instance, so a query can drop one halfway.
  [[nodiscard]] virtual bool wants(const Instance& instance) const = 0;

  /// Returns whether to descend into the instance's mesh. A solid has none.
  [[nodiscard]] virtual bool enter(const InstanceFrame& frame) = 0;

  virtual void visit(const InstanceFrame& frame, const Primitive& primitive) = 0;
};

/// Opens the boxes of both levels in order of their lower bounds, one step at a time. So a query
/// can take results in order, and stop when it has enough.
class BestFirstTraversal {
 public:
  /// All three outlive this.
  BestFirstTraversal(const Tlas& tlas, const QueryFrame& frame, BestFirstQuery& query);
  ~BestFirstTraversal();

  /// Opens the best box, if there is one whose lower bound is at most `limit`.
  [[nodiscard]] bool step(double limit);

 private:
  struct Pending;

  void push(const OrientedBox& box, Pending pending);
  void open(const TlasNode& node);
  void open(const InstanceFrame& frame, const Pending& pending);

  const Tlas& tlas_;
  const QueryFrame& frame_;
  BestFirstQuery& query_;
  MaskTest mask_test_;
  /// A heap, with the least bound on top.
  std::vector<Pending> pending_;
};

// For the commonest lower bound, the distance from the frame's origin, a stack is quicker than a
// heap. These visit what lies within a radius, the nearest child of each node first. `visit`
// shrinks the radius as it finds things.

/// Returns how many instances it came to that the filter leaves out.
std::size_t for_each_within(const Tlas& tlas, const QueryFrame& frame, const double& radius,
                            absl::FunctionRef<void(const InstanceFrame&)> visit);

/// For a mesh instance.
void for_each_within(const InstanceFrame& frame, const double& squared_radius,
                     absl::FunctionRef<void(const Primitive&)> visit);

}  // namespace hitscan
