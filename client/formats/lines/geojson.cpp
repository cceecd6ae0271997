#include <cstdint>
#include <string>

#include "client/formats/json.h"
#include "client/formats/lines/line_work.h"

namespace hitscan::formats {
namespace {

/// Collections are read by recursion. RFC 7946 advises against nesting them at all.
constexpr int deepest_collection = 100;

const Json::array_t& as_array(const Json& value, std::string_view what) {
  if (!value.is_array()) throw ReadError("{} must be an array, not {}", what, value.type_name());
  return value.get_ref<const Json::array_t&>();
}

const Json& member(const Json& object, const char* key) {
  if (!object.contains(key)) throw ReadError("\"{}\" is missing", key);
  return object[key];
}

const std::string& type_of(const Json& object) {
  const Json& type = member(object, "type");
  if (!type.is_string()) throw ReadError("\"type\" must be a string, not {}", type.type_name());
  return type.get_ref<const std::string&>();
}

void add_position(const Json& position, LineWork& lines) {
  const Json::array_t& numbers = as_array(position, "a position");
  if (numbers.size() < 2 || !numbers[0].is_number() || !numbers[1].is_number()) {
    throw ReadError("a position must start with two numbers");
  }
  lines.segments.add_coords(numbers[0].get<double>());
  lines.segments.add_coords(numbers[1].get<double>());
  if (numbers.size() > 2) ++lines.left_out["height"];
}

void add_point(const Json& position, LineWork& lines) {
  add_position(position, lines);
  const int x = lines.segments.coords_size() - 2;
  lines.segments.add_coords(lines.segments.coords(x));
  lines.segments.add_coords(lines.segments.coords(x + 1));
  lines.segments.add_polyline_sizes(2);
}

void add_line(const Json& line, LineWork& lines) {
  const Json::array_t& positions = as_array(line, "a line");
  if (positions.size() < 2) {
    throw ReadError("a line needs 2 positions or more, but has {}", positions.size());
  }
  for (const Json& position : positions) add_position(position, lines);
  lines.segments.add_polyline_sizes(static_cast<std::uint32_t>(positions.size()));
}

void add_polygon(const Json& polygon, LineWork& lines) {
  for (const Json& ring : as_array(polygon, "a polygon")) {
    add_line(ring, lines);
    if (ring.front()[0] != ring.back()[0] || ring.front()[1] != ring.back()[1]) {
      throw ReadError("a polygon's ring must end where it starts");
    }
  }
}

void add_geometry(const Json& geometry, LineWork& lines, int depth = 0) {
  if (geometry.is_null()) {
    ++lines.left_out["empty feature"];
    return;
  }
  const std::string_view type = type_of(geometry);
  if (type == "GeometryCollection") {
    if (depth == deepest_collection) throw ReadError("collections nest more than {} deep", depth);
    for (const Json& part : as_array(member(geometry, "geometries"), "\"geometries\"")) {
      add_geometry(part, lines, depth + 1);
    }
    return;
  }

  constexpr std::string_view multi = "Multi";
  const std::string_view kind = type.substr(type.starts_with(multi) ? multi.size() : 0);
  const auto add = kind == "Point"        ? add_point
                   : kind == "LineString" ? add_line
                   : kind == "Polygon"    ? add_polygon
                                          : nullptr;
  if (add == nullptr) throw ReadError("{} is not a type of GeoJSON geometry", excerpt(type));
  const Json& coordinates = member(geometry, "coordinates");
  if (as_array(coordinates, "\"coordinates\"").empty()) {
    ++lines.left_out["empty feature"];
  } else if (kind == type) {
    add(coordinates, lines);
  } else {
    for (const Json& part : coordinates) add(part, lines);
  }
}

void add_features(const Json::array_t& features, LineWork& lines) {
  for (std::size_t i = 0; i < features.size(); ++i) {
    try {
      add_geometry(member(features[i], "geometry"), lines);
    } catch (const ReadError& error) {
      throw ReadError("features[{}]: {}", i, error.what());
    }
  }
}

}  // namespace

LineWork read_geojson(std::string_view bytes) {
  LineWork lines;
  with_json(bytes, [&](const Json& document) {
    const std::string& type = type_of(document);
    if (type == "FeatureCollection") {
      add_features(as_array(member(document, "features"), "\"features\""), lines);
    } else {
      add_geometry(type == "Feature" ? member(document, "geometry") : document, lines);
    }
  });
  return lines;
}

}  // namespace hitscan::formats
