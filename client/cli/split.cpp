#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "client/cli/commands.h"
#include "client/cli/line_picture.h"
#include "client/cli/terminal.h"

namespace hitscan::cli {
namespace {

using formats::Record;
using Coords = std::span<const double>;

/// How many collapsed lines a notice names.
constexpr std::size_t most_named = 10;

template <class Number>
std::span<const Number> span_of(const google::protobuf::RepeatedField<Number>& numbers) {
  return {numbers.data(), static_cast<std::size_t>(numbers.size())};
}

struct Piece {
  std::size_t number = 0;
  Coords coords;
  /// Each once, though several of its lines may run along the piece.
  std::vector<Record> sources;
};

/// The server's answer, in terms of the file's records.
class Pieces {
 public:
  Pieces(const formats::LineWork& lines, const v1::SplitSegmentsResponse& answer)
      : lines_(lines), answer_(answer) {
    const auto& sizes = lines.segments.polyline_sizes();
    first_points_.resize(sizes.size());
    std::exclusive_scan(sizes.begin(), sizes.end(), first_points_.begin(), 0U);

    const auto sum = [](const auto& counts) {
      return std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
    };
    const auto is_line = [&](std::uint32_t line) { return line < line_count(); };
    const v1::SegmentSet& pieces = answer.pieces();
    if (pieces.polyline_sizes_size() != answer.source_counts_size() ||
        2 * sum(pieces.polyline_sizes()) != pieces.coords_size() ||
        sum(answer.source_counts()) != answer.sources_size() ||
        std::ranges::count(answer.source_counts(), 0) > 0 ||
        !std::ranges::all_of(answer.sources(), is_line) ||
        !std::ranges::all_of(answer.collapsed(), is_line)) {
      throw std::runtime_error("the server's pieces do not agree with their sources");
    }
  }

  [[nodiscard]] const formats::LineWork& lines() const { return lines_; }
  [[nodiscard]] std::string_view noun() const { return lines_.records.noun; }
  [[nodiscard]] std::size_t count() const { return answer_.source_counts_size(); }
  [[nodiscard]] Coords coords() const { return span_of(answer_.pieces().coords()); }
  [[nodiscard]] std::span<const std::uint32_t> collapsed() const {
    return span_of(answer_.collapsed());
  }

  [[nodiscard]] Record record_of(std::uint32_t line) const {
    return lines_.records.of_segment(first_points_.empty() ? line : first_points_[line] - line);
  }

  [[nodiscard]] Coords start_of(std::uint32_t line) const {
    const std::size_t point = first_points_.empty() ? 2 * line : first_points_[line];
    return span_of(lines_.segments.coords()).subspan(2 * point, 2);
  }

  [[nodiscard]] std::string label(const std::vector<Record>& records) const {
    std::string text;
    for (const Record& record : records) {
      text.append(text.empty() ? "" : ", ").append(label_of(record, noun()));
    }
    return text;
  }

  void for_each(const std::function<void(const Piece&)>& use) const {
    Coords rest = coords();
    auto source = answer_.sources().begin();
    Piece piece;
    for (int i = 0; i < answer_.source_counts_size(); ++i) {
      piece.number = i;
      piece.coords = rest.first(std::size_t{2} * answer_.pieces().polyline_sizes(i));
      rest = rest.subspan(piece.coords.size());
      piece.sources.clear();
      for (std::uint32_t n = 0; n < answer_.source_counts(i); ++n) {
        const Record record = record_of(*source++);
        if (n == 0 || record.number != piece.sources.back().number) piece.sources.push_back(record);
      }
      use(piece);
    }
  }

  [[nodiscard]] std::string summary() const {
    const auto shared =
        std::ranges::count_if(answer_.source_counts(), [](auto n) { return n > 1; });
    return fmt::format("{}: {}, {} shared, {} collapsed\n", counted(line_count(), "line"),
                       counted(count(), "piece"), grouped(shared), grouped(collapsed().size()));
  }

 private:
  [[nodiscard]] std::size_t line_count() const {
    return first_points_.empty() ? formats::segments_in(lines_.segments) : first_points_.size();
  }

