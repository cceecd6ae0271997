#pragma once

#include <string>
#include <string_view>

namespace hitscan::formats {

/// The name of the coordinate reference system that the value of a GeoJSON `crs` member states. All
/// ways to write one system for x and y give the same, such as "EPSG:4326". Empty for empty.
[[nodiscard]] std::string crs_name(std::string_view member);

/// Whether that name is a definition in WKT, which can spell one system in many ways.
[[nodiscard]] inline bool is_wkt(std::string_view name) {
  return name.find('[') != std::string_view::npos;
}

/// What GDAL takes for the whole of that system, with any heights: a code, a URN or WKT.
[[nodiscard]] std::string crs_definition(std::string_view member);

/// The value of a `crs` member that states a system by its name or in WKT.
[[nodiscard]] std::string crs_member(std::string_view name);

}  // namespace hitscan::formats
