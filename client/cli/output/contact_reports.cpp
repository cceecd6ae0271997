#include "client/cli/output/contact_reports.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "client/cli/output/line_picture.h"
#include "client/cli/output/terminal.h"
#include "client/formats/proto_json.h"

namespace hitscan::cli {
namespace {

using formats::segments_in;
using Contacts = v1::IntersectSegmentsResponse;

std::string_view name_of(v1::Contact contact) {
  return std::string_view(Contact_Name(contact)).substr(std::string_view("CONTACT_").size());
}

/// Side 0 is a, and side 1 is b.
const formats::Records& records_of(const ContactSearch& search, int side) {
  return search.records[search.request.has_b() ? side : 0];
}

LinePicture::Coords coords_of(const v1::SegmentSet& set) {
  return {set.coords().data(), static_cast<std::size_t>(set.coords_size())};
}

bool has_files(const ContactSearch& search) { return !search.records[0].noun.empty(); }

std::string label_in(const ContactSearch& search, int side, std::uint32_t segment) {
  const formats::Records& records = records_of(search, side);
  return label_of(records.of_segment(segment), records.noun);
}

using Point = std::optional<std::array<double, 2>>;

/// An overlap of rays or lines may have no end, and lines may meet beyond the range of doubles.
Point point_at(bool exists, double x, double y) {
  return exists && std::isfinite(x) && std::isfinite(y) ? Point({x, y}) : std::nullopt;
}

Point start_of(const v1::Intersection& row) {
  const bool endless = row.contact() == v1::CONTACT_OVERLAP && std::isinf(row.t_a());
  return point_at(row.contact() != v1::CONTACT_DISJOINT && !endless, row.x(), row.y());
}

Point end_of(const v1::Intersection& row) {
  return point_at(row.contact() == v1::CONTACT_OVERLAP && !std::isinf(row.end_t_a()), row.end_x(),
                  row.end_y());
}

std::string place_of(const v1::Intersection& row) {
  const auto text = [](Point point) {
    return point ? fmt::format("{}, {}", number((*point)[0]), number((*point)[1])) : "infinity";
  };
  if (row.contact() == v1::CONTACT_DISJOINT) return row.turn() == 0 ? "none (parallel)" : "none";
  std::string place = text(start_of(row));
  if (row.contact() == v1::CONTACT_OVERLAP) place.append(" to ").append(text(end_of(row)));
  if (row.contact() == v1::CONTACT_NEAR) place += fmt::format(" (gap {})", number(row.gap()));
  return place;
}

class ProtobufReport : public ContactReport {
 public:
  explicit ProtobufReport(Output& out) : out_(out) { out_.write(opening); }

  void add(const Contacts& rows) override {
    ending_.mutable_left_out()->MergeFrom(rows.left_out());
    if (rows.intersections().empty()) return;
    const std::string json = formats::to_proto_json(rows);
    if (std::exchange(has_rows_, true)) out_.write(",");
    out_.write({json.begin() + std::ssize(opening), json.end() - std::ssize(closing)});
  }

  void finish() override {
    out_.write(formats::to_proto_json(ending_).substr(opening.size()) + '\n');
  }

 private:
  static constexpr std::string_view opening = R"({"intersections":[)";
  static constexpr std::string_view closing = R"(],"leftOut":[]})";
  /// What follows the intersections.
  Contacts ending_;
  Output& out_;
  bool has_rows_ = false;
};

/// A line for each intersection, then the count of each kind. Columns widen as they need to.
class TableReport : public ContactReport {
 public:
  TableReport(const ContactSearch& search, Output& out)
      : search_(search),
        out_(out),
        index_width_(std::to_string(
                         std::max(segments_in(search.request.a()), segments_in(search.request.b())))
                         .size()) {}

