// Highway compiles this once for each instruction set.

#if defined(HITSCAN_FRAME_RAY_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HITSCAN_FRAME_RAY_INL_H
#undef HITSCAN_FRAME_RAY_INL_H
#else
#define HITSCAN_FRAME_RAY_INL_H
#endif

#include <hwy/highway.h>

#include <array>
#include <cmath>
#include <cstdint>

#include "core/bvh/nodes/blas_frame.h"
#include "core/bvh/nodes/node.h"
#include "core/math/lanes-inl.h"
#include "core/shapes/local_ray.h"

HWY_BEFORE_NAMESPACE();
namespace hitscan::HWY_NAMESPACE {

/// A ray in floats, in one `Frame`: middle + s heading. With its padding and the boxes' own margins
/// it meets each box whose contents the true ray meets.
///
/// Along its dominant axis the heading is 1 or -1, and the middle is at 0. A distant origin
/// therefore costs no precision, and at a box whose greatest coordinate is M, |s| is at most M.
///
/// The ray enters a box's slab at s = plane * slope + entry, and leaves at plane * slope + exit.
/// In units of 2^-24 |plane|, that is off by 2 for the slope, 2 for the test's own steps, and 1 for
/// a limit of s. `least_heading` moves the ray by 2^-30 M. The box's margins cover those.
struct alignas(16) FrameRay {
  /// x, y and z, in one vector.
  using Axes = std::array<float, 4>;

  /// The rest of the rounding in floats grows with the middle. Along each axis, in units of 2^-24
  /// |middle|, it is 7 in a slab test and 4 in a triangle test, and this is 8.
  static constexpr float middle_margin = 0x1p-21F;

  /// In a frame of the TLAS. The rest of a segment's direction is below the rounding of floats.
  HWY_INLINE void place(const Ray& ray, const Frame& frame) {
    place<false>(ray.origin, 0, ray.direction, 0, frame);
  }

  /// In a frame of a BLAS that is not rotated.
  HWY_INLINE void place(const LocalRay& ray, const Frame& frame) {
    place<true>(ray.origin, largest(ray.origin_error), ray.direction, largest(ray.direction_error),
                frame);
  }

  /// In any frame of a BLAS. A row of a rotation sums to less than 2, and rounds 4 times.
  HWY_INLINE void place(const LocalRay& ray, const BlasFrame& frame) {
    if (!frame.rotation) return place(ray, frame.unrotated);
    const auto error_of = [](const Vec3& value, const Vec3& error) {
      return 2 * (largest(error) + 4 * unit_roundoff * max_norm(value)) + FilteredDouble::underflow;
    };
    const Vec3 offset = ray.origin - frame.unrotated.origin;
    place<true>(*frame.rotation * offset, error_of(offset, ray.origin_error),
                *frame.rotation * ray.direction, error_of(ray.direction, ray.direction_error),
                {Vec3(0), frame.unrotated.scale});
  }

  /// Follows `place`, and makes the ray ready for tests between two values of t.
  HWY_INLINE void aim(double t_min, double t_max) {
    const hn::CappedTag<float, 4> tag;
    const auto shared_pad = bounded(tag, hn::Set(tag, padding[3]), 4 * far);
    for (std::size_t i = 0; i < 3; i += hn::Lanes(tag)) {
      const auto at = bounded(tag, hn::Load(tag, &middle[i]), far);
      const auto step = hn::Load(tag, &heading[i]);
      const auto steep =
          hn::CopySignToAbs(hn::Max(hn::Abs(step), hn::Set(tag, least_heading)), step);
      const auto per_step = hn::Set(tag, 1) / steep;
      const auto pad = hn::MulAdd(hn::Abs(at), hn::Set(tag, middle_margin), shared_pad);
      const auto lean = hn::CopySignToAbs(pad, step);
      hn::Store(per_step, tag, &slope[i]);
      hn::Store(hn::Neg(at + lean) * per_step, tag, &entry[i]);
      hn::Store((lean - at) * per_step, tag, &exit[i]);
      hn::Store(at, tag, &middle[i]);
      hn::Store(pad, tag, &padding[i]);
    }
    s_min = s_at(t_min);
    s_max = s_at(t_max);
  }

