#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "client/formats/lines/line_work.h"

namespace hitscan::cli {

/// What GDAL cannot tell from features.
struct LayerSchema {
  enum class Geometry : std::uint8_t { points, lines, lines_with_heights, points_and_lines };

  /// The value of GeoJSON's `crs` member. Empty: none.
  std::string crs;
  /// Whether no `crs` means longitude and latitude.
  bool is_geographic;
  Geometry geometry;
  /// Those of the input.
  std::vector<std::string> columns = {};
};

/// A Shapefile or GeoPackage, which GDAL's ogr2ogr makes of GeoJSON. As with an `OutputFile`,
/// nothing is replaced until all has been written.
class GisFile {
 public:
  /// Throws if ogr2ogr is missing, or if the file is a GeoPackage whose other layers would be lost.
  GisFile(std::filesystem::path path, formats::LineFormat format);
  GisFile(const GisFile&) = delete;
  GisFile& operator=(const GisFile&) = delete;
  ~GisFile();

  [[nodiscard]] bool is_shapefile() const { return format_ == formats::LineFormat::shapefile; }

  /// Where the GeoJSON is to be written, without a `crs`.
  [[nodiscard]] std::filesystem::path source() const { return scratch_ / "source.geojson"; }

  /// Prints what the format could not hold.
  void finish(const LayerSchema& schema) const;

 private:
  [[nodiscard]] std::filesystem::path result() const {
    return scratch_ / (is_shapefile() ? "result.shp" : "result.gpkg");
  }
  void require_no_other_layers() const;
  void install() const;

  std::filesystem::path path_;
  formats::LineFormat format_;
  std::filesystem::path scratch_;
};

}  // namespace hitscan::cli
