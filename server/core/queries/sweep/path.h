#pragma once

#include <optional>
#include <vector>

#include "core/queries/patch_search.h"
#include "core/queries/volume.h"

namespace hitscan {

/// The sweep of a volume along one path, in a frame at the volume's start. t runs from 0 to 1.
class PathSweep {
 public:
  /// Something convex that the volume may meet.
  struct Obstacle {
    const Body& body;
    const ConvexSet& shape;
    /// Null for a round body.
    const Primitive* primitive;
    /// Gaps that differ by less than this are equal.
    double rounding;
  };

  struct Stop {
    double t = 1;
    /// Null if nothing stops the volume.
    const Instance* instance = nullptr;
    /// Orders the stops on one object.
    std::uint32_t number = 0;
    std::int32_t face = -1;
    Vec3 point{0};
    Vec3 normal{0};
    /// Takes back what rounding made it sink, beyond t times the motion.
    Vec3 lift{0};
  };

  /// All the references outlive this.
  PathSweep(const Tlas& tlas, const QueryFrame& frame, const Volume& volume, const Vec3& motion,
            double skin, const CancellationCheck& check_cancelled);

  /// Stops before `t_min` are ignored.
  [[nodiscard]] Stop run(double t_min, double t_max);

 private:
  /// Something within the skin.
  struct Contact {
    double gap;
    Vec3 normal;
    double rounding;
  };

  struct Approach {
    double t;
    Separation apart;
  };

  using Visit = absl::FunctionRef<void(const Obstacle&)>;

  /// Calls `visit` with what may come within the skin as the volume moves from `offset` by
  /// `motion`, up to `t_max`; but `visit_hollow` with a round body that is not convex as the volume
  /// sees it.
  void for_each_obstacle(const Vec3& offset, const Vec3& motion, const double& t_max, Visit visit,
                         absl::FunctionRef<void(const Body&, double rounding)> visit_hollow) const;

  /// Deepest first.
  [[nodiscard]] std::vector<Contact> contacts_at(const Vec3& offset) const;

  /// When, from `t` on, the gap is first no more than `level`.
  [[nodiscard]] std::optional<Approach> approach(const ConvexSet& shape, double level,
                                                 double rounding, double t, double t_max) const;

  /// The least gap that is no deeper than `level`: lower by a rounding, but never so low that a
  /// volume without thickness could pass through.
  [[nodiscard]] double lowest_at(double level, double rounding) const;

  /// Whether the obstacle is behind a plane that the volume rests on, and does not go deeper into.
  [[nodiscard]] bool slides_past(const ConvexSet& shape, const Contact& plane) const;

  [[nodiscard]] bool is_culled(const Obstacle& obstacle, const Vec3& normal) const;
  void meet(const Obstacle& obstacle);
  /// For a volume whose centre is in a round body. False if `meet_hollow` must decide.
  [[nodiscard]] bool meet_from_inside(const Body& body, double rounding);
  void meet_hollow(const Body& body, double rounding);
  void offer(const Stop& stop);
  [[nodiscard]] Vec3 lift_at_end() const;

  const Tlas& tlas_;
  const QueryFrame& frame_;
  const ConvexSet& shape_;
  Vec3 motion_;
  double skin_;
  double rounding_;
  double inradius_;
  const CancellationCheck& check_cancelled_;

  std::optional<Contact> deepest_at_start_;
  std::vector<Contact> sliding_planes_;
  double t_min_ = 0;
  Stop best_;
  mutable std::size_t steps_ = 0;
};

}  // namespace hitscan
