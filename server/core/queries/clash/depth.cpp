#include "core/queries/clash/depth.h"

#include <algorithm>
#include <tuple>
#include <vector>

#include "core/bvh/pair_traversal.h"
#include "core/queries/convex_cell.h"
#include "core/queries/surface_sample.h"
#include "core/shapes/separation.h"

namespace hitscan {
namespace {

/// A cell is dropped if it is no more than this share deeper than the best, and half as much again.
constexpr double accuracy = 1.0 / 320;

/// Steps after which a depth under the tolerance is no longer sought, and after which none is.
constexpr std::size_t quick_steps = 256;
constexpr std::size_t most_steps = 50'000;

/// With more faces than this in a cell, it is halved rather than cut along one of them.
constexpr std::size_t few_faces = 8;

Plane opposite(const Plane& plane) { return {-plane.normal, -plane.offset}; }
Plane raised(const Plane& plane, double by) { return {plane.normal, plane.offset - by}; }

/// Where a point of `part` may lie deeper in the closed body `whole` than any so far.
struct Candidate {
  ConvexCell cell;
  const Body* part;
  const Body* whole;
  /// No point of the cell is deeper.
  double most = infinity;
  /// Settles ties.
  std::size_t number = 0;

  bool operator<(const Candidate& other) const {
    return std::tie(most, number) < std::tie(other.most, other.number);
  }
};

class DepthSearch {
 public:
  DepthSearch(const Body& a, const Body& b, double tolerance, bool wants_value)
      : tolerance_(tolerance),
        wants_value_(wants_value),
        rounding_((oriented_bounds_of(a.frame()).slack + oriented_bounds_of(b.frame()).slack) / 8 +
                  0x1p-50 * max_norm(a.frame().query_frame().origin)) {
    if (b.is_closed()) add_first_cells(a, b);
    if (a.is_closed()) add_first_cells(b, a);
  }

  [[nodiscard]] Depth run() {
    const std::size_t limit = most_steps + 16 * heap_.size();
    for (; !heap_.empty() && heap_.front().most > level() + slack() && steps_ < limit; ++steps_) {
      if (!wants_value_ && found_ > tolerance_) break;
      std::ranges::pop_heap(heap_, std::less());
      Candidate next = std::move(heap_.back());
      heap_.pop_back();
      if (steps_ % 16 == 15) next.part->cancellation()();
      refine(next);
    }
    const double unsettled = heap_.empty() ? 0 : heap_.front().most;
    return {found_, steps_ == 0 ? 0 : std::max(level() + slack(), unsettled)};
  }

 private:
  /// The depth that a point must pass to matter.
  [[nodiscard]] double level() const {
    const double least = wants_value_ && steps_ < quick_steps ? 0 : tolerance_ / (1 + accuracy);
    return std::max(least, found_ * (1 + accuracy) + 4 * rounding_);
  }

  /// The gap that is left between a cell and a surface, to tell them apart.
  [[nodiscard]] double slack() const { return std::max(level() * accuracy / 2, 2 * rounding_); }

  /// Adds a part of a candidate's cell.
  void add(const Candidate& parent, ConvexCell cell) {
    if (cell.empty()) return;
    heap_.push_back({std::move(cell), parent.part, parent.whole, parent.most, ++added_});
    std::ranges::push_heap(heap_, std::less());
  }

  void add_first_cells(const Body& part, const Body& whole) {
    const OrientedBox bounds = oriented_bounds_of(whole.frame());
    const Candidate all{ConvexCell(oriented_bounds_of(part.frame())), &part, &whole};
    std::vector<Plane> planes = whole.frame().query_frame().clip_planes;
    for (int axis = 0; axis < 3; ++axis) {
      const Vec3 normal = direction_of(Matrix3(1)[axis] * whole.frame().inverse());
      const auto [low, high] = bounds.heights_over({normal, 0});
      planes.insert(planes.end(), {{normal, -low}, {-normal, high}});
    }
    const auto add_within_bounds = [&](ConvexCell cell) {
      for (const Plane& plane : planes) cell = cell.clipped(plane);
      add(all, std::move(cell));
    };
    if (part.is_closed()) return add_within_bounds(all.cell);
    std::vector<std::uint32_t> numbers;
    part.for_each_near(bounds, [&](const Primitive& near) {
      part.count_step();
      if (part.counts(near)) numbers.push_back(near.number);
    });
    std::ranges::sort(numbers);
    for (const std::uint32_t number : numbers) {
      part.count_step();
      add_within_bounds(ConvexCell(part.clipped(part.primitive_at(number)).points));
    }
  }