  void add(const Contacts& rows) override {
    if (rows.intersections().empty()) return;
    std::vector<std::array<std::string, 6>> table;
    if (!std::exchange(has_rows_, true)) {
      table.push_back({"A", "B", "CONTACT", "POINT", "A FROM", "B FROM"});
    }
    const auto from = [&](int side, std::uint32_t segment) {
      return has_files(search_) ? printable(label_in(search_, side, segment)) : "";
    };
    for (const v1::Intersection& row : rows.intersections()) {
      table.push_back({std::to_string(row.a()), std::to_string(row.b()),
                       std::string(search_.kind_of(row)), place_of(row), from(0, row.a()),
                       from(1, row.b())});
    }
    for (const auto& cells : table) {
      place_width_ = std::max(place_width_, cells[3].size());
      label_width_ = std::max(label_width_, cells[4].size());
    }
    for (const auto& [a, b, contact, place, a_from, b_from] : table) {
      out_.write(fmt::format("{:>{}}  {:>{}}  {:8}  ", a, index_width_, b, index_width_, contact));
      out_.write(has_files(search_) ? fmt::format("{:{}}  {:{}}  {}\n", place, place_width_, a_from,
                                                  label_width_, b_from)
                                    : place + '\n');
    }
  }

  void finish() override {
    if (has_rows_) out_.write("\n");
    out_.write(search_.summary());
  }

 private:
  const ContactSearch& search_;
  Output& out_;
  std::size_t index_width_;
  std::size_t place_width_ = 0;
  std::size_t label_width_ = 0;
  bool has_rows_ = false;
};

/// CSV, JSON and GeoJSON, which give an intersection the same fields.
class FieldReport : public ContactReport {
 public:
  FieldReport(ResultFormat format, const ContactSearch& search, Output& out)
      : format_(format), search_(search), out_(out) {
    for (const int side : {0, 1}) {
      const std::string prefix = side == 0 ? "a_" : "b_";
      names_.push_back(prefix + "segment");
      if (!has_files(search)) continue;
      names_.insert(names_.end(), {prefix + std::string(records_of(search, side).noun),
                                   prefix + "id", prefix + "name"});
    }
    names_.insert(names_.end(), {"x", "y", "end_x", "end_y", "gap"});
    if (format == ResultFormat::csv) write_csv(names_);
    if (format == ResultFormat::json) out_.write(R"({"contacts":[)");
    if (!has_features()) return;
    using enum LayerSchema::Geometry;
    out_.begin_features({search.crs, search.is_geographic,
                         format == ResultFormat::shapefile ? points : points_and_lines});
  }

  void add(const Contacts& rows) override {
    for (const v1::Intersection& row : rows.intersections()) {
      if (format_ == ResultFormat::csv) {
        write_csv(fields_of(row));
        continue;
      }
      out_.write(std::exchange(has_rows_, true) ? ",\n" : "\n");
      out_.write(format_ == ResultFormat::json
                     ? object_of(row)
                     : fmt::format(R"({{"type":"Feature","properties":{},"geometry":{}}})",
                                   object_of(row), geometry_of(row)));
    }
  }

  void finish() override {
    if (has_features()) out_.write("\n]}\n");
    if (format_ != ResultFormat::json) return;
    std::string counts;
    for (const v1::Contact kind : search_.kinds()) {
      counts += fmt::format(R"({}"{}":{})", counts.empty() ? "" : ",", name_of(kind),
                            search_.count_of(kind));
    }
    if (search_.request.interior_joins())
      counts += fmt::format(R"(,"INTERIOR":{})", search_.interior_count);
    out_.write(fmt::format("\n],\"counts\":{{{}}}}}\n", counts));
  }

 private:
  using Fields = std::vector<std::string>;

  [[nodiscard]] bool has_features() const {
    return format_ != ResultFormat::csv && format_ != ResultFormat::json;
  }

