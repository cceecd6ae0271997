#pragma once

#include <filesystem>
#include <string_view>

#include "client/formats/omissions.h"
#include "hitscan/v1/segments.pb.h"

namespace hitscan::formats {

struct LineWork {
  /// In the file's order.
  v1::SegmentSet segments;
  Omissions left_out;
};

/// Reads GeoJSON or CSV, by the file's extension. Throws `ReadError`.
[[nodiscard]] LineWork read_line_work(const std::filesystem::path& path);

/// A polyline for each line and ring, and a segment with equal ends for each point.
[[nodiscard]] LineWork read_geojson(std::string_view bytes);

/// A segment for each row: from the columns x1, y1, x2 and y2, or from four without a header.
[[nodiscard]] LineWork read_csv(std::string_view bytes);

}  // namespace hitscan::formats
