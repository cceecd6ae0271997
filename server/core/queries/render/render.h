#pragma once

#include <cstddef>
#include <optional>

#include "core/camera/camera.h"
#include "core/queries/hit_columns.h"
#include "core/scene/scene.h"

namespace hitscan {

/// A pick at the centre of every pixel of a viewport, whose width and height are whole numbers.
struct Picture {
  const Scene& scene;
  const Camera& camera;
  /// Its detail is the surface.
  const Filter& filter;
  /// If present, distances are view depths (see `DepthAxis`), and only hits in this range of it
  /// count.
  std::optional<DepthRange> view_depth{};
  /// The pixels to render, in the units of the camera's viewport, if not its own.
  std::optional<Viewport> crop{};
  /// In pixels. 0: points, or lines, are not drawn.
  double point_size = 0;
  double line_width = 0;

  [[nodiscard]] const Viewport& pixels() const { return crop ? *crop : camera.viewport(); }

  /// Fills the columns with whole rows, counted from the top. Each pixel gets what `cast` gives for
  /// its ray, bit for bit, unless a point or a line covers it. Uses every thread of the current
  /// oneTBB arena.
  void render(std::size_t first_row, const HitColumns& columns,
              const CancellationCheck& check_cancelled = never_cancelled) const;
};

}  // namespace hitscan
