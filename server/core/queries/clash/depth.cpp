#include "core/queries/clash/depth.h"

#include <algorithm>
#include <vector>

#include "core/bvh/pair_traversal.h"
#include "core/queries/clash/surface_sample.h"
#include "core/queries/convex_cell.h"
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

/// Finds the point of `part` that is deepest in the closed body `whole`.
class DepthSearch {
 public:
  DepthSearch(const Body& part, const Body& whole, double tolerance, bool wants_value, Depth& depth)
      : part_(part),
        whole_(whole),
        tolerance_(tolerance),
        wants_value_(wants_value),
        depth_(depth) {}

  void run() {
    add_first_cells();
    const std::size_t limit = most_steps + 16 * cells_.size();
    for (; !cells_.empty() && steps_ < limit; ++steps_) {
      if (!wants_value_ && depth_.found > tolerance_) return;
      if (steps_ % 16 == 15) part_.cancellation()();
      const ConvexCell cell = std::move(cells_.back());
      cells_.pop_back();
      refine(cell);
    }
    depth_.most = std::max(depth_.most, steps_ == 0 ? 0 : level() + slack());
    for (const ConvexCell& cell : cells_) {
      const double at_center = SurfaceSample(whole_, cell.center(), rounding_).depth;
      depth_.most = std::max(depth_.most, at_center + glm::length(cell.longest_spoke()));
    }
  }

 private:
  /// The depth that a point must pass to matter.
  [[nodiscard]] double level() const {
    const double least = wants_value_ && steps_ < quick_steps ? 0 : tolerance_ / (1 + accuracy);
    return std::max(least, depth_.found * (1 + accuracy) + 4 * rounding_);
  }

  /// The gap that is left between a cell and a surface, to tell them apart.
  [[nodiscard]] double slack() const { return std::max(level() * accuracy / 2, 2 * rounding_); }

  void add(ConvexCell cell) {
    if (!cell.empty()) cells_.push_back(std::move(cell));
  }

  void add_first_cells() {
    const OrientedBox bounds = oriented_bounds_of(whole_.frame());
    const OrientedBox own_bounds = oriented_bounds_of(part_.frame());
    const QueryFrame& frame = whole_.frame().query_frame();
    rounding_ = (bounds.slack + own_bounds.slack) / 8 + 0x1p-50 * max_norm(frame.origin);
    std::vector<Plane> planes = frame.clip_planes;
    for (int axis = 0; axis < 3; ++axis) {
      const Vec3 normal = direction_of(Matrix3(1)[axis] * whole_.frame().inverse());
      const auto [low, high] = bounds.heights_over({normal, 0});
      planes.insert(planes.end(), {{normal, -low}, {-normal, high}});
    }
    const auto add_within_bounds = [&](ConvexCell cell) {
      for (const Plane& plane : planes) cell = cell.clipped(plane);
      add(std::move(cell));
    };
    if (part_.is_closed()) return add_within_bounds(ConvexCell(own_bounds));
    std::vector<std::uint32_t> numbers;
    part_.for_each_near(bounds, [&](const Primitive& near) {
      part_.count_step();
      if (part_.counts(near)) numbers.push_back(near.number);
    });
    std::ranges::sort(numbers);
    for (const std::uint32_t number : numbers) {
      part_.count_step();
      add_within_bounds(ConvexCell(part_.clipped(part_.primitive_at(number)).points));
    }
  }

  void note(double depth) {
    if (depth > 4 * rounding_) depth_.found = std::max(depth_.found, depth);
  }