  void note(double depth) {
    if (depth > 4 * rounding_) found_ = std::max(found_, depth);
  }

  void refine(Candidate& candidate) {
    const Body& part = *candidate.part;
    const Body& whole = *candidate.whole;
    const Vec3 center = candidate.cell.center();
    const SurfaceSample in_whole(whole, center, rounding_);
    candidate.most = std::min(candidate.most,
                              in_whole.depth + glm::length(candidate.cell.longest_spoke(center)));
    if (whole.is_mesh())
      candidate.most =
          std::min(candidate.most, glm::length(farthest_from(whole, in_whole, candidate.cell)));
    if (candidate.most <= level() + slack()) return;
    if (!part.is_closed()) {
      note(in_whole.depth);
      return cut(candidate, whole, in_whole, level());
    }
    const SurfaceSample in_part(part, center, rounding_);
    // Well beyond where it is cut, or a cell that is flat in that plane would never shrink.
    if (in_part.depth < -1.5 * slack()) {
      // Of two cuts, that of a body which is convex leaves nothing over.
      if (in_whole.depth < 0 && !whole.is_mesh()) return cut(candidate, whole, in_whole, level());
      return cut(candidate, part, in_part, -slack());
    }
    note(in_whole.depth + std::min(in_part.depth, 0.0));
    if (in_whole.depth > 0 && in_part.depth > 0 && in_whole.depth + in_part.depth > level()) {
      // As far as is surely within the part. Between two flat faces that is the deepest point.
      const Vec3 deeper = center + in_whole.inward * in_part.depth;
      if (!whole.frame().query_frame().clips_all_of({deeper, Matrix3(0), 0})) {
        note(SurfaceSample(whole, deeper, rounding_).depth);
      }
    }
    cut(candidate, whole, in_whole, level());
  }

  /// The longest way from the face that a sample is nearest to a point of a cell. The distance to
  /// one face is convex, so that point is a vertex.
  static Vec3 farthest_from(const Body& mesh, const SurfaceSample& sample, const ConvexCell& cell) {
    const PlacedTriangle face = mesh.place(*sample.primitive);
    Vec3 longest(0);
    for (const Vec3& p : cell.hull().points) {
      const ConvexPolygon about{{p - face[0].at, {}}, {p - face[1].at, {}}, {p - face[2].at, {}}};
      const Vec3 way = about.nearest().at;
      if (glm::dot(way, way) > glm::dot(longest, longest)) longest = way;
    }
    return longest;
  }

  /// Keeps what may be deeper in `body` than `level`.
  void cut(const Candidate& candidate, const Body& body, const SurfaceSample& sample,
           double level) {
    const Plane plane = raised(sample.tangent_plane(), level);
    if (body.is_mesh()) {
      const ConvexCell rest = candidate.cell.clipped(opposite(plane));
      if (const auto parting =
              rest.empty() ? std::nullopt : plane_to_split(rest, body, sample, level)) {
        add(candidate, rest.clipped(*parting));
        add(candidate, rest.clipped(opposite(*parting)));
      }
    }
    add(candidate, candidate.cell.clipped(plane));
  }

