#include "core/queries/raycast/caps.h"

#include <algorithm>
#include <tuple>

#include "core/queries/winding.h"

namespace hitscan {
namespace {

template <class Number>
Fraction<Number> t_of_plane(const Plane& plane, const Ray& ray) {
  const Vector<Number> normal = Vector<Number>::of(plane.normal);
  return {-(dot(normal, Vector<Number>::of(ray.origin)) + plane.offset),
          dot(normal, exact_direction<Number>(ray))};
}

/// Where a ray meets a plane, and from there off the plane to one side. See winding.h.
struct CapProbe {
  static constexpr int step_count = 1;

  template <class Number>
  [[nodiscard]] Homogeneous<Number> position() const {
    const Fraction<Number> t = t_of_plane<Number>(plane, ray);
    return {point_at(Vector<Number>::of(ray.origin), exact_direction<Number>(ray), t),
            t.denominator};
  }
  template <class Number>
  [[nodiscard]] Vector<Number> step(int /*i*/) const {
    return Vector<Number>::of(plane.normal * side);
  }

  const Ray& ray;
  const Plane& plane;
  double side;
  Vec3 at;
  double error;
};

/// Where the ray meets a clip plane, if that is within its length and the other planes keep it.
std::optional<Crossing> crossing_of(const Plane& plane, const Ray& ray, const Filter& filter) {
  return decide_in_steps([&]<class Number>(Judge<Number>& judge) -> std::optional<Crossing> {
    const Fraction<Number> t = t_of_plane<Number>(plane, ray);
    const Sign heading = judge.sign(t.denominator);
    if (heading == Sign::zero || judge.sign(t.numerator) == -heading) return std::nullopt;
    if (ray.end != infinity && judge.compare(t.numerator, t.denominator * ray.end) == heading) {
      return std::nullopt;
    }
    for (const Plane& other : filter.clip_planes) {
      if (&other == &plane) continue;
      const auto [below, slope] = t_of_plane<Number>(other, ray);
      if (judge.compare(slope * t.numerator, below * t.denominator) == -heading)
        return std::nullopt;
    }
    return Crossing{to_t(judge, t), Feature::whole, heading == Sign::positive};
  });
}

/// Whether the ray is inside a body on both sides of where it meets a plane.
bool is_cut(const Body& body, CapProbe probe, const Filter& filter) {
  if (body.is_mesh()) {
    if (!encloses(body, probe)) return false;
    probe.side = -probe.side;
    return encloses(body, probe);
  }
  const LocalRay ray(probe.ray, body.instance().transform());
  const Crossings found = cross_solid(body.instance(), ray, {.detail = filter.detail});
  const auto has_one_beyond = [&](const Plane& plane) {
    return std::ranges::any_of(found, [&](const Crossing& crossing) {
      const HitCandidate hit = HitCandidate::on_solid(body.instance(), crossing);
      return !hit.point(ray, filter.detail).is_kept_by(plane);
    });
  };
  return has_one_beyond(probe.plane) && has_one_beyond({-probe.plane.normal, -probe.plane.offset});
}

}  // namespace

Hit CapHit::describe(const Ray& ray) const {
  const CapProbe probe{ray, *plane, 1, {}, 0};
  const Vec3 position = decide_finely([&]<class Number>(Judge<Number>& judge) {
    const Homogeneous<Number> point = probe.position<Number>();
    const auto rounded = [&](const Number& x) {
      return judge.to_double(quotient(x, point.weight));
    };
    return Vec3(rounded(point.scaled.x), rounded(point.scaled.y), rounded(point.scaled.z));
  });
  const bool is_front = decide([&]<class Number>(Judge<Number>& judge) {
    return judge.sign(t_of_plane<Number>(*plane, ray).denominator) == Sign::positive;
  });
  const Transform& transform = instance->transform();
  return {.object = instance,
          .distance = distance,
          .position = position + 0.0,
          .local_position = transform.inverse() * (position - transform.translation()) + 0.0,
          .normal = normal(),
          .front_face = is_front,
          .on_mesh = std::nullopt,
          .on_cap = true};
}

std::vector<CapHit> cap_hits(const Tlas& tlas, const Filter& filter, const Ray& ray, double reach,
                             const CancellationCheck& check_cancelled) {
  std::vector<CapHit> hits;
  for (const Plane& plane : std::span(filter.clip_planes).first(filter.capped_planes)) {
    const std::optional<Crossing> crossing = crossing_of(plane, ray, filter);
    if (!crossing) continue;
    const double distance = crossing->t * ray.speed + 0.0;
    if (distance < std::max(ray.min_distance, filter.min_distance) ||
        distance >
            std::min({ray.max_distance, filter.max_distance, reach, 8 * limits::coordinate})) {
      continue;
    }
    const Vec3 at = ray.direction * crossing->t;
    const CapProbe probe{ray, plane, 1, at, 4 * t_tolerance * max_norm(at)};
    const QueryFrame frame(ray.origin, std::nullopt, filter);
    for_each_along(tlas, frame, {{at, Matrix3(0), probe.error}}, 1,
                   [&](const InstanceFrame& candidate) {
                     const Instance& instance = candidate.instance();
                     if (instance.topology() != Topology::faces) return;
                     if (!crossing->front && filter.sides_of(instance) == Sides::front) return;
                     if (is_cut(Body(candidate, check_cancelled), probe, filter))
                       hits.push_back({&instance, distance, &plane});
                   });
  }
  std::ranges::sort(hits, [](const CapHit& a, const CapHit& b) {
    return std::tie(a.distance, a.instance->id(), a.plane) <
           std::tie(b.distance, b.instance->id(), b.plane);
  });
  return hits;
}

std::optional<CapHit> cap_before(const Tlas& tlas, const Filter& filter, const Ray& ray,
                                 const Instance* instance, double distance,
                                 const CancellationCheck& check_cancelled) {
  if (filter.capped_planes == 0) return std::nullopt;
  for (const CapHit& cap : cap_hits(tlas, filter, ray, distance, check_cancelled)) {
    const bool is_same_point = cap.instance == instance && surely_beyond(cap.distance) >= distance;
    if (!is_same_point && (cap.distance < distance || cap.instance->id() < instance->id()))
      return cap;
  }
  return std::nullopt;
}

std::optional<CapHit> put_cap_first(const Tlas& tlas, const Filter& filter, const Ray& ray,
                                    const HitColumns& columns, std::size_t i,
                                    const CancellationCheck& check_cancelled) {
  const auto cap =
      cap_before(tlas, filter, ray, columns.objects[i], columns.distances[i], check_cancelled);
  if (!cap) return cap;
  columns.set(i, cap->distance, cap->instance, -1);
  if (!columns.normals.empty()) columns.set_normal(i, cap->normal());
  return cap;
}

}  // namespace hitscan