  /// `t` is finite.
  [[nodiscard]] HWY_INLINE float s_at(double t) const {
    const hn::CappedTag<float, 1> one;
    const auto s = hn::Set(one, static_cast<float>((t - t_middle) * s_per_t));
    return hn::GetLane(bounded(one, s, far / 2));
  }

  /// Has the slab test take each box for larger, by `margin` on every side.
  void widen(double margin) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const float slack = static_cast<float>(std::min(margin, double{far})) * std::abs(slope[axis]);
      entry[axis] -= slack;
      exit[axis] += slack;
    }
  }

  Axes slope;
  Axes entry;
  Axes exit;
  /// For each axis, where in `ChildBoxes::planes` the ray's entries and exits begin.
  struct Rows {
    std::array<std::uint8_t, 3> entries;
    std::array<std::uint8_t, 3> exits;
    std::uint8_t octant;
    /// The dominant axis.
    std::uint8_t lead;
  } rows;
  float s_min;
  float s_max;

  Axes middle;
  Axes heading;
  /// For the rounding of the middle, and of all that came before. The last is what the axes share.
  Axes padding;
  double t_middle;
  double s_per_t;

 private:
  /// Far beyond `Frame::max_reach`, so nothing is lost by holding a coordinate to it.
  static constexpr float far = 0x1p60F;

  /// Keeps slopes finite, so that no NaN reaches a box test.
  static constexpr float least_heading = 0x1p-30F;

  template <class Tag>
  HWY_INLINE static hn::Vec<Tag> bounded(Tag tag, hn::Vec<Tag> x, float limit) {
    return hn::Max(hn::Min(x, hn::Set(tag, limit)), hn::Set(tag, -limit));
  }

  /// Where there are errors, the frame's contents are within 1 of its origin.
  template <bool HasErrors>
  HWY_INLINE void place(const Vec3& origin, double origin_error, const Vec3& direction,
                        double direction_error, const Frame& frame) {
    const int axis = dominant_axis(direction);
    const double per_lead = 1 / component(direction, axis);
    const double per_pace = std::abs(per_lead);
    const double t = (component(frame.origin, axis) - component(origin, axis)) * per_lead;
    const Vec3 center = (origin - frame.origin + t * direction) * frame.scale;
    const Vec3 unit_step = direction * per_pace;
    t_middle = t;
    s_per_t = max_norm(direction) * frame.scale;

    // Finding the centre rounds the way to it 8 times over, at most.
    double error = 32 * unit_roundoff * std::abs(t) * s_per_t;
    if constexpr (HasErrors) {
      // The true ray is within center_error + |s| heading_error of this one. While the heading is
      // right to a half, it is among the contents only for |s| <= 2 (1 + center_error).
      const double heading_error = direction_error * per_pace;
      const double center_error = (origin_error + std::abs(t) * direction_error) * frame.scale;
      error = heading_error <= 0.5 ? error + 3 * (center_error + heading_error) : infinity;
    }

    const glm::vec3 narrow_center(center);
    const glm::vec3 narrow_step(unit_step);
    middle = {narrow_center.x, narrow_center.y, narrow_center.z, 0};
    heading = {narrow_step.x, narrow_step.y, narrow_step.z, 1};
    padding[3] = static_cast<float>(error);
    static constexpr auto rows_of_octants = [] {
      std::array<Rows, 8> table{};
      for (std::uint8_t octant = 0; octant < 8; ++octant) {
        for (std::size_t i = 0; i < 3; ++i) {
          const bool falls = (octant >> i & 1) != 0;
          table[octant].entries[i] = static_cast<std::uint8_t>(bvh_width * (falls ? 3 + i : i));
          table[octant].exits[i] = static_cast<std::uint8_t>(bvh_width * (falls ? i : 3 + i));
        }
        table[octant].octant = octant;
      }
      return table;
    }();
    rows = rows_of_octants[octant_of(direction)];
    rows.lead = static_cast<std::uint8_t>(axis);
  }
};

}  // namespace hitscan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
