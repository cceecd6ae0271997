// The pixels of a tile that the children of a node or leaf may cover. Highway compiles this once
// for each instruction set.

#if defined(HITSCAN_FOOTPRINTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HITSCAN_FOOTPRINTS_INL_H
#undef HITSCAN_FOOTPRINTS_INL_H
#else
#define HITSCAN_FOOTPRINTS_INL_H
#endif

#include <hwy/highway.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/bvh/nodes/ray_tests-inl.h"
#include "core/bvh/ray_traversal.h"
#include "core/limits.h"

HWY_BEFORE_NAMESPACE();
namespace hitscan::HWY_NAMESPACE {

/// Pixels of a tile. All four sides are included.
struct PixelRect {
  std::int32_t left;
  std::int32_t right;
  std::int32_t top;
  std::int32_t bottom;
};

/// No ray outside `rect` meets the child, and none before `t_min`.
struct Footprint {
  PixelRect rect;
  double t_min;
};

struct Footprints {
  [[nodiscard]] Footprint operator[](std::size_t slot) const {
    return {{lefts[slot], rights[slot], tops[slot], bottoms[slot]}, t_mins[slot]};
  }

  alignas(64) std::array<double, bvh_width> t_mins;
  /// In pixels, counting those outside the tile.
  std::array<double, bvh_width> areas;
  std::array<std::int32_t, bvh_width> lefts;
  std::array<std::int32_t, bvh_width> rights;
  std::array<std::int32_t, bvh_width> tops;
  std::array<std::int32_t, bvh_width> bottoms;
  /// A bit for each child that has a footprint.
  std::uint32_t met;
};

/// A tile's projection and the clip planes, as they apply to the coordinates of one `Frame`.
///
/// It finds the range of a child's heights over each plane, and divides the ranges. So what reaches
/// behind the eye needs no clipping: its footprint is only open on one side, or on both.
class FrameProjection {
 public:
  HWY_INLINE void aim(const RayTile& tile, std::span<const Plane> clip_planes,
                      const Transform& transform, const Frame& frame) {
    const GridProjection& grid = *tile.projection;
    const Matrix3& linear = transform.linear();
    const double unit = 1 / frame.scale;
    const double reach = largest(row_sums(linear)) * (max_norm(frame.origin) + unit);
    const auto in_frame = [&](const Plane& plane, const Vec3& origin) {
      const Vec3 shift = transform.translation() - origin;
      const double size = sum_of(magnitudes(plane.normal)) * (reach + max_norm(shift));
      const Vec3 normal = plane.normal * linear * unit;
      return Row{normal, magnitudes(normal), plane.height_of(linear * frame.origin + shift),
                 rounding * (size + std::abs(plane.offset)) + least_slack};
    };
    x_ = in_frame(grid.x, grid.origin);
    y_ = in_frame(grid.y, grid.origin);
    w_ = in_frame(grid.w, grid.origin);
    depth_ = in_frame(grid.depth, grid.origin);
    cull_count_ = 0;
    if (grid.near.normal != Vec3(0)) culls_[cull_count_++] = in_frame(grid.near, grid.origin);
    for (const Plane& plane : clip_planes) culls_[cull_count_++] = in_frame(plane, Vec3(0));

    column_ = grid.column;
    row_ = grid.row;
    last_column_ = static_cast<double>(tile.width - 1);
    last_row_ = static_cast<double>(tile.height - 1);
    octant_ = octant_of(transform.inverse() * grid.depth.normal);
  }

  /// Of the direction in which the tile looks.
  [[nodiscard]] std::uint32_t octant() const { return octant_; }

  HWY_INLINE void project(const ChildBoxes& boxes, Footprints& footprints) const {
    const hn::Rebind<float, DoubleTag> narrow;
    footprints.met = 0;
    for (std::size_t slot = 0; slot < bvh_width; slot += double_lanes) {
      const auto row = [&](const float* planes) HWY_ATTR {
        return hn::PromoteTo(doubles, hn::LoadU(narrow, planes + slot));
      };
      const Vec3s min{row(boxes.mins(0)), row(boxes.mins(1)), row(boxes.mins(2))};
      const Vec3s max{row(boxes.maxes(0)), row(boxes.maxes(1)), row(boxes.maxes(2))};
      const Vec3s center = (min + max) * splat(0.5);
      const Vec3s half = max - center;
      const auto heights_over = [&](const Row& plane) HWY_ATTR {
        const Doubles middle = height_of(center, plane.normal, splat(plane.offset));
        const Doubles reach = height_of(half, plane.spread, splat(plane.slack));
        return Range{middle - reach, middle + reach};
      };
      project(heights_over, hn::Le(min.x, max.x), slot, footprints);
    }
  }

