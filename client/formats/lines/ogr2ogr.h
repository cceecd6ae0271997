#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "client/formats/json.h"

/// Shapefile, GeoPackage and DXF go through GDAL's ogr2ogr, as GeoJSON. All of this throws
/// `ReadError` if that program is missing or reports an error.
namespace hitscan::formats {

using Arguments = std::vector<std::string>;

struct Conversion {
  /// What it wrote to /vsistdout/.
  std::string text;
  /// Each once.
  std::vector<std::string> warnings;
};

/// Runs it with no drivers but those of these formats, so that no file can pass for one that refers
/// to other files or hosts. Its text and its time are held to what suits `input_bytes`.
Conversion run_ogr2ogr(const Arguments& arguments, std::uint64_t input_bytes = 0);

/// The properties of each feature that an SQL query of a file gives.
[[nodiscard]] std::vector<Json> query_file(const std::filesystem::path& path,
                                           const std::string& sql, Arguments options = {});

struct GeoPackageTable {
  std::string name;
  bool has_features;
  bool has_measures;
  /// Its reference system, in WKT. Empty if it states none.
  std::string crs;
};

/// Sorted by name.
[[nodiscard]] std::vector<GeoPackageTable> tables_of(const std::filesystem::path& geopackage);

}  // namespace hitscan::formats
