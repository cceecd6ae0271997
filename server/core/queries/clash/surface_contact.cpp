#include "core/queries/clash/surface_contact.h"

#include <algorithm>
#include <tuple>

#include "core/bvh/pair_traversal.h"
#include "core/queries/clash/round_pairs.h"
#include "core/shapes/separation.h"

namespace hitscan {
namespace {

/// Of all the points of contact, the lowest along this is reported. No model has faces across it.
const Vec3 skew{0.5377, 0.3188, 0.7806};  // NOLINT(modernize-use-std-numbers): arbitrary

/// Passes on the pairs of a traversal, with a box as its triangles. Null is a round body.
class BodyPairQuery : public PairQuery {
 public:
  BodyPairQuery(const Body& a, const Body& b) : a_(a), b_(b) {}

  void run() { for_each_pair(a_.frame(), b_.frame(), *this); }

  void visit(const Primitive* a, const Primitive* b) final {
    const OrientedBox anywhere{};
    if (a == nullptr && !a_.round()) {
      return a_.for_each_near(anywhere, [&](const Primitive& face) { visit(&face, b); });
    }
    if (b == nullptr && !b_.round()) {
      return b_.for_each_near(anywhere, [&](const Primitive& face) { visit(a, &face); });
    }
    a_.count_step();
    if (bound > -infinity) test(a, b);
  }

 protected:
  virtual void test(const Primitive* a, const Primitive* b) = 0;

  [[nodiscard]] static PrimitivePair numbers_of(const Primitive* a, const Primitive* b) {
    return {a != nullptr ? a->number : 0, b != nullptr ? b->number : 0};
  }

  /// 0 where they meet, to within rounding. Empty if either has no area, or is clipped away.
  [[nodiscard]] std::optional<SurfaceGap> gap_of(const Primitive* a, const Primitive* b) const {
    const auto polygon_of = [](const Body& body, const Primitive* primitive) {
      if (primitive == nullptr) return *body.round();
      return body.counts(*primitive) ? body.clipped(*primitive) : ConvexSet();
    };
    const ConvexSet of_a = polygon_of(a_, a);
    const ConvexSet of_b = polygon_of(b_, b);
    if (of_a.points.empty() || of_b.points.empty()) return std::nullopt;
    if (a == nullptr) return gap_to_polygon(a_, of_b, b_.rounding(*b));
    if (b == nullptr) {
      const SurfaceGap gap = gap_to_polygon(b_, of_a, a_.rounding(*a));
      return SurfaceGap{gap.distance, gap.on_b, gap.on_a};
    }
    const Separation apart = separation(of_a, of_b);
    const bool meets = apart.gap <= a_.rounding(*a) + b_.rounding(*b);
    return SurfaceGap{meets ? 0 : apart.gap, apart.on_a, apart.on_b};
  }

  const Body& a_;
  const Body& b_;
};

Box bounds_of(const PlacedTriangle& triangle) {
  const auto& [a, b, c] = triangle;
  return grown(hitscan::bounds_of(Triangle{a.at, b.at, c.at}),
               std::max({a.error, b.error, c.error}));
}

class ContactQuery final : public BodyPairQuery {
 public:
  ContactQuery(const Body& a, const Body& b, ContactSearch search)
      : BodyPairQuery(a, b), search_(search) {
    if (search == ContactSearch::lowest_point) bound = std::numeric_limits<double>::max();
    // A round body may touch what is a little outside its box.
    for (const Body* body : {&a, &b}) {
      if (body->round()) reach = 4 * smooth_resolution(*body->round(), {{Vec3(0)}});
    }
  }

  [[nodiscard]] double lower_bound(const OrientedBox& a, const OrientedBox& b) override {
    const auto [low_a, high_a] = a.heights_over({skew, 0});
    const auto [low_b, high_b] = b.heights_over({skew, 0});
    const double low = std::max(low_a, low_b) - 2 * reach;
    return low > std::min(high_a, high_b) ? infinity : low;
  }

