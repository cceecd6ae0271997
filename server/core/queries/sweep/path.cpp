// Gaps are judged in multiples of a pair's `rounding`, above the skin. A volume is stopped at 2,
// rests on what is within 3, and is stopped only by a path that would take it below 1/4. So a stop
// is always a contact, and rounding cannot make a slide along that contact a hit.

#include "core/queries/sweep/path.h"

#include <algorithm>
#include <tuple>

#include "core/queries/surface_sample.h"

namespace hitscan {
namespace {

/// A volume rests on few planes, however many faces lie in them.
constexpr std::size_t most_sliding_planes = 16;

/// Tests whether a moving volume stays clear of something, by one separating plane.
struct PlaneTest {
  const ConvexSet& shape;
  Vec3 offset;
  Vec3 motion;
  double level;
  const double& t_max;

  /// From a point to the volume's axis, where the volume comes nearest it. Not of unit length.
  [[nodiscard]] Vec3 normal_from(const Vec3& point) const {
    const auto nearest = [](const Vec3& to, const Vec3& along, double low, double high) {
      const double share = glm::dot(to, along) / glm::dot(along, along);
      return along * (share > low ? std::min(share, high) : low);
    };
    const Vec3 to = point - offset;
    if (shape.points.size() == 1) return nearest(to, motion, 0, t_max) - to;
    Vec3 on_axis(0);
    for (int round = 0; round < 2; ++round) {
      on_axis = nearest(to - nearest(to - on_axis, motion, 0, t_max), shape.points[1], -1, 1);
    }
    return on_axis + nearest(to - on_axis, motion, 0, t_max) - to;
  }

  /// `top` is the greatest height of the other along the normal.
  [[nodiscard]] bool clears(const Vec3& normal, double top, double rounding) const {
    const double gap = glm::dot(shape.core_support(-normal) + offset, normal) +
                       std::min(0.0, glm::dot(normal, motion) * t_max) - top;
    const double reach = (shape.radius + level + rounding) * (1 + 0x1p-20);
    return gap > 0 && gap * gap > reach * reach * glm::dot(normal, normal);
  }

  [[nodiscard]] bool clears(const OrientedBox& box) const {
    const Vec3 normal = normal_from(box.center);
    return clears(normal, box.heights_over({normal, 0}).high, box.slack);
  }

