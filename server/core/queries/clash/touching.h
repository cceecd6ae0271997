#pragma once

#include <span>

#include "core/queries/clash/surface_contact.h"
#include "core/queries/edge_probe.h"

/// Whether two polyhedral bodies whose surfaces meet do more than touch. `pairs` are all their
/// triangles that meet.
namespace hitscan {

/// A quick proof that they do not: the plane of one of those triangles has each on its own side.
[[nodiscard]] bool are_parted_by_a_face(const Body& a, const Body& b,
                                        std::span<const PrimitivePair> pairs);

/// Whether, beside a probe's triangle of `own`, `own` is inside `other`. The probe's side is
/// ignored.
[[nodiscard]] bool enters(const Body& own, EdgeProbe probe, const Body& other);

/// The exact answer, where no two triangles cross.
///
/// Any space that they share is a polyhedron. As no triangles cross, each of its edges is a part of
/// an edge of one of them, from a vertex or from where the other's surface meets that edge. So it
/// is enough to probe beside those points. Two open surfaces can pass through each other only along
/// an edge, whose faces then alternate around it.
[[nodiscard]] bool penetrate_where_touching(const Body& a, const Body& b,
                                            std::span<const PrimitivePair> pairs);

/// For an open surface, which has no depth: whether near some contact, each reaches more than
/// `tolerance` to both sides of the other's face.
[[nodiscard]] bool pass_through(const Body& a, const Body& b, std::span<const PrimitivePair> pairs,
                                double tolerance);

}  // namespace hitscan
