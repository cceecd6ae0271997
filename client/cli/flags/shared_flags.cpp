#include "client/cli/flags/shared_flags.h"

#include <algorithm>

#include "client/cli/flags/flag_values.h"

namespace hitscan::cli {

v1::Vec3 to_vec3(double x, double y, double z) {
  v1::Vec3 vector;
  vector.set_x(x);
  vector.set_y(y);
  vector.set_z(z);
  return vector;
}

Flag add_number(Flags flags, Text name, Text help, const std::function<void(double)>& use) {
  return flags.value(name, "NUMBER", help, [=](Text text) { use(to_number(name, text)); });
}

Flag add_vector(Flags flags, Text name, Text help, const std::function<void(client::Vector)>& use) {
  return flags.value(name, "X,Y,Z", help, [=](Text text) { use(to_numbers<3>(name, text)); });
}

void add_set(Flags flags, Text id_flag, Text group_flag, Text verb,
             const std::function<v1::ObjectSet*()>& set) {
  flags
      .value(id_flag, "ID", verb + " this object; may be repeated",
             [=](Text id) { set()->add_ids(to_name(id_flag, id)); })
      .repeatable();
  flags
      .value(group_flag, "NAME", verb + " the objects of this group; may be repeated",
             [=](Text name) { set()->add_groups(to_name(group_flag, name)); })
      .repeatable();
}

v1::Plane to_plane(Text name, Text text) {
  const auto [a, b, c, d] = to_numbers<4>(name, text);
  v1::Plane plane;
  *plane.mutable_normal() = to_vec3(a, b, c);
  plane.set_offset(d);
  return plane;
}

void describe_choice(Flags flags, v1::Filter& filter) {
  flags.heading("Filter");
  flags.value("--layers", "MASK", "Only objects on these layers: a 64-bit mask, such as 5 or 0x10",
              [&](Text mask) { filter.set_layers(to_mask("--layers", mask)); });
  add_set(flags, "--only", "--only-group", "Only", [&] { return filter.mutable_only(); });
  add_set(flags, "--skip", "--skip-group", "Not", [&] { return filter.mutable_skip(); });
  flags
      .value("--clip-plane", "A,B,C,D", "Only where Ax + By + Cz + D >= 0; may be repeated",
             [&](Text text) { *filter.add_clip_planes() = to_plane("--clip-plane", text); })
      .repeatable();
}

void describe_reach(Flags flags, v1::Filter& filter) {
  describe_choice(flags, filter);
  flags.toggle("--cull-back-faces", "Only the fronts of faces, and what is double-sided",
               [&] { filter.set_cull_back_faces(true); });
  flags.value("--max-distance", "NUMBER", "No farther [inf]", [&](Text text) {
    filter.set_max_distance(to_number_or_infinity("--max-distance", text));
  });
}

void add_caps(Flags flags, v1::Filter& filter) {
  flags.toggle("--cap", "Where a clip plane cuts a closed object, the cut is a face",
               [&] { filter.set_cap_clip_planes(true); });
}

void describe(Flags flags, v1::Filter& filter) {
  describe_reach(flags, filter);
  add_number(flags, "--min-distance", "No nearer", [&](double d) { filter.set_min_distance(d); });
  add_caps(flags, filter);
}

void describe(Flags flags, HitChoice& hits) {
  flags.heading("Hits");
  const Flag max_hits = flags.value("--max-hits", "N", "The nearest N, not just one", [&](Text n) {
    hits.max_hits = to_count("--max-hits", n, most_hits);
  });
  flags
      .toggle("--all", "Every hit, nearest first, up to 10,000", [&] { hits.max_hits = most_hits; })
      .excludes(max_hits);
  flags.value("--detail", "KIND", "surface, bounding-sphere or bounding-box", [&](Text word) {
    hits.detail = choose<v1::Detail>("--detail", word,
                                     {{"surface", v1::DETAIL_SURFACE},
                                      {"bounding-sphere", v1::DETAIL_BOUNDING_SPHERE},
                                      {"bounding-box", v1::DETAIL_BOUNDING_BOX}});
  });
  describe(flags, hits.filter);
}

void describe(Flags flags, Viewpoint& view) {
  flags.heading("Camera (with none, the scene is framed)");
  flags.value("--size", "WxH", "Of the viewport [800x600]", [&](Text text) {
    const auto [width, height] = to_numbers<2>("--size", formats::lower_case(text), 'x');
    if (width <= 0 || height <= 0) throw UsageError("--size: both numbers must be more than 0");
    view.size = {width, height};
  });
  const Flag file =
      flags.value("--camera", "FILE", "A Camera in protobuf JSON, or a .gltf or .glb file's camera",
                  [&](Text path) { view.camera_file = path; });
  flags
      .value("--camera-node", "NAME",
             "Which of a glTF file's cameras: its name, or its node's name or index",
             [&](Text name) { view.camera_node = to_name("--camera-node", name); })
      .needs(file);
  add_vector(flags, "--eye", "Where the camera is", [&](auto v) { view.eye = v; }).excludes(file);
  add_vector(flags, "--target", "What it looks at [the scene's centre]", [&](auto v) {
    view.target = v;
  }).excludes(file);
  add_vector(flags, "--up", "Its up [the scene's, or 0,1,0]", [&](auto v) {
    view.up = v;
  }).excludes(file);
  add_number(flags, "--fov", "Its vertical angle, in degrees [45]", [&](double degrees) {
    if (degrees <= 0 || degrees >= 180) throw UsageError("--fov: must be between 0 and 180");
    view.fov_degrees = degrees;
  }).excludes(file);
}

void describe(Flags flags, v1::Snapping& snapping) {
  snapping.set_radius(8);
  const Flag snap =
      flags.value("--snap", "KIND[,KIND]", "vertex or edge, tried in this order", [&](Text text) {
        for (Text word : split(text)) {
          snapping.add_kinds(choose<v1::Snap>(
              "--snap", word, {{"vertex", v1::SNAP_VERTEX}, {"edge", v1::SNAP_EDGE}}));
        }
      });
  flags
      .value("--snap-radius", "R", "How far snapping reaches [8]",
             [&](Text text) { snapping.set_radius(to_length("--snap-radius", text)); })
      .needs(snap);
  flags
      .value("--crease-angle", "DEG", "Snap only to borders, and where faces bend by more",
             [&](Text text) { snapping.set_crease_angle(to_length("--crease-angle", text)); })
      .needs(snap);
}

client::Matrix translation(const client::Vector& v) {
  return {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, v[0], v[1], v[2], 1};
}

void describe(Flags flags, std::optional<Placement>& placement) {
  const auto placed = [&]() -> Placement& { return placement ? *placement : placement.emplace(); };
  flags.heading("Placement (in this order)");
  flags.value("--scale", "S|X,Y,Z", "Scale the models about the origin", [=](Text text) {
    const bool is_even = text.find(',') == std::string::npos;
    client::Vector& scale = placed().scale;
    if (is_even) scale.fill(to_number("--scale", text));
    if (!is_even) scale = to_numbers<3>("--scale", text);
    if (std::ranges::count(scale, 0) > 0) {
      throw UsageError("--scale: no query would find a model that is scaled by 0");
    }
  });
  add_vector(flags, "--rotate", "Turn them about x, then y, then z, in degrees",
             [=](client::Vector v) { placed().degrees = v; });
  const auto move_by = [=](client::Vector v) { placed().move = translation(v); };
  const Flag move = add_vector(flags, "--move", "Move them by this much", move_by);
  const Flag translate =
      add_vector(flags, "--translate", "The same as --move", move_by).excludes(move);
  flags
      .value("--move-by", "MATRIX", "Or by 16 numbers, in world space; translation at 12, 13, 14",
             [=](Text text) {
               const client::Matrix& m = placed().move = to_numbers<16>("--move-by", text);
               if (m[3] == 0 && m[7] == 0 && m[11] == 0 && m[15] == 1) return;
               throw UsageError("--move-by: must be affine, with 0, 0, 0, 1 at 3, 7, 11, 15");
             })
      .excludes(move)
      .excludes(translate);
}

void describe(Flags flags, v1::Volume& volume) {
  flags.heading("Volume");
  const Flag sphere = flags.value("--sphere", "[X,Y,Z,]R", "A centre and a radius", [&](Text text) {
    const auto [x, y, z, radius] =
        to_numbers<4>("--sphere", split(text).size() == 1 ? "0,0,0," + text : text);
    *volume.mutable_sphere()->mutable_center() = to_vec3(x, y, z);
    volume.mutable_sphere()->set_radius(radius);
  });
  const Flag capsule =
      flags.value("--capsule", "X,Y,Z,X,Y,Z,R", "Or two ends and a radius", [&](Text text) {
        const auto n = to_numbers<7>("--capsule", text);
        *volume.mutable_capsule()->mutable_start() = to_vec3(n[0], n[1], n[2]);
        *volume.mutable_capsule()->mutable_end() = to_vec3(n[3], n[4], n[5]);
        volume.mutable_capsule()->set_radius(n[6]);
      });
  const Flag box =
      flags.value("--box", "X,Y,Z,X,Y,Z", "Or the least corner and the greatest", [&](Text text) {
        const auto n = to_numbers<6>("--box", text);
        *volume.mutable_box()->mutable_min() = to_vec3(n[0], n[1], n[2]);
        *volume.mutable_box()->mutable_max() = to_vec3(n[3], n[4], n[5]);
      });
  box.excludes(sphere).excludes(capsule.excludes(sphere));
  const auto placement = std::make_shared<Placement>();
  const auto place = [&volume, placement] {
    const glm::dmat4 matrix = placement->matrix();
    volume.mutable_transform()->Assign(glm::value_ptr(matrix), glm::value_ptr(matrix) + 16);
  };
  add_vector(flags, "--rotate", "Turn it about x, then y, then z, in degrees", [=](auto degrees) {
    placement->degrees = degrees;
    place();
  });
  add_vector(flags, "--move", "Then move it by this much", [=](auto by) {
    placement->move = translation(by);
    place();
  });
}

void describe(Flags flags, ResultFlags& result, Text formats) {
  flags.heading("Result");
  flags.value("--output", "FILE", "Write it to this file, and print the summary", [&](Text path) {
    if (path.empty()) throw UsageError("--output: must not be empty");
    if (path != "-") result.output_file = path;
  });
  flags.value("--format", "KIND", formats + " [by extension, or table]", [&](Text word) {
    result.format = choose<ResultFormat>("--format", word,
                                         {{"table", ResultFormat::table},
                                          {"json", ResultFormat::json},
                                          {"csv", ResultFormat::csv},
                                          {"geojson", ResultFormat::geojson},
                                          {"svg", ResultFormat::svg},
                                          {"shp", ResultFormat::shapefile},
                                          {"gpkg", ResultFormat::geopackage}});
  });
  flags.toggle("--summary", "Print only the counts", [&] { result.summary_only = true; });
}

void describe(Flags flags, LineFlags& lines) {
  using formats::LineFormat;
  flags.heading("Input");
  flags.value("--input-format", "KIND", "geojson, wkt, csv, shp, gpkg or dxf [by extension]",
              [&](Text word) {
                lines.input_format = choose<LineFormat>("--input-format", word,
                                                        {{"geojson", LineFormat::geojson},
                                                         {"wkt", LineFormat::wkt},
                                                         {"csv", LineFormat::csv},
                                                         {"shp", LineFormat::shapefile},
                                                         {"gpkg", LineFormat::geopackage},
                                                         {"dxf", LineFormat::dxf}});
              });
  flags.value("--layer", "NAME[,NAME]", "Of a GeoPackage or DXF file: for both files, or for each",
              [&](Text text) { lines.layers = split(text); });
  flags.value("--name-field", "FIELD", "The property or column that names each line [name]",
              [&](Text field) { lines.name_field = to_name("--name-field", field); });
  flags.value(
      "--decimal-mark", "MARK", "comma or point, in CSV [as the numbers show]", [&](Text word) {
        lines.decimal_mark = choose<char>("--decimal-mark", word, {{"comma", ','}, {"point", '.'}});
      });
  describe(flags, lines, "table, json, csv, geojson, svg, shp or gpkg");
}

}  // namespace hitscan::cli
