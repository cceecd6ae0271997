#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <exception>
#include <utility>

#include "tests/bench/sections.h"

namespace hitscan::bench {
namespace {

int run(int argc, char** argv) {
  const std::vector<std::pair<std::string, void (*)(const Settings&)>> sections = {
      {"rays", compare_rays},
      {"python", compare_python},
      {"render", compare_render},
      {"latency", compare_latency},
      {"editing", compare_editing},
      {"live", compare_live_scenes},
      {"upload", compare_upload},
      {"storage", compare_storage},
      {"processors", compare_processors},
      {"scene-sizes", compare_scene_sizes},
      {"awkward", compare_awkward_input},
      {"volumes", compare_volumes},
      {"segments", compare_segments},
      {"noding", compare_noding},
      {"segment-sizes", compare_segment_sizes},
      {"answers", hash_answers},
  };

  Settings settings;
  std::vector<std::string> chosen;
  CLI::App app("Compares Hitscan over gRPC with its peers in process.", "scripts/bench");
  app.add_option("SECTION", chosen, "By default, all")->check(CLI::IsMember(sections));
  app.add_option("--rounds", settings.rounds)->check(CLI::PositiveNumber)->capture_default_str();
  app.add_option("--scan", settings.scan, "A triangle mesh in OBJ")->capture_default_str();
  app.add_option("--assembly", settings.assembly, "A CAD model")->capture_default_str();
  app.add_option("--map", settings.maps, "Real line work, as `hitscan segments` reads it")
      ->allow_extra_args(false);
  app.add_option("--only", settings.only,
                 "Leave out scenes and inputs that lack this in their names");
  const auto* const as_peer = app.add_flag("--serve-empty-picks")->group("");
  CLI11_PARSE(app, argc, argv);

  if (*as_peer) serve_empty_picks();
  for (const auto& [name, compare] : sections) {
    if (chosen.empty() || std::ranges::count(chosen, name) > 0) compare(settings);
  }
  return 0;
}

}  // namespace
}  // namespace hitscan::bench

int main(int argc, char** argv) {
  try {
    return hitscan::bench::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
