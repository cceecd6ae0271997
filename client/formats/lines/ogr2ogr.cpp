#include "client/formats/lines/ogr2ogr.h"

#include <algorithm>
#include <set>
#include <system_error>

#include "client/formats/program.h"
#include "client/formats/unpacking_allowance.h"

namespace hitscan::formats {
namespace {

/// The most warnings that are passed on.
constexpr std::size_t most_warnings = 10;

/// Its processor time, which also bounds what nested DXF blocks make it hold.
constexpr std::uint64_t least_seconds = 8;
constexpr std::uint64_t bytes_a_second = 256 << 10;

Conversion run(Arguments arguments, std::uint64_t input_bytes) try {
  arguments.insert(arguments.begin(), "ogr2ogr");
  UnpackingAllowance allowance(input_bytes);
  Conversion conversion;
  const std::chrono::seconds time_limit(least_seconds + input_bytes / bytes_a_second);
  const ProgramOutcome outcome =
      run_program(std::move(arguments), time_limit, [&](std::string_view block) {
        allowance.spend(block.size());
        conversion.text += block;
      });
  if (outcome.ran_out_of_time) {
    throw ReadError("ogr2ogr took more than the {} s that a file of its size is allowed",
                    time_limit.count());
  }
  // It goes on past a damaged feature, and then exits with 0.
  for (std::string_view rest = outcome.messages; !rest.empty();) {
    const std::string_view line = take_line(rest);
    const std::string message(trim(line.substr(line.find(':') + 1)));
    if (line.starts_with("ERROR") || line.starts_with("FAILURE"))
      throw ReadError("ogr2ogr: {}", message);
    const bool warns = line.starts_with("Warning") || line.starts_with("DXF: Ignoring one or more");
    if (warns && conversion.warnings.size() < most_warnings &&
        std::ranges::count(conversion.warnings, message) == 0) {
      conversion.warnings.push_back(message);
    }
  }
  if (!outcome.succeeded) throw ReadError("ogr2ogr could not convert it");
  return conversion;
} catch (const std::system_error& error) {
  if (error.code() != std::errc::no_such_file_or_directory) throw;
  throw ReadError(
      "this format needs GDAL's ogr2ogr on the PATH; install it, as with apt install gdal-bin or "
      "conda install -c conda-forge libgdal-core");
}

/// With commas between. GDAL before 3.9 has no flag that names the drivers to use.
std::string other_drivers() {
  const std::set<std::string_view> needed = {"DXF", "ESRI Shapefile", "GeoJSON", "GPKG",
                                             "MEM", "Memory"};
  const std::string list = run({"--formats"}, 0).text;
  std::string others;
  for (std::string_view rest = list; !rest.empty();) {
    const std::string_view line = take_line(rest);
    const std::string_view name = trim(line.substr(0, line.find(" -")));
    if (line.starts_with(' ') && !needed.contains(name)) others.append(name).append(",");
  }
  return others;
}

}  // namespace

Conversion run_ogr2ogr(const Arguments& arguments, std::uint64_t input_bytes) {
  static const std::string skipped = other_drivers();
  Arguments all = {"--config", "GDAL_SKIP", skipped};
  all.insert(all.end(), arguments.begin(), arguments.end());
  return run(std::move(all), input_bytes);
}

std::vector<Json> query_file(const std::filesystem::path& path, const std::string& sql,
                             Arguments options) {
  options.insert(options.end(), {"-f", "GeoJSON", "/vsistdout/", absolute(path), "-sql", sql});
  std::vector<Json> rows;
  with_json(run_ogr2ogr(options, file_size(path)).text, [&](const Json& answer) {
    for (const Json& feature : answer.at("features")) {
      rows.push_back(feature.at("properties"));
    }
  });
  return rows;
}

std::vector<GeoPackageTable> tables_of(const std::filesystem::path& geopackage) {
  // Three ids stand for no reference system: the standard's two, and GDAL's own.
  const std::string sql =
      "SELECT CAST(table_name AS TEXT) AS name, CAST(data_type AS TEXT) AS kind, "
      "CAST(COALESCE(definition, '') AS TEXT) AS crs, "
      "CAST((SELECT MAX(m) FROM gpkg_geometry_columns AS g "
      "WHERE g.table_name = gpkg_contents.table_name) AS TEXT) AS m FROM gpkg_contents "
      "LEFT JOIN gpkg_spatial_ref_sys ON gpkg_contents.srs_id = gpkg_spatial_ref_sys.srs_id "
      "AND gpkg_contents.srs_id NOT IN (-1, 0, 99999) ORDER BY 1";
  std::vector<GeoPackageTable> tables;
  for (const Json& row : query_file(geopackage, sql)) {
    const auto text_of = [&](const char* key) {
      return row.contains(key) && row[key].is_string() ? row[key].get<std::string>() : "";
    };
    const std::string crs = text_of("crs");
    tables.push_back({text_of("name"), text_of("kind") == "features", text_of("m") == "1",
                      crs == "undefined" ? "" : crs});
  }
  return tables;
}

}  // namespace hitscan::formats
