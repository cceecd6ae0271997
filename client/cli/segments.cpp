#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "client/cli/commands.h"
#include "client/cli/progress.h"
#include "client/cli/terminal.h"
#include "client/formats/lines/line_work.h"
#include "client/formats/proto_json.h"

namespace hitscan::cli {
namespace {

std::string_view name_of(v1::Contact contact) {
  return std::string_view(Contact_Name(contact)).substr(std::string_view("CONTACT_").size());
}

std::size_t segments_in(const v1::SegmentSet& set) {
  const int points = set.coords_size() / 2;
  return set.polyline_sizes().empty() ? points / 2 : points - set.polyline_sizes_size();
}

v1::IntersectSegmentsResponse to_rows(const v1::StreamIntersectionsResponse& columns) {
  const int count = columns.a_size();
  const auto overlaps = std::ranges::count(columns.contacts(), v1::CONTACT_OVERLAP);
  if (columns.b_size() != count || columns.contacts_size() != count ||
      columns.points_size() != 2 * count || columns.t_a_size() != count ||
      columns.t_b_size() != count || columns.turns_size() != count ||
      columns.overlap_ends_size() != 4 * overlaps) {
    throw std::runtime_error("the server's answer has columns of unequal lengths");
  }
  v1::IntersectSegmentsResponse rows;
  auto overlap_end = columns.overlap_ends().begin();
  for (int i = 0; i < count; ++i) {
    v1::Intersection& row = *rows.add_intersections();
    row.set_a(columns.a(i));
    row.set_b(columns.b(i));
    row.set_contact(columns.contacts(i));
    row.set_x(columns.points(2 * i));
    row.set_y(columns.points(2 * i + 1));
    row.set_t_a(columns.t_a(i));
    row.set_t_b(columns.t_b(i));
    row.set_turn(columns.turns(i));
    if (row.contact() != v1::CONTACT_OVERLAP) continue;
    row.set_end_x(*overlap_end++);
    row.set_end_y(*overlap_end++);
    row.set_end_t_a(*overlap_end++);
    row.set_end_t_b(*overlap_end++);
  }
  return rows;
}

/// Prints one IntersectSegmentsResponse a piece at a time, so that it may be of any size.
class JsonReport {
 public:
  void add(const v1::StreamIntersectionsResponse& columns) {
    if (columns.a().empty()) return;
    const std::string json = formats::to_proto_json(to_rows(columns));
    const std::string_view list(json.begin() + std::ssize(opening),
                                json.end() - std::ssize(closing));
    fmt::print("{}{}", std::exchange(opened_, true) ? "," : opening, list);
  }

  void finish() const { fmt::print("{}{}\n", opened_ ? "" : opening, closing); }

 private:
  static constexpr std::string_view opening = R"({"intersections":[)";
  static constexpr std::string_view closing = "]}";
  bool opened_ = false;
};

/// An overlap of rays or lines may have no end.
std::string point_at(double t, double x, double y) {
  return std::isinf(t) ? "infinity" : fmt::format("{}, {}", number(x), number(y));
}

std::string place_of(const v1::Intersection& row) {
  if (row.contact() == v1::CONTACT_DISJOINT) return row.turn() == 0 ? "none (parallel)" : "none";
  if (row.contact() != v1::CONTACT_OVERLAP) return point_at(0, row.x(), row.y());
  return point_at(row.t_a(), row.x(), row.y()) + " to " +
         point_at(row.end_t_a(), row.end_x(), row.end_y());
}

/// Prints a line for each intersection as it comes, then the count of each kind.
class TextReport {
 public:
  TextReport(const v1::IntersectSegmentsRequest& request, bool summary_only)
      : request_(request),
        summary_only_(summary_only),
        width_(
            std::to_string(std::max(segments_in(request.a()), segments_in(request.b()))).size()) {}

  void add(const v1::StreamIntersectionsResponse& columns) {
    for (const int contact : columns.contacts()) ++counts_[contact];
    if (summary_only_) return;
    const v1::IntersectSegmentsResponse rows = to_rows(columns);
    for (const v1::Intersection& row : rows.intersections()) {
      if (!std::exchange(has_rows_, true)) print_row("A", "B", "CONTACT", "POINT");
      print_row(row.a(), row.b(), name_of(row.contact()), place_of(row));
    }
  }

  void finish() {
    std::string sets = counted(segments_in(request_.a()), "segment");
    if (request_.has_b()) sets += " against " + grouped(segments_in(request_.b()));
    fmt::print("{}{}: {} CROSS", has_rows_ ? "\n" : "", sets, grouped(counts_[v1::CONTACT_CROSS]));
    for (const auto contact : {v1::CONTACT_TOUCH, v1::CONTACT_JOIN, v1::CONTACT_OVERLAP}) {
      fmt::print(", {} {}", grouped(counts_[contact]), name_of(contact));
    }
    if (request_.pairwise()) fmt::print(", {} DISJOINT", grouped(counts_[v1::CONTACT_DISJOINT]));
    fmt::print("\n");
  }

 private:
  template <class Index>
  void print_row(Index a, Index b, std::string_view contact, std::string_view place) const {
    fmt::print("{:>{}}  {:>{}}  {:8}  {}\n", a, width_, b, width_, contact, place);
  }

  const v1::IntersectSegmentsRequest& request_;
  bool summary_only_;
  std::size_t width_;
  bool has_rows_ = false;
  std::map<int, std::uint64_t> counts_;
};

/// Fills `set` from a file, and keeps its extent.
void read_set(const std::string& file, v1::SegmentSet& set, Progress& progress) {
  progress.show("Reading " + file);
  formats::LineWork lines = formats::read_line_work(file);
  progress.erase();
  print_omissions(file, lines.left_out);
  lines.segments.set_extent(set.extent());
  set = std::move(lines.segments);
}

void require_sensible(const Segments& segments, const Settings& settings) {
  const v1::IntersectSegmentsRequest& request = segments.request;
  if (segments.files.empty() && request.a().coords().empty()) {
    throw UsageError("segments: name a file or two, or a --pair");
  }
  if (segments.files.size() == 1 && request.pairwise()) {
    throw UsageError("--pairwise: needs two files");
  }
  if (segments.files.size() == 1 && request.a().extent() != request.b().extent()) {
    throw UsageError("--extent: one file has one extent");
  }
  if (segments.summary_only && settings.json) throw UsageError("--summary: has no --json form");
}

}  // namespace

void run(const Segments& segments, const Settings& settings) {
  require_sensible(segments, settings);
  Progress progress;
  v1::IntersectSegmentsRequest request = segments.request;
  if (!segments.files.empty()) read_set(segments.files[0], *request.mutable_a(), progress);
  if (segments.files.size() == 1) request.clear_b();
  if (segments.files.size() == 2) read_set(segments.files[1], *request.mutable_b(), progress);

  const auto print = [&](auto report) {
    const auto add = [&](const v1::StreamIntersectionsResponse& columns) {
      progress.erase();
      report.add(columns);
    };
    Client(settings.connection)
        .stream_intersections(request, add, progress.while_sending("Intersecting"));
    progress.erase();
    report.finish();
  };
  if (settings.json) return print(JsonReport());
  print(TextReport(request, segments.summary_only));
}

}  // namespace hitscan::cli
