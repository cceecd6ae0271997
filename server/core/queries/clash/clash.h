#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>

#include "core/scene/scene.h"

namespace hitscan {

/// Numbered as in the API.
enum class ClashKind : std::uint8_t { clash = 1, touch, inside, contains, near };

struct Clash {
  const Instance* a;
  const Instance* b;
  ClashKind kind;
  /// Between the surfaces, with a point of each.
  double distance = 0;
  Vec3 point_a{0};
  Vec3 point_b{0};
  /// See `Depth`.
  double depth = 0;
  double max_depth = 0;
};

/// How much of a `Clash` is worked out, beyond its kind. Each includes those before it.
enum class ClashDetail : std::uint8_t { kinds, points, depths };

struct ClashQuery {
  /// Empty: every object.
  std::optional<ObjectSet> a{};
  /// Empty: the same as `a`.
  std::optional<ObjectSet> b{};
  double clearance = 0;
  double tolerance = 0;
  ClashDetail detail = ClashDetail::depths;
};

/// Passes on the pairs of objects that clash, touch, nest or are near, sorted by
/// their ids. A pair that the sets give both ways round comes once, the lower id first.
///
/// With no tolerance and no clip planes, the kind is exact for boxes and meshes of faces, but for
/// the limit of `near`. Uses every thread of the current oneTBB arena.
void find_clashes(const Scene& scene, const ClashQuery& query, const Filter& filter,
                  absl::FunctionRef<void(const Clash&)> on_clash,
                  const CancellationCheck& check_cancelled = never_cancelled);

}  // namespace hitscan
