#pragma once

#include "core/queries/clash/surface_contact.h"

/// The surface of a round body against another, or against a polygon. The distance is 0 where they
/// meet, to within rounding.
namespace hitscan {

/// Empty if the clip planes leave no such points.
[[nodiscard]] std::optional<SurfaceGap> gap_between_round(const Body& a, const Body& b);

[[nodiscard]] SurfaceGap gap_to_polygon(const Body& round, const ConvexSet& polygon,
                                        double rounding);

}  // namespace hitscan
