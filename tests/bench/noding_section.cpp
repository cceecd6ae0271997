// Cutting lines where they meet.

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numbers>
#include <utility>

#include "core/planar/segment_set.h"
#include "handlers/messages/field.h"
#include "tests/bench/contest.h"
#include "tests/bench/geos_peer.h"
#include "tests/bench/sections.h"
#include "tests/bench/stage.h"

namespace hitscan::bench {
namespace {

/// Of the pieces, which count a shared stretch once.
double length_of(const v1::SegmentSet& pieces) {
  const SegmentSet set(api::span_of(pieces.coords()), api::span_of(pieces.polyline_sizes()),
                       Extent::segment);
  double length = 0;
  for (std::size_t i = 0; i < set.size(); ++i) {
    length += std::hypot(set[i].second.x - set[i].first.x, set[i].second.y - set[i].first.y);
  }
  return length;
}

void compare_with_geos(const std::string& name, const Drawing& drawing, int rounds) {
  const GeosNoder geos(drawing);
  const Remote remote;
  v1::SplitSegmentsRequest request;
  v1::SplitSegmentsResponse ours;
  GeosNoder::Geometry noded;
  GeosNoder::Geometry united;
  const auto split = [&] {
    request.mutable_lines()->mutable_coords()->Assign(drawing.begin(), drawing.end());
    ours = remote.client.stream_pieces(request);
  };
  const auto times =
      run_in_turns(rounds, {[&] { noded = geos.node(); }, [&] { united = geos.unite(); }, split});
  for (const GeosNoder::Geometry& theirs : {noded, united}) {
    require_agreement(std::abs(geos.length_of(theirs) / length_of(ours.pieces()) - 1) < 1e-2, name);
  }
  print_row({name, std::to_string(drawing.size() / 4), std::to_string(ours.source_counts_size()),
             time_of(times[0]), time_of(times[1]), time_of(times[2]),
             ratio_of(times[median(times[0]) < median(times[1]) ? 0 : 1], times[2])});
}

/// Each runs the whole way along one winding street of 100 segments.
v1::SplitSegmentsRequest routes(std::size_t count) {
  v1::SplitSegmentsRequest request;
  v1::SegmentSet& lines = *request.mutable_lines();
  for (std::size_t route = 0; route < count; ++route) {
    lines.add_polyline_sizes(101);
    for (int i = 0; i <= 100; ++i) {
      lines.add_coords(i);
      lines.add_coords(std::sin(i));
    }
  }
  return request;
}

v1::SplitSegmentsRequest spokes(std::size_t count) {
  v1::SplitSegmentsRequest request;
  for (std::size_t i = 0; i < count; ++i) {
    const double angle = 2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(count);
    for (const double number : {0.0, 0.0, std::cos(angle), std::sin(angle)}) {
      request.mutable_lines()->add_coords(number);
    }
  }
  return request;
}

void compare_growth(int rounds) {
  print_table_head("StreamPieces at ten times the number",
                   {"Input", "A tenth", "Hitscan", "Time ratio"});
  const Remote remote;
  const auto row = [&](const char* name, const v1::SplitSegmentsRequest& few,
                       const v1::SplitSegmentsRequest& many, int piece_count) {
    v1::SplitSegmentsResponse answer;
    const auto times = run_in_turns(rounds, {[&] { answer = remote.client.stream_pieces(few); },
                                             [&] { answer = remote.client.stream_pieces(many); }});
    require_agreement(answer.source_counts_size() == piece_count, name);
    print_row({name, time_of(times[0]), time_of(times[1]), ratio_of(times[1], times[0])});
  };
  row("500 routes along one street", routes(50), routes(500), 1);
  row("20,000 segments from one point", spokes(2000), spokes(20'000), 20'000);
}

}  // namespace

void compare_noding(const Settings& settings) {
  if (settings.wants("Ten times")) compare_growth(settings.rounds);
  print_table_head("StreamPieces", {"Input", "Segments", "Pieces", "GEOSNode", "GEOSUnaryUnion",
                                    "Hitscan", "Speed over the faster"});
  for (const DrawingKind& kind : drawing_kinds()) {
    if (!settings.wants(kind.name)) continue;
    compare_with_geos(kind.name, kind.draw(std::min<std::size_t>(kind.count / 4, 50'000)),
                      settings.rounds);
  }
  for (const std::string& path : settings.maps) {
    const std::string name = "Map " + std::filesystem::path(path).stem().string();
    if (settings.wants(name)) compare_with_geos(name, read_map(path), settings.rounds);
  }
}

}  // namespace hitscan::bench
