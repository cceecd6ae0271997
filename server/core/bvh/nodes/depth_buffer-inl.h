// Highway compiles this once for each instruction set.

#if defined(HITSCAN_DEPTH_BUFFER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HITSCAN_DEPTH_BUFFER_INL_H
#undef HITSCAN_DEPTH_BUFFER_INL_H
#else
#define HITSCAN_DEPTH_BUFFER_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "core/bvh/nodes/footprints-inl.h"
#include "core/shapes/packet_tests-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hitscan::HWY_NAMESPACE {

/// Calls `visit` with the index of each vector of pixels that overlaps a rectangle, until it
/// returns true. Returns whether it did.
template <class Visit>
HWY_INLINE bool any_vector(const PixelRect& rect, const Visit& visit) {
  constexpr std::size_t width = std::min(double_lanes, RayGrid::block_width);
  constexpr std::size_t height = double_lanes / width;
  const auto right = static_cast<std::size_t>(rect.right);
  const auto bottom = static_cast<std::size_t>(rect.bottom);
  for (std::size_t row = rect.top & -height; row <= bottom; row += height) {
    for (std::size_t column = rect.left & -width; column <= right; column += width) {
      if (visit(RayGrid::index_of(0, row) + RayGrid::index_of(column, 0))) return true;
    }
  }
  return false;
}

template <class Visit>
HWY_INLINE void for_each_vector(const PixelRect& rect, const Visit& visit) {
  any_vector(rect, [&](std::size_t first) HWY_ATTR {
    visit(first);
    return false;
  });
}

/// The nearest hit so far of each ray of a tile. It keeps a hit only if that is surely the nearest.
/// A pixel where two come too close to order is deferred, for a traversal of its ray alone.
class DepthBuffer {
 public:
  /// All three outlive this.
  DepthBuffer(const RayTile& tile, const Filter& filter, TileHits& hits)
      : tile_(tile), filter_(filter), hits_(hits) {}

  /// Makes the rays. Until then nothing is hidden, and nothing can be drawn.
  HWY_INLINE void open() {
    if (is_open()) return;
    rays_ = &tile_.rays();
    hits_.candidates.resize(TileHits::deferred + 1);
    const Doubles farthest = splat(std::min(filter_.max_distance, RayQuery<Nearest>::farthest));
    const std::size_t end = RayGrid::index_of(0, (tile_.height + 1) & -2);
    for (std::size_t i = 0; i < end; i += double_lanes) {
      hn::Store(hn::Min(hn::Load(doubles, &rays_->max_distances[i]), farthest), doubles,
                &hits_.ts[i]);
      hn::Store(hn::Zero(numbers), numbers, &hits_.numbers[i]);
    }
  }

  [[nodiscard]] bool is_open() const { return rays_ != nullptr; }
  [[nodiscard]] const RayGrid& rays() const { return *rays_; }
  [[nodiscard]] bool has_deferred() const { return has_deferred_; }

  [[nodiscard]] HWY_INLINE DoubleMask reaching(std::size_t first, double t) const {
    return hn::Ge(hn::Load(doubles, &hits_.ts[first]), splat(t));
  }

  [[nodiscard]] HWY_INLINE bool hides(const Footprint& footprint) const {
    const double t_min = std::max(footprint.t_min, 0.0);
    return is_open() && !any_vector(footprint.rect, [&](std::size_t first) HWY_ATTR {
             return !hn::AllFalse(doubles, reaching(first, t_min));
           });
  }

  /// Defers the pixels at which something may show.
  HWY_INLINE void defer(const Footprint& footprint) {
    open();
    has_deferred_ = true;
    for_each_vector(footprint.rect, [&](std::size_t first) HWY_ATTR {
      keep(first, reaching(first, footprint.t_min), splat(deferred_t), TileHits::deferred);
    });
  }

  /// The number by which pixels name a surface.
  [[nodiscard]] HWY_INLINE std::uint64_t add(const HitCandidate& candidate) {
    return hits_.add(candidate);
  }

