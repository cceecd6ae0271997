#include "core/bvh/nodes/node.h"

#include <algorithm>
#include <bit>

namespace hitscan {

Box ChildBoxes::bounds() const {
  Box box;
  for (std::size_t slot = 0; slot < bvh_width; ++slot) box = join(box, (*this)[slot]);
  return box;
}

ChildOrders::ChildOrders(const ChildBoxes& boxes) {
  // An empty slot reaches from infinity to minus infinity.
  constexpr float far = 0x1p60F;
  std::array<std::array<float, bvh_width>, 3> centers;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    for (std::size_t slot = 0; slot < bvh_width; ++slot) {
      centers[axis][slot] =
          std::min(boxes.mins(axis)[slot], far) + std::max(boxes.maxes(axis)[slot], -far);
    }
  }

  std::array<std::uint32_t, 8> orders{};
  for (std::size_t octant = 0; octant < 4; ++octant) {
    const float x = (octant & 1) != 0 ? -1 : 1;
    const float y = (octant & 2) != 0 ? -1 : 1;
    // Integers in the order of the depths, made distinct by the slot in their lowest bits.
    std::array<std::int32_t, bvh_width> keys;
    for (std::size_t slot = 0; slot < bvh_width; ++slot) {
      const float depth = x * centers[0][slot] + y * centers[1][slot] + centers[2][slot];
      const auto bits = std::bit_cast<std::int32_t>(depth);
      keys[slot] = ((bits ^ (bits >> 31 & 0x7fffffff)) & ~7) | static_cast<std::int32_t>(slot);
    }
    for (std::uint32_t slot = 0; slot < bvh_width; ++slot) {
      int rank = 0;
      for (const std::int32_t key : keys) rank += key > keys[slot] ? 1 : 0;
      orders[octant] |= slot << (slot_bits * rank);
      orders[7 - octant] |= slot << (slot_bits * (7 - rank));
    }
  }
  for (std::size_t octant = 0; octant < orders.size(); ++octant) {
    std::memcpy(&bytes_[slot_bits * octant], &orders[octant], slot_bits);
  }
}

}  // namespace hitscan