  [[nodiscard]] bool clears(const InstanceFrame& frame, const Triangle& local,
                            double rounding) const {
    const Matrix3 corners{frame.vertex(local.a).at, frame.vertex(local.b).at,
                          frame.vertex(local.c).at};
    const Vec3 normal = normal_from(corners * Vec3(1.0 / 3));
    return clears(normal, largest(normal * corners), rounding);
  }
};

}  // namespace

PathSweep::PathSweep(const Tlas& tlas, const QueryFrame& frame, const Volume& volume,
                     const Vec3& motion, double skin, const CancellationCheck& check_cancelled)
    : tlas_(tlas),
      frame_(frame),
      shape_(volume.shape),
      motion_(motion),
      skin_(skin),
      rounding_(0x1p-48 * (max_norm(frame.origin) + volume.size + skin) + 0x1p-500),
      inradius_(volume.inradius),
      check_cancelled_(check_cancelled) {}

PathSweep::Stop PathSweep::run(double t_min, double t_max) {
  t_min_ = t_min;
  best_ = {.t = t_max};
  if (motion_ == Vec3(0)) return best_;
  for (const Contact& contact : contacts_at(Vec3(0))) {
    if (!deepest_at_start_) deepest_at_start_ = contact;
    const double rounding = contact.rounding + 0x1p-50 * max_norm(motion_);
    const auto is_alike = [&](const Contact& plane) { return plane.normal == contact.normal; };
    if (glm::dot(contact.normal, motion_) < -rounding ||
        std::ranges::any_of(sliding_planes_, is_alike))
      continue;
    sliding_planes_.push_back({contact.gap, contact.normal, rounding});
    if (sliding_planes_.size() == most_sliding_planes) break;
  }
  for_each_obstacle(
      Vec3(0), motion_, best_.t, [&](const Obstacle& obstacle) { meet(obstacle); },
      [&](const Body& body, double rounding) {
        if (!meet_from_inside(body, rounding)) meet_hollow(body, rounding);
      });
  if (deepest_at_start_ && best_.t > 0) best_.lift = lift_at_end();
  return best_;
}

void PathSweep::for_each_obstacle(const Vec3& offset, const Vec3& motion, const double& t_max,
                                  Visit visit,
                                  absl::FunctionRef<void(const Body&, double)> visit_hollow) const {
  const double level = skin_ + 4 * (rounding_ + smooth_resolution(shape_, {{Vec3(0)}}));
  SweptBox swept{shape_.oriented_bounds(level), motion};
  swept.box.center += offset;
  const PlaneTest plane{shape_, offset, motion, level, t_max};
  for_each_along(tlas_, frame_, swept, t_max, [&](const InstanceFrame& instance) {
    const Body body(instance, check_cancelled_);
    if (++steps_ % 64 == 0) check_cancelled_();
    if (const std::optional<ConvexSet>& round = body.round()) {
      const double rounding = rounding_ + body.rounding() + smooth_resolution(shape_, *round);
      const bool starts_inside = body.encloses(frame_.origin);
      if (starts_inside && instance.culls()) return;
      if (starts_inside || !is_unclipped(body)) {
        // About the chord error of the finest patches.
        return visit_hollow(body, rounding + 0x1p-36 * round->inradius());
      }
      return visit({body, *round, nullptr, rounding});
    }
    const auto may_meet = [&](const OrientedBox& box) {
      return !plane.clears(box) && !frame_.clips_all_of(box);
    };
    body.for_each_along(swept, t_max, may_meet, [&](const Primitive& primitive) {
      body.count_step();
      const double rounding = rounding_ + body.rounding(primitive);
      if (plane.clears(instance, primitive.triangle, 4 * rounding) || !body.counts(primitive))
        return;
      const ConvexSet polygon = body.clipped(primitive);
      if (polygon.points.empty()) return;
      visit({body, polygon, &primitive, rounding + smooth_resolution(shape_, polygon)});
    });
  });
}

std::vector<PathSweep::Contact> PathSweep::contacts_at(const Vec3& offset) const {
  std::vector<Contact> contacts;
  const auto add = [&](const Obstacle& obstacle) {
    const Separation apart = separation(shape_, obstacle.shape, offset);
    if (apart.gap <= skin_ + 3 * obstacle.rounding && !is_culled(obstacle, apart.normal)) {
      contacts.push_back({apart.gap, apart.normal, obstacle.rounding});
    }
  };
  for_each_obstacle(offset, Vec3(0), 1, add, [](const Body&, double) {});
  std::ranges::sort(contacts, {}, [](const Contact& c) {
    return std::tuple(c.gap, c.normal.x, c.normal.y, c.normal.z, c.rounding);
  });
  return contacts;
}

// The gap is convex in t, so Newton's method never passes the first such time. Each step moves the
// volume up to a separating plane (Mirtich's conservative advancement).
std::optional<PathSweep::Approach> PathSweep::approach(const ConvexSet& shape, double level,
                                                       double rounding, double t,
                                                       double t_max) const {
  constexpr int most_steps = 64;
  for (int step = 1;; ++step) {
    const Separation apart = separation(shape_, shape, motion_ * t);
    if (apart.gap <= level + rounding / 8 || step == most_steps) return Approach{t, apart};
    const double speed = -glm::dot(apart.normal, motion_);
    if (!(speed > 0)) return std::nullopt;
    t += (apart.gap - level) / speed;
    if (t > t_max) return std::nullopt;
  }
}

double PathSweep::lowest_at(double level, double rounding) const {
  return std::max(level - rounding, std::min(level, rounding / 4 - inradius_));
}

bool PathSweep::slides_past(const ConvexSet& shape, const Contact& plane) const {
  const double gap = -shape_.reach_along(-plane.normal) - shape.reach_along(plane.normal);
  const double sinking = std::max(0.0, -glm::dot(plane.normal, motion_));
  return gap - sinking >= lowest_at(plane.gap, 2 * plane.rounding) - plane.rounding / 16;
}

bool PathSweep::is_culled(const Obstacle& obstacle, const Vec3& normal) const {
  const InstanceFrame& frame = obstacle.body.frame();
  const Primitive* const primitive = obstacle.primitive;
  if (primitive == nullptr ||
      !frame.culls(obstacle.body.is_mesh() ? primitive->number : no_primitive)) {
    return false;
  }
  if (!obstacle.body.is_mesh() && !obstacle.body.is_closed()) return false;
  const Vec3 outward = direction_of(direction_of(normal_of(primitive->triangle)) * frame.inverse());
  return glm::dot(outward, normal) < -0x1p-30 ||
         glm::dot(outward, motion_) > 0x1p-30 * max_norm(motion_);
}

void PathSweep::meet(const Obstacle& obstacle) {
  const auto& [body, shape, primitive, rounding] = obstacle;
  const auto excuses = [&](const Contact& plane) { return slides_past(obstacle.shape, plane); };
  if (std::ranges::any_of(sliding_planes_, excuses)) return;
  const auto near = approach(shape, skin_ + 2 * rounding, rounding, 0, best_.t);
  if (!near || (near->t == 0 && excuses({near->apart.gap, near->apart.normal, rounding}))) return;
  if (!approach(shape, lowest_at(skin_ + rounding / 4, rounding), rounding, near->t, 1)) return;
  if (is_culled(obstacle, near->apart.normal)) return;
  const bool has_face = primitive != nullptr && body.is_mesh();
  offer({near->t, &body.instance(), primitive != nullptr ? primitive->number : 0,
         has_face ? static_cast<std::int32_t>(primitive->face) : -1,
         near->apart.gap < 0 && shape.radius == 0 ? near->apart.shared : near->apart.on_b,
         near->apart.normal});
}

// The depth of a point in a convex body is concave in t, and so is the least of several.
bool PathSweep::meet_from_inside(const Body& body, double rounding) {
  if (shape_.summand == ConvexSet::Summand::ellipsoid || !is_unclipped(body)) return false;
  std::vector<Vec3> vertices(shape_.points.begin(), shape_.points.end());
  for (int axis = 0; axis < 3 && shape_.summand == ConvexSet::Summand::box; ++axis) {
    for (std::size_t i = vertices.size(); i-- > 0;) {
      vertices.push_back(vertices[i] - shape_.axes[axis]);
      vertices[i] += shape_.axes[axis];
    }
  }
  const auto nearest_at = [&](double t) {
    std::optional<SurfaceSample> nearest;
    for (const Vec3& vertex : vertices) {
      body.count_step();
      const SurfaceSample sample(body, vertex + motion_ * t, rounding);
      if (!nearest || sample.depth < nearest->depth) nearest = sample;
    }
    nearest->depth -= shape_.radius;
    return *nearest;
  };
  const double first_gap = nearest_at(0).depth;
  if (first_gap < -inradius_ - rounding) return false;
  SurfaceSample blocking = nearest_at(1);
  if (blocking.depth >= lowest_at(std::min(first_gap, skin_ + rounding / 2), rounding / 4))
    return true;

  double clear = 0;
  for (double blocked = 1;
       (blocked - clear) * max_norm(motion_) > rounding / 16 && blocked - clear > 0x1p-52;) {
    const double t = (clear + blocked) / 2;
    const SurfaceSample sample = nearest_at(t);
    if (sample.depth >= skin_ + 2 * rounding || glm::dot(sample.inward, motion_) > -rounding / 8) {
      clear = t;
    } else {
      blocked = t;
      blocking = sample;
    }
  }
  offer({clear, &body.instance(), 0, -1, blocking.foot, blocking.inward});
  return true;
}

// It finds the first point that the volume would pass, and then backs off from that point.
void PathSweep::meet_hollow(const Body& body, double rounding) {
  const auto gap_at_start = [&](const ConvexSet& patch) {
    const Separation apart = separation(shape_, patch);
    return Measured{apart.gap, apart.shared};
  };
  const auto nearest = minimize_on(body, skin_ + rounding, gap_at_start);
  const double level = lowest_at(
      nearest ? std::min(skin_, gap_at_start({{nearest->vertex.at}}).value) : skin_ + rounding / 4,
      rounding);
  // A corner of the volume may pass just beside a point that stands for a patch.
  const auto approach_patch = [&](ConvexSet patch, double to_level, double t_max) {
    const auto found = approach(patch, to_level, rounding, 0, t_max);
    if (found || patch.points.size() > 1 || shape_.summand != ConvexSet::Summand::box) return found;
    patch.radius = 0x1p-11 * body.round()->inradius();
    const auto beside = approach(patch, to_level, rounding, 0, t_max);
    return beside && beside->t > 0 ? beside : std::nullopt;
  };
  const auto first = minimize_on(body, 1, [&](const ConvexSet& patch) {
    const auto deep = approach_patch(patch, level, 1);
    return deep ? Measured{deep->t, deep->apart.on_b} : Measured{infinity, patch.points[0]};
  });
  if (!first) return;
  const auto near = approach_patch({{first->vertex.at}}, skin_ + 2 * rounding, best_.t);
  if (!near) return;
  const Vec3 outward = first->normal(frame_);
  const bool is_front = glm::dot(outward, motion_) < 0;
  if (!is_front && body.frame().culls()) return;
  // A volume with a radius has a normal of its own, which also holds at the rim of a cut.
  const Vec3 normal = shape_.radius + skin_ > 0 ? near->apart.normal
                      : is_front                ? outward
                                                : -outward;
  offer({near->t, &body.instance(), 0, -1, first->vertex.at, normal});
}

void PathSweep::offer(const Stop& stop) {
  if (stop.t < t_min_ || stop.t > best_.t) return;
  const bool loses_a_tie =
      stop.t == best_.t && best_.instance != nullptr &&
      std::tie(stop.instance->id(), stop.number) > std::tie(best_.instance->id(), best_.number);
  if (!loses_a_tie) best_ = stop;
}

Vec3 PathSweep::lift_at_end() const {
  const std::vector<Contact> contacts = contacts_at(motion_ * best_.t);
  if (contacts.empty()) return Vec3(0);
  const auto& [gap, normal, rounding] = contacts.front();
  const double sunk = std::min(deepest_at_start_->gap, skin_ + 2 * rounding) - gap;
  return sunk > 0 ? normal * (std::min(sunk, 4 * rounding) + rounding / 16) : Vec3(0);
}

}  // namespace hitscan
