#pragma once

#include "core/queries/body.h"
#include "core/queries/section/section.h"

namespace hitscan {

/// The chains in which a plane cuts a body that is not round, whose query frame is the world. Each
/// loop of an oriented mesh has the inside to one hand. Lines count only where they lie in the
/// plane.
[[nodiscard]] std::vector<SectionOutline> mesh_section(const Body& body, const Plane& plane);

}  // namespace hitscan
