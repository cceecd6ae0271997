#include "core/queries/body.h"

#include <array>

#include "core/bvh/hit_candidate.h"
#include "core/queries/winding.h"

namespace hitscan {
namespace {

constexpr std::uint32_t box_triangle_count = 12;

/// Bit i of a corner is set where it is at the box's maximum along axis i.
TriangleCorners box_corners(std::size_t number) {
  const auto feature = static_cast<Feature>(number / 2);
  const int axis = axis_of(feature);
  const std::uint32_t base = is_max(feature) ? 1U << axis : 0;
  const std::uint32_t u = 1U << (axis + (is_max(feature) ? 1 : 2)) % 3;
  const std::uint32_t v = 1U << (axis + (is_max(feature) ? 2 : 1)) % 3;
  if (number % 2 == 0) return {base, base | u, base | u | v};
  return {base, base | u | v, base | v};
}

/// Bit i is set if the box has a length along axis i.
std::uint32_t long_axes_of(const Box& box) {
  return (box.min.x < box.max.x ? 1 : 0) | (box.min.y < box.max.y ? 2 : 0) |
         (box.min.z < box.max.z ? 4 : 0);
}

}  // namespace

Body::Body(const InstanceFrame& frame, const CancellationCheck& check_cancelled)
    : frame_(frame),
      check_cancelled_(check_cancelled),
      stretch_(largest(row_sums(frame.linear()))),
      shift_(frame.magnitude(0)) {
  if (is_mesh()) return;
  const Affine map{frame.linear(), frame.vertex(Vec3(0)).at};
  with_solid(instance(), frame.query_frame().filter.detail,
             Overloaded{[&](const Box& box) { box_ = box; },
                        [&](const auto& solid) { round_ = ConvexSet::of(solid, map); }});
}

Closure Body::closure() const {
  if (instance().topology() != Topology::faces) return Closure::open;
  if (is_mesh()) return frame_.mesh()->shells(check_cancelled_).closure;
  return round_ || long_axes_of(box_) == 7 ? Closure::oriented : Closure::open;
}

bool Body::may_enclose(const Vec3& at, double error) const {
  const Box box = instance().bounding_volume().box;
  const double stretch = largest(row_sums(frame_.inverse()));
  return grown(box, stretch * (error + 0x1p-48 * max_norm(at) + rounding(max_norm(box))))
      .holds(frame_.inverse() * at + frame_.local_origin());
}

bool Body::encloses(const Vec3& world) const {
  if (is_mesh())
    return hitscan::encloses(*this, PlainProbe{world, world - frame_.query_frame().origin});
  const Ray ray = Ray::along(world, {1, 0, 0});
  const Crossings found = cross_solid(instance(), LocalRay(ray, instance().transform()),
                                      {.detail = frame_.query_frame().filter.detail});
  return found.end() - found.begin() == 2 && found.begin()[0].t < 0 && found.begin()[1].t > 0;
}

std::size_t Body::primitive_count() const {
  return is_mesh() ? frame_.mesh()->arrays().primitive_count() : box_triangle_count;
}

Primitive Body::primitive_at(std::size_t number) const {
  if (is_mesh()) return frame_.mesh()->primitive_at(number);
  const auto corner = [&](std::uint32_t bits) {
    return Vec3((bits & 1) != 0 ? box_.max.x : box_.min.x,
                (bits & 2) != 0 ? box_.max.y : box_.min.y,
                (bits & 4) != 0 ? box_.max.z : box_.min.z);
  };
  const auto [a, b, c] = box_corners(number);
  const auto own = static_cast<std::uint32_t>(number);
  return {{corner(a), corner(b), corner(c)}, own / 2, own};
}

TriangleCorners Body::welded_corners_of(const Primitive& primitive) const {
  if (!is_mesh()) {
    const auto [a, b, c] = box_corners(primitive.number);
    const std::uint32_t mask = long_axes_of(box_);
    return {a & mask, b & mask, c & mask};
  }
  const Mesh& mesh = *frame_.mesh();
  const Shells& shells = mesh.shells(check_cancelled_);
  auto [a, b, c] = mesh.vertices_of(primitive.number);
  if (mesh.swaps_corners()) std::swap(b, c);
  return {shells.weld(a), shells.weld(b), shells.weld(c)};
}

std::span<const std::uint32_t> Body::shells() const {
  static constexpr std::array<std::uint32_t, 1> first{0};
  if (!is_mesh()) return first;
  return frame_.mesh()->shells(check_cancelled_).first_primitives;
}

PlacedTriangle Body::place(const Primitive& primitive) const {
  const auto point = [&](const Vec3& local) {
    return PlacedPoint{&instance().transform(), local, frame_.vertex(local).at,
                       rounding(max_norm(local)) / 4};
  };
  return {point(primitive.triangle.a), point(primitive.triangle.b), point(primitive.triangle.c)};
}

ConvexSet Body::clipped(const Primitive& primitive) const {
  const auto& [a, b, c] = primitive.triangle;
  const std::array vertices{frame_.vertex(a), frame_.vertex(b), frame_.vertex(c)};
  ConvexPolygon polygon;
  for (const Vertex& vertex :
       std::span(vertices).first(static_cast<std::size_t>(instance().topology()))) {
    polygon.add(vertex);
  }
  polygon.clip(frame_.query_frame().clip_planes);
  return ConvexSet::of(polygon);
}

void Body::for_each_along(const SweptBox& swept, const double& t_max, Visit visit) const {
  if (is_mesh()) return hitscan::for_each_along(frame_, swept, t_max, visit);
  // A flat box's two faces are one.
  const std::uint32_t axes = long_axes_of(box_);
  for (std::uint32_t number = 0; number < box_triangle_count && t_max >= 0; ++number) {
    const auto feature = static_cast<Feature>(number / 2);
    if (axes == 7 || (is_max(feature) && (axes >> axis_of(feature) & 1) == 0)) {
      visit(primitive_at(number));
    }
  }
}

void Body::for_each_along(const SweptBox& swept, const double& t_max,
                          absl::FunctionRef<bool(const OrientedBox&)> test, Visit visit) const {
  if (!is_mesh()) return for_each_along(swept, t_max, visit);
  hitscan::for_each_along(frame_, swept, t_max, test, visit);
}

}  // namespace hitscan
