#include "client/cli/flags/arguments.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "client/cli/flags/access.h"
#include "client/cli/flags/command_flags.h"
#include "client/cli/flags/flag_values.h"
#include "client/formats/text.h"
#include "compat/cli11.h"

namespace hitscan::cli {
namespace {

void describe_access(CLI::App& app, std::string& api_key, TlsFlags& tls) {
  const auto add = [&](const char* name, auto& value, const char* form, const char* variable,
                       const char* help) {
    return compat::add_text_option(app, name, value, fmt::format("{} [${}]", help, variable))
        ->type_name(form)
        ->envname(variable)
        ->group("Access");
  };
  add("--api-key", api_key, "KEY", "HITSCAN_API_KEY", "The server's key");
  app.add_flag("--tls", tls.on, "Use TLS, as each flag below does too [$HITSCAN_TLS]")
      ->envname("HITSCAN_TLS")
      ->group("Access");
  add("--tls-ca", tls.ca_file, "FILE", "HITSCAN_TLS_CA",
      "Trust these authorities, not the system's");
  add("--tls-server-name", tls.server_name, "NAME", "HITSCAN_TLS_SERVER_NAME",
      "The name on its certificate, if not the host");
  auto* const cert =
      add("--client-cert", tls.client_cert_file, "FILE", "HITSCAN_CLIENT_CERT", "For mutual TLS");
  cert->needs(
      add("--client-key", tls.client_key_file, "FILE", "HITSCAN_CLIENT_KEY", "Its private key")
          ->needs(cert));
}

/// Help with one line for each option, and none of the parser's own remarks.
class PlainHelp : public CLI::Formatter {
 public:
  PlainHelp() {
    column_width(28);
    compat::keep_footer_lines(*this);
  }

  std::string make_option_opts(const CLI::Option* option) const override {
    if (option->get_positional() || option->get_items_expected_max() == 0) return "";
    return ' ' + option->get_type_name();
  }

