// Shapefile, GeoPackage and DXF, read as the GeoJSON that ogr2ogr makes of them.

#include <fmt/ranges.h>

#include <algorithm>
#include <regex>

#include "client/formats/binary_number.h"
#include "client/formats/file.h"
#include "client/formats/lines/crs.h"
#include "client/formats/lines/input_bytes.h"
#include "client/formats/lines/line_work.h"
#include "client/formats/lines/ogr2ogr.h"
#include "client/formats/lines/sidecars.h"

namespace hitscan::formats {
namespace {

using std::filesystem::path;

/// What a format adds to the conversion.
struct Source {
  Arguments arguments = {};
  /// In WKT. GDAL's GeoJSON states only a system that has a code.
  std::string crs = {};
  /// Of the files beside the named one.
  std::uint64_t further_bytes = 0;
  Omissions left_out = {};
  std::vector<std::string> notices = {};
};

constexpr const char* measures_notice = "its measures are left out";

/// GDAL takes the end of a table that is cut short for the end of the features.
void require_whole(const path& table) {
  const InputBytes input(table);
  const std::string_view bytes = input.bytes();
  const auto short_at = [&](std::size_t at) {
    return binary_number<std::uint16_t>(bytes.substr(at));
  };
  if (bytes.size() < 12 ||
      bytes.size() < short_at(8) + std::uint64_t{uint32_at(bytes, 4)} * short_at(10)) {
    throw ReadError("its table, {}, is cut short", table.filename().string());
  }
}

Source shapefile_source(const path& file) {
  if (!is_regular_file(sidecar_of(file, "shx"))) {
    throw ReadError("its index, {}.shx, is not beside it", file.stem().string());
  }
  Source source;
  if (const path table = sidecar_of(file, "dbf"); is_regular_file(table)) {
    require_whole(table);
    source.further_bytes = file_size(table);
  } else {
    source.notices.emplace_back("its .dbf is not beside it, so its lines have no attributes");
  }
  if (const path prj = sidecar_of(file, "prj"); is_regular_file(prj) && file_size(prj) > 0) {
    source.crs = trim(as_text(contents_of(prj)));
  }
  constexpr std::size_t type_offset = 32;
  const InputBytes input(file);
  if (input.bytes().size() > type_offset && input.bytes()[type_offset] / 10 == 2) {
    source.notices.emplace_back(measures_notice);
  }
  return source;
}

Source geopackage_source(const path& file, const std::string& layer) {
  std::vector<GeoPackageTable> tables = tables_of(file);
  std::erase_if(tables, [](const GeoPackageTable& table) { return !table.has_features; });
  if (tables.empty()) throw ReadError("it has no layer of features");
  const auto chosen = layer.empty() && tables.size() == 1
                          ? tables.begin()
                          : std::ranges::find(tables, layer, &GeoPackageTable::name);
  if (chosen == tables.end()) {
    Arguments names;
    for (const GeoPackageTable& table : tables) names.push_back(excerpt(table.name));
    throw ReadError("{}; choose with --layer from {}",
                    layer.empty() ? "it has several layers" : "it has no layer " + excerpt(layer),
                    fmt::join(names, ", "));
  }
  // As an argument of its own, a name could pass for a flag.
  std::string sql = "SELECT * FROM \"";
  for (const char c : chosen->name) sql.append(c == '"' ? 2 : 1, c);
  Source source{{"-preserve_fid", "-sql", sql + '"'}, chosen->crs};
  if (chosen->has_measures) source.notices.emplace_back(measures_notice);
  return source;
}

/// From AutoCAD 2007 on, text is UTF-8 whatever code page the header names.
bool is_utf8_drawing(const path& file) {
  static const std::regex version(R"(\$ACADVER\s+1\s+AC10[2-9])");
  const std::string start(InputBytes(file).bytes().substr(0, 4096));
  return std::regex_search(start, version);
}

Source dxf_source(const path& file, const std::string& layer) {
  // GDAL gives text as points, and hatches as polygons with their pattern's name for a text.
  std::string is_line_work =
      "OGR_GEOMETRY NOT IN ('POLYHEDRALSURFACE', 'TIN') AND "
      "Text IS NULL AND (PaperSpace IS NULL OR PaperSpace = 0) AND "
      "(SubClasses IS NULL OR NOT (SubClasses LIKE '%Dimension%' OR SubClasses LIKE '%Leader%'))";
  std::string on_layer = "1 = 1";
  if (layer.empty()) {
    // What is frozen, off or invisible has a transparent colour.
    is_line_work += " AND (OGR_STYLE IS NULL OR OGR_STYLE NOT LIKE '%c:#______00%')";
  } else {
    if (layer.find('\\') != std::string::npos)
      throw ReadError("it has no layer {}", excerpt(layer));
    on_layer = "Layer = '";
    for (const char c : layer) on_layer.append(c == '\'' ? 2 : 1, c);
    on_layer += '\'';
  }
  // Each entity of a block comes by itself, with its own layer.
  Arguments options = {"--config",
                       "DXF_MERGE_BLOCK_GEOMETRIES",
                       "FALSE",
                       "--config",
                       "DXF_FEATURE_LIMIT_PER_BLOCK",
                       "-1",
                       "--debug",
                       "DXF"};
  if (is_utf8_drawing(file)) options.insert(options.end(), {"--config", "DXF_ENCODING", "UTF-8"});
  Source source{options};
  source.arguments.insert(source.arguments.end(),
                          {"-where", fmt::format("{} AND {}", on_layer, is_line_work), "-select",
                           "Layer,Linetype,EntityHandle"});
  const std::string count_others = fmt::format(
      "SELECT COUNT(*) AS n FROM entities WHERE {} AND NOT ({})", on_layer, is_line_work);
  for (const Json& row : query_file(file, count_others, options)) {
    if (row.value("n", 0) > 0)
      source.left_out["annotation, mesh or hidden line"] = row.value("n", 0);
  }
  return source;
}

}  // namespace

LineWork read_gis_file(const path& file, LineFormat format, LineOptions options) {
  if (!is_regular_file(file)) throw ReadError("this format is read only from a plain file");
  const Source source = format == LineFormat::shapefile    ? shapefile_source(file)
                        : format == LineFormat::geopackage ? geopackage_source(file, options.layer)
                                                           : dxf_source(file, options.layer);
  // GDAL drops up to three digits from a number with a run of zeros or nines, and 17 must remain.
  Arguments arguments = {"-f",   "GeoJSON",           "/vsistdout/", absolute(file),
                         "-nlt", "CONVERT_TO_LINEAR", "-lco",        "SIGNIFICANT_FIGURES=20"};
  // Text that looks like JSON stays text. GDAL before 3.8 does not know the option.
  arguments.insert(arguments.end(), {"-lco", "AUTODETECT_JSON_STRINGS=NO", "--config",
                                     "GDAL_VALIDATE_CREATION_OPTIONS", "NO"});
  arguments.insert(arguments.end(), source.arguments.begin(), source.arguments.end());
  const Conversion converted = run_ogr2ogr(arguments, file_size(file) + source.further_bytes);

  if (format == LineFormat::dxf && options.name_field.empty()) options.name_field = "Layer";
  options.shorten_numbers = true;
  const std::string text = valid_utf8(converted.text);
  if (format == LineFormat::dxf && text.find("\"Feature\"") == std::string::npos) {
    throw ReadError("it has no line work{}",
                    options.layer.empty() ? "" : " on the layer " + excerpt(options.layer));
  }
  LineWork lines = read_geojson(text, options);
  if (lines.crs.empty() && is_wkt(source.crs)) lines.crs = crs_member(source.crs);
  if (lines.crs.empty() && !source.crs.empty()) {
    lines.notices.emplace_back("its reference system is not in WKT, and is left out");
  }
  lines.notices.insert(lines.notices.end(), source.notices.begin(), source.notices.end());
  lines.left_out.insert(source.left_out.begin(), source.left_out.end());
  for (const std::string& warning : converted.warnings) {
    // Some versions say this of heights too, which they do write.
    if (warning.find("component will be discarded") != std::string::npos) continue;
    lines.notices.push_back("ogr2ogr: " + warning);
  }
  if (text != converted.text) {
    lines.notices.emplace_back(
        "some text is not UTF-8, and has U+FFFD in its place; a Shapefile names its encoding, such "
        "as 1252, in a .cpg file");
  }
  return lines;
}

}  // namespace hitscan::formats
