#include "core/queries/clash/clash.h"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "core/bvh/pair_traversal.h"
#include "core/queries/clash/depth.h"
#include "core/queries/clash/surface_contact.h"
#include "core/queries/clash/touching.h"
#include "core/queries/edge_probe.h"
#include "core/queries/patch_search.h"

namespace hitscan {
namespace {

using Instances = std::vector<const Instance*>;

/// Whether a shell of `part` whose surface meets nothing is inside `whole`.
bool has_shell_inside(const Body& part, const Body& whole) {
  const Vec3& origin = part.frame().query_frame().origin;
  if (part.round()) return whole.encloses(origin + part.round()->support({1, 0, 0}));
  return std::ranges::any_of(part.shells(), [&](std::uint32_t number) {
    part.count_step();
    const PlacedTriangle first = part.place(part.primitive_at(number));
    if (!whole.may_enclose(first[0].at, first[0].error)) return false;
    return whole.round() ? whole.encloses(origin + first[0].at)
                         : EdgeProbe(first, Sign::zero).is_inside(whole);
  });
}

/// The same for what the clip planes leave. Each piece of that is a whole shell, or has a primitive
/// that they cut.
bool has_piece_inside(const Body& part, const Body& whole) {
  const QueryFrame& frame = part.frame().query_frame();
  if (frame.clip_planes.empty()) return has_shell_inside(part, whole);
  if (!whole.is_closed()) return false;
  if (part.round()) {
    const auto gap = surface_gap(part, whole, infinity);
    if (gap) return whole.encloses(frame.origin + gap->on_a);
    // The planes leave nothing of one surface or the other.
    const auto kept =
        minimize_on(part, 0, [](const ConvexSet& patch) { return Measured{0, patch.center()}; });
    return kept && whole.encloses(frame.origin + kept->vertex.at);
  }
  bool is_inside = false;
  const auto test = [&](const ConvexSet& kept) {
    is_inside = is_inside || (!kept.points.empty() && whole.encloses(frame.origin + kept.center()));
  };
  for (const std::uint32_t number : part.shells()) test(part.clipped(part.primitive_at(number)));
  part.for_each_near(oriented_bounds_of(whole.frame()), [&](const Primitive& primitive) {
    part.count_step();
    const PlacedTriangle corners = part.place(primitive);
    const auto cuts = [&](const Plane& plane) {
      return std::ranges::any_of(std::array{0, 1, 2},
                                 [&](int i) { return plane.height_of(corners[i].at) < 0; });
    };
    if (std::ranges::any_of(frame.clip_planes, cuts)) test(part.clipped(primitive));
  });
  return is_inside;
}

/// Whether an open surface cuts deep into a round body that reaches past the tolerance on both its
/// sides. A thin one passes through without any of the surface being deeper in it than that.
bool passes_through(const Body& round, const Body& open, double tolerance) {
  if (!round.round() || open.is_closed() || !open.is_polyhedral()) return false;
  const ConvexSet& solid = *round.round();
  bool is_through = false;
  open.for_each_near(solid.oriented_bounds(0), [&](const Primitive& primitive) {
    open.count_step();
    if (is_through || !open.counts(primitive)) return;
    const ConvexSet face = open.clipped(primitive);
    if (face.points.empty() || separation(solid, face).gap > -solid.inradius() / 2) return;
    const PlacedTriangle corners = open.place(primitive);
    const Vec3 normal = direction_of(normal_of({corners[0].at, corners[1].at, corners[2].at}));
    const double height = glm::dot(normal, corners[0].at);
    is_through = std::min(solid.reach_along(normal) - height, solid.reach_along(-normal) + height) >
                 tolerance;
  });
  return is_through;
}

/// Finds how two objects stand to each other.
class PairTest {
 public:
  PairTest(const Instance& a, const Instance& b, const ClashQuery& query, const Filter& filter,
           const CancellationCheck& check_cancelled)
      : query_(query),
        frame_(origin_for(a, b), std::nullopt, filter),
        a_({frame_, a}, check_cancelled),
        b_({frame_, b}, check_cancelled) {}

  [[nodiscard]] std::optional<Clash> run() {
    const bool needs_all = query_.tolerance > 0 && !(a_.is_closed() && b_.is_closed());
    const SurfaceContact contact =
        surface_contact(a_, b_,
                        needs_all                             ? ContactSearch::all_pairs
                        : query_.detail == ClashDetail::kinds ? ContactSearch::no_point
                                                              : ContactSearch::lowest_point);
    if (contact.point)
      return report(clashes(contact) ? ClashKind::clash : ClashKind::touch,
                    {0, *contact.point, *contact.point});

    const bool is_inside = has_piece_inside(a_, b_);
    const bool contains = !is_inside && has_piece_inside(b_, a_);
    if (query_.detail == ClashDetail::kinds && (is_inside || contains)) {
      return report(is_inside ? ClashKind::inside : ClashKind::contains, {});
    }
    const double reach = std::max(query_.clearance, query_.tolerance);
    const bool needs_distance = is_inside || contains;
    if (reach == 0 && !needs_distance) return std::nullopt;
    const auto gap = surface_gap(a_, b_, needs_distance ? infinity : reach);
    if (needs_distance) {
      return report(is_inside ? ClashKind::inside : ClashKind::contains,
                    gap.value_or(SurfaceGap{}));
    }
    if (!gap) return std::nullopt;
    if (gap->distance > reach) return std::nullopt;
    const bool touches = query_.tolerance > 0 && gap->distance <= query_.tolerance;
    depth_ = Depth();
    return report(touches ? ClashKind::touch : ClashKind::near, *gap);
  }

