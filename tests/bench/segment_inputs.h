#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

/// The segments that every contender is given, and the answer that each ends with.
namespace hitscan::bench {

/// Four numbers to a segment. None has equal ends.
using Drawing = std::vector<double>;

/// Two segments that meet, with a < b, and a point that they share.
struct Meeting {
  std::uint32_t a;
  std::uint32_t b;
  double x;
  double y;
};

using Meetings = std::vector<Meeting>;

/// A seeded layout, in which the number of meetings is proportional to that of segments.
struct DrawingKind {
  std::string name;
  /// As many segments as the slowest peer can do in a few seconds.
  std::size_t count;
  Drawing (*draw)(std::size_t count);
};

[[nodiscard]] std::vector<DrawingKind> drawing_kinds();

/// The lines of a file as separate segments, so that neighbours meet for every contender.
[[nodiscard]] Drawing read_map(const std::string& path);

}  // namespace hitscan::bench
