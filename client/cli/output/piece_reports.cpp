#include "client/cli/output/piece_reports.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "client/cli/output/line_picture.h"
#include "client/cli/output/terminal.h"
#include "client/formats/lines/csv_layout.h"
#include "client/formats/text.h"

namespace hitscan::cli {
namespace {

using formats::Attribute;
using formats::Record;
using Coords = std::span<const double>;

/// The numbers, ids and names of a piece's sources: each a text, with "; " between its items.
std::array<std::string, 3> source_lists(const SourcedPiece& piece) {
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

/// The members of a JSON object, with a comma after each.
std::string json_members(const std::vector<Attribute>& attributes, const SplitResult& pieces) {
  std::string members;
  for (const auto& [column, text, is_json] : attributes) {
    members += fmt::format("{}:{},", json_string(pieces.lines().records.columns()[column]),
                           is_json ? printable_json(text) : json_string(text));
  }
  return members;
}

/// For each column of the input, whether it holds anything that `id` and `name` do not.
std::vector<bool> further_columns(const SplitResult& pieces) {
  std::vector<bool> is_further(pieces.lines().records.columns().size());
  if (is_further.empty()) return is_further;
  pieces.for_each([&](const SourcedPiece& piece) {
    const Record& first = piece.sources.front();
    for (const Attribute& attribute : first.attributes) {
      if (!pieces.is_id_or_name(attribute, first)) is_further[attribute.column] = true;
    }
  });
  return is_further;
}

std::string wkt_of(const SourcedPiece& piece) {
  std::string wkt = piece.heights.empty() ? "LINESTRING (" : "LINESTRING Z (";
  for (std::size_t i = 0; i < piece.coords.size(); i += 2) {
    wkt += fmt::format("{}{} {}", i == 0 ? "" : ",", exact_number(piece.coords[i]),
                       exact_number(piece.coords[i + 1]));
    if (piece.heights.empty()) continue;
    wkt += ' ' + (std::isnan(piece.heights[i / 2]) ? "NaN" : exact_number(piece.heights[i / 2]));
  }
  return wkt + ')';
}

void write_table(const SplitResult& pieces, Output& out) {
  const auto point = [](const SourcedPiece& piece, std::size_t i) {
    const bool has_height = !piece.heights.empty() && !std::isnan(piece.heights[i]);
    return fmt::format("{}, {}{}", number(piece.coords[2 * i]), number(piece.coords[2 * i + 1]),
                       has_height ? ", " + number(piece.heights[i]) : "");
  };
  const auto end_of = [&](const SourcedPiece& piece) {
    return point(piece, piece.coords.size() / 2 - 1);
  };
  std::size_t width = std::string_view("START").size();
  pieces.for_each([&](const SourcedPiece& piece) {
    width = std::max({width, point(piece, 0).size(), end_of(piece).size()});
  });
  const std::size_t number_width = std::max<std::size_t>(5, std::to_string(pieces.count()).size());
  const auto write_row = [&](auto piece, auto points, auto nodes, auto start, auto end, auto from) {
    out.write(fmt::format("{:>{}}  {:>6}  {:{}}  {:{}}  {:{}}  {}\n", piece, number_width, points,
                          nodes, 2 * std::to_string(2 * pieces.count()).size() + 3, start, width,
                          end, width, from));
  };
  if (pieces.count() > 0) write_row("PIECE", "POINTS", "NODES", "START", "END", "FROM");
  pieces.for_each([&](const SourcedPiece& piece) {
    write_row(piece.number, piece.coords.size() / 2,
              fmt::format("{}, {}", piece.from_node, piece.to_node), point(piece, 0), end_of(piece),
              printable(pieces.label(piece.sources)));
  });
  if (pieces.count() > 0) out.write("\n");
  out.write(pieces.summary());
}

void write_json(const SplitResult& pieces, Output& out) {
  const std::vector<bool> is_further = further_columns(pieces);
  out.write(R"({"pieces":[)");
  pieces.for_each([&](const SourcedPiece& piece) {
    std::vector<std::string> sources(piece.sources.size());
    std::ranges::transform(piece.sources, sources.begin(),
                           [&](const Record& source) { return json_of(source, pieces.noun()); });
    std::vector<Attribute> kept = piece.sources.front().attributes;
    std::erase_if(kept, [&](const Attribute& each) { return !is_further[each.column]; });
    std::string properties = json_members(kept, pieces);
    if (!kept.empty()) {
      properties.pop_back();
      properties = fmt::format(R"("properties":{{{}}},)", properties);
    }
    out.write(fmt::format("{}\n{{\"sources\":[{}],{}\"coordinates\":{},\"nodes\":[{},{}]}}",
                          piece.number == 0 ? "" : ",", fmt::join(sources, ","), properties,
                          json_positions(piece.coords, piece.heights), piece.from_node,
                          piece.to_node));
  });
  out.write("\n],\"collapsed\":[");
  std::string_view separator;
  for (const std::uint32_t line : pieces.collapsed()) {
    out.write(std::exchange(separator, ","));
    out.write(json_of(pieces.record_of(line), pieces.noun()));
  }
  out.write("]}\n");
}

void write_csv(const SplitResult& pieces, Output& out) {
  const std::vector<std::string>& columns = pieces.lines().records.columns();
  const std::vector<bool> is_further = further_columns(pieces);
  const std::string source_column = fmt::format("{}s", pieces.noun());
  out.write(fmt::format("piece,{},id,name,WKT", source_column));
  std::set<std::string> taken = {"piece", source_column, "id", "name"};
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (!is_further[i]) continue;
    std::string name = columns[i];
    for (int n = 2; formats::names_wkt(name) || !taken.insert(formats::lower_case(name)).second;) {
      name = fmt::format("{}_{}", columns[i], n++);
    }
    out.write(',' + csv_cell(name));
  }
  out.write(fmt::format(",{0}from_node,{0}to_node\n", formats::own_property_prefix));
  pieces.for_each([&](const SourcedPiece& piece) {
    const auto [numbers, ids, names] = source_lists(piece);
    out.write(fmt::format(R"({},{},{},{},"{}")", piece.number, csv_cell(numbers), csv_cell(ids),
                          csv_cell(names), wkt_of(piece)));
    std::vector<std::string_view> cells(columns.size());
    for (const Attribute& each : piece.sources.front().attributes) cells[each.column] = each.cell();
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (is_further[i]) out.write(',' + csv_cell(cells[i]));
    }
    out.write(fmt::format(",{},{}\n", piece.from_node, piece.to_node));
  });
}

void write_geojson(const SplitResult& pieces, Output& out) {
  using Geometry = LayerSchema::Geometry;
  const formats::LineWork& input = pieces.lines();
  out.begin_features({input.crs, is_geographic(input),
                      input.heights.empty() ? Geometry::lines : Geometry::lines_with_heights,
                      input.records.columns()});
  pieces.for_each([&](const SourcedPiece& piece) {
    const auto [numbers, ids, names] = source_lists(piece);
    out.write(piece.number == 0 ? "\n" : ",\n");
    // With an id of its own, GDAL does not take a property called id, which pieces repeat, for one.
    out.write(fmt::format(
        R"({{"type":"Feature","id":{0},"properties":{{{1}"{2}{3}s":"{4}","{2}ids":{5},"{2}names":{6},)"
        R"("{2}from_node":{8},"{2}to_node":{9}}},"geometry":{{"type":"LineString","coordinates":{7}}}}})",
        piece.number, json_members(piece.sources.front().attributes, pieces),
        formats::own_property_prefix, pieces.noun(), numbers, json_or_null(ids),
        json_or_null(names), json_positions(piece.coords, piece.heights), piece.from_node,
        piece.to_node));
  });
  out.write("\n]}\n");
}

void write_svg(const SplitResult& pieces, Output& out) {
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
  pieces.for_each([&](const SourcedPiece& piece) {
    const bool is_shared = piece.sources.size() > 1;
    picture.set_pen(is_shared ? shared : colours[piece.number % colours.size()],
                    is_shared ? 4 : 1.5);
    picture.draw_line(piece.coords, xml_text(fmt::format("piece {}: {}", piece.number,
                                                         pieces.label(piece.sources))));
  });
  picture.set_pen(end, 1);
  pieces.for_each([&](const SourcedPiece& piece) {
    for (const Coords xy : {piece.coords, piece.coords.last(2)}) picture.draw_ring(xy[0], xy[1], 2);
  });
  picture.set_pen(collapsed, 1.5);
  for (const std::uint32_t line : pieces.collapsed()) {
    const Coords xy = pieces.start_of(line);
    picture.draw_ring(xy[0], xy[1], 6, xml_text(pieces.label({pieces.record_of(line)})));
  }
  picture.finish();
}

}  // namespace

void write_pieces(ResultFormat format, const SplitResult& pieces, Output& out) {
  switch (format) {
    case ResultFormat::table:
      return write_table(pieces, out);
    case ResultFormat::json:
      return write_json(pieces, out);
    case ResultFormat::csv:
      return write_csv(pieces, out);
    case ResultFormat::geojson:
    case ResultFormat::shapefile:
    case ResultFormat::geopackage:
      return write_geojson(pieces, out);
    case ResultFormat::svg:
      return write_svg(pieces, out);
  }
}

}  // namespace hitscan::cli
