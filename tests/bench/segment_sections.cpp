// Finding where segments meet, and how that grows with their number.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <utility>

#include "core/planar/broad_phase/meeting_pairs.h"
#include "handlers/limits.h"
#include "tests/bench/cgal_peer.h"
#include "tests/bench/contest.h"
#include "tests/bench/geos_peer.h"
#include "tests/bench/sections.h"
#include "tests/bench/stage.h"
#include "tests/support/process_memory.h"

namespace hitscan::bench {
namespace {

/// A caller of StreamIntersections, with a server that has done nothing else.
class Caller {
 public:
  /// It asks for all columns, or just those that the peers give.
  explicit Caller(bool wants_all = false) {
    if (!wants_all) request_.add_columns(v1::INTERSECTION_COLUMN_POINTS);
  }

  /// Starts from the caller's plain array, and ends in one.
  void find(const Drawing& drawing, Meetings& meetings) {
    request_.mutable_a()->mutable_coords()->Assign(drawing.data(), drawing.data() + drawing.size());
    meetings.clear();
    remote_.client.stream_intersections(request_, [&](const v1::StreamIntersectionsResponse& part) {
      for (int i = 0; i < part.a_size(); ++i) {
        meetings.push_back({part.a(i), part.b(i), part.points(2 * i), part.points(2 * i + 1)});
      }
    });
  }

  /// The most that the server has grown by.
  [[nodiscard]] double peak_bytes() const {
    return test::peak_resident_bytes(remote_.server.id()) - idle_bytes_;
  }

 private:
  Remote remote_;
  double idle_bytes_ = test::resident_bytes(remote_.server.id());
  v1::IntersectSegmentsRequest request_;
};

void find_in_process(const Drawing& drawing, Meetings& meetings) {
  const SegmentSet set(drawing, {}, Extent::segment);
  const auto pairs = meeting_pairs(set, nullptr, limits::intersections_in_stream, never_cancelled);
  meetings.resize(pairs.size());
  for_each_intersection(set, set, pairs, 0, never_cancelled,
                        [&](std::size_t i, const Intersection& found) {
                          meetings[i] = {pairs[i].a, pairs[i].b, found.point.x, found.point.y};
                        });
}

/// The same pairs, and points that are within `slack` times the length of a. Of an overlap, either
/// end will do.
bool agree(const Drawing& drawing, const Meetings& ours, Meetings theirs, double slack) {
  const SegmentSet set(drawing, {}, Extent::segment);
  std::ranges::sort(theirs, {}, [](const Meeting& m) { return std::pair(m.a, m.b); });
  return std::ranges::equal(ours, theirs, [&](const Meeting& our, const Meeting& their) {
    if (our.a != their.a || our.b != their.b) return false;
    const Segment a = set[our.a];
    const auto is_near = [&](Point2 point) {
      return std::hypot(point.x - their.x, point.y - their.y) <=
             slack * std::hypot(a.second.x - a.first.x, a.second.y - a.first.y);
    };
    if (is_near({our.x, our.y})) return true;
    const Intersection found = intersect(a, set[our.b]);
    return found.contact == Contact::overlap && is_near(found.end);
  });
}

void compare_on(const std::string& name, const Drawing& drawing, int rounds) {
  enum Form : std::uint8_t {
    cgal,
    geos,
    cgal_parallel,
    geos_parallel,
    core,
    remote,
    all_columns,
    forms
  };
  std::array<Meetings, forms> answers;
  GeosPeer tree(drawing);
  Caller caller;
  Caller caller_of_all(/*wants_all=*/true);
  const auto times =
      run_in_turns(rounds, {[&] { cgal_meetings(drawing, answers[cgal]); },
                            on_threads(1, [&] { tree.find(answers[geos]); }),
                            [&] { cgal_meetings_in_parallel(drawing, answers[cgal_parallel]); },
                            [&] { tree.find(answers[geos_parallel]); },
                            [&] { find_in_process(drawing, answers[core]); },
                            [&] { caller.find(drawing, answers[remote]); },
                            [&] { caller_of_all.find(drawing, answers[all_columns]); }});

  for (const Form form : {cgal, geos, cgal_parallel, geos_parallel, core, all_columns}) {
    require_agreement(agree(drawing, answers[remote], answers[form], form >= core ? 0 : 1e-4),
                      fmt::format("{}, contender {}", name, static_cast<int>(form)));
  }
  const Form fastest = std::ranges::min({cgal, geos, cgal_parallel, geos_parallel}, {},
                                        [&](Form form) { return median(times[form]); });
  print_row({name, std::to_string(drawing.size() / 4), std::to_string(answers[remote].size()),
             time_of(times[cgal]), time_of(times[cgal_parallel]), time_of(times[geos]),
             time_of(times[geos_parallel]), time_of(times[core]), time_of(times[remote]),
             ratio_of(times[fastest], times[remote]),
             ratio_of(times[fastest], times[all_columns])});
}

}  // namespace

void compare_segments(const Settings& settings) {
  print_table_head("StreamIntersections", {"Input", "Segments", "Pairs", "CGAL", "CGAL, parallel",
                                           "GEOS", "GEOS, parallel", "Core", "Hitscan",
                                           "Speed over the fastest", "With every column"});
  for (const DrawingKind& kind : drawing_kinds()) {
    if (settings.wants(kind.name)) compare_on(kind.name, kind.draw(kind.count), settings.rounds);
  }
  for (const std::string& path : settings.maps) {
    const std::string name = "Map " + std::filesystem::path(path).stem().string();
    if (settings.wants(name)) compare_on(name, read_map(path), settings.rounds);
  }
}

void compare_segment_sizes(const Settings& settings) {
  print_table_head("Segments at ten times the number, over gRPC",
                   {"Input", "Pairs, ratio", "n log n, ratio", "Time", "Ten times", "Ratio",
                    "Peak memory", "Ten times", "Ratio"});
  for (const DrawingKind& kind : drawing_kinds()) {
    if (!settings.wants(kind.name)) continue;
    struct Job {
      Drawing drawing;
      Caller caller{false};
      Meetings answer{};

      void run() { caller.find(drawing, answer); }
    };
    Job small{kind.draw(kind.count)};
    Job large{kind.draw(10 * kind.count)};
    const auto times = run_in_turns(settings.rounds, {[&] { small.run(); }, [&] { large.run(); }});

    Meetings expected;
    find_in_process(large.drawing, expected);
    require_agreement(agree(large.drawing, large.answer, std::move(expected), 0), kind.name);

    const auto count = static_cast<double>(kind.count);
    const double small_bytes = small.caller.peak_bytes();
    const double large_bytes = large.caller.peak_bytes();
    print_row({kind.name,
               fmt::format("{:.2f}", static_cast<double>(large.answer.size()) /
                                         static_cast<double>(small.answer.size())),
               fmt::format("{:.2f}", 10 * std::log(10 * count) / std::log(count)),
               time_of(times[0]), time_of(times[1]), ratio_of(times[1], times[0]),
               fmt::format("{:.0f} MB", small_bytes / 1e6),
               fmt::format("{:.0f} MB", large_bytes / 1e6),
               fmt::format("{:.2f}", large_bytes / small_bytes)});
  }
}

}  // namespace hitscan::bench
