#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/queries/body.h"

/// Where the surfaces of two bodies meet or come nearest, of what the clip planes keep. Both bodies
/// are in one query frame, as the points are.
namespace hitscan {

/// The numbers of a primitive of each body.
using PrimitivePair = std::array<std::uint32_t, 2>;

struct SurfaceContact {
  /// Empty if they do not meet. That is exact for two polyhedral bodies, and within rounding for
  /// others.
  std::optional<Vec3> point;
  /// Two triangles pass through each other.
  bool crosses = false;
  /// Those that meet, sorted. With `crosses`, all of them only if that was asked for.
  std::vector<PrimitivePair> pairs;
};

/// With the first, the point has no meaning.
enum class ContactSearch : std::uint8_t { no_point, lowest_point, all_pairs };

[[nodiscard]] SurfaceContact surface_contact(const Body& a, const Body& b, ContactSearch search);

struct SurfaceGap {
  double distance;
  Vec3 on_a;
  Vec3 on_b;
};

/// For surfaces that do not meet. Empty if they are more than `reach` apart.
[[nodiscard]] std::optional<SurfaceGap> surface_gap(const Body& a, const Body& b, double reach);

}  // namespace hitscan
