#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/cli/output/gis_file.h"
#include "client/cli/output/output_file.h"
#include "client/cli/output/progress.h"
#include "client/formats/lines/line_work.h"

/// What `segments` and `split` share: reading line work, and writing results that refer to it.
namespace hitscan::cli {

enum class ResultFormat : std::uint8_t { table, json, csv, geojson, svg, shapefile, geopackage };

struct LineFlags {
  std::optional<formats::LineFormat> input_format;
  std::string name_field;
  /// None, one for all files, or one for each.
  std::vector<std::string> layers;
  std::optional<char> decimal_mark;
  std::optional<ResultFormat> format;
  /// Empty: standard output.
  std::string output_file;
  bool summary_only = false;
};

/// Shows progress, and says what was left out or guessed. `place` is 1 for a second file.
[[nodiscard]] formats::LineWork read_lines(const std::string& file, std::size_t place,
                                           const LineFlags& flags, bool keep_attributes,
                                           Progress& progress);

/// Whether a file without a `crs` is GeoJSON with no coordinate beyond longitudes and latitudes.
[[nodiscard]] bool is_geographic(const formats::LineWork& lines);

/// Text for a file, or for standard output. None is written until there is much, or it is flushed.
class Output {
 public:
  /// Empty: standard output. A Shapefile or GeoPackage is written to as GeoJSON.
  explicit Output(const std::string& file = {}, std::optional<ResultFormat> format = {});

  /// Writes all of a FeatureCollection that comes before its first feature.
  void begin_features(LayerSchema schema);

  void write(std::string_view text);
  void flush();
  void finish();

 private:
  std::optional<GisFile> converted_;
  std::optional<LayerSchema> schema_;
  std::optional<OutputFile> file_;
  std::string waiting_;
};

/// What the flags have a command write.
struct ResultPlan {
  /// Of the result, in the output file or else on standard output. Absent: there is none.
  std::optional<ResultFormat> format;
  /// Whether standard output ends with the summary line.
  bool prints_summary = false;
};

/// Throws `UsageError` if the flags disagree, or the output would replace an input.
[[nodiscard]] ResultPlan plan_result(const LineFlags& flags, bool protobuf_json,
                                     std::span<const std::string> inputs);

/// "row 7", or "feature 12 (r77, Main Street)". Long names are cut. It is not yet printable.
[[nodiscard]] std::string label_of(const formats::Record& record, std::string_view noun);

// Users' text as each format needs it. In all of them it is safe for a terminal, too.

[[nodiscard]] std::string json_string(std::string_view text);

/// In quotation marks unless empty, and with an apostrophe before what would start a formula.
[[nodiscard]] std::string csv_cell(std::string_view text);

[[nodiscard]] std::string xml_text(std::string_view text);

/// The shortest text that any reader takes for the same bits.
[[nodiscard]] std::string exact_number(double value);

/// "[[1,2],[3,4,5]]". `heights` is empty, or has one or NaN for each position.
[[nodiscard]] std::string json_positions(std::span<const double> coords,
                                         std::span<const double> heights = {});

}  // namespace hitscan::cli
