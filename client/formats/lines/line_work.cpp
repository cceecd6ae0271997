#include "client/formats/lines/line_work.h"

#include "client/formats/coordinate_range.h"
#include "client/formats/file.h"
#include "client/formats/lines/csv.h"

namespace hitscan::formats {
namespace {

LineWork parse(std::string_view bytes, const std::string& extension) {
  if (extension == ".geojson" || extension == ".json") return read_geojson(bytes);
  if (extension == ".csv" || extension == ".tsv") return read_csv(bytes);
  throw ReadError("the name of a file of segments must end in .geojson, .json, .csv or .tsv");
}

}  // namespace

LineWork read_csv(std::string_view bytes) {
  LineWork lines;
  *lines.segments.mutable_coords() =
      read_csv_columns(bytes, {"x1", "y1", "x2", "y2"}, lines.left_out);
  return lines;
}

LineWork read_line_work(const std::filesystem::path& path) {
  return read_file(path, [&](std::string_view bytes) {
    LineWork lines = parse(bytes, extension_of(path));
    require_in_range(lines.segments.coords(), "a segment");
    return lines;
  });
}

}  // namespace hitscan::formats
