// Highway compiles this once for each instruction set.

#if defined(HITSCAN_RAY_STACK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HITSCAN_RAY_STACK_INL_H
#undef HITSCAN_RAY_STACK_INL_H
#else
#define HITSCAN_RAY_STACK_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

#include "core/bvh/nodes/ray_tests-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hitscan::HWY_NAMESPACE {

/// What a ray finds of a node's children, in as many vectors as eight lanes take.
struct ChildSpans {
  std::array<Spans, bvh_width / float_lanes> spans;
  std::array<Refs, bvh_width / float_lanes> refs;
};

/// The references that a ray has yet to follow at one level of the BVH, nearest on top.
class RayStack {
 public:
  /// The words of room for a stack that holds up to `count` references.
  [[nodiscard]] static constexpr std::size_t room_for(std::size_t count) {
    return count + 2 * bvh_width;  // The end, and a whole vector past the top.
  }

  RayStack() = default;

  /// `end` is the last reference that `pop` gives.
  RayStack(std::uint32_t* refs, float* entries, RefKind end) : refs_(refs), entries_(entries) {
    refs_[0] = std::bit_cast<std::uint32_t>(NodeRef(end));
    entries_[0] = always;
  }

  void reset() { size_ = 1; }

  HWY_INLINE NodeRef pop() { return std::bit_cast<NodeRef>(refs_[--size_]); }

  /// After this, `drop_beyond` keeps all that is on the stack. For when s changes its meaning.
  void forget_entries() { std::fill_n(entries_, size_, always); }

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  /// Pushes the children that the ray meets.
  HWY_INLINE void push(const ChildSpans& children, std::uint32_t order) {
    const Refs slots = unpack_slots(order);
    const auto [entry, exit] = children.spans[0];
    const Floats entries = permute(floats, entry, slots);
    size_ = pack(size_, entries, permute(refs_tag, children.refs[0], slots),
                 hn::Le(entries, permute(floats, exit, slots)));
  }

  /// Pushes the lanes of a mask, in any order.
  HWY_INLINE void push(Floats entries, Refs refs, FloatMask mask) {
    size_ = pack(size_, entries, refs, mask);
  }

  /// Drops the references that begin beyond `s_max`, so that `pop` need not look.
  HWY_INLINE void drop_beyond(float s_max) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < size_; i += bvh_width) {
      const Floats entries = hn::LoadU(floats, entries_ + i);
      const FloatMask is_held =
          hn::Lt(hn::Iota(floats, 0), splat(static_cast<float>(static_cast<int>(size_ - i))));
      kept = pack(kept, entries, hn::LoadU(refs_tag, refs_ + i),
                  hn::And(is_held, hn::Le(entries, splat(s_max))));
    }
    size_ = kept;
  }

 private:
  /// A lane for each slot of an order.
  HWY_INLINE static Refs unpack_slots(std::uint32_t order) {
    const Refs shifts = hn::Iota(refs_tag, 0) * hn::Set(refs_tag, ChildOrders::slot_bits);
    return hn::And(hn::Set(refs_tag, order) >> shifts, hn::Set(refs_tag, bvh_width - 1));
  }

  template <class Tag>
  HWY_INLINE static hn::Vec<Tag> permute(Tag tag, hn::Vec<Tag> lanes, Refs slots) {
    return hn::TableLookupLanes(lanes, hn::IndicesFromVec(tag, slots));
  }

  /// Writes the lanes of a mask from `place` on, and returns where they end. It stores whole
  /// vectors: a masked store, as in CompressStore, would stall the `pop` that follows.
  HWY_INLINE std::size_t pack(std::size_t place, Floats entries, Refs refs, FloatMask mask) {
    float* const entries_at = entries_ + place;
    std::uint32_t* const refs_at = refs_ + place;
#if HWY_TARGET == HWY_AVX2
    // Highway 1.0's `Compress` copies a table like this one to the stack, at every call.
    static constexpr auto table = [] {
      std::array<std::uint32_t, 1U << bvh_width> packed{};
      for (std::uint32_t bits = 0; bits < packed.size(); ++bits) {
        for (std::uint32_t lane = bvh_width; lane-- > 0;) {
          if ((bits >> lane & 1) != 0) packed[bits] = packed[bits] << ChildOrders::slot_bits | lane;
        }
      }
      return packed;
    }();
    const Refs kept = unpack_slots(table[bits_of(floats, mask)]);
    hn::StoreU(permute(floats, entries, kept), floats, entries_at);
    hn::StoreU(permute(refs_tag, refs, kept), refs_tag, refs_at);
#else
    hn::StoreU(hn::Compress(entries, mask), floats, entries_at);
    hn::StoreU(hn::Compress(refs, hn::RebindMask(refs_tag, mask)), refs_tag, refs_at);
#endif
    return place + hn::CountTrue(floats, mask);
  }
#else
  HWY_INLINE void push(const ChildSpans& children, std::uint32_t order) {
    std::array<float, bvh_width> entries;
    std::array<std::uint32_t, bvh_width> refs;
    std::uint64_t met = 0;
    for (std::size_t slot = 0; slot < bvh_width; slot += float_lanes) {
      const auto [entry, exit] = children.spans[slot / float_lanes];
      hn::StoreU(entry, floats, &entries[slot]);
      hn::StoreU(children.refs[slot / float_lanes], refs_tag, &refs[slot]);
      met |= bits_of(floats, hn::Le(entry, exit)) << slot;
    }
    for (std::size_t rank = 0; rank < bvh_width; ++rank) {
      const std::size_t slot = slot_at(order, rank);
      push_if((met >> slot & 1) != 0, refs[slot], entries[slot]);
    }
  }

  HWY_INLINE void push(Floats entries, Refs refs, FloatMask mask) {
    std::array<float, float_lanes> entry_lanes;
    std::array<std::uint32_t, float_lanes> ref_lanes;
    hn::StoreU(entries, floats, entry_lanes.data());
    hn::StoreU(refs, refs_tag, ref_lanes.data());
    const std::uint32_t kept = bits_of(floats, mask);
    for (std::size_t i = 0; i < float_lanes; ++i)
      push_if((kept >> i & 1) != 0, ref_lanes[i], entry_lanes[i]);
  }

  HWY_INLINE void drop_beyond(float s_max) {
    const std::size_t old_size = std::exchange(size_, 0);
    for (std::size_t i = 0; i < old_size; ++i) push_if(entries_[i] <= s_max, refs_[i], entries_[i]);
  }

 private:
  HWY_INLINE void push_if(bool condition, std::uint32_t ref, float entry) {
    refs_[size_] = ref;
    entries_[size_] = entry;
    size_ += condition ? 1 : 0;
  }
#endif

  static constexpr float always = -std::numeric_limits<float>::infinity();

  std::uint32_t* refs_;
  /// The s at which the ray enters each reference's box.
  float* entries_;
  std::size_t size_;
};

}  // namespace hitscan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
