// Vectors with a lane for each of several rays. Highway compiles this once for each instruction
// set.

#if defined(HITSCAN_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HITSCAN_LANES_INL_H
#undef HITSCAN_LANES_INL_H
#else
#define HITSCAN_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/math/vector.h"

HWY_BEFORE_NAMESPACE();
namespace hitscan::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// A bit for each of a mask's lanes, of which there are at most 32.
template <class Tag, class Mask>
HWY_INLINE std::uint32_t bits_of(Tag tag, Mask mask) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(tag, mask, bytes.data());
  hwy::UnsignedFromSize<(hn::MaxLanes(tag) + 7) / 8> bits;
  std::memcpy(&bits, bytes.data(), sizeof bits);
  // GCC 12 can widen an AVX-512 mask on the stack without clearing the new bits. In a register it
  // cannot.
  asm("" : "+r"(bits));
  return bits;
}

using DoubleTag = hn::CappedTag<double, 8>;
using Doubles = hn::Vec<DoubleTag>;
using DoubleMask = hn::Mask<DoubleTag>;

inline constexpr DoubleTag doubles;
inline constexpr std::size_t double_lanes = hn::MaxLanes(doubles);

HWY_INLINE Doubles splat(double x) { return hn::Set(doubles, x); }

HWY_INLINE double largest_lane(Doubles x) { return hn::GetLane(hn::MaxOfLanes(doubles, x)); }

/// A `Vec3` in each lane. Every operation rounds as GLM's does, so each lane gets the same bits.
struct Vec3s {
  Doubles x;
  Doubles y;
  Doubles z;
};

HWY_INLINE Vec3s splat(const Vec3& v) { return {splat(v.x), splat(v.y), splat(v.z)}; }

template <class Columns>
HWY_INLINE Vec3s load(const Columns& columns, std::size_t first) {
  return {hn::Load(doubles, &columns[0][first]), hn::Load(doubles, &columns[1][first]),
          hn::Load(doubles, &columns[2][first])};
}

template <class Columns>
HWY_INLINE void store(const Vec3s& v, Columns& columns, std::size_t first) {
  hn::Store(v.x, doubles, &columns[0][first]);
  hn::Store(v.y, doubles, &columns[1][first]);
  hn::Store(v.z, doubles, &columns[2][first]);
}

HWY_INLINE Vec3s operator+(const Vec3s& a, const Vec3s& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
HWY_INLINE Vec3s operator-(const Vec3s& a, const Vec3s& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
HWY_INLINE Vec3s operator*(const Vec3s& a, Doubles b) { return {a.x * b, a.y * b, a.z * b}; }
HWY_INLINE Vec3s operator/(const Vec3s& a, Doubles b) { return {a.x / b, a.y / b, a.z / b}; }

HWY_INLINE Vec3s times(const Matrix3& m, const Vec3s& v) {
  return splat(m[0]) * v.x + splat(m[1]) * v.y + splat(m[2]) * v.z;
}

HWY_INLINE Doubles dot(const Vec3s& a, const Vec3s& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

HWY_INLINE Vec3s cross(const Vec3s& a, const Vec3s& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

HWY_INLINE Vec3 largest_lanes(const Vec3s& v) {
  return {largest_lane(v.x), largest_lane(v.y), largest_lane(v.z)};
}

HWY_INLINE Doubles max_norms(const Vec3s& v) {
  return hn::Max(hn::Max(hn::Abs(v.x), hn::Abs(v.y)), hn::Abs(v.z));
}

}  // namespace hitscan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