  [[nodiscard]] SurfaceContact result() && {
    std::ranges::sort(found_.pairs);
    return std::move(found_);
  }

 private:
  void test(const Primitive* a, const Primitive* b) override {
    const bool is_exact = a_.is_polyhedral() && b_.is_polyhedral();
    TriangleContact contact = TriangleContact::touch;
    if (is_exact) {
      const PlacedTriangle of_a = a_.place(*a);
      const PlacedTriangle of_b = b_.place(*b);
      const Box box_a = bounds_of(of_a);
      const Box box_b = bounds_of(of_b);
      if (largest(glm::max(box_a.min - box_b.max, box_b.min - box_a.max)) > 0) return;
      if (!a_.counts(*a) || !b_.counts(*b)) return;
      contact = contact_of(of_a, of_b);
      if (contact == TriangleContact::none) return;
    }
    const bool is_clipped = !a_.frame().query_frame().clip_planes.empty();
    const bool needs_gap = is_clipped || !is_exact || search_ != ContactSearch::no_point;
    const std::optional<SurfaceGap> gap = needs_gap ? gap_of(a, b) : SurfaceGap{};
    if (!gap || (gap->distance > 0 && (is_clipped || !is_exact))) return;

    const PrimitivePair numbers = numbers_of(a, b);
    const std::tuple rank(glm::dot(skew, gap->on_a), numbers);
    if (!found_.point || rank < least_) {
      found_.point = gap->on_a;
      least_ = rank;
    }
    found_.crosses = found_.crosses || contact == TriangleContact::cross;
    if (is_exact) found_.pairs.push_back(numbers);
    if (is_exact && (!found_.crosses || search_ == ContactSearch::all_pairs)) return;
    bound = search_ == ContactSearch::no_point ? -infinity : std::get<0>(least_);
  }

  ContactSearch search_;
  SurfaceContact found_;
  std::tuple<double, PrimitivePair> least_;
};

class GapQuery final : public BodyPairQuery {
 public:
  GapQuery(const Body& a, const Body& b, double most) : BodyPairQuery(a, b) {
    reach = bound = std::min(most, 8 * limits::coordinate);
  }

  [[nodiscard]] double lower_bound(const OrientedBox& a, const OrientedBox& b) override {
    const Plane across{direction_of(b.center - a.center), 0};
    const Vec3 along_axes = magnitudes(b.center - a.center) - row_sums(a.half_sides) -
                            row_sums(b.half_sides) - (a.slack + b.slack);
    return std::max(b.heights_over(across).low - a.heights_over(across).high,
                    glm::length(glm::max(along_axes, 0.0)) * (1 - 0x1p-40));
  }

  std::optional<SurfaceGap> found;

 private:
  void test(const Primitive* a, const Primitive* b) override {
    const std::optional<SurfaceGap> gap = gap_of(a, b);
    if (!gap || gap->distance > bound) return;
    const PrimitivePair numbers = numbers_of(a, b);
    if (found && gap->distance == bound && numbers > numbers_) return;
    found = gap;
    numbers_ = numbers;
    reach = bound = gap->distance;
  }

  PrimitivePair numbers_{};
};

}  // namespace

SurfaceContact surface_contact(const Body& a, const Body& b, ContactSearch search) {
  if (a.round() && b.round()) {
    const std::optional<SurfaceGap> gap = gap_between_round(a, b);
    return {gap && gap->distance == 0 ? std::optional(gap->on_a) : std::nullopt, false, {}};
  }
  ContactQuery query(a, b, search);
  query.run();
  return std::move(query).result();
}

std::optional<SurfaceGap> surface_gap(const Body& a, const Body& b, double reach) {
  if (a.round() && b.round()) {
    const std::optional<SurfaceGap> gap = gap_between_round(a, b);
    return gap && gap->distance <= reach ? gap : std::nullopt;
  }
  GapQuery query(a, b, reach);
  query.run();
  return query.found;
}

}  // namespace hitscan