  void refine(const ConvexCell& cell) {
    const Vec3 center = cell.center();
    const SurfaceSample in_whole(whole_, center, rounding_);
    if (in_whole.depth + glm::length(cell.longest_spoke()) <= level()) return;
    if (!part_.is_closed()) {
      note(in_whole.depth);
      return cut(cell, whole_, in_whole, level());
    }
    const SurfaceSample in_part(part_, center, rounding_);
    if (in_part.depth < -slack()) {
      // Of two cuts, that of a body which is convex leaves nothing over.
      if (in_whole.depth < 0 && !whole_.is_mesh()) return cut(cell, whole_, in_whole, level());
      return cut(cell, part_, in_part, -slack());
    }
    note(in_whole.depth + std::min(in_part.depth, 0.0));
    if (in_whole.depth > 0 && in_whole.depth + in_part.depth > level()) {
      // As far as is surely within the part. Between two flat faces that is the deepest point.
      const Vec3 deeper = center + in_whole.inward * std::max(in_part.depth, 0.0);
      if (in_part.depth > 0 &&
          !whole_.frame().query_frame().clips_all_of({deeper, Matrix3(0), 0})) {
        note(SurfaceSample(whole_, deeper, rounding_).depth);
      }
    }
    cut(cell, whole_, in_whole, level());
  }

  /// Keeps what may be deeper in `body` than `level`.
  void cut(const ConvexCell& cell, const Body& body, const SurfaceSample& sample, double level) {
    const Plane plane = raised(sample.tangent_plane(), level);
    if (body.is_mesh()) sort_out(cell.clipped(opposite(plane)), body, sample, level);
    add(cell.clipped(plane));
  }

  /// Drops a cell that is no deeper in a mesh than `level`, or else splits it.
  void sort_out(const ConvexCell& cell, const Body& mesh, const SurfaceSample& sample,
                double level) {
    if (cell.empty()) return;
    const Plane tangent = sample.tangent_plane();
    const double top = cell.hull().reach_along(tangent.normal) + tangent.offset;
    const Vec3 shift = tangent.normal * -std::max(0.0, top + slack());
    ConvexSet moved = cell.hull();
    for (Vec3& point : moved.points) point += shift;
    const std::vector<std::uint32_t> faces = faces_in(moved, mesh, tangent);
    if (faces.empty() && !mesh.encloses(mesh.frame().query_frame().origin + moved.center())) return;

    // The distance to one face is convex, so it is greatest at a vertex.
    const ConvexSet nearest = triangle_of(mesh, *sample.primitive);
    const auto is_near = [&](const Vec3& p) { return separation({{p}}, nearest).gap <= level; };
    if (level > 0 && std::ranges::all_of(cell.hull().points, is_near)) return;

    const Vec3 spoke = cell.longest_spoke();
    if (max_norm(spoke) <= rounding_) return;
    const Plane halving{spoke, -glm::dot(spoke, cell.center())};
    const Plane plane = faces.size() > few_faces
                            ? halving
                            : plane_beside(faces, mesh, cell, shift).value_or(halving);
    add(cell.clipped(plane));
    add(cell.clipped(opposite(plane)));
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
    double t_max = 1;
    mesh.for_each_along(
        {set.oriented_bounds(rounding_)}, t_max,
        [&](const OrientedBox& box) { return box.heights_over(tangent).low <= top; },
        [&](const Primitive& primitive) {
          mesh.count_step();
          const ConvexSet face = triangle_of(mesh, primitive);
          if (tangent.offset - face.reach_along(-tangent.normal) > top) return;
          const Box own = face.bounds();
          const Box other = set.bounds();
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

  const Body& part_;
  const Body& whole_;
  double tolerance_;
  bool wants_value_;
  Depth& depth_;
  double rounding_ = 0;
  std::size_t steps_ = 0;
  std::vector<ConvexCell> cells_;
};

}  // namespace

Depth depth_of(const Body& a, const Body& b, double tolerance, bool wants_value) {
  Depth depth;
  if (b.is_closed()) DepthSearch(a, b, tolerance, wants_value, depth).run();
  if (a.is_closed()) DepthSearch(b, a, tolerance, wants_value, depth).run();
  depth.most = std::max(depth.most, depth.found);
  return depth;
}

}  // namespace hitscan