  HWY_INLINE void project(const Leaf& leaf, Footprints& footprints) const {
    const Vec3 origin(leaf.origin[0], leaf.origin[1], leaf.origin[2]);
    const double step = 1 / double{leaf.steps_per_unit};
    footprints.met = 0;
    for (std::size_t slot = 0; slot < bvh_width; slot += double_lanes) {
      const auto corner = [&](std::size_t i) HWY_ATTR {
        const Vec3s steps{load_steps(doubles, &leaf.steps[0][i][slot]),
                          load_steps(doubles, &leaf.steps[1][i][slot]),
                          load_steps(doubles, &leaf.steps[2][i][slot])};
        return Vec3s{hn::MulAdd(steps.x, splat(step), splat(origin.x)),
                     hn::MulAdd(steps.y, splat(step), splat(origin.y)),
                     hn::MulAdd(steps.z, splat(step), splat(origin.z))};
      };
      const std::array<Vec3s, 3> corners{corner(0), corner(1), corner(2)};
      const auto heights_over = [&](const Row& plane) HWY_ATTR {
        const Doubles a = height_of(corners[0], plane.normal, splat(plane.offset));
        const Doubles b = height_of(corners[1], plane.normal, splat(plane.offset));
        const Doubles c = height_of(corners[2], plane.normal, splat(plane.offset));
        const Doubles slack = splat(plane.slack + Leaf::corner_error * step * sum_of(plane.spread));
        return Range{hn::Min(hn::Min(a, b), c) - slack, hn::Max(hn::Max(a, b), c) + slack};
      };
      const auto numbers = hn::LoadU(hn::Rebind<std::int32_t, DoubleTag>(),
                                     reinterpret_cast<const std::int32_t*>(&leaf.numbers[slot]));
      project(heights_over, hn::Ge(hn::PromoteTo(doubles, numbers), splat(0.0)), slot, footprints);
    }
  }

 private:
  /// A height is a sum of products, each rounded fewer than 16 times, and this is 32 u. In the
  /// TLAS, the boxes' own margins cover what lies farther than 1 from the frame's origin.
  static constexpr double rounding = 0x1p-48;

  /// A w that may be negative is raised to `least_w`. With `least_slack`, any x or y of the wrong
  /// sign then projects far outside the tile.
  static constexpr double least_w = 0x1p-1000;
  static constexpr double least_slack = 0x1p-980;

  struct Row {
    Vec3 normal;
    /// The magnitudes of the normal.
    Vec3 spread;
    double offset;
    double slack;
  };

  struct Range {
    Doubles low;
    Doubles high;
  };

  static double sum_of(const Vec3& v) { return v.x + v.y + v.z; }

  HWY_INLINE static Doubles height_of(const Vec3s& at, const Vec3& normal, Doubles offset) {
    return hn::MulAdd(at.x, splat(normal.x),
                      hn::MulAdd(at.y, splat(normal.y), hn::MulAdd(at.z, splat(normal.z), offset)));
  }

  template <class HeightsOver>
  HWY_INLINE void project(const HeightsOver& heights_over, DoubleMask met, std::size_t slot,
                          Footprints& footprints) const {
    for (std::size_t i = 0; i < cull_count_; ++i) {
      met = hn::And(met, hn::Ge(heights_over(culls_[i]).high, splat(0.0)));
    }
    const Range w = heights_over(w_);
    met = hn::And(met, hn::Gt(w.high, splat(0.0)));
    const Doubles per_low = splat(1.0) / hn::Max(w.low, splat(least_w));
    const Doubles per_high = splat(1.0) / hn::Max(w.high, splat(least_w));

    // Twice the grid's error also covers the rounding here. Returns the size, in pixels.
    const auto cover = [&](const Row& plane, double center, double last, std::int32_t* firsts,
                           std::int32_t* lasts) HWY_ATTR {
      constexpr double margin = 2 * GridProjection::max_error;
      const Range range = heights_over(plane);
      const Doubles low = hn::Min(range.low * per_low, range.low * per_high);
      const Doubles high = hn::Max(range.high * per_low, range.high * per_high);
      const Doubles from = hn::Ceil(hn::Max(low + splat(center - margin), splat(0.0)));
      const Doubles to = hn::Floor(hn::Min(high + splat(center + margin), splat(last)));
      met = hn::And(met, hn::Le(from, to));
      const hn::Rebind<std::int32_t, DoubleTag> narrow;
      hn::StoreU(hn::DemoteTo(narrow, hn::IfThenElseZero(met, from)), narrow, firsts + slot);
      hn::StoreU(hn::DemoteTo(narrow, hn::IfThenElseZero(met, to)), narrow, lasts + slot);
      return high - low;
    };
    const Doubles width =
        cover(x_, column_, last_column_, footprints.lefts.data(), footprints.rights.data());
    const Doubles height =
        cover(y_, row_, last_row_, footprints.tops.data(), footprints.bottoms.data());
    hn::Store(width * height, doubles, &footprints.areas[slot]);
    // Less by more than the tolerance of any t, so that nothing which could tie is culled.
    hn::Store(heights_over(depth_).low * splat(1 - 16 * t_tolerance), doubles,
              &footprints.t_mins[slot]);
    footprints.met |= static_cast<std::uint32_t>(bits_of(doubles, met)) << slot;
  }

  Row x_;
  Row y_;
  Row w_;
  Row depth_;
  double column_;
  double row_;
  double last_column_;
  double last_row_;
  std::uint32_t octant_;
  std::size_t cull_count_;
  /// What lies wholly below one of these is not seen.
  std::array<Row, limits::clip_planes + 1> culls_;
};

}  // namespace hitscan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
