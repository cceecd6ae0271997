#include "client/formats/lines/line_work.h"

#include <array>
#include <cctype>
#include <cmath>

#include "client/formats/coordinate_range.h"
#include "client/formats/file.h"
#include "client/formats/lines/crs.h"
#include "client/formats/lines/input_bytes.h"
#include "client/formats/lines/wkt.h"
#include "client/formats/text.h"
#include "compat/protobuf.h"

namespace hitscan::formats {
namespace {

constexpr std::size_t bytes_between_reports = std::size_t{8} << 20;

bool same_but_for_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(
      a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

/// From 1, or 0 if `field` is not among them.
int place_among(std::initializer_list<std::string_view> names, std::string_view field) {
  int place = 0;
  for (const std::string_view name : names) {
    ++place;
    if (same_but_for_case(name, field)) return place;
  }
  return 0;
}

/// Absent if the name leaves it open.
std::optional<LineFormat> format_by_name(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  for (const char* json : {".geojson", ".geojsonl", ".geojsons", ".json", ".jsonl", ".ndjson"}) {
    if (extension == json) return LineFormat::geojson;
  }
  if (extension == ".csv" || extension == ".tsv") return LineFormat::csv;
  if (extension == ".wkt" || extension == ".ewkt") return LineFormat::wkt;
  if (extension == ".shp") return LineFormat::shapefile;
  if (extension == ".gpkg") return LineFormat::geopackage;
  if (extension == ".dxf") return LineFormat::dxf;
  if (extension == ".zip") throw ReadError("unzip it, and name the file of lines that it holds");
  if (extension.empty() || extension == ".txt") return std::nullopt;
  throw ReadError(
      "the name of a file of segments must end in .geojson, .json, .wkt, .csv, .tsv, .txt, .shp, "
      ".gpkg or .dxf, unless --input-format gives its format");
}

LineFormat format_by_start(std::string_view bytes) {
  const std::string_view text = trim(as_text(bytes));
  if (text.starts_with('{') || text.starts_with('\x1E')) return LineFormat::geojson;
  return starts_as_wkt(text) ? LineFormat::wkt : LineFormat::csv;
}

LineWork parse(std::string_view bytes, LineFormat format, const LineOptions& options) {
  LineWork lines = format == LineFormat::geojson ? read_geojson(bytes, options)
                   : format == LineFormat::wkt   ? read_wkt(bytes, options)
                                                 : read_csv(bytes, options);
  lines.is_geojson = format == LineFormat::geojson;
  return lines;
}

LineWork parse_by_start(std::string_view bytes, const LineOptions& options) {
  const LineFormat format = format_by_start(bytes);
  try {
    return parse(bytes, format, options);
  } catch (const ReadError& error) {
    if (format != LineFormat::wkt) throw;
    throw ReadError("{}; if it is CSV that starts with a column of WKT, give --input-format csv",
                    error.what());
  }
}

}  // namespace

std::size_t segments_in(const v1::SegmentSet& set) {
  const int points = set.coords_size() / 2;
  return set.polyline_sizes().empty() ? points / 2 : points - set.polyline_sizes_size();
}

void LineWork::add_points(Numbers coords, Numbers its_heights) {
  for (std::size_t i = 0; i < coords.size(); i += 2) {
    add_line(std::array{coords[i], coords[i + 1], coords[i], coords[i + 1]}, {});
    if (!its_heights.empty()) add_heights(std::array{its_heights[i / 2], its_heights[i / 2]});
  }
}

void LineWork::add_line(Numbers coords, Numbers its_heights) {
  const std::size_t positions = coords.size() / 2;
  if (positions < 2) throw ReadError("a line needs 2 positions or more, but has {}", positions);
  for (const double number : coords) {
    if (std::abs(number) <= largest_coordinate) continue;
    throw ReadError("a segment has the number {}, but coordinates must lie between -{} and {}",
                    number, largest_coordinate, largest_coordinate);
  }
  segments.mutable_coords()->Add(coords.begin(), coords.end());
  segments.add_polyline_sizes(static_cast<std::uint32_t>(positions));
  add_heights(its_heights);
}

void LineWork::add_ring(Numbers coords, Numbers its_heights) {
  add_line(coords, its_heights);
  if (!std::ranges::equal(coords.first(2), coords.last(2))) {
    throw ReadError("a polygon's ring must end where it starts");
  }
}

void LineWork::add_heights(Numbers last) {
  for (const double height : last) {
    if (std::isinf(height)) ++left_out[unreadable_height];
  }
  if (std::ranges::none_of(last, [](double height) { return std::isfinite(height); })) return;
  compat::resize(heights, segments.coords_size() / 2 - static_cast<int>(last.size()), no_height);
  for (const double height : last) heights.Add(std::isfinite(height) ? height : no_height);
}

void LineWork::state_crs(const std::string& member) {
  if (crs.empty()) crs = member;
  if (member == crs || crs_name(member) == crs_name(crs)) return;
  throw ReadError("{} differs from an earlier coordinate system, {}; use one",
                  excerpt(crs_name(member)), excerpt(crs_name(crs)));
}

void LineWork::end_record(const Record& record) {
  if (!heights.empty()) compat::resize(heights, segments.coords_size() / 2, no_height);
  records.add(record, segments_in(segments));
}

int LineOptions::rank_as_id(std::string_view field) {
  return place_among({"entityhandle", "gid", "objectid", "fid", "id"}, field);
}

int LineOptions::rank_as_name(std::string_view field) const {
  if (name_field.empty()) return place_among({"title", "label", "name"}, field);
  return field == name_field ? 2 : place_among({name_field}, field);
}

std::string input_name(const std::filesystem::path& path) {
  return path == "-" ? "standard input" : path.string();
}

LineWork read_line_work(const std::filesystem::path& path, std::optional<LineFormat> format,
                        LineOptions options, const std::function<void(double)>& on_progress) {
  try {
    const InputBytes input(path);
    const std::string_view bytes = input.bytes();
    if (bytes.empty()) throw ReadError("{} is empty", path == "-" ? "it" : "the file");
    if (!format) format = format_by_name(path);
    if (format == LineFormat::shapefile || format == LineFormat::geopackage ||
        format == LineFormat::dxf) {
      return read_gis_file(path, *format, options);
    }

    std::size_t reported = 0;
    options.on_bytes_left = [&](std::size_t left) {
      if (bytes.size() - left < reported + bytes_between_reports) return;
      reported = bytes.size() - left;
      input.release(reported);
      if (on_progress)
        on_progress(static_cast<double>(reported) / static_cast<double>(bytes.size()));
    };
    return format ? parse(bytes, *format, options) : parse_by_start(bytes, options);
  } catch (const ReadError& error) {
    throw ReadError("{}: {}", input_name(path), error.what());
  }
}

}  // namespace hitscan::formats
