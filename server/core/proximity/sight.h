#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/camera/camera.h"
#include "core/failure.h"
#include "core/proximity/spot.h"
#include "core/scene/scene.h"

namespace hitscan {

/// What a camera sees of a scene in a rectangle of its viewport. Points of the viewport are given
/// relative to the rectangle's centre.
///
/// A point shows unless the ray to it meets a surface first, by more than a millionth of the way.
/// That much lets a line show on the face that it was drawn on.
class Sight {
 public:
  /// The filter's limits of distance become planes across the centre's ray.
  Sight(const Scene& scene, const Camera& camera, Vec2 center, Vec2 half_size, const Filter& filter,
        const Checkpoint& checkpoint);
  Sight(const Sight&) = delete;
  Sight& operator=(const Sight&) = delete;

  [[nodiscard]] const Scene& scene() const { return scene_; }
  [[nodiscard]] const Lens& lens() const { return lens_; }
  [[nodiscard]] const Standpoint& standpoint() const { return standpoint_; }

  /// The near and far planes, and four sides a little outside the rectangle.
  [[nodiscard]] std::span<const Plane> window() const { return window_; }

  /// The first surface under a point.
  [[nodiscard]] Spot surface_under(Vec2 point) const { return first_before(point, infinity); }

  /// The surface that hides a position. Its object is null if nothing does.
  [[nodiscard]] Spot cover_of(const Vec3& at);

  [[nodiscard]] bool shows(const Vec3& at) { return cover_of(at).object == nullptr; }

  /// Whether a face that has lately hidden something hides all of this. Much that lies behind a
  /// wall is so dismissed without a ray.
  [[nodiscard]] bool is_in_shadow(const Block& block) const;
  [[nodiscard]] bool is_in_shadow(const Vec3& a, const Vec3& b) const;

  /// Counts a small step of work, and calls the checkpoint after every so many.
  void pace() {
    if (++steps_ % 256 == 0) checkpoint_();
  }

 private:
  /// Planes with unit normals, which together keep what a face hides.
  using Shadow = std::vector<Plane>;

  [[nodiscard]] double tolerance_at(double distance) const;
  [[nodiscard]] Spot first_before(Vec2 point, double depth) const;
  void remember_shadow_of(const Spot& cover);

  const Scene& scene_;
  const Camera& camera_;
  const Checkpoint& checkpoint_;
  Vec2 center_;
  Lens lens_;
  Filter filter_;
  Standpoint standpoint_;
  std::array<Plane, 6> window_;
  std::array<Shadow, 4> shadows_;
  std::size_t shadow_count_ = 0;
  std::size_t steps_ = 0;
};

}  // namespace hitscan
