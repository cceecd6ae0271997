#pragma once

#include <absl/functional/function_ref.h>

#include <optional>
#include <span>

#include "core/bvh/sweep_traversal.h"
#include "core/cancellation.h"
#include "core/shapes/convex_set.h"
#include "core/shapes/placed_triangle.h"

namespace hitscan {

/// An instance as queries about volumes see it: either a round solid, or primitives that may bound
/// an inside. A box is twelve triangles, whose faces are its `Feature`s.
class Body {
 public:
  using Visit = absl::FunctionRef<void(const Primitive&)>;

  /// The frame's query frame and the check outlive this.
  Body(const InstanceFrame& frame, const CancellationCheck& check_cancelled);

  [[nodiscard]] const InstanceFrame& frame() const { return frame_; }
  [[nodiscard]] const Instance& instance() const { return frame_.instance(); }
  [[nodiscard]] const CancellationCheck& cancellation() const { return check_cancelled_; }

  /// Of a sphere, cylinder or capsule.
  [[nodiscard]] const std::optional<ConvexSet>& round() const { return round_; }
  [[nodiscard]] bool is_mesh() const { return frame_.mesh() != nullptr; }

  /// A box, or a mesh of faces.
  [[nodiscard]] bool is_polyhedral() const {
    return !round_ && instance().topology() == Topology::faces;
  }

  /// A flat box is open.
  [[nodiscard]] Closure closure() const;
  [[nodiscard]] bool is_closed() const { return closure() != Closure::open; }

  /// Covers the rounding of a point in the query's frame, for local coordinates of up to `size`.
  [[nodiscard]] double rounding(double size) const { return 0x1p-48 * (stretch_ * size + shift_); }
  [[nodiscard]] double rounding(const Primitive& primitive) const {
    return rounding(max_norm(bounds_of(primitive.triangle)));
  }
  /// For any point of a solid.
  [[nodiscard]] double rounding() const {
    return rounding(max_norm(instance().bounding_volume().box));
  }

  /// False if a point of the query's frame is outside its bounding box by more than `error`.
  [[nodiscard]] bool may_enclose(const Vec3& at, double error) const;

  /// Whether a point of the world is inside. Exact, but either answer is right on the surface.
  [[nodiscard]] bool encloses(const Vec3& world) const;

  // The rest is for a body that is not round.

  [[nodiscard]] std::size_t primitive_count() const;
  [[nodiscard]] Primitive primitive_at(std::size_t number) const;

  /// Numbers that vertices share if they have one position, in the order of the triangle's.
  [[nodiscard]] TriangleCorners welded_corners_of(const Primitive& primitive) const;

  /// The lowest primitive of each connected part.
  [[nodiscard]] std::span<const std::uint32_t> shells() const;

  /// False for a face without area, which no query finds.
  [[nodiscard]] bool counts(const Primitive& primitive) const {
    return !is_polyhedral() || has_area(primitive.triangle);
  }

  [[nodiscard]] PlacedTriangle place(const Primitive& primitive) const;

  /// What the clip planes leave of a primitive. It has no points if that is nothing.
  [[nodiscard]] ConvexSet clipped(const Primitive& primitive) const;

  /// As in sweep_traversal.h. It visits all of a box's triangles.
  void for_each_along(const SweptBox& swept, const double& t_max, Visit visit) const;
  void for_each_along(const SweptBox& swept, const double& t_max,
                      absl::FunctionRef<bool(const OrientedBox&)> test, Visit visit) const;

  /// The primitives whose boxes may meet this one.
  void for_each_near(const OrientedBox& box, Visit visit) const { for_each_along({box}, 1, visit); }

  /// Counts a small step of work, and calls the cancellation check after every so many.
  void count_step() const {
    if (++steps_ % 256 == 0) check_cancelled_();
  }

 private:
  InstanceFrame frame_;
  const CancellationCheck& check_cancelled_;
  std::optional<ConvexSet> round_;
  Box box_;
  double stretch_;
  double shift_;
  mutable std::size_t steps_ = 0;
};

}  // namespace hitscan
