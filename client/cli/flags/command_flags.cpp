#include "client/cli/flags/command_flags.h"

#include <algorithm>

#include "client/cli/flags/flag_values.h"

namespace hitscan::cli {
namespace {

using Text = const std::string&;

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

/// A pair of flags that add ids and groups to the set that `set` gives.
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

/// The part of a filter that every call takes.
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

/// That, and what goes by where the query starts.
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

}  // namespace

void describe(Flags flags, Load& load) {
  flags
      .values(
          "FILE", "",
          "OBJ, PLY, STL, OFF, XYZ, glTF, GLB, FBX, Collada, 3MF, a SceneEdit in JSON, or .hitscan",
          1, Flags::any_number, [&](const Words& files) { load.files = files; })
      .required();
  flags.value("--name", "NAME", "Its group, and what its ids start with [the file's name]",
              [&](Text name) {
                if (name.empty() || name.find('/') != std::string::npos) {
                  throw UsageError("--name: must not be empty or hold a slash");
                }
                load.name = name;
              });
  flags
      .value("--group", "NAME", "Put its objects in this group too; may be repeated",
             [&](Text name) { load.groups.insert(to_name("--group", name)); })
      .repeatable();
  flags.toggle("--clear", "Empty the scene first", [&] { load.clear = true; });
  add_vector(flags, "--up",
             "What is up in the scene, for the viewer and cameras [the first model's]",
             [&](client::Vector v) { load.up = v; });
  describe(flags, load.placement);
}

void describe(Flags flags, Export& backup) {
  flags.value("OUT", "", "A .hitscan file", [&](Text path) { backup.file = path; }).required();
}

void describe(Flags flags, Pick& pick) {
  add_number(flags, "X", "From the viewport's left", [&](double x) { pick.x = x; }).required();
  add_number(flags, "Y", "From its top", [&](double y) { pick.y = y; }).required();
  flags.toggle("--explain", "Show each step to the ray, and the likely cause of a miss",
               [&] { pick.explain = true; });
  flags.heading("Near the cursor (in the viewport's units)");
  flags.value("--radius", "R", "Also what shows within R; lines and points need it",
              [&](Text text) { pick.radius = to_length("--radius", text); });
  describe(flags, pick.snapping);
  describe(flags, pick.viewpoint);
  describe(flags, pick.hits);
}

void describe(Flags flags, Cast& cast) {
  add_vector(flags, "--origin", "Where the ray starts", [&](auto v) {
    *cast.ray.mutable_origin() = to_vec3(v[0], v[1], v[2]);
  }).required();
  add_vector(flags, "--direction", "Of any length", [&](auto v) {
    *cast.ray.mutable_direction() = to_vec3(v[0], v[1], v[2]);
  }).required();
  describe(flags, cast.hits);
}

void describe(Flags flags, Select& select) {
  v1::PickAreaRequest& request = select.request;
  const auto set_outline = [&](const Words& corners) {
    for (Text text : corners) {
      const auto [x, y] = to_numbers<2>("CORNER", text);
      v1::Vec2& corner = *request.add_outline();
      corner.set_x(x);
      corner.set_y(y);
    }
    if (corners.size() < 2) throw UsageError("CORNER: a rectangle needs 2, a lasso 3 or more");
  };
  flags
      .values("CORNER", "", "X,Y: two opposite corners of a rectangle, or three or more of a lasso",
              1, Flags::any_number, set_outline)
      .required();
  flags.toggle("--fully-inside", "Only objects wholly inside",
               [&] { request.set_fully_inside(true); });
  flags.toggle("--visible-only", "Only objects that show in the area",
               [&] { request.set_visible_only(true); });
  describe(flags, select.viewpoint);
  describe(flags, *request.mutable_filter());
}

void describe(Flags flags, Closest& closest) {
  const Flag points = flags.values("POINT", "", "X,Y,Z: a point to search from", 1,
                                   Flags::any_number, [&](const Words& words) {
                                     for (Text text : words) {
                                       for (const double n : to_numbers<3>("POINT", text))
                                         closest.points.Add(n);
                                     }
                                   });
  flags
      .value("--points", "FILE", "Or those of a CSV file, or the vertices of a PLY file",
             [&](Text path) { closest.file = path; })
      .excludes(points);
  flags.toggle("--normals", "Give the normal at each answer too", [&] { closest.normals = true; });
  flags.toggle("--signed", "A distance is negative inside any closed object",
               [&] { closest.signed_distances = true; });
  describe_reach(flags, closest.filter);
}

void describe(Flags flags, Sweep& sweep) {
  v1::SweepRequest& request = sweep.request;
  const auto set_paths = [&](const Words& offsets) {
    if (offsets.size() % 2 != 0) throw UsageError("OFFSET: each path needs a start and an end");
    for (Text text : offsets) {
      for (const double n : to_numbers<3>("OFFSET", text)) request.add_paths(n);
    }
  };
  flags
      .values("OFFSET", "", "X,Y,Z: where the volume is at a path's start, then at its end", 1,
              Flags::any_number, set_paths)
      .required();
  flags.value("--skin", "D", "The gap to leave between the volume and what stops it [0]",
              [&](Text text) { request.set_skin(to_length("--skin", text)); });
  describe(flags, *request.mutable_volume());
  describe_reach(flags, *request.mutable_filter());
}

void describe(Flags flags, Overlaps& overlaps) {
  describe(flags, *overlaps.request.mutable_volume());
  describe_choice(flags, *overlaps.request.mutable_filter());
}

void describe(Flags flags, Clashes& clashes) {
  v1::FindClashesRequest& request = clashes.request;
  add_set(flags, "--object", "--group", "Test", [&] { return request.mutable_a(); });
  add_set(flags, "--against", "--against-group", "Against", [&] { return request.mutable_b(); });
  flags.value("--clearance", "D", "Also pairs that are no more than D apart, as NEAR",
              [&](Text text) { request.set_clearance(to_length("--clearance", text)); });
  flags.value("--tolerance", "D", "A clash no deeper than D, or a gap no wider, is a TOUCH [0]",
              [&](Text text) { request.set_tolerance(to_length("--tolerance", text)); });
  flags.value("--detail", "KIND", "depths, points or kinds, each faster than the last [depths]",
              [&](Text word) {
                request.set_detail(choose<v1::ClashDetail>("--detail", word,
                                                           {{"depths", v1::CLASH_DETAIL_DEPTHS},
                                                            {"points", v1::CLASH_DETAIL_POINTS},
                                                            {"kinds", v1::CLASH_DETAIL_KINDS}}));
              });
  flags.toggle("--check", "List only the pairs that fail, and exit with 3 if there are any",
               [&] { clashes.check = true; });
  describe(flags, clashes.result, "table or csv");
  describe_choice(flags, *request.mutable_filter());
}

void describe(Flags flags, Section& section) {
  v1::SectionRequest& request = section.request;
  std::vector planes{
      flags.value("--plane", "A,B,C,D", "Where Ax + By + Cz + D = 0",
                  [&](Text text) { *request.mutable_plane() = to_plane("--plane", text); })};
  for (const std::string axis : {"x", "y", "z"}) {
    const Flag flag =
        add_number(flags, "--" + axis, "Or where " + axis + " is this", [&, axis](double at) {
          const auto along = [&](Text name) { return name == axis ? 1 : 0; };
          *request.mutable_plane()->mutable_normal() = to_vec3(along("x"), along("y"), along("z"));
          request.mutable_plane()->set_offset(-at);
        });
    for (const Flag other : planes) flag.excludes(other);
    planes.push_back(flag);
  }
  flags.value("--chord-error", "D", "How far a round outline may stray [its radius / 1000]",
              [&](Text text) { request.set_chord_error(to_length("--chord-error", text)); });
  describe(flags, section.result, "table, svg or geojson");
  add_vector(flags, "--up", "What is up in the drawing [0,1,0; with --y, 0,0,-1]",
             [&](auto v) { section.up = v; });
  describe_choice(flags, *request.mutable_filter());
  add_caps(flags, *request.mutable_filter());
}

void describe(Flags flags, Render& render) {
  flags
      .value("OUT", "", "A .png picture, or a .pfm file of depths in floats",
             [&](Text path) { render.file = path; })
      .required();
  flags.value("--mode", "KIND", "shaded, depth, normal or id [shaded]", [&](Text word) {
    render.mode = choose<Mode>("--mode", word,
                               {{"shaded", Mode::shaded},
                                {"depth", Mode::depth},
                                {"normal", Mode::normal},
                                {"id", Mode::id}});
  });
  flags.toggle("--view-depth", "Depth along the view axis, not along each ray",
               [&] { render.view_depth = true; });
  describe(flags, render.viewpoint);
  describe(flags, render.filter);
}

void describe(Flags flags, Segments& segments) {
  v1::IntersectSegmentsRequest& request = segments.request;
  const Flag files = flags.values(
      "FILE", "", "A file of lines, or - for standard input: one against itself, or two", 1, 2,
      [&](const Words& words) { segments.files = words; });
  const auto set_pair = [&](const Words& two) {
    for (const double n : to_numbers<4>("--pair", two[0])) request.mutable_a()->add_coords(n);
    for (const double n : to_numbers<4>("--pair", two[1])) request.mutable_b()->add_coords(n);
    request.set_pairwise(true);
  };
  const Flag pair =
      flags
          .values("--pair", "X1,Y1,X2,Y2",
                  "Followed by X3,Y3,X4,Y4: two segments, instead of files", 2, 2, set_pair)
          .excludes(files);
  const Flag pairwise =
      flags.toggle("--pairwise", "Each segment of one file against the same one of the other",
                   [&] { request.set_pairwise(true); });
  const Flag extent = flags.value(
      "--extent", "KIND[,KIND]", "segment, ray or line: for both sets, or for each",
      [&](Text text) {
        const std::map<std::string, v1::Extent> extents = {
            {"segment", v1::EXTENT_SEGMENT}, {"ray", v1::EXTENT_RAY}, {"line", v1::EXTENT_LINE}};
        const std::size_t comma = text.find(',');
        const std::string of_b = comma == std::string::npos ? text : text.substr(comma + 1);
        request.mutable_a()->set_extent(choose("--extent", text.substr(0, comma), extents));
        request.mutable_b()->set_extent(choose("--extent", of_b, extents));
      });
  flags.value("--tolerance", "D", "Also pairs that miss by no more than D, as NEAR",
              [&](Text text) { request.set_tolerance(to_length("--tolerance", text)); });
  flags
      .toggle("--loose-ends", "List ends that touch nothing, each with its nearest line, not pairs",
              [&] { request.set_loose_ends(true); })
      .excludes(pair)
      .excludes(pairwise)
      .excludes(extent);
  flags.toggle("--check",
               "List only contacts where split would cut, and exit with 3 if there are any",
               [&] { segments.check = true; });
  describe(flags, segments.flags);
}

void describe(Flags flags, Split& split) {
  flags
      .value("FILE", "", "GeoJSON, WKT, CSV, Shapefile, GeoPackage or DXF, or - for standard input",
             [&](Text path) { split.file = path; })
      .required();
  flags.value("--grid", "SIZE", "Round every point to a multiple of SIZE",
              [&](Text text) { split.request.set_grid_size(to_length("--grid", text)); });
  flags.value("--close-gaps", "D", "Trim or extend loose ends that are within D of a line",
              [&](Text text) { split.request.set_max_gap(to_length("--close-gaps", text)); });
  const Flag overpasses =
      flags.toggle("--overpasses", "Do not cut lines that cross at different heights",
                   [&] { split.request.set_height_tolerance(split.request.height_tolerance()); });
  flags
      .value("--height-tolerance", "H", "With --overpasses, heights within H are one level [0]",
             [&](Text text) {
               split.request.set_height_tolerance(to_length("--height-tolerance", text));
             })
      .needs(overpasses);
  describe(flags, split.flags);
}

void describe(Flags flags, Show& show) {
  const Flag objects =
      flags.toggle("--objects", "Only the objects", [&] { show.part = Show::Listing::objects; });
  const Flag group = flags.value("--group", "NAME", "Only the objects of this group", [&](Text n) {
    show.part = Show::Listing::objects;
    show.group = to_name("--group", n);
  });
  flags.toggle("--groups", "Only the groups", [&] { show.part = Show::Listing::groups; })
      .excludes(objects)
      .excludes(group);
}

void describe(Flags flags, EditObjects& edit) {
  v1::ObjectChange& change = edit.change;
  add_set(flags, "--object", "--group", "Change", [&] { return change.mutable_objects(); });
  flags.heading("Changes");
  const auto move_by = [&](const client::Matrix& matrix) {
    change.mutable_move_by()->Add(matrix.begin(), matrix.end());
  };
  const Flag move = add_vector(flags, "--move", "Move them by this much",
                               [=](client::Vector v) { move_by(translation(v)); });
  flags
      .value("--move-by", "MATRIX", "Or by 16 numbers, in world space; translation at 12, 13, 14",
             [=](Text text) { move_by(to_numbers<16>("--move-by", text)); })
      .excludes(move);
  flags.value("--set-transform", "MATRIX", "Give each --object this transform, before any move",
              [&](Text text) { edit.transform = to_numbers<16>("--set-transform", text); });
  flags.value("--set-layers", "MASK", "Put them on these layers alone",
              [&](Text mask) { change.set_layers(to_mask("--set-layers", mask)); });
  const Flag hide =
      flags.toggle("--hide", "Hide them from every query", [&] { change.set_hidden(true); });
  flags.toggle("--show", "Show them again", [&] { change.set_hidden(false); }).excludes(hide);
  flags
      .value("--set", "KEY=VALUE", "Give them this metadata; may be repeated",
             [&](Text text) {
               const std::size_t equals = text.find('=');
               if (equals == std::string::npos) throw UsageError("--set: must be KEY=VALUE");
               (*change.mutable_set_metadata())[to_name("--set", text.substr(0, equals))] =
                   formats::valid_utf8(text.substr(equals + 1));
             })
      .repeatable();
  flags
      .value("--unset", "KEY", "Take this metadata away; may be repeated",
             [&](Text key) { change.add_remove_metadata(to_name("--unset", key)); })
      .repeatable();
  flags
      .value("--add-group", "NAME", "Put them in this group; may be repeated",
             [&](Text name) { change.add_add_groups(to_name("--add-group", name)); })
      .repeatable();
  flags
      .value("--remove-group", "NAME", "Take them out of it; may be repeated",
             [&](Text name) { change.add_remove_groups(to_name("--remove-group", name)); })
      .repeatable();
}

void describe(Flags flags, Watch& watch) {
  flags.value("--after", "REVISION", "Start with what has changed since then",
              [&](Text text) { watch.after_revision = to_mask("--after", text); });
}

void describe(Flags flags, Delete& deletion) {
  add_set(flags, "--object", "--group", "Only", [&] { return &deletion.objects; });
  flags.toggle("--keep-meshes", "Keep the meshes that only those objects place",
               [&] { deletion.keep_meshes = true; });
}

}  // namespace hitscan::cli
