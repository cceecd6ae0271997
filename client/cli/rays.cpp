#include <fmt/format.h>

#include <map>
#include <utility>

#include "client/cli/commands.h"
#include "client/cli/terminal.h"

namespace hitscan::cli {
namespace {

template <class Request>
Request request_for(const HitChoice& hits, const Settings& settings) {
  Request request;
  request.set_scene(settings.scene);
  *request.mutable_filter() = hits.filter;
  request.set_max_hits(hits.max_hits);
  request.set_detail(hits.detail);
  return request;
}

Table describe(const v1::Hit& hit) {
  Table rows = {{"distance", number(hit.distance())},
                {"position", numbers(hit.position())},
                {"normal", numbers(hit.normal()) + (hit.front_face() ? "" : " (hit from behind)")}};
  if (hit.has_face()) {
    rows.push_back(
        {"face", fmt::format("{} (vertices {})", hit.face(), fmt::join(hit.vertices(), ", "))});
    rows.push_back({"u, v", fmt::format("{}, {}", number(hit.u()), number(hit.v()))});
  }
  std::string label = "metadata";
  for (const auto& [key, value] :
       std::map<std::string, std::string>(hit.metadata().begin(), hit.metadata().end())) {
    rows.push_back({std::exchange(label, ""), fmt::format("{}: {}", key, value)});
  }
  return rows;
}

template <class Response>
void print_hits(const Response& response, const Settings& settings) {
  if (response.hits_size() == most_hits) {
    print_notice(fmt::format("these are the nearest {}; --min-distance gives any beyond them",
                             counted(most_hits, "hit")));
  }
  if (settings.json) return print_json(response);
  if (response.hits().empty()) fmt::print("No hit\n");
  for (const v1::Hit& hit : response.hits()) {
    fmt::print("{}\n{}", printable(hit.object_id()), format_table(describe(hit), "  "));
  }
}

}  // namespace

void run(const Pick& pick, const Settings& settings) {
  const Client client(settings.connection);
  auto request = request_for<v1::PickRayRequest>(pick.hits, settings);
  request.set_x(pick.x);
  request.set_y(pick.y);
  *request.mutable_camera() = camera_for(pick.viewpoint, client, settings.scene);
  print_hits(client.pick_ray(request), settings);
}

void run(const Cast& cast, const Settings& settings) {
  auto request = request_for<v1::CastRayRequest>(cast.hits, settings);
  *request.mutable_ray() = cast.ray;
  print_hits(Client(settings.connection).cast_ray(request), settings);
}

}  // namespace hitscan::cli
