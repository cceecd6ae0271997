#pragma once

#include <absl/functional/function_ref.h>

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "core/bvh/query_frame.h"
#include "core/shapes/solid.h"

namespace hitscan {

/// The point of a polygon at which some measure is least.
struct Minimum {
  Vertex vertex;
  double value;
  /// How much less the value may be on the true surface.
  double error;
};

/// A solid in a query's frame, as flat polygons that are subdivided only where their chord error
/// leaves an answer in doubt. So one method serves flat and round shapes, under any transform and
/// any clip planes.
class Tessellation {
 public:
  /// `frame` outlives this, and has no mesh.
  explicit Tessellation(const InstanceFrame& frame);

  [[nodiscard]] std::span<const Feature> features() const;
  [[nodiscard]] std::vector<Patch> patches_of(Feature feature) const;
  [[nodiscard]] std::vector<Patch> edges() const;

  /// A patch before any filter.
  [[nodiscard]] ConvexPolygon whole_polygon(const Patch& patch) const;

  /// What the filter leaves of a patch. An edge is clipped, but not culled.
  [[nodiscard]] ConvexPolygon polygon(const Patch& patch) const;

  /// Its polygon is within 1e-13 of the radius, or within rounding, of the true surface.
  [[nodiscard]] bool is_fine(const Patch& patch) const {
    return chord_error_of(patch) <= least_chord_error_;
  }

  /// Adds the patches that make up one that is not fine.
  void subdivide(const Patch& patch, std::vector<Patch>& patches) const;

  /// Outward, in local space, and of any length.
  [[nodiscard]] Vec3 normal_at(Feature feature, const Vec3& local) const;

  /// The point of a round solid's feature or curved edge nearest to a point, in local space.
  [[nodiscard]] Vertex project_onto(const Patch& patch, const Vec3& local) const;

  /// Where a measure is least on what the filter and `planes` leave of some patches, by branch and
  /// bound. Empty if it is above `bound` everywhere. Where much of the surface is about as good, it
  /// gives up proving that after `max_splits`, and may be worse than the best by 1e-3 of the
  /// radius.
  [[nodiscard]] std::optional<Vertex> minimize(
      std::vector<Patch> patches, std::span<const Plane> planes, double bound,
      absl::FunctionRef<Minimum(const ConvexPolygon&)> measure,
      std::size_t max_splits = 4096) const;

  [[nodiscard]] const Solid& solid() const { return solid_; }

  [[nodiscard]] bool is_round() const { return !std::holds_alternative<Box>(solid_); }

  /// The sphere or cylinder that a round solid's feature is a part or a cap of.
  [[nodiscard]] const RoundSurface& round(Feature feature) const {
    return rounds_[!is_hemisphere(feature) ? 0 : feature < Feature::end_near ? 1 : 2];
  }

  /// What the filter leaves of a polygon that lies, within rounding, in a round solid's feature.
  [[nodiscard]] ConvexPolygon filtered(std::initializer_list<Vertex> vertices,
                                       Feature feature) const;

  /// Those at which the filter cuts a round solid's feature, and that which bounds a hemisphere.
  [[nodiscard]] std::vector<Plane> planes_that_cut(Feature feature) const;

 private:
  [[nodiscard]] double chord_error_of(const Patch& patch) const;
  void apply_filter(ConvexPolygon& polygon, const Patch& patch) const;

  // For a round shape.
  [[nodiscard]] Plane front_half_space(Feature feature) const;
  [[nodiscard]] Plane half_space_of(Feature hemisphere) const;

  const InstanceFrame& frame_;
  Solid solid_;
  std::array<RoundSurface, 3> rounds_{};
  double least_chord_error_ = 0;
};

}  // namespace hitscan
