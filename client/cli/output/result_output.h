#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "client/cli/output/gis_file.h"
#include "client/cli/output/output_file.h"

/// Where the result of a command with --output and --format goes, and in what form.
namespace hitscan::cli {

enum class ResultFormat : std::uint8_t { table, json, csv, geojson, svg, shapefile, geopackage };

[[nodiscard]] inline bool needs_gdal(std::optional<ResultFormat> format) {
  return format == ResultFormat::shapefile || format == ResultFormat::geopackage;
}

struct ResultFlags {
  std::optional<ResultFormat> format;
  /// Empty: standard output.
  std::string output_file;
  bool summary_only = false;
};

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
[[nodiscard]] ResultPlan plan_result(const ResultFlags& flags, bool protobuf_json,
                                     std::span<const std::string> inputs = {},
                                     std::span<const ResultFormat> offered = {});

}  // namespace hitscan::cli
