#include "core/queries/edge_probe.h"

namespace hitscan {

EdgeProbe::EdgeProbe(const PlacedTriangle& beside, Sign toward, const std::optional<Cut>& from)
    : triangle(beside), side(toward), cut(from), at(beside[0].at), error(beside[0].error) {
  if (!cut) return;
  constexpr double tolerance = 0x1p-30;
  const Vec3 edge = beside[1].at - at;
  const double share = decide_in_steps([&]<class Number>(Judge<Number>& judge) {
    const Vector<Number> p = beside[0].in_world<Number>();
    const Vector<Number> along = beside[1].in_world<Number>() - p;
    const auto [scaled, weight] = position<Number>();
    return judge.to_double(quotient(dot(scaled - p * weight, along), dot(along, along) * weight),
                           tolerance);
  });
  at += edge * share;
  error += 2 * beside[1].error + 2 * tolerance * max_norm(edge);
}

bool EdgeProbe::is_inside(const Body& body) const { return encloses(body, *this); }

}  // namespace hitscan
