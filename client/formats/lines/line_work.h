#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/formats/lines/records.h"
#include "client/formats/omissions.h"
#include "hitscan/v1/segments.pb.h"

namespace hitscan::formats {

[[nodiscard]] std::size_t segments_in(const v1::SegmentSet& set);

enum class LineFormat : std::uint8_t { geojson, wkt, csv, shapefile, geopackage, dxf };

struct LineWork {
  using Numbers = std::span<const double>;

  /// In the file's order.
  v1::SegmentSet segments;
  /// Empty if no point has a height. Otherwise one for each, which is NaN where it has none.
  google::protobuf::RepeatedField<double> heights;
  Records records;
  /// The value of GeoJSON's `crs` member, if the file names a coordinate system.
  std::string crs;
  /// The file is GeoJSON, whose coordinates are longitudes and latitudes unless it says otherwise.
  bool is_geojson = false;
  Omissions left_out;
  /// Guesses that the user should hear of.
  std::vector<std::string> notices;

  // Each takes x, y of each position, then their heights or none, and throws `ReadError`.
  void add_points(Numbers coords, Numbers its_heights);
  void add_line(Numbers coords, Numbers its_heights);
  void add_ring(Numbers coords, Numbers its_heights);

  /// Of the last points that were added. One that is not finite is none.
  void add_heights(Numbers last);

  /// Takes the value of a `crs` member. Throws `ReadError` if an earlier one named another system.
  void state_crs(const std::string& member);

  /// Gives `record` the segments added since the last.
  void end_record(const Record& record);
};

inline constexpr double no_height = std::numeric_limits<double>::quiet_NaN();
/// How `left_out` counts a height that is no finite number.
inline constexpr const char* unreadable_height = "unreadable height";

/// Properties that start with this are about an earlier split, and are not kept.
inline constexpr std::string_view own_property_prefix = "hitscan_";

struct LineOptions {
  /// The property or column that holds names. Empty: `name`, `label` or `title`, if there is one.
  std::string name_field = {};
  /// Whether to keep heights, and each record's attributes.
  bool keep_attributes = false;
  /// Of CSV's columns of numbers: '.' or ','. Absent: the numbers show it.
  std::optional<char> decimal_mark = {};
  /// The layer of a GeoPackage or DXF file. Empty: a GeoPackage's only one, or all of a drawing's.
  std::string layer = {};
  /// Whether GeoJSON's properties have more digits than their doubles need.
  bool shorten_numbers = false;
  /// Told often how many bytes are still to be read.
  std::function<void(std::size_t)> on_bytes_left = [](std::size_t) {};

  /// How well a property or column suits as the id, or as the name: 0 if not at all.
  [[nodiscard]] static int rank_as_id(std::string_view field);
  [[nodiscard]] int rank_as_name(std::string_view field) const;
};

// Each of these throws `ReadError`. A line or a ring is a polyline, and a point is a segment with
// equal ends.

[[nodiscard]] LineWork read_geojson(std::string_view bytes, const LineOptions& options = {});

/// Any number of geometries, each on one line or several.
[[nodiscard]] LineWork read_wkt(std::string_view bytes, const LineOptions& options = {});

/// A geometry for each row, from a column of WKT; or a segment for each, from columns such as x1,
/// y1, x2 and y2 or from four without a header.
[[nodiscard]] LineWork read_csv(std::string_view bytes, const LineOptions& options = {});

/// A Shapefile, GeoPackage or DXF file, through GDAL's ogr2ogr.
[[nodiscard]] LineWork read_gis_file(const std::filesystem::path& file, LineFormat format,
                                     LineOptions options);

/// Reads a file, or standard input for "-". Without a `format`, the extension gives it, or else the
/// first bytes do. `on_progress` is told what fraction has been read, every few megabytes.
[[nodiscard]] LineWork read_line_work(const std::filesystem::path& path,
                                      std::optional<LineFormat> format = {},
                                      LineOptions options = {},
                                      const std::function<void(double)>& on_progress = {});

/// What messages call the file.
[[nodiscard]] std::string input_name(const std::filesystem::path& path);

}  // namespace hitscan::formats
