#include "core/queries/section/mesh_section.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <bit>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <limits>
#include <map>

#include "core/bvh/overlap_traversal.h"
#include "core/queries/edge_probe.h"

namespace hitscan {
namespace {

/// Where the plane cuts an edge, or holds a vertex.
struct Node {
  /// The edge's welded vertices, or the vertex twice.
  std::uint64_t key;
  Vec3 at;
  /// On the diagonal of a box's face.
  bool is_inner = false;
};

using Link = std::array<Node, 2>;

struct Corner {
  std::uint32_t vertex;
  Vec3 at;
  Sign side;
  double height;
};

/// Collects the segments in which the plane cuts primitives.
///
/// For a closed body, a vertex in the plane counts as above it, which gives the cut just below the
/// plane. The faces in the plane that have nothing under them are then added to that.
class Slicer {
 public:
  Slicer(const Body& body, const Plane& plane, std::size_t expected_count)
      : body_(body), plane_(plane), closure_(body.closure()), weights_(magnitudes(plane.normal)) {
    links_.reserve(expected_count);
  }

  void add(const Primitive& primitive) {
    body_.count_step();
    const PlacedTriangle placed = body_.place(primitive);
    std::array<Corner, 3> corners{corner_of(placed[0]), corner_of(placed[1]), corner_of(placed[2])};
    const auto [lowest, highest] = std::minmax({corners[0].side, corners[1].side, corners[2].side});
    if (lowest == Sign::positive || highest == Sign::negative) return;
    const TriangleCorners vertices = body_.welded_corners_of(primitive);
    for (std::size_t i = 0; i < 3; ++i) corners[i].vertex = vertices[i];

    if (lowest == Sign::zero && highest == Sign::zero)
      return add_in_plane(primitive, placed, corners);
    if (!body_.is_polyhedral()) return;
    if (closure_ == Closure::open && lowest != Sign::negative) {
      for (Corner& corner : corners) corner.side = -corner.side;
    }
    std::array<std::optional<Node>, 2> ends;
    for (std::size_t i = 0; i < 3; ++i) {
      const Corner& from = corners[i];
      const Corner& to = corners[(i + 1) % 3];
      if ((from.side == Sign::negative) == (to.side == Sign::negative)) continue;
      const bool is_diagonal = !body_.is_mesh() && std::popcount(from.vertex ^ to.vertex) == 2;
      ends[from.side == Sign::negative ? 1 : 0] = from.side == Sign::negative
                                                      ? node_between(from, to, is_diagonal)
                                                      : node_between(to, from, is_diagonal);
    }
    if (!ends[0] || !ends[1] || ends[0]->key == ends[1]->key) return;
    const bool is_edge =
        is_vertex(*ends[0]) && is_vertex(*ends[1]) && lowest * highest == Sign::zero;
    if (is_edge) return add_edge(*ends[0], *ends[1], /*always=*/closure_ == Closure::open);
    links_.push_back({*ends[0], *ends[1]});
  }

  [[nodiscard]] std::vector<Link> links() && {
    for (const auto& [keys, edge] : edges_) {
      const auto& [ends, balance, is_kept] = edge;
      int count = closure_ == Closure::oriented ? std::abs(balance) : std::abs(balance) % 2;
      if (is_kept) count = 1;
      links_.insert(links_.end(), count, balance < 0 ? Link{ends[1], ends[0]} : ends);
    }
    return std::move(links_);
  }

 private:
  /// An edge that lies in the plane.
  struct Edge {
    std::array<Node, 2> ends;
    /// How many more times it is run from its first end than from its second.
    int balance = 0;
    bool is_kept = false;
  };

  [[nodiscard]] static bool is_vertex(const Node& node) {
    return node.key >> 32 == (node.key & 0xffffffff);
  }

  [[nodiscard]] Corner corner_of(const PlacedPoint& point) const {
    const double height = plane_.height_of(point.at);
    const double error = 2 * (weights_.x + weights_.y + weights_.z) * point.error +
                         4 * unit_roundoff * std::abs(plane_.offset) + FilteredDouble::underflow;
    if (std::abs(height) > error) return {0, point.at, sign_of(height), height};
    return decide_in_steps([&]<class Number>(Judge<Number>& judge) {
      const Number exact =
          dot(Vector<Number>::of(plane_.normal), point.in_world<Number>()) + plane_.offset;
      return Corner{0, point.at, judge.sign(exact), judge.to_double(exact, 0x1p-10)};
    });
  }

  [[nodiscard]] static Node node_at(const Corner& corner) {
    return {std::uint64_t{corner.vertex} << 32 | corner.vertex, corner.at};
  }

  [[nodiscard]] static Node node_between(const Corner& below, const Corner& above, bool is_inner) {
    if (above.side == Sign::zero) return node_at(above);
    const double share = below.height / (below.height - above.height);
    return {std::uint64_t{below.vertex} << 32 | above.vertex,
            below.at + (above.at - below.at) * (share > 0 ? share : 0), is_inner};
  }

