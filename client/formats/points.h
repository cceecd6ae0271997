#pragma once

#include <google/protobuf/repeated_field.h>

#include <filesystem>
#include <string>
#include <vector>

#include "client/formats/omissions.h"

namespace hitscan::formats {

struct Points {
  /// x, y, z of each, in the file's order. There is at least one point.
  google::protobuf::RepeatedField<double> coords;
  Omissions left_out;
  /// Guesses that the user should hear of.
  std::vector<std::string> notices;
};

/// Reads the rows of a CSV file or the vertices of a PLY or XYZ file, by the file's extension.
/// Throws `ReadError`.
[[nodiscard]] Points read_points(const std::filesystem::path& path);

}  // namespace hitscan::formats