  const formats::LineWork& lines_;
  const v1::SplitSegmentsResponse& answer_;
  /// Of each line. Empty if every line is one segment.
  std::vector<std::uint32_t> first_points_;
};

/// The numbers, ids and names of a piece's sources: each a text, with "; " between its items.
std::array<std::string, 3> source_lists(const Piece& piece) {
  std::array<std::string, 3> lists;
  for (const Record& source : piece.sources) {
    const std::string_view separator = &source == &piece.sources.front() ? "" : "; ";
    lists[0].append(separator).append(std::to_string(source.number));
    lists[1].append(separator).append(source.id);
    lists[2].append(separator).append(source.name);
  }
  for (std::string& list : lists) {
    if (list.size() == 2 * (piece.sources.size() - 1)) list.clear();
  }
  return lists;
}

std::string json_or_null(std::string_view text) {
  return text.empty() ? "null" : json_string(text);
}

std::string json_of(const Record& record, std::string_view noun) {
  return fmt::format(R"({{"{}":{},"id":{},"name":{}}})", noun, record.number,
                     json_or_null(record.id), json_or_null(record.name));
}

void write_table(const Pieces& pieces, Output& out) {
  const auto point = [](Coords xy) { return fmt::format("{}, {}", number(xy[0]), number(xy[1])); };
  std::size_t width = std::string_view("START").size();
  pieces.for_each([&](const Piece& piece) {
    width = std::max({width, point(piece.coords).size(), point(piece.coords.last(2)).size()});
  });
  const std::size_t number_width = std::max<std::size_t>(5, std::to_string(pieces.count()).size());
  const auto write_row = [&](auto piece, auto points, auto start, auto end, auto from) {
    out.write(fmt::format("{:>{}}  {:>6}  {:{}}  {:{}}  {}\n", piece, number_width, points, start,
                          width, end, width, from));
  };
  if (pieces.count() > 0) write_row("PIECE", "POINTS", "START", "END", "FROM");
  pieces.for_each([&](const Piece& piece) {
    write_row(piece.number, piece.coords.size() / 2, point(piece.coords),
              point(piece.coords.last(2)), printable(pieces.label(piece.sources)));
  });
  if (pieces.count() > 0) out.write("\n");
  out.write(pieces.summary());
}

void write_json(const Pieces& pieces, Output& out) {
  out.write(R"({"pieces":[)");
  pieces.for_each([&](const Piece& piece) {
    std::vector<std::string> sources(piece.sources.size());
    std::ranges::transform(piece.sources, sources.begin(),
                           [&](const Record& source) { return json_of(source, pieces.noun()); });
    out.write(fmt::format("{}\n{{\"sources\":[{}],\"coordinates\":{}}}",
                          piece.number == 0 ? "" : ",", fmt::join(sources, ","),
                          json_positions(piece.coords)));
  });
  out.write("\n],\"collapsed\":[");
  std::string_view separator;
  for (const std::uint32_t line : pieces.collapsed()) {
    out.write(std::exchange(separator, ","));
    out.write(json_of(pieces.record_of(line), pieces.noun()));
  }
  out.write("]}\n");
}

void write_csv(const Pieces& pieces, Output& out) {
  out.write(fmt::format("piece,{}s,id,name,WKT\n", pieces.noun()));
  pieces.for_each([&](const Piece& piece) {
    const auto [numbers, ids, names] = source_lists(piece);
    out.write(fmt::format("{},{},{},{},\"LINESTRING (", piece.number, csv_cell(numbers),
                          csv_cell(ids), csv_cell(names)));
    for (std::size_t i = 0; i < piece.coords.size(); i += 2) {
      out.write(fmt::format("{}{} {}", i == 0 ? "" : ",", exact_number(piece.coords[i]),
                            exact_number(piece.coords[i + 1])));
    }
    out.write(")\"\n");
  });
}

void write_geojson(const Pieces& pieces, Output& out) {
  out.write(geojson_opening(pieces.lines().crs));
  pieces.for_each([&](const Piece& piece) {
    const auto [numbers, ids, names] = source_lists(piece);
    const std::string_view kept = piece.sources.front().properties;
    out.write(piece.number == 0 ? "\n" : ",\n");
    // With an id of its own, GDAL does not take a property called id, which pieces repeat, for one.
    out.write(fmt::format(
        R"({{"type":"Feature","id":{0},"properties":{{{1}{2}"{3}{4}s":"{5}","{3}ids":{6},"{3}names":{7}}},)"
        R"("geometry":{{"type":"LineString","coordinates":{8}}}}})",
        piece.number, printable_json(kept), kept.empty() ? "" : ",", formats::own_property_prefix,
        pieces.noun(), numbers, json_or_null(ids), json_or_null(names),
        json_positions(piece.coords)));
  });
  out.write("\n]}\n");
}

void write_svg(const Pieces& pieces, Output& out) {
  constexpr std::array<std::string_view, 4> colours = {"#0072b2", "#e69f00", "#009e73", "#56b4e9"};
  constexpr std::string_view shared = "#cc79a7";
  constexpr std::string_view end = "#333333";
  constexpr std::string_view collapsed = "#d55e00";
  LinePicture::Frame frame;
  frame.include(pieces.coords());
  for (const std::uint32_t line : pieces.collapsed()) frame.include(pieces.start_of(line));
  LinePicture picture(frame,
                      {{end, "end of a piece"}, {shared, "shared"}, {collapsed, "collapsed"}},
                      [&](std::string_view text) { out.write(text); });
  pieces.for_each([&](const Piece& piece) {
    const bool is_shared = piece.sources.size() > 1;
    picture.set_pen(is_shared ? shared : colours[piece.number % colours.size()],
                    is_shared ? 4 : 1.5);
    picture.draw_line(piece.coords, xml_text(fmt::format("piece {}: {}", piece.number,
                                                         pieces.label(piece.sources))));
  });
  picture.set_pen(end, 1);
  pieces.for_each([&](const Piece& piece) {
    for (const Coords xy : {piece.coords, piece.coords.last(2)}) picture.draw_ring(xy[0], xy[1], 2);
  });
  picture.set_pen(collapsed, 1.5);
  for (const std::uint32_t line : pieces.collapsed()) {
    const Coords xy = pieces.start_of(line);
    picture.draw_ring(xy[0], xy[1], 6, xml_text(pieces.label({pieces.record_of(line)})));
  }
  picture.finish();
}

void write_pieces(ResultFormat format, const Pieces& pieces, Output& out) {
  switch (format) {
    case ResultFormat::table:
      return write_table(pieces, out);
    case ResultFormat::json:
      return write_json(pieces, out);
    case ResultFormat::csv:
      return write_csv(pieces, out);
    case ResultFormat::geojson:
      return write_geojson(pieces, out);
    case ResultFormat::svg:
      return write_svg(pieces, out);
  }
}

void print_collapsed(const Pieces& pieces) {
  const std::size_t count = pieces.collapsed().size();
  if (count == 0) return;
  std::vector<Record> named;
  for (const std::uint32_t line : pieces.collapsed().first(std::min(count, most_named))) {
    named.push_back(pieces.record_of(line));
  }
  print_notice(fmt::format("left out {} that collapsed to a point, in {}{}", counted(count, "line"),
                           pieces.label(named),
                           count > most_named ? " and more; --format json lists all" : ""));
}

}  // namespace

void run(const Split& split, const Settings& settings) {
  const ResultPlan plan = plan_result(split.flags, settings.json, {&split.file, 1});
  Output out(split.flags.output_file);
  Progress progress;
  formats::LineWork lines =
      read_lines(split.file, split.flags, plan.format == ResultFormat::geojson, progress);

  v1::SplitSegmentsRequest request;
  request.set_grid_size(split.grid_size);
  request.mutable_lines()->Swap(&lines.segments);
  const v1::SplitSegmentsResponse answer =
      Client(settings.connection).stream_pieces(request, progress.while_sending("Splitting"));
  request.mutable_lines()->Swap(&lines.segments);
  progress.erase();

  const Pieces pieces(lines, answer);
  if (!split.flags.output_file.empty()) progress.show("Writing " + split.flags.output_file);
  if (plan.format) write_pieces(*plan.format, pieces, out);
  out.finish();
  progress.erase();
  print_collapsed(pieces);
  if (settings.json) print_json(answer);
  if (plan.prints_summary) fmt::print("{}", pieces.summary());
}

}  // namespace hitscan::cli