  /// One for each of the names, as it is written. Empty: no value.
  [[nodiscard]] Fields fields_of(const v1::Intersection& row) const {
    const auto text = [&](std::string_view value) {
      return format_ == ResultFormat::csv || value.empty() ? csv_cell(value) : json_string(value);
    };
    const std::string_view kind = search_.kind_of(row);
    Fields fields = {format_ == ResultFormat::csv ? std::string(kind) : json_string(kind)};
    for (const int side : {0, 1}) {
      const std::uint32_t segment = side == 0 ? row.a() : row.b();
      fields.push_back(std::to_string(segment));
      if (!has_files(search_)) continue;
      const formats::Record record = records_of(search_, side).of_segment(segment);
      fields.insert(fields.end(),
                    {std::to_string(record.number), text(record.id), text(record.name)});
    }
    for (const Point& point : {start_of(row), end_of(row)}) {
      for (const int axis : {0, 1}) fields.push_back(point ? exact_number((*point)[axis]) : "");
    }
    fields.push_back(row.contact() == v1::CONTACT_NEAR ? exact_number(row.gap()) : "");
    return fields;
  }

  [[nodiscard]] std::string object_of(const v1::Intersection& row) const {
    const Fields fields = fields_of(row);
    std::string json;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      json += fmt::format(R"({}"{}":{})", i == 0 ? '{' : ',', names_[i],
                          fields[i].empty() ? "null" : fields[i]);
    }
    return json + '}';
  }

  /// A Shapefile has one type of geometry, so there an overlap is the point at which it starts.
  [[nodiscard]] std::string geometry_of(const v1::Intersection& row) const {
    const Point start = start_of(row);
    const Point end = end_of(row);
    if (start && end && format_ != ResultFormat::shapefile) {
      return fmt::format(R"({{"type":"LineString","coordinates":{}}})",
                         json_positions(std::array{row.x(), row.y(), row.end_x(), row.end_y()}));
    }
    if (!start && !end) return "null";
    const auto [x, y] = start ? *start : *end;
    return fmt::format(R"({{"type":"Point","coordinates":[{},{}]}})", exact_number(x),
                       exact_number(y));
  }

  void write_csv(const Fields& fields) {
    for (const std::string& field : fields) {
      out_.write(field);
      out_.write(&field == &fields.back() ? "\n" : ",");
    }
  }

  ResultFormat format_;
  const ContactSearch& search_;
  Output& out_;
  Fields names_ = {"contact"};
  bool has_rows_ = false;
};

/// Holds the marks until the end, since rays and lines may meet outside the bounds of their points.
class PictureReport : public ContactReport {
 public:
  PictureReport(const ContactSearch& search, Output& out) : search_(search), out_(out) {}

  void add(const Contacts& rows) override {
    for (const v1::Intersection& row : rows.intersections()) {
      const Point start = start_of(row) ? start_of(row) : end_of(row);
      if (!start) continue;
      const auto [x, y] = end_of(row).value_or(*start);
      const Mark mark{row.a(), row.b(), {(*start)[0], (*start)[1], x, y}};
      marks_[search_.kind_of(row)].push_back(mark);
      frame_.include(mark.ends);
    }
  }

  void finish() override {
    frame_.include(coords_of(search_.request.a()));
    frame_.include(coords_of(search_.request.b()));
    std::vector<LinePicture::LegendEntry> legend;
    for (const auto& [kind, colour] : colours) {
      if (!marks_.contains(kind)) continue;
      legend.push_back({colour, fmt::format("{} {}", grouped(marks_[kind].size()), kind)});
    }
    LinePicture picture(frame_, legend, [&](std::string_view text) { out_.write(text); });
    picture.set_pen("#333333", 1);
    draw_set(picture, search_.request.a());
    picture.set_pen("#56b4e9", 1);
    draw_set(picture, search_.request.b());
    for (const auto& [kind, colour] : colours) {
      picture.set_pen(colour, kind == "OVERLAP" ? 4 : 1.5);
      for (const Mark& mark : marks_[kind]) draw_mark(picture, kind, mark);
    }
    picture.finish();
  }

 private:
  struct Mark {
    std::uint32_t a;
    std::uint32_t b;
    std::array<double, 4> ends;
  };

  /// In the order of drawing, so that faults lie on top of sound joints.
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 6> colours = {
      {{"JOIN", "#aaaaaa"},
       {"OVERLAP", "#cc79a7"},
       {"INTERIOR", "#e69f00"},
       {"TOUCH", "#0072b2"},
       {"NEAR", "#009e73"},
       {"CROSS", "#d55e00"}}};

