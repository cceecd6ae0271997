#include "core/planar/noding/pieces.h"

#include <tbb/parallel_sort.h>

#include <algorithm>
#include <cmath>
#include <compare>
#include <limits>
#include <span>

namespace hitscan::planar {
namespace {

constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

/// One line's passing along the edge between two nodes, from its point `start` to the next.
struct Pass {
  std::uint32_t low_node;
  std::uint32_t high_node;
  std::uint32_t start;
  std::uint32_t line;

  friend auto operator<=>(const Pass&, const Pass&) = default;

  [[nodiscard]] bool shares_edge_with(const Pass& other) const {
    return low_node == other.low_node && high_node == other.high_node;
  }
};

/// The graph that some lines draw.
class Network {
 public:
  Network(const Polylines& lines, const Nodes& nodes, const CancellationCheck& check_cancelled)
      : nodes_(nodes), degrees_(nodes_.size()), edges_(nodes_.size(), none) {
    check_cancelled();
    passes_.reserve(nodes_.size() - lines.sizes.size());
    lines.for_each_line([&](std::uint32_t line, std::uint32_t first, std::uint32_t last) {
      degrees_[nodes_[first]] = degrees_[nodes_[last]] = junction;
      for (std::uint32_t i = first; i < last; ++i) {
        const auto [low, high] = std::minmax(nodes_[i], nodes_[i + 1]);
        if (low != high) passes_.push_back({low, high, i, line});
      }
    });
    tbb::parallel_sort(passes_);
    check_cancelled();

    for (std::uint32_t i = 0; i < passes_.size(); ++i) {
      if (i > 0 && passes_[i].shares_edge_with(passes_[i - 1])) continue;
      edges_[passes_[i].start] = i;
      for (const std::uint32_t node : {passes_[i].low_node, passes_[i].high_node}) {
        if (degrees_[node] < junction) ++degrees_[node];
      }
    }
  }

  [[nodiscard]] bool is_junction(std::uint32_t point) const {
    return degrees_[nodes_[point]] == junction;
  }

  /// The lines along the edge from a point to the next. None, unless this is its first pass.
  void find_lines(std::uint32_t point, std::vector<std::uint32_t>& lines) const {
    lines.clear();
    if (edges_[point] == none) return;
    const std::span rest = std::span(passes_).subspan(edges_[point]);
    for (const Pass& pass : rest) {
      if (!pass.shares_edge_with(rest[0])) break;
      if (lines.empty() || lines.back() != pass.line) lines.push_back(pass.line);
    }
  }

  /// See `Pieces::height_conflicts`.
  [[nodiscard]] std::vector<std::uint32_t> height_conflicts(std::span<const double> heights) const {
    const auto ends_of = [&](const Pass& pass) {
      const bool ascends = nodes_[pass.start] == pass.low_node;
      return std::pair(heights[pass.start + (ascends ? 0 : 1)],
                       heights[pass.start + (ascends ? 1 : 0)]);
    };
    std::vector<std::uint32_t> lines;
    const Pass* first = passes_.data();
    for (const Pass& pass : passes_) {
      if (!pass.shares_edge_with(*first)) first = &pass;
      const auto [low, high] = ends_of(*first);
      const auto [own_low, own_high] = ends_of(pass);
      // Interpolating along two segments of one slope rounds differently.
      const double rounding = height_rounding * std::fmax(std::abs(low), std::abs(high));
      const auto differ = [&](double a, double b) {
        return std::isnan(a) != std::isnan(b) || std::abs(a - b) > rounding;
      };
      if (differ(low, own_low) || differ(high, own_high)) lines.push_back(pass.line);
    }
    std::ranges::sort(lines);
    lines.erase(std::ranges::unique(lines).begin(), lines.end());
    return lines;
  }

 private:
  /// The degree of a node where a line ends, or three or more edges do.
  static constexpr std::uint8_t junction = 3;

  const Nodes& nodes_;
  std::vector<std::uint8_t> degrees_;
  std::vector<Pass> passes_;
  std::vector<std::uint32_t> edges_;  // For the start of each first pass, its place in `passes_`.
};

/// From 0, in the order in which they first come. All are below `limit`.
void renumber(std::span<std::uint32_t> nodes, std::size_t limit) {
  std::vector<std::uint32_t> numbers(limit, none);
  std::uint32_t count = 0;
  for (std::uint32_t& node : nodes) {
    if (numbers[node] == none) numbers[node] = count++;
    node = numbers[node];
  }
}

}  // namespace

Pieces pieces_of(const Polylines& lines, const Nodes& nodes,
                 const CancellationCheck& check_cancelled) {
  constexpr std::uint32_t points_between_checks = 1 << 14;
  const Network network(lines, nodes, check_cancelled);
  Pieces pieces;
  std::vector<std::uint32_t> sources;
  std::vector<std::uint32_t> earlier_sources;
  const auto add = [&](std::uint32_t point) {
    pieces.polylines.add(lines.point(point), lines, point);
    pieces.nodes.back() = nodes[point];
  };
  std::uint32_t point = 0;
  for (std::uint32_t line = 0; line < lines.sizes.size(); ++line, ++point) {
    const std::uint32_t first = point;
    // Where a new piece would begin: at `point`, or at the start of a step that no piece has taken.
    std::uint32_t start = first;
    sources.clear();
    for (const std::uint32_t last = first + lines.sizes[line] - 1; point < last; ++point) {
      if (point % points_between_checks == 0) check_cancelled();
      const bool is_step = lines.point(point) == lines.point(point + 1);
      if (!is_step) {
        sources.swap(earlier_sources);
        network.find_lines(point, sources);
      }
      if (sources.empty()) {
        if (!is_step) start = point + 1;
        continue;
      }
      if (!is_step && (network.is_junction(point) || sources != earlier_sources)) {
        pieces.polylines.sizes.push_back(0);
        pieces.nodes.insert(pieces.nodes.end(), 2, nodes[start]);
        while (start <= point) add(start++);
        pieces.source_counts.push_back(static_cast<std::uint32_t>(sources.size()));
        pieces.sources.insert(pieces.sources.end(), sources.begin(), sources.end());
      }
      start = point + 1;
      add(start);
    }
    if (start == first) pieces.collapsed.push_back(line);
  }
  renumber(pieces.nodes, nodes.size());
  if (!lines.heights.empty()) pieces.height_conflicts = network.height_conflicts(lines.heights);
  return pieces;
}

}  // namespace hitscan::planar
