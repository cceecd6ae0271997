// Shapefile, GeoPackage and DXF, read as the GeoJSON that ogr2ogr makes of them.

#include <fmt/ranges.h>

#include <algorithm>

#include "client/formats/file.h"
#include "client/formats/lines/crs.h"
#include "client/formats/lines/line_work.h"
#include "client/formats/lines/ogr2ogr.h"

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
};

/// Empty if there is none.
path sidecar_of(path shapefile, const char* lower, const char* upper) {
  for (const char* extension : {lower, upper}) {
    if (is_regular_file(shapefile.replace_extension(extension))) return shapefile;
  }
  return {};
}

Source shapefile_source(const path& file) {
  if (sidecar_of(file, ".shx", ".SHX").empty()) {
    throw ReadError("its index, {}.shx, is not beside it", file.stem().string());
  }
  Source source;
  const path table = sidecar_of(file, ".dbf", ".DBF");
  if (!table.empty()) source.further_bytes = file_size(table);
  const path projection = sidecar_of(file, ".prj", ".PRJ");
  if (!projection.empty() && file_size(projection) > 0) {
    source.crs = trim(as_text(contents_of(projection)));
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
  return {{"-preserve_fid", "-sql", sql + '"'}, chosen->crs};
}

Source dxf_source(const path& file, const std::string& layer) {
  // GDAL gives text as points, and hatches as polygons with their pattern's name for a text.
  const std::string is_line_work =
      "OGR_GEOMETRY NOT IN ('POLYHEDRALSURFACE', 'TIN') AND "
      "Text IS NULL AND (PaperSpace IS NULL OR PaperSpace = 0) AND "
      "(SubClasses IS NULL OR SubClasses NOT LIKE '%AcDbDimension%')";
  std::string on_layer = "1 = 1";
  if (!layer.empty()) {
    if (layer.find('\\') != std::string::npos)
      throw ReadError("it has no layer {}", excerpt(layer));
    on_layer = "Layer = '";
    for (const char c : layer) on_layer.append(c == '\'' ? 2 : 1, c);
    on_layer += '\'';
  }
  Source source{{"-where", fmt::format("{} AND {}", on_layer, is_line_work), "-select",
                 "Layer,Linetype,EntityHandle"}};
  for (const Json& row :
       query_file(file, fmt::format("SELECT COUNT(*) AS n FROM entities WHERE {} AND NOT ({})",
                                    on_layer, is_line_work))) {
    if (row.value("n", 0) > 0) source.left_out["annotation or mesh"] = row.value("n", 0);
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
  if (lines.crs.empty() && !source.crs.empty()) lines.crs = crs_member(source.crs);
  lines.left_out.insert(source.left_out.begin(), source.left_out.end());
  for (const std::string& warning : converted.warnings) {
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