  std::string make_option_usage(const CLI::Option* option) const override {
    const std::string name = option->get_name() + (option->get_expected_max() > 1 ? "..." : "");
    return option->get_required() ? name : '[' + name + ']';
  }
};

/// Adds a command, which becomes `chosen` if the arguments name it.
template <class Kind>
CLI::App& add_command(CLI::App& app, Command& chosen, const std::string& name,
                      const std::string& help, const std::string& example) {
  const auto command = std::make_shared<Kind>();
  CLI::App& added = *app.add_subcommand(name, help);
  added.footer("It also takes the flags of `hitscan --help`.\n\nExample:\n  hitscan " + example);
  added.callback([&chosen, command] { chosen = std::move(*command); });
  if constexpr (!std::is_empty_v<Kind>) describe(Flags(added), *command);
  return added;
}

/// A number, or several with commas between them.
bool starts_with_number(const std::string& word) {
  return formats::parse_number(word.substr(0, word.find(','))).has_value();
}

/// In reverse, as CLI11 wants them. It knows -0.5 for a number, but would take -.5 for a flag.
Words prepare(Words words) {
  std::ranges::reverse(words);
  for (std::string& word : words) {
    if (word.starts_with("-.") && starts_with_number(word)) word.insert(1, "0");
  }
  return words;
}

/// Throws if `app` could not place a flag. Its value is left out, since it may be a key.
void refuse_unknown_flag(const CLI::App& app) {
  for (const std::string& word : app.remaining(/*recurse=*/true)) {
    if (!word.starts_with('-') || word == "--" || starts_with_number(word)) continue;
    throw UsageError(formats::excerpt(word.substr(0, word.find('='))) + " is not a flag here");
  }
}

/// Throws if the first word that `app` could not place stands where a command should.
void refuse_unknown_command(const CLI::App& app) {
  const Words extras = app.remaining();
  if (!app.get_subcommands().empty() || extras.empty()) return;
  const std::string known = CLI::detail::join(
      app.get_subcommands({}), [](const CLI::App* command) { return command->get_name(); }, ", ");
  throw UsageError(
      fmt::format("{} is not a command; the commands are {}", formats::excerpt(extras[0]), known));
}

/// A scene is deleted only if the command line names one, and holds nothing that suggests objects.
/// `by_flag` is what --scene says there, and `by_place` what SCENE says.
void require_clear_target(const Delete& deletion, const std::optional<std::string>& by_flag,
                          const std::optional<std::string>& by_place) {
  if (by_flag && by_place && by_flag != by_place) {
    throw UsageError(fmt::format(
        "delete: {} and {} both name the scene; objects are named by --object or --group",
        formats::excerpt(*by_flag), formats::excerpt(*by_place)));
  }
  if (!deletion.is_of_scene()) return;
  if (deletion.keep_meshes) throw UsageError("--keep-meshes: needs an --object or a --group");
  if (by_flag || by_place) return;
  throw UsageError("delete: name the scene on the command line, or an --object or a --group");
}

template <class... Kinds>
bool is_one_of(const Command& command) {
  return (std::holds_alternative<Kinds>(command) || ...);
}

}  // namespace

Flag Flag::required() const { return Flag(option_->required()); }
Flag Flag::repeatable() const { return Flag(option_->take_all()); }
Flag Flag::excludes(Flag other) const { return Flag(option_->excludes(other.option_)); }
Flag Flag::needs(Flag other) const { return Flag(option_->needs(other.option_)); }

void Flags::heading(const std::string& text) const { app_->option_defaults()->group(text); }

Flag Flags::toggle(const std::string& name, const std::string& help,
                   const std::function<void()>& use) const {
  return Flag(app_->add_flag_callback(name, use, help));
}

Flag Flags::value(const std::string& name, const std::string& form, const std::string& help,
                  const std::function<void(const std::string&)>& use) const {
  return Flag(app_->add_option(name)->description(help)->type_name(form)->each(use));
}

Flag Flags::values(const std::string& name, const std::string& form, const std::string& help,
                   int least, int most, const std::function<void(const Words&)>& use) const {
  return Flag(app_->add_option_function<Words>(name, use, help)
                  ->type_name(form)
                  ->expected(least, most)
                  ->allow_extra_args(!name.starts_with('-')));
}

std::optional<Invocation> parse_arguments(std::span<char*> arguments) {
  Invocation invocation;
  auto& [settings, command] = invocation;

  CLI::App app("Asks a Hitscan server what rays and volumes hit, and where segments meet.",
               "hitscan");
  app.formatter(std::make_shared<PlainHelp>());
  app.set_version_flag("--version", "hitscan " HITSCAN_VERSION);
  app.fallthrough()->require_subcommand(0, 1);
  app.footer(
      "Example:\n  hitscan load engine.glb && hitscan pick 400 300\n\n"
      "These flags may come before or after the command. Certificates and their keys are\n"
      "PEM, without a passphrase.");
  app.add_option("--server", settings.connection.address,
                 "One, several with commas, or unix:PATH [$HITSCAN_SERVER, or 127.0.0.1:50051]")
      ->type_name("HOST:PORT")
      ->envname("HITSCAN_SERVER");
  const auto* const scene_flag =
      app.add_option("--scene", settings.scene, "[$HITSCAN_SCENE, or default]")
          ->type_name("NAME")
          ->envname("HITSCAN_SCENE");
  app.add_option_function<std::string>(
         "--at-revision",
         [&](const std::string& text) { settings.at_revision = to_mask("--at-revision", text); },
         "Query or export this revision, if the scene keeps it")
      ->type_name("N");
  app.add_flag("--json", settings.json, "Print the answer as one document of protobuf JSON");
  TlsFlags tls;
  describe_access(app, settings.connection.api_key, tls);

  add_command<Load>(
      app, command, "load", "Put models into a scene",
      "load engine.glb floor.obj\n"
      "  hitscan load part.stl --scale 0.001 --rotate -90,0,0 --move 0,2,0\n\n"
      "All the files make one edit, of any size that fits in memory, so all are loaded or\n"
      "none. An edit deletes, then puts, then sets transforms, then changes objects, and\n"
      "files in another order are refused.\n\n"
      "A model replaces all that is in the group of its name, and the meshes that this\n"
      "leaves unused. To keep both, pass --name. Two files of one name are refused.\n\n"
      "Placement follows the file's own transforms, and changes no vertex. A negative scale\n"
      "mirrors, and 0 is refused. Rotation is about the world's axes by the right-hand\n"
      "rule, and multiples of 90 are exact.\n\n"
      "A .json or .hitscan file takes no placement, --name or --group. A .hitscan file is\n"
      "loaded by itself; without --clear it replaces only what has the same id.\n\n"
      "--json prints an UploadSceneResponse.");
  add_command<Export>(app, command, "export", "Write a scene to a file that load restores",
                      "export workshop.hitscan --scene workshop\n\n"
                      "Writes one revision, unused meshes included. The read-only key is enough.\n"
                      "--json prints an ExportSceneResponse, without a part.");
  add_command<Pick>(
      app, command, "pick", "What lies under a point of a viewport",
      "pick 400 300 --eye 0,2,10 --target 0,0,0\n"
      "  hitscan pick 400 300 --snap vertex,edge --crease-angle 30\n"
      "  hitscan pick 400 300 --camera engine.glb --explain\n\n"
      "The first pixel's centre is 0.5 0.5. Without --eye, the camera stands along 3,2,6\n"
      "from the target (3,-6,2 if z is up), where the scene spans nine tenths of the view.\n"
      "Its up is 0,0,-1 if it looks along y. Its near plane is 2^-20 of the way to the\n"
      "target, and it has no far plane. --size overrides the viewport's size in a JSON\n"
      "camera.\n\n"
      "A glTF camera may be perspective or orthographic. Its view is the node's world\n"
      "position and rotation, without scale or animation; a node that mirrors, shears or\n"
      "flattens is refused, since glTF defines no view for it. The view's height is the\n"
      "file's and its width follows --size; a note gives the size that has the file's\n"
      "shape. No buffer is read.\n\n"
      "--explain rounds the steps to ten digits. On a miss it sends variations of the\n"
      "query, for which the read-only key is enough, and reports:\n"
      "  - an object that a filter, the near plane or the far plane excludes\n"
      "  - a scene behind the camera, or y running the other way\n"
      "  - a wrong clip space, transposed matrix or inverted view, in a JSON camera\n"
      "  - something within 32 units of the cursor, or twice --radius\n"
      "  - hidden or singular objects anywhere, and an --only that names nothing\n"
      "If the server refuses the camera, it says which transposition or swap would be\n"
      "accepted, and still fails.\n\n"
      "--json prints a PickRayResponse, and any explanation goes to standard error.");
  add_command<Cast>(app, command, "cast", "What a ray hits",
                    "cast --origin 0,0,10 --direction 0,0,-1 --all\n\n"
                    "--json prints a CastRayResponse.");
  add_command<Select>(app, command, "select", "The objects in a rectangle or lasso of a viewport",
                      "select 100,100 500,400 --fully-inside\n"
                      "  hitscan select 100,100 700,150 400,500 --visible-only\n\n"
                      "Prints the ids, sorted, one to a line. --json prints a PickAreaResponse.");
  add_command<Closest>(
      app, command, "closest", "The nearest point of a scene to each given point",
      "closest 0,2,0 1,2,0\n"
      "  hitscan closest --points probes.csv --max-distance 0.5\n\n"
      "A .csv or .tsv file has the columns x, y and z. It is read as for segments, without\n"
      "--decimal-mark or the notice about thousands. Points are numbered from 0 and sent\n"
      "50,000 to a call; if the scene changes between calls, the command fails.\n"
      "--json prints a FindClosestPointsResponse.");
  add_command<Sweep>(
      app, command, "sweep", "Where a moving sphere, capsule or box first touches a scene",
      "sweep 0,5,0 0,-5,0 --sphere 0.5\n"
      "  hitscan sweep 0,0,0 4,0,0 --capsule 0,0.3,0,0,1.5,0,0.3 --skin 0.01\n\n"
      "Offsets come in pairs, and are added to the volume's own place. A surface stops the\n"
      "volume only if the path goes deeper into it. --json prints a SweepResponse.");
  add_command<Overlaps>(
      app, command, "overlaps", "The objects that a volume touches, holds or lies inside",
      "overlaps --sphere 0,1,0,2\n"
      "  hitscan overlaps --box -1,-1,-1,1,1,1 --rotate 0,45,0 --move 5,0,0\n\n"
      "Prints the ids, sorted, one to a line. --json prints a FindOverlapsResponse.");
  add_command<Clashes>(
      app, command, "clashes", "Pairs of objects that clash, touch or come near",
      "clashes --tolerance 0.001 --check\n"
      "  hitscan clashes --group pipes --against-group walls --clearance 0.05 --output r.csv\n\n"
      "Without --object or --group, every object is tested. Without --against or\n"
      "--against-group, those are tested against each other. A missing id or group is refused.\n\n"
      "--check fails on CLASH, INSIDE and CONTAINS, and with a clearance on TOUCH and NEAR too.\n"
      "The summary still counts every pair. The table rounds its numbers. CSV has the columns a,\n"
      "b, kind, distance, a_x to b_z for a point of each surface, depth and max_depth.\n"
      "--json prints a FindClashesResponse, also with --output.");
  add_command<Section>(
      app, command, "section", "The outlines in which a plane cuts a scene",
      "section --z 1.2 --output plan.svg\n"
      "  hitscan section --x 4 --up 0,0,1 --output cut.geojson\n\n"
      "A drawing is seen from where the plane's normal points, in world units, so with --z it\n"
      "has the scene's x and y. In GeoJSON, each object has a MultiPolygon for its loops and a\n"
      "MultiLineString for any open chains, with its id as their name.\n"
      "--json prints a SectionResponse, in three dimensions, also with --output.");
  add_command<Render>(
      app, command, "render", "Draw a scene, with a pick for every pixel",
      "render scene.png --size 1920x1080\n\n"
      "Where nothing is hit, a .png is transparent and a .pfm is infinite. Lines and points\n"
      "are not drawn. In depth mode the nearest is white, and id mode gives each object a\n"
      "flat colour. --view-depth also applies to --min-distance and --max-distance.\n"
      "--json prints a RenderResponse.");
  add_command<Segments>(
      app, command, "segments", "Where 2D segments meet",
      "segments roads.geojson rivers.csv\n"
      "  hitscan segments roads.geojson --check --tolerance 0.01 --output faults.svg\n"
      "  hitscan segments roads.gpkg --loose-ends --tolerance 0.01\n"
      "  hitscan segments --pair 0,0,4,4 0,4,4,0\n\n"
      "--check lists CROSS, TOUCH, OVERLAP, NEAR and INTERIOR: a JOIN at an inner vertex of\n"
      "a line, other than a ring's closing point or a repeated point. The summary still\n"
      "counts every contact, and --output is still written. That may not be an input, and a\n"
      "table's extension is .txt.\n\n"
      "--loose-ends gives each as a NEAR: A is its segment, the point is the end, and B is the\n"
      "nearest segment. --tolerance leaves out wider gaps, and --check fails on any.\n\n"
      "CSV, JSON and GeoJSON have these fields, which are empty or null without a value:\n"
      "  contact               The kind of contact\n"
      "  a_segment, b_segment  The segments, numbered from 0 in the file's order\n"
      "  a_feature, b_feature  Where each came from; or a_row, b_row; or a_line, b_line\n"
      "  a_id, a_name          Strings, as are b_id and b_name. --pair has no sources.\n"
      "  x, y                  The point or an overlap's start, unless DISJOINT or infinite\n"
      "  end_x, end_y          An overlap's end\n"
      "  gap                   The distance of a NEAR pair\n\n"
      "Formats:\n"
      "  csv      A header, and a row for each contact\n"
      "  json     An object with contacts, a list, and counts, by kind of contact\n"
      "  geojson  A Point for each contact, and a LineString for each overlap. It keeps\n"
      "           the input's crs, or takes an SRID for an EPSG code.\n"
      "  gpkg     As geojson, through GDAL's ogr2ogr. So is shp, but with Points alone.\n"
      "  svg      The lines, with a coloured ring on each contact; hover for its names\n\n"
      "--json prints an IntersectSegmentsResponse, without names, also with --output.");
  add_command<Split>(
      app, command, "split", "Cut 2D lines wherever they meet",
      "split roads.geojson --grid 1e-6 --output pieces.geojson\n\n"
      "Formats:\n"
      "  csv      The columns piece; features, rows or lines; id; name; WKT; then the\n"
      "           input's others; then hitscan_from_node and hitscan_to_node. A name that is\n"
      "           taken gets a suffix, as in piece_2.\n"
      "  json     An object with pieces and collapsed. A piece has sources, coordinates,\n"
      "           nodes and properties (all but the id and name). A source or a collapsed line\n"
      "           has its feature, row or line, its id and its name.\n"
      "  geojson  A LineString for each piece, whose id is its number. It has its first\n"
      "           source's properties; hitscan_features, hitscan_rows or hitscan_lines;\n"
      "           hitscan_ids; hitscan_names; hitscan_from_node; and hitscan_to_node. Older\n"
      "           hitscan_ properties are dropped, and crs is kept.\n"
      "  gpkg     As geojson, through GDAL's ogr2ogr. So is shp, with names cut to 10 bytes.\n"
      "  svg      The pieces in alternating colours, with ends and collapsed lines marked\n\n"
      "In CSV and GeoJSON, a semicolon and a space separate the sources of a shared piece.\n"
      "A cell from CSV stays text. --output may not be the input, and a table's extension\n"
      "is .txt.\n\n"
      "--json prints a SplitSegmentsResponse, without names, also with --output.");
  add_command<List>(app, command, "list", "List the scenes",
                    "list\n\n--json prints a ListScenesResponse.");
  std::optional<std::string> named_scene;
  const auto take_scene = [&](CLI::App& added) {
    compat::add_text_option(added, "SCENE", named_scene, "In place of --scene")->type_name("");
  };
  take_scene(add_command<Show>(
      app, command, "show", "Show a scene, its objects or its groups",
      "show workshop\n  hitscan show --groups\n  hitscan show --group engine.glb\n\n"
      "--json prints a GetSceneResponse; with --objects or --group, a ListObjectsResponse;\n"
      "and with --groups, a ListGroupsResponse."));
  add_command<EditObjects>(
      app, command, "edit", "Move, hide, show or re-layer objects",
      "edit --group engine.glb --move 0,10,0\n"
      "  hitscan edit --object floor.obj --hide\n\n"
      "Each object is changed once, in one edit. If an id or a group is missing, nothing\n"
      "changes. A MATRIX has commas between its numbers. --set-transform takes no --group.\n"
      "--json prints an UpdateSceneResponse.");
  take_scene(add_command<Delete>(
      app, command, "delete", "Delete a scene, or objects in it",
      "delete workshop\n  hitscan delete --object floor.obj\n"
      "  hitscan delete workshop --group engine.glb\n\n"
      "With --object or --group, it deletes those objects and the meshes that only they\n"
      "place. If one is missing, none is deleted. With neither, it deletes the scene that\n"
      "SCENE or --scene names; $HITSCAN_SCENE does not count. An empty id or group is wrong\n"
      "usage, and so are a SCENE and a --scene that differ.\n"
      "--json prints an UpdateSceneResponse, or for a whole scene a DeleteSceneResponse."));
  take_scene(
      add_command<Watch>(app, command, "watch", "Print each change to a scene, as it happens",
                         "watch workshop\n\n"
                         "It goes on through restarts of the server, until it is interrupted.\n"
                         "--json prints a WatchSceneResponse on each line."));
  add_command<Health>(app, command, "health", "Succeed if the server is serving",
                      "health\n\n"
                      "The gRPC health service must say SERVING within 5 s. It needs no API key.\n"
                      "--json prints a HealthCheckResponse.");

  Words words(arguments.begin(), arguments.end());
  const std::optional<std::string> api_key = take_api_key(words);
  try {
    app.parse(prepare(std::move(words)));
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", app.help());
    return std::nullopt;
  } catch (const CLI::CallForVersion& version) {
    fmt::print("{}\n", version.what());
    return std::nullopt;
  } catch (const std::exception& error) {  // The parser's, or a UsageError from a value.
    refuse_unknown_flag(app);
    refuse_unknown_command(app);
    throw UsageError(error.what());
  }
  if (app.get_subcommands().empty()) throw UsageError("name a command, such as load or pick");

  if (const auto* const deletion = std::get_if<Delete>(&command)) {
    // An option's own count includes a value from the environment.
    const bool has_flag = std::ranges::count(app.parse_order(), scene_flag) > 0;
    require_clear_target(*deletion, has_flag ? std::optional(settings.scene) : std::nullopt,
                         named_scene);
  }
  if (settings.at_revision &&
      !is_one_of<Export, Pick, Cast, Select, Closest, Sweep, Overlaps, Clashes, Section, Render>(
          command)) {
    throw UsageError("--at-revision: is only for queries of a scene, and export");
  }
  settings.scene = formats::valid_utf8(named_scene.value_or(settings.scene));
  if (settings.scene.empty()) throw UsageError("the scene's name is empty");
  if (api_key) settings.connection.api_key = *api_key;
  settings.connection.tls = read_tls(tls);
  return invocation;
}

}  // namespace hitscan::cli
