#pragma once

#include <vector>

#include "core/bvh/filter.h"
#include "core/camera/camera.h"
#include "core/cancellation.h"
#include "core/scene/scene.h"

namespace hitscan {

/// A part of the viewport, between the near and far planes.
struct Area {
  /// Two opposite corners of a rectangle, or the corners of a lasso.
  std::vector<Vec2> outline;
  /// All that the filter leaves of an object must be inside, and not only some.
  bool fully_inside = false;
  /// It must also show at the centre of a pixel inside. A line is sampled once for each pixel of
  /// its length, and a point at its own place. The outline is no larger than an image may be.
  bool visible_only = false;

  /// The pixels that `visible_only` renders: those that the outline's bounds reach into. On a side,
  /// that is at most two more than the outline spans.
  [[nodiscard]] Viewport pixels_in(const Viewport& viewport) const;

  /// How many rows of them are held at once.
  static constexpr std::size_t rows_at_a_time = 32;
};

/// The objects in an area, judged on their true shapes, and sorted by id. The filter's detail is
/// the surface.
[[nodiscard]] std::vector<const Instance*> objects_in(
    const Scene& scene, const Camera& camera, const Area& area, const Filter& filter = {},
    const CancellationCheck& check_cancelled = never_cancelled);

}  // namespace hitscan