  /// Keeps the crossings that surely count, and returns where that is in doubt. With `HasFarSide`,
  /// so is a crossing that the near plane or a clip plane cuts off.
  template <bool HasFarSide>
  [[nodiscard]] HWY_INLINE DoubleMask draw(std::size_t first, const PacketCrossings& crossings,
                                           std::uint64_t number) {
    const Doubles t = crossings.t;
    const Doubles nearest = hn::Load(doubles, &hits_.ts[first]);
    const Doubles near = hn::Max(hn::Load(doubles, &rays_->min_distances[first]), splat(least_t_));
    const Doubles before = t * splat(1 - doubt);
    const Doubles after = t * splat(1 + doubt);
    DoubleMask counts = hn::And(hn::Gt(before, near), hn::Lt(after, nearest));
    DoubleMask is_cut = hn::Lt(after, near - splat(underflow));
    if (!filter_.clip_planes.empty()) [[unlikely]] {
      clip(first, t, counts, is_cut);
    }
    const DoubleMask is_hidden = hn::Gt(before, nearest);
    const DoubleMask fails = HasFarSide ? is_hidden : hn::Or(is_hidden, is_cut);
    keep(first, hn::And(crossings.is_sure, counts), t, number);
    return hn::AndNot(hn::And(crossings.is_sure, hn::Or(counts, fails)), crossings.may_cross);
  }

  /// For a hit that has passed the filter.
  void draw(std::size_t pixel, const HitCandidate& candidate) {
    double& nearest = hits_.ts[pixel];
    const double t = candidate.crossing.t;
    if (t * (1 - doubt) > nearest + underflow) return;
    const bool is_tied = t * (1 + doubt) + underflow >= nearest;
    has_deferred_ |= is_tied;
    nearest = is_tied ? deferred_t : t;
    hits_.numbers[pixel] = is_tied ? TileHits::deferred : add(candidate);
  }

 private:
  /// Two values of t that differ by more than this share are in their true order, as in
  /// `surely_beyond`. It also covers the difference between a t and a distance.
  static constexpr double doubt = 8 * t_tolerance;
  static constexpr double underflow = 0x1p-800;

  /// Hides all that follows.
  static constexpr double deferred_t = -1;

  static constexpr hn::RebindToUnsigned<DoubleTag> numbers{};

  HWY_INLINE void keep(std::size_t first, DoubleMask mask, Doubles t, std::uint64_t number) {
    double* const ts = &hits_.ts[first];
    std::uint64_t* const kept = &hits_.numbers[first];
    hn::Store(hn::IfThenElse(mask, t, hn::Load(doubles, ts)), doubles, ts);
    hn::Store(hn::IfThenElse(hn::RebindMask(numbers, mask), hn::Set(numbers, number),
                             hn::Load(numbers, kept)),
              numbers, kept);
  }

  /// Along each axis a point is off by `t_tolerance` of t, and it and its height by 8 u of their
  /// terms.
  HWY_INLINE void clip(std::size_t first, Doubles t, DoubleMask& counts, DoubleMask& is_cut) const {
    const Vec3s own = load(rays_->own, first);
    const Vec3s origin = rays_->has_one_origin ? splat(rays_->shared) : own;
    const Vec3s point = origin + (rays_->has_one_origin ? own : splat(rays_->shared)) * t;
    const Doubles point_error = hn::MulAdd(max_norms(origin), splat(8 * unit_roundoff),
                                           hn::Abs(t) * splat(2 * t_tolerance));
    for (const auto& [normal, offset] : filter_.clip_planes) {
      const Doubles height = dot(point, splat(normal)) + splat(offset);
      const Doubles error = hn::MulAdd(point_error, splat(3 * max_norm(normal)),
                                       splat(8 * unit_roundoff * std::abs(offset) + underflow));
      counts = hn::And(counts, hn::Gt(height, error));
      is_cut = hn::Or(is_cut, hn::Lt(height, hn::Neg(error)));
    }
  }

  const RayTile& tile_;
  const Filter& filter_;
  TileHits& hits_;
  const RayGrid* rays_ = nullptr;
  double least_t_ = std::max(filter_.min_distance, underflow);
  bool has_deferred_ = false;
};

}  // namespace hitscan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