  static void draw_set(LinePicture& picture, const v1::SegmentSet& set) {
    const bool endless = set.extent() == v1::EXTENT_RAY || set.extent() == v1::EXTENT_LINE;
    LinePicture::Coords rest = coords_of(set);
    for (int line = 0; !rest.empty(); ++line) {
      const std::size_t size = set.polyline_sizes().empty() ? 4 : 2 * set.polyline_sizes(line);
      if (!endless) picture.draw_line(rest.first(size));
      for (std::size_t i = 0; endless && i + 2 < size; i += 2) {
        picture.draw_endless(rest.subspan(i, 4), set.extent() == v1::EXTENT_LINE);
      }
      rest = rest.subspan(size);
    }
  }

  void draw_mark(LinePicture& picture, std::string_view kind, const Mark& mark) const {
    const auto [x, y, end_x, end_y] = mark.ends;
    std::string title = fmt::format("{} at {}, {}", kind, number(x), number(y));
    if (has_files(search_)) {
      title += xml_text(
          fmt::format(": {} and {}", label_in(search_, 0, mark.a), label_in(search_, 1, mark.b)));
    }
    if (kind == "OVERLAP") {
      picture.draw_line(mark.ends, title);
      picture.draw_ring(end_x, end_y, 2, title);
    }
    picture.draw_ring(x, y, kind == "JOIN" || kind == "OVERLAP" ? 2 : 6, title);
  }

  const ContactSearch& search_;
  Output& out_;
  LinePicture::Frame frame_;
  std::map<std::string_view, std::deque<Mark>> marks_;
};

}  // namespace

bool ContactSearch::is_interior(const v1::Intersection& row) const {
  return request.interior_joins() && row.contact() == v1::CONTACT_JOIN;
}

std::string_view ContactSearch::kind_of(const v1::Intersection& row) const {
  return is_interior(row) ? "INTERIOR" : name_of(row.contact());
}

std::vector<v1::Contact> ContactSearch::kinds() const {
  if (request.loose_ends()) return {v1::CONTACT_NEAR};
  std::vector kinds = {v1::CONTACT_CROSS, v1::CONTACT_TOUCH, v1::CONTACT_JOIN, v1::CONTACT_OVERLAP};
  if (request.pairwise()) kinds.push_back(v1::CONTACT_DISJOINT);
  if (request.tolerance() > 0) kinds.push_back(v1::CONTACT_NEAR);
  return kinds;
}

std::uint64_t ContactSearch::count_of(v1::Contact kind) const {
  return counts.contains(kind) ? counts.at(kind) : 0;
}

std::string ContactSearch::summary() const {
  std::string line = counted(segments_in(request.a()), "segment");
  if (request.has_b()) line += " against " + grouped(segments_in(request.b()));
  if (request.loose_ends()) {
    const double tolerance = request.tolerance();
    return fmt::format("{}: {}{}\n", line, counted(count_of(v1::CONTACT_NEAR), "loose end"),
                       tolerance > 0 ? fmt::format(" within {} of a line", number(tolerance)) : "");
  }
  for (const v1::Contact kind : kinds()) {
    line += fmt::format("{} {} {}", kind == v1::CONTACT_CROSS ? ':' : ',', grouped(count_of(kind)),
                        name_of(kind));
    if (kind == v1::CONTACT_JOIN && interior_count > 0) {
      line += fmt::format(" ({} INTERIOR)", grouped(interior_count));
    }
  }
  return line + '\n';
}

std::unique_ptr<ContactReport> make_report(ResultFormat format, const ContactSearch& search,
                                           Output& out) {
  if (format == ResultFormat::table) return std::make_unique<TableReport>(search, out);
  if (format == ResultFormat::svg) return std::make_unique<PictureReport>(search, out);
  return std::make_unique<FieldReport>(format, search, out);
}

std::unique_ptr<ContactReport> make_protobuf_report(Output& out) {
  return std::make_unique<ProtobufReport>(out);
}

}  // namespace hitscan::cli
