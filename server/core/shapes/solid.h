#pragma once

// A solid is a convex shape with its own file, which gives all that any query needs of it, in the
// shape's local space.
//
// Every solid:
//
//     bounding_volume_of   empty for a shape without area, which no query finds
//     crossings            where a ray's line meets it, exactly; none on a face that it runs along
//     t_of_crossing        the t at which a ray meets a feature, in the numbers of `decide`
//     outward              the normal there, in the same numbers
//     features_of          its smooth parts
//     patches_of           patches that cover a feature
//     edges_of             patches that cover the edges between features, each once
//     polygon_of           a patch as a flat polygon; empty if it has no area
//     normal_at            outward, and of any length
//
// A round one has curved features, and also:
//
//     quadratic            the equation of a ray and the surface that a curved feature lies on
//     round_surface_of     that surface's centre, axis and radius
//     chord_error_of       how far a patch can be from its polygon
//     subdivide            adds the smaller patches that make up one
//     closest_point_on     the point of a feature nearest to a point
//
// A flat feature is its own polygon, and `ConvexPolygon::nearest` finds its closest point.

#include <variant>

#include "core/shapes/box.h"
#include "core/shapes/capsule.h"
#include "core/shapes/cylinder.h"
#include "core/shapes/sphere.h"

namespace hitscan {

/// The one list of solids.
template <class... Others>
using SolidOr = std::variant<Sphere, Box, Cylinder, Capsule, Others...>;

using Solid = SolidOr<>;

template <class Shape>
concept RoundShape = requires(const Shape& shape) { round_surface_of(shape, Feature()); };

}  // namespace hitscan
