#pragma once

#include "core/queries/render/render.h"

namespace hitscan {

/// Draws a picture's points and lines over the surfaces in some of its rows.
void draw_points_and_lines(const Picture& picture, std::size_t first_row, const HitColumns& columns,
                           const CancellationCheck& check_cancelled);

}  // namespace hitscan