 private:
  /// The same whichever comes first.
  static Vec3 origin_for(const Instance& a, const Instance& b) {
    const Box of_a = a.extent().tight_bounds;
    const Box of_b = b.extent().tight_bounds;
    return Box{glm::max(of_a.min, of_b.min), glm::min(of_a.max, of_b.max)}.center();
  }

  /// Keeps the depth, if it has had to find that.
  [[nodiscard]] bool clashes(const SurfaceContact& contact) {
    const double tolerance = query_.tolerance;
    const bool are_closed = a_.is_closed() && b_.is_closed();
    if (a_.is_polyhedral() && b_.is_polyhedral()) {
      const bool is_exact = tolerance == 0 || !are_closed;
      if (!contact.crosses &&
          (are_parted_by_a_face(a_, b_, contact.pairs) || (is_exact && !penetrates(contact)))) {
        depth_ = Depth();
        return false;
      }
      if (tolerance == 0 || (!are_closed && pass_through(a_, b_, contact.pairs, tolerance)))
        return true;
    }
    if (tolerance > 0 && (passes_through(a_, b_, tolerance) || passes_through(b_, a_, tolerance)))
      return true;
    depth_ = depth_of(a_, b_, tolerance, query_.detail == ClashDetail::depths);
    return depth_->found > tolerance;
  }

  [[nodiscard]] bool penetrates(const SurfaceContact& contact) const {
    return penetrate_where_touching(a_, b_, contact.pairs) ||
           (frame_.clip_planes.empty() && (any_shell_enters(a_, b_) || any_shell_enters(b_, a_)));
  }

  /// A shell that touches is judged by a point just off its first triangle, as any other is.
  static bool any_shell_enters(const Body& part, const Body& whole) {
    return part.shells().size() > 1 &&
           std::ranges::any_of(part.shells(), [&](std::uint32_t number) {
             part.count_step();
             return enters(part, {part.place(part.primitive_at(number)), Sign::positive}, whole);
           });
  }

  [[nodiscard]] Clash report(ClashKind kind, const SurfaceGap& gap) {
    if (query_.detail == ClashDetail::kinds) return {&a_.instance(), &b_.instance(), kind};
    if (query_.detail == ClashDetail::points) depth_ = Depth();
    if (!depth_) depth_ = depth_of(a_, b_, 0, /*wants_value=*/true);
    return {&a_.instance(),           &b_.instance(),           kind,          gap.distance,
            frame_.origin + gap.on_a, frame_.origin + gap.on_b, depth_->found, depth_->most};
  }

  const ClashQuery& query_;
  QueryFrame frame_;
  Body a_;
  Body b_;
  std::optional<Depth> depth_;
};

/// The objects whose bounds are near enough to be the `b` of `a`, sorted.
Instances partners_of(const Instance& a, const Scene& scene, const ClashQuery& query,
                      const Filter& filter) {
  const auto is_in = [](const std::optional<ObjectSet>& set, const Instance& object) {
    return !set || set->contains(object);
  };
  const std::optional<ObjectSet>& second = query.b ? query.b : query.a;
  const Box bounds = grown(a.extent().tight_bounds, std::max(query.clearance, query.tolerance));
  const QueryFrame frame(Vec3(0), std::nullopt, filter);
  Instances partners;
  for_each_along(scene.tlas(), frame, {OrientedBox::around(bounds, frame.origin)}, 1,
                 [&](const InstanceFrame& candidate) {
                   const Instance& b = candidate.instance();
                   if (&b == &a || !is_in(second, b)) return;
                   if (a.id() < b.id() || !is_in(query.a, b) || !is_in(second, a)) {
                     partners.push_back(&b);
                   }
                 });
  std::ranges::sort(partners, {}, &Instance::id);
  return partners;
}

}  // namespace

void find_clashes(const Scene& scene, const ClashQuery& query, const Filter& filter,
                  absl::FunctionRef<void(const Clash&)> on_clash,
                  const CancellationCheck& check_cancelled) {
  constexpr std::size_t objects_at_a_time = 2048;
  constexpr std::size_t pairs_at_a_time = 4096;
  Instances firsts;
  scene.objects().for_each([&](const std::string& /*id*/, const auto& object) {
    const bool is_first = !query.a || query.a->contains(*object);
    if (is_first && object->can_be_found() && filter.admits(*object)) firsts.push_back(&*object);
  });

  std::vector<std::array<const Instance*, 2>> pairs;
  const auto test_pairs = [&] {
    std::vector<std::optional<Clash>> results(pairs.size());
    tbb::parallel_for(std::size_t{0}, pairs.size(), [&](std::size_t i) {
      check_cancelled();
      results[i] = PairTest(*pairs[i][0], *pairs[i][1], query, filter, check_cancelled).run();
    });
    for (const std::optional<Clash>& result : results) {
      if (result) on_clash(*result);
    }
    pairs.clear();
  };
  for (std::size_t first = 0; first < firsts.size(); first += objects_at_a_time) {
    std::vector<Instances> partners(std::min(objects_at_a_time, firsts.size() - first));
    tbb::parallel_for(std::size_t{0}, partners.size(), [&](std::size_t i) {
      check_cancelled();
      partners[i] = partners_of(*firsts[first + i], scene, query, filter);
    });
    for (std::size_t i = 0; i < partners.size(); ++i) {
      for (const Instance* const partner : partners[i]) {
        pairs.push_back({firsts[first + i], partner});
        if (pairs.size() == pairs_at_a_time) test_pairs();
      }
    }
  }
  test_pairs();
}

}  // namespace hitscan
