#include "client/cli/output/gis_file.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <list>
#include <regex>
#include <system_error>

#include "client/cli/output/output_file.h"
#include "client/cli/output/terminal.h"
#include "client/formats/lines/crs.h"
#include "client/formats/lines/input_bytes.h"
#include "client/formats/lines/ogr2ogr.h"
#include "client/formats/lines/sidecars.h"

namespace hitscan::cli {
namespace {

using formats::Arguments;
using formats::ReadError;
using Geometry = LayerSchema::Geometry;

/// The value of -a_srs. GDAL would also open a file or a URL that is named there.
std::string srs_of(const LayerSchema& schema) {
  std::string definition = formats::crs_definition(schema.crs);
  if (definition.empty()) return schema.is_geographic ? "EPSG:4326" : "None";
  static const std::regex start(R"((urn:ogc:def:|[A-Z_]+ *\[|\+proj=|[A-Za-z]+:\w+(\+|$)))");
  if (std::regex_search(definition, start, std::regex_constants::match_continuous)) {
    return definition;
  }
  throw ReadError("the reference system {} is neither a code, such as EPSG:27700, nor WKT",
                  formats::excerpt(definition));
}

const char* type_of(Geometry geometry) {
  switch (geometry) {
    case Geometry::points:
      return "POINT";
    case Geometry::lines:
      return "LINESTRING";
    case Geometry::lines_with_heights:
      return "LINESTRINGZ";
    default:
      return "GEOMETRY";
  }
}

/// `usual`, unless the input has such a column.
std::string free_name(const std::string& usual, const LayerSchema& schema) {
  const auto is_usual = [&](const std::string& name) { return formats::lower_case(name) == usual; };
  const bool is_taken = std::ranges::any_of(schema.columns, is_usual);
  return is_taken ? std::string(formats::own_property_prefix) + usual : usual;
}

/// GDAL refuses a name that starts with punctuation, or as the format's own tables do.
std::string layer_name_for(const std::filesystem::path& path) {
  static const std::regex refused("[[:punct:] ]|gpkg|sqlite_|rtree_", std::regex::icase);
  const std::string stem = path.stem();
  const bool is_refused = std::regex_search(stem, refused, std::regex_constants::match_continuous);
  return is_refused ? "layer_" + stem : stem;
}

template <class Write>
void naming(const std::filesystem::path& path, const Write& write) try {
  write();
} catch (const ReadError& error) {
  throw std::runtime_error(fmt::format("cannot write {}: {}", path.string(), error.what()));
}

}  // namespace

GisFile::GisFile(std::filesystem::path path, formats::LineFormat format)
    : path_(std::move(path)), format_(format) {
  naming(path_, [&] {
    formats::run_ogr2ogr({"--version"});
    if (!is_shapefile() && exists(path_) && file_size(path_) > 0) require_no_other_layers();
  });
  std::string scratch = absolute(path_).parent_path() / ".hitscan-draft-XXXXXX";
  if (mkdtemp(scratch.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
  }
  scratch_ = scratch;
}

GisFile::~GisFile() {
  std::error_code ignored;
  remove_all(scratch_, ignored);
}

void GisFile::finish(const LayerSchema& schema) const {
  naming(path_, [&] {
    Arguments arguments = {"-f", is_shapefile() ? "ESRI Shapefile" : "GPKG", result(), source()};
    arguments.insert(arguments.end(),
                     {"-oo", "DATE_AS_STRING=YES", "-oo", "ARRAY_AS_STRING=YES", "-unsetFid",
                      "-a_srs", srs_of(schema), "-nlt", type_of(schema.geometry)});
    if (is_shapefile()) {
      arguments.insert(arguments.end(), {"-lco", "ENCODING=UTF-8", "-lco", "RESIZE=YES"});
    } else {
      arguments.insert(arguments.end(),
                       {"-nln", layer_name_for(path_), "-lco", "FID=" + free_name("fid", schema),
                        "-lco", "GEOMETRY_NAME=" + free_name("geom", schema)});
    }
    for (const std::string& warning :
         formats::run_ogr2ogr(arguments, file_size(source())).warnings) {
      // That a Shapefile cuts the names of these columns is nothing to warn of each time.
      if (warning.find(formats::own_property_prefix) != std::string::npos) continue;
      print_notice(fmt::format("{}: ogr2ogr: {}", path_.string(), warning));
    }
    install();
  });
}

void GisFile::require_no_other_layers() const {
  for (const formats::GeoPackageTable& table : formats::tables_of(path_)) {
    if (table.name == layer_name_for(path_)) continue;
    throw ReadError("its layer {} would be lost; name a new file", formats::excerpt(table.name));
  }
  if (exists(std::filesystem::path(path_).concat("-wal"))) {
    throw ReadError("another program has it open");
  }
}

void GisFile::install() const {
  std::list<OutputFile> files;
  const auto copy = [&](const std::filesystem::path& from, const std::filesystem::path& to) {
    files.emplace_back(to).write(formats::InputBytes(from).bytes());
  };
  copy(result(), path_);
  // An older file's reference system or spatial index would be taken for the new one's.
  std::vector<std::filesystem::path> stale;
  if (is_shapefile()) {
    for (const char* extension : {"shx", "dbf", "prj", "cpg", "qpj", "qix", "sbn", "sbx"}) {
      const std::filesystem::path made = result().replace_extension(extension);
      const std::filesystem::path target = formats::sidecar_of(path_, extension);
      if (exists(made)) {
        copy(made, target);
      } else {
        stale.push_back(target);
      }
    }
  }
  for (OutputFile& file : files) file.finish();
  for (const std::filesystem::path& file : stale) remove(file);
}

}  // namespace hitscan::cli
