#include "client/formats/line_work.h"

#include "client/formats/file.h"

namespace hitscan::formats {

LineWork read_line_work(const std::filesystem::path& path) {
  return read_file(path, [&](std::string_view bytes) {
    const std::string extension = extension_of(path);
    if (extension == ".geojson" || extension == ".json") return read_geojson(bytes);
    if (extension == ".csv" || extension == ".tsv") return read_csv(bytes);
    throw ReadError("the name of a file of segments must end in .geojson, .json, .csv or .tsv");
  });
}

}  // namespace hitscan::formats