  void add_edge(const Node& from, const Node& to, bool always) {
    if (from.key == to.key) return;
    const bool rises = from.key < to.key;
    Edge& edge = edges_[std::minmax(from.key, to.key)];
    edge.ends = rises ? std::array{from, to} : std::array{to, from};
    edge.balance += rises ? 1 : -1;
    edge.is_kept = edge.is_kept || always;
  }

  void add_in_plane(const Primitive& primitive, const PlacedTriangle& placed,
                    const std::array<Corner, 3>& corners) {
    if (!body_.is_polyhedral()) return add_edge(node_at(corners[0]), node_at(corners[1]), true);
    if (closure_ != Closure::open) {
      if (!body_.counts(primitive)) return;
      const int axis = dominant_axis(plane_.normal);
      const Sign upward = orientation_along(axis, placed[0], placed[1], placed[2]) *
                          sign_of(component(plane_.normal, axis));
      if (EdgeProbe(placed, -upward).is_inside(body_)) return;
    }
    for (std::size_t i = 0; i < 3; ++i)
      add_edge(node_at(corners[(i + 1) % 3]), node_at(corners[i]), false);
  }

  const Body& body_;
  Plane plane_;
  Closure closure_;
  Vec3 weights_;
  std::vector<Link> links_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, Edge> edges_;
};

/// An end of a link is twice its number, plus 1 for its second.
constexpr std::uint32_t no_end = std::numeric_limits<std::uint32_t>::max();

/// For each end, the one at which its chain goes on. Where it can, a link that arrives at a node
/// goes on with one that leaves it.
std::vector<std::uint32_t> join_ends(const std::vector<Link>& links) {
  std::vector<std::uint32_t> joined(2 * links.size(), no_end);
  // For each node, the last of the ends that wait there, which `joined` lists. They are of one
  // kind.
  absl::flat_hash_map<std::uint64_t, std::uint32_t> waiting(links.size());
  const auto join = [&](std::uint32_t a, std::uint32_t b) {
    joined[a] = b;
    return std::exchange(joined[b], a);
  };
  for (std::uint32_t end = 0; end < joined.size(); ++end) {
    std::uint32_t& last = waiting.try_emplace(links[end / 2][end % 2].key, no_end).first->second;
    if (last != no_end && last % 2 != end % 2) {
      last = join(end, last);
    } else {
      joined[end] = std::exchange(last, end);
    }
  }
  for (auto [node, last] : waiting) {
    while (last != no_end && joined[last] != no_end) last = join(last, joined[last]);
  }
  return joined;
}

std::vector<SectionOutline> chain(const std::vector<Link>& links) {
  const std::vector<std::uint32_t> joined = join_ends(links);
  std::vector<bool> is_used(links.size());
  std::vector<SectionOutline> outlines;
  const auto follow = [&](std::uint32_t start) {
    if (is_used[start / 2]) return;
    SectionOutline& outline = outlines.emplace_back(SectionOutline{{}, joined[start] != no_end});
    const auto add = [&](std::uint32_t end) {
      const Node& node = links[end / 2][end % 2];
      if (!node.is_inner) outline.points.push_back(node.at);
    };
    for (std::uint32_t end = start; end != no_end && !is_used[end / 2]; end = joined[end ^ 1]) {
      is_used[end / 2] = true;
      add(end);
      if (joined[end ^ 1] == no_end) add(end ^ 1);
    }
  };
  for (const std::uint32_t side : {0, 1}) {
    for (std::uint32_t end = side; end < joined.size(); end += 2) {
      if (joined[end] == no_end) follow(end);
    }
  }
  for (std::uint32_t end = 0; end < joined.size(); end += 2) follow(end);
  return outlines;
}

}  // namespace

std::vector<SectionOutline> mesh_section(const Body& body, const Plane& plane) {
  if (!body.is_mesh()) {
    Slicer slicer(body, plane, 0);
    body.for_each_near({}, [&](const Primitive& primitive) { slicer.add(primitive); });
    return chain(std::move(slicer).links());
  }
  // In an order that depends on the mesh alone.
  std::vector<std::uint32_t> numbers = primitives_across(body.frame(), plane);
  boost::sort::pdqsort_branchless(numbers.begin(), numbers.end());
  Slicer slicer(body, plane, numbers.size());
  const Mesh& mesh = *body.frame().mesh();
  constexpr std::size_t ahead = 8;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (i + 2 * ahead < numbers.size()) {
      __builtin_prefetch(mesh.triangle_array() + sizeof(TriangleCorners) * numbers[i + 2 * ahead]);
      mesh.prefetch_positions(numbers[i + ahead]);
    }
    slicer.add(mesh.primitive_at(numbers[i]));
  }
  return chain(std::move(slicer).links());
}

}  // namespace hitscan
