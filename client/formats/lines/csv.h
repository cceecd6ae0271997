#pragma once

#include <string_view>

#include "client/formats/points.h"

namespace hitscan::formats {

/// From the columns that a header calls x, y and z, or from rows of just three numbers. Throws
/// `ReadError`.
[[nodiscard]] Points read_csv_points(std::string_view bytes);

}  // namespace hitscan::formats
