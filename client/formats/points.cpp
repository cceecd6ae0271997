#include "client/formats/points.h"

#include <utility>

#include "client/formats/coordinate_range.h"
#include "client/formats/file.h"
#include "client/formats/lines/csv.h"
#include "client/formats/model.h"

namespace hitscan::formats {

Points read_points(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  if (extension == ".ply" || extension == ".xyz") {
    Model model = read_model(path);
    return {std::move(*model.edit.mutable_put_meshes(0)->mutable_positions()), model.left_out, {}};
  }
  return read_file(path, [&](std::string_view bytes) {
    if (extension != ".csv" && extension != ".tsv") {
      throw ReadError("the name of a file of points must end in .csv, .tsv, .ply or .xyz");
    }
    Points points = read_csv_points(bytes);
    if (points.coords.empty()) throw ReadError("the file has no points");
    require_in_range(points.coords, "a point");
    return points;
  });
}

}  // namespace hitscan::formats