  /// For a cell that is at most `level` above a sample's tangent plane. Empty if it is nowhere
  /// deeper than that in the mesh.
  [[nodiscard]] std::optional<Plane> plane_to_split(const ConvexCell& cell, const Body& mesh,
                                                    const SurfaceSample& sample,
                                                    double level) const {
    const Vec3 center = cell.center();
    const Vec3 spoke = cell.longest_spoke(center);
    if (max_norm(spoke) <= rounding_) return std::nullopt;
    const Vec3 way = level > 0 ? farthest_from(mesh, sample, cell) : spoke;
    if (glm::length(way) <= level + slack()) return std::nullopt;
    const Plane tangent = sample.tangent_plane();
    const double top = cell.hull().reach_along(tangent.normal) + tangent.offset;
    const Vec3 shift = tangent.normal * -std::max(0.0, top + slack());
    ConvexSet moved = cell.hull();
    for (Vec3& point : moved.points) point += shift;
    const std::vector<std::uint32_t> faces = faces_in(moved, mesh, tangent);
    if (faces.empty() && !mesh.encloses(mesh.frame().query_frame().origin + moved.center()))
      return std::nullopt;

    if (glm::length(way) < 2 * level) {
      // Across the direction in which the depth curves, so that a cell stays long beside an edge.
      const Vec3 turn = direction_of(way) - sample.inward;
      return Plane{turn, -glm::dot(turn, center)};
    }
    const Plane halving{spoke, -glm::dot(spoke, center)};
    return faces.size() > few_faces ? halving
                                    : plane_beside(faces, mesh, cell, shift).value_or(halving);
  }

  static ConvexSet triangle_of(const Body& mesh, const Primitive& primitive) {
    const PlacedTriangle corners = mesh.place(primitive);
    return {{corners[0].at, corners[1].at, corners[2].at}};
  }

  /// The faces that may meet a set below a tangent plane, sorted; or any more than `few_faces`.
  [[nodiscard]] std::vector<std::uint32_t> faces_in(const ConvexSet& set, const Body& mesh,
                                                    const Plane& tangent) const {
    const double top = -slack() / 2;
    std::vector<std::uint32_t> faces;
    const Box other = set.bounds();
    double t_max = 1;
    mesh.for_each_along(
        {set.oriented_bounds(rounding_)}, t_max,
        [&](const OrientedBox& box) { return box.heights_over(tangent).low <= top; },
        [&](const Primitive& primitive) {
          mesh.count_step();
          const ConvexSet face = triangle_of(mesh, primitive);
          if (tangent.offset - face.reach_along(-tangent.normal) > top) return;
          const Box own = face.bounds();
          if (largest(glm::max(own.min - other.max, other.min - own.max)) > 0) return;
          if (are_apart(set, face) || !mesh.counts(primitive)) return;
          faces.push_back(primitive.number);
          if (faces.size() > few_faces) t_max = -1;
        });
    std::ranges::sort(faces);
    return faces;
  }

  /// A plane just off one of these faces that cuts the cell, once that is moved by `shift`.
  [[nodiscard]] std::optional<Plane> plane_beside(std::span<const std::uint32_t> faces,
                                                  const Body& mesh, const ConvexCell& cell,
                                                  const Vec3& shift) const {
    for (const std::uint32_t number : faces) {
      const PlacedTriangle face = mesh.place(mesh.primitive_at(number));
      const Vec3 normal = direction_of(normal_of({face[0].at, face[1].at, face[2].at}));
      for (const Vec3& side : {normal, -normal}) {
        const Plane plane{side, glm::dot(side, shift - face[0].at) - slack()};
        const double above = cell.hull().reach_along(side) + plane.offset;
        const double below = cell.hull().reach_along(-side) - plane.offset;
        if (std::min(above, below) > slack() / 4) return plane;
      }
    }
    return std::nullopt;
  }

  double tolerance_;
  bool wants_value_;
  double rounding_;
  double found_ = 0;
  std::size_t steps_ = 0;
  std::size_t added_ = 0;
  /// The candidate that may be deepest is on top.
  std::vector<Candidate> heap_;
};

}  // namespace

Depth depth_of(const Body& a, const Body& b, double tolerance, bool wants_value) {
  return DepthSearch(a, b, tolerance, wants_value).run();
}

}  // namespace hitscan
