#include "client/cli/arguments.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>

#include "client/cli/access.h"
#include "client/formats/text.h"

namespace hitscan::cli {
namespace {

using Words = std::vector<std::string>;

// CLI11 reads a double through a long double, which rounds twice, so numbers are read here.
double to_number(std::string_view name, std::string_view text) {
  if (const auto number = formats::parse_number(formats::trim(text))) return *number;
  throw UsageError(fmt::format("{}: {} is not a finite number", name, formats::excerpt(text)));
}

double to_max_distance(std::string_view text) {
  const auto number = formats::parse_any_number(formats::trim(text));
  if (number && !std::isnan(*number)) return *number;
  throw UsageError(
      fmt::format("--max-distance: {} is not a number or inf", formats::excerpt(text)));
}

// CLI11 takes a number that overflows for the largest, and 010 for eight.
std::uint64_t to_layers(std::string_view text) {
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  const char* const end = text.data() + text.size();
  std::uint64_t mask = 0;
  const auto [stop, error] =
      std::from_chars(text.data() + (is_hex ? 2 : 0), end, mask, is_hex ? 16 : 10);
  if (error == std::errc() && stop == end) return mask;
  throw UsageError(fmt::format("--layers: {} is not a mask of up to 64 bits, such as 5 or 0x10",
                               formats::excerpt(text)));
}

template <std::size_t count>
std::array<double, count> to_numbers(std::string_view name, const std::string& text,
                                     char separator = ',') {
  const Words words = CLI::detail::split(text, separator);
  if (words.size() != count) {
    throw UsageError(fmt::format("{}: {} is not {} numbers with \"{}\" between them", name,
                                 formats::excerpt(text), count, separator));
  }
  std::array<double, count> numbers{};
  for (std::size_t i = 0; i < count; ++i) numbers[i] = to_number(name, words[i]);
  return numbers;
}

v1::Vec3 to_vec3(double x, double y, double z) {
  v1::Vec3 vector;
  vector.set_x(x);
  vector.set_y(y);
  vector.set_z(z);
  return vector;
}

/// An option with one value, which is passed to `use` each time that the option is given.
CLI::Option* add_value(CLI::App& app, const std::string& name, const std::string& form,
                       const std::string& help,
                       const std::function<void(const std::string&)>& use) {
  return app.add_option(name)->description(help)->type_name(form)->each(use);
}

CLI::Option* add_number(CLI::App& app, const std::string& name, const std::string& help,
                        const std::function<void(double)>& use) {
  return add_value(app, name, "NUMBER", help,
                   [=](const std::string& text) { use(to_number(name, text)); });
}

CLI::Option* add_vector(CLI::App& app, const std::string& name, const std::string& help,
                        const std::function<void(client::Vector)>& use) {
  return add_value(app, name, "X,Y,Z", help,
                   [=](const std::string& text) { use(to_numbers<3>(name, text)); });
}

template <class Enum>
Enum choose(std::string_view name, const std::string& word,
            const std::map<std::string, Enum>& choices) {
  if (const auto choice = choices.find(word); choice != choices.end()) return choice->second;
  const std::string known = CLI::detail::join(choices, [](auto& pair) { return pair.first; }, ", ");
  throw UsageError(fmt::format("{}: {} is not one of {}", name, formats::excerpt(word), known));
}

void describe(CLI::App& app, v1::Filter& filter) {
  app.option_defaults()->group("Filter");
  add_value(app, "--layers", "MASK", "Only objects on these layers: a bit mask, such as 5 or 0x10",
            [&](const std::string& mask) { filter.set_layers(to_layers(mask)); });
  add_value(app, "--only", "ID", "Only this object; may be repeated", [&](const std::string& id) {
    filter.mutable_only()->add_ids(formats::valid_utf8(id));
  })->take_all();
  add_value(app, "--skip", "ID", "Not this object; may be repeated", [&](const std::string& id) {
    filter.mutable_skip()->add_ids(formats::valid_utf8(id));
  })->take_all();
  app.add_flag_callback(
      "--cull-back-faces", [&] { filter.set_cull_back_faces(true); }, "Only the fronts of faces");
  add_value(app, "--clip-plane", "A,B,C,D", "Only where Ax + By + Cz + D >= 0; may be repeated",
            [&](const std::string& text) {
              const auto [a, b, c, d] = to_numbers<4>("--clip-plane", text);
              v1::Plane& plane = *filter.add_clip_planes();
              *plane.mutable_normal() = to_vec3(a, b, c);
              plane.set_offset(d);
            })
      ->take_all();
  add_number(app, "--min-distance", "No nearer", [&](double d) { filter.set_min_distance(d); });
  add_value(app, "--max-distance", "NUMBER", "No farther [inf]",
            [&](const std::string& text) { filter.set_max_distance(to_max_distance(text)); });
}

void describe(CLI::App& app, HitChoice& hits) {
  app.option_defaults()->group("Hits");
  auto* const max_hits = app.add_option("--max-hits", hits.max_hits, "The nearest N, not just one")
                             ->type_name("N")
                             ->check(CLI::Range(1U, most_hits).description(""));
  app.add_flag_callback(
         "--all", [&] { hits.max_hits = most_hits; }, "Every hit, nearest first")
      ->excludes(max_hits);
  add_value(app, "--detail", "KIND", "surface, bounding-sphere or bounding-box",
            [&](const std::string& word) {
              hits.detail = choose<v1::Detail>("--detail", word,
                                               {{"surface", v1::DETAIL_SURFACE},
                                                {"bounding-sphere", v1::DETAIL_BOUNDING_SPHERE},
                                                {"bounding-box", v1::DETAIL_BOUNDING_BOX}});
            });
  describe(app, hits.filter);
}

void describe(CLI::App& app, Viewpoint& view) {
  app.option_defaults()->group("Camera (with none, the scene is framed)");
  add_value(app, "--size", "WxH", "Of the viewport [800x600]", [&](const std::string& text) {
    const auto [width, height] = to_numbers<2>("--size", formats::lower_case(text), 'x');
    if (width <= 0 || height <= 0) throw UsageError("--size: both numbers must be more than 0");
    view.size = {width, height};
  });
  auto* const file = add_value(app, "--camera", "FILE", "A Camera in protobuf JSON",
                               [&](const std::string& path) { view.camera_file = path; });
  add_vector(app, "--eye", "Where the camera is", [&](auto v) { view.eye = v; })->excludes(file);
  add_vector(app, "--target", "What it looks at [the scene's centre]", [&](auto v) {
    view.target = v;
  })->excludes(file);
  add_vector(app, "--up", "Its up [0,1,0]", [&](auto v) { view.up = v; })->excludes(file);
  add_number(app, "--fov", "Its vertical angle, in degrees [45]", [&](double degrees) {
    if (degrees <= 0 || degrees >= 180) throw UsageError("--fov: must be between 0 and 180");
    view.fov_degrees = degrees;
  })->excludes(file);
}

void describe(CLI::App& app, Load& load) {
  app.add_option("FILE", load.files, "OBJ, PLY, STL, glTF, GLB, a SceneEdit in JSON, or .hitscan")
      ->type_name("")
      ->required();
  add_value(app, "--name", "NAME", "What its ids start with [the file's name]",
            [&](const std::string& name) {
              if (name.empty() || name.find('/') != std::string::npos) {
                throw UsageError("--name: must not be empty or hold a slash");
              }
              load.name = name;
            });
  app.add_flag("--clear", load.clear, "Empty the scene first");
}

void describe(CLI::App& app, Export& backup) {
  app.add_option("OUT", backup.file, "A .hitscan file")->type_name("")->required();
}

void describe(CLI::App& app, Pick& pick) {
  add_number(app, "X", "From the viewport's left", [&](double x) { pick.x = x; })->required();
  add_number(app, "Y", "From its top", [&](double y) { pick.y = y; })->required();
  describe(app, pick.viewpoint);
  describe(app, pick.hits);
}

void describe(CLI::App& app, Cast& cast) {
  add_vector(app, "--origin", "Where the ray starts", [&](auto v) {
    *cast.ray.mutable_origin() = to_vec3(v[0], v[1], v[2]);
  })->required();
  add_vector(app, "--direction", "Of any length", [&](auto v) {
    *cast.ray.mutable_direction() = to_vec3(v[0], v[1], v[2]);
  })->required();
  describe(app, cast.hits);
}

void describe(CLI::App& app, Render& render) {
  app.add_option("OUT", render.file, "A .png picture, or a .pfm file of depths in floats")
      ->type_name("")
      ->required();
  add_value(app, "--mode", "KIND", "shaded, depth, normal or id [shaded]",
            [&](const std::string& word) {
              render.mode = choose<Mode>("--mode", word,
                                         {{"shaded", Mode::shaded},
                                          {"depth", Mode::depth},
                                          {"normal", Mode::normal},
                                          {"id", Mode::id}});
            });
  app.add_flag("--view-depth", render.view_depth, "Depth along the view axis, not along each ray");
  describe(app, render.viewpoint);
  describe(app, render.filter);
}

void describe(CLI::App& app, Segments& segments) {
  v1::IntersectSegmentsRequest& request = segments.request;
  auto* const files =
      app.add_option("FILE", segments.files, "GeoJSON or CSV: one against itself, or two")
          ->type_name("")
          ->expected(1, 2);
  const auto set_pair = [&](const Words& pair) {
    for (const double n : to_numbers<4>("--pair", pair[0])) request.mutable_a()->add_coords(n);
    for (const double n : to_numbers<4>("--pair", pair[1])) request.mutable_b()->add_coords(n);
    request.set_pairwise(true);
  };
  app.add_option_function<Words>("--pair", set_pair,
                                 "Followed by X3,Y3,X4,Y4: two segments, instead of files")
      ->type_name("X1,Y1,X2,Y2")
      ->expected(2)
      ->allow_extra_args(false)
      ->excludes(files);
  app.add_flag_callback(
      "--pairwise", [&] { request.set_pairwise(true); },
      "Each segment of one file against the same one of the other");
  add_value(app, "--extent", "KIND[,KIND]", "segment, ray or line: for both sets, or for each",
            [&](const std::string& text) {
              const std::map<std::string, v1::Extent> extents = {{"segment", v1::EXTENT_SEGMENT},
                                                                 {"ray", v1::EXTENT_RAY},
                                                                 {"line", v1::EXTENT_LINE}};
              const std::size_t comma = text.find(',');
              const std::string of_b = comma == std::string::npos ? text : text.substr(comma + 1);
              request.mutable_a()->set_extent(choose("--extent", text.substr(0, comma), extents));
              request.mutable_b()->set_extent(choose("--extent", of_b, extents));
            });
  app.add_flag("--summary", segments.summary_only, "Only the count of each kind");
}

void describe(CLI::App& app, Show& show) {
  app.add_flag("--objects", show.objects_only, "Only the objects");
}

void describe(CLI::App& app, Delete& deletion) {
  add_value(app, "--object", "ID", "Only this object; may be repeated", [&](const std::string& id) {
    deletion.objects.push_back(formats::valid_utf8(id));
  })->take_all();
}

void describe_access(CLI::App& app, std::string& api_key, TlsFlags& tls) {
  const auto add = [&](const char* name, auto& value, const char* form, const char* variable,
                       const char* help) {
    return app.add_option(name, value, fmt::format("{} [${}]", help, variable))
        ->type_name(form)
        ->envname(variable)
        ->group("Access");
  };
  add("--api-key", api_key, "KEY", "HITSCAN_API_KEY", "The server's key");
  app.add_flag("--tls", tls.on, "Use TLS, as each flag below does too [$HITSCAN_TLS]")
      ->envname("HITSCAN_TLS")
      ->group("Access");
  add("--tls-ca", tls.ca_file, "FILE", "HITSCAN_TLS_CA", "Trust this, not the system's");
  add("--tls-server-name", tls.server_name, "NAME", "HITSCAN_TLS_SERVER_NAME",
      "As its certificate has it");
  auto* const cert =
      add("--client-cert", tls.client_cert_file, "FILE", "HITSCAN_CLIENT_CERT", "For mutual TLS");
  cert->needs(
      add("--client-key", tls.client_key_file, "FILE", "HITSCAN_CLIENT_KEY", "Its private key")
          ->needs(cert));
}

/// Help with one line for each option, and none of the parser's own remarks.
class PlainHelp : public CLI::Formatter {
 public:
  PlainHelp() { column_width(28); }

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
  if constexpr (!std::is_empty_v<Kind>) describe(added, *command);
  return added;
}

/// In reverse, as CLI11 wants them. It knows -0.5 for a number, but would take -.5 for a flag.
Words prepare(Words words) {
  std::ranges::reverse(words);
  for (std::string& word : words) {
    if (word.starts_with("-.") && formats::parse_number(word)) word.insert(1, "0");
  }
  return words;
}

/// Throws if `app` could not place a flag. Its value is left out, since it may be a key.
void refuse_unknown_flag(const CLI::App& app) {
  for (const std::string& word : app.remaining(/*recurse=*/true)) {
    if (!word.starts_with('-') || word == "--" || formats::parse_number(word)) continue;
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

}  // namespace

std::optional<Invocation> parse_arguments(std::span<char*> arguments) {
  Invocation invocation;
  auto& [settings, command] = invocation;

  CLI::App app("Asks a Hitscan server what is under a pixel, and where segments meet.", "hitscan");
  app.formatter(std::make_shared<PlainHelp>());
  app.fallthrough()->require_subcommand(0, 1);
  app.footer("Example:\n  hitscan load engine.glb && hitscan pick 400 300");
  app.add_option("--server", settings.connection.address, "[$HITSCAN_SERVER, or 127.0.0.1:50051]")
      ->type_name("HOST:PORT")
      ->envname("HITSCAN_SERVER");
  const auto* const scene_flag =
      app.add_option("--scene", settings.scene, "[$HITSCAN_SCENE, or default]")
          ->type_name("NAME")
          ->envname("HITSCAN_SCENE");
  app.add_flag("--json", settings.json, "Print the answer as one document of protobuf JSON");
  TlsFlags tls;
  describe_access(app, settings.connection.api_key, tls);

  add_command<Load>(app, command, "load", "Put models into a scene", "load engine.glb floor.obj");
  add_command<Export>(app, command, "export", "Write a scene to a file that load restores",
                      "export workshop.hitscan --scene workshop");
  add_command<Pick>(app, command, "pick", "What lies under a point of a viewport",
                    "pick 400 300 --eye 0,2,10 --target 0,0,0");
  add_command<Cast>(app, command, "cast", "What a ray hits",
                    "cast --origin 0,0,10 --direction 0,0,-1 --all");
  add_command<Render>(app, command, "render", "Draw a scene, with a pick for every pixel",
                      "render scene.png --size 1920x1080");
  add_command<Segments>(app, command, "segments", "Where 2D segments meet",
                        "segments roads.geojson rivers.csv\n"
                        "  hitscan segments --pair 0,0,4,4 0,4,4,0");
  add_command<List>(app, command, "list", "List the scenes", "list");
  std::optional<std::string> named_scene;
  add_command<Show>(app, command, "show", "Show a scene and its objects", "show workshop")
      .add_option("SCENE", named_scene, "In place of --scene")
      ->type_name("");
  add_command<Delete>(app, command, "delete", "Delete a scene, or objects in it",
                      "delete workshop\n  hitscan delete --object floor.obj")
      .add_option("SCENE", named_scene, "In place of --scene")
      ->type_name("");
  add_command<Health>(app, command, "health", "Succeed if the server is serving", "health");

  Words words(arguments.begin(), arguments.end());
  const std::optional<std::string> api_key = take_api_key(words);
  try {
    app.parse(prepare(std::move(words)));
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", app.help());
    return std::nullopt;
  } catch (const std::exception& error) {  // The parser's, or a UsageError from a value.
    refuse_unknown_flag(app);
    refuse_unknown_command(app);
    throw UsageError(error.what());
  }
  if (app.get_subcommands().empty()) throw UsageError("name a command, such as load or pick");

  const auto* const deletion = std::get_if<Delete>(&command);
  // An option's own count includes a value from the environment.
  const bool names_scene = named_scene || std::ranges::count(app.parse_order(), scene_flag) > 0;
  if (deletion != nullptr && deletion->objects.empty() && !names_scene) {
    throw UsageError("delete: name the scene on the command line, or an --object");
  }
  settings.scene = formats::valid_utf8(named_scene.value_or(settings.scene));
  if (settings.scene.empty()) throw UsageError("the scene's name is empty");
  if (api_key) settings.connection.api_key = *api_key;
  settings.connection.tls = read_tls(tls);
  return invocation;
}

}  // namespace hitscan::cli
