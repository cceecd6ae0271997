#include "client/cli/flags/command_flags.h"

#include "client/cli/flags/flag_values.h"
#include "client/cli/flags/shared_flags.h"

namespace hitscan::cli {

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
