#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdio>
#include <map>
#include <utility>

#include "client/cli/commands/commands.h"
#include "client/cli/commands/explanation.h"
#include "client/cli/output/terminal.h"

namespace hitscan::cli {
namespace {

template <class Request>
Request request_for(const HitChoice& hits, const Settings& settings) {
  Request request;
  settings.aim(request);
  *request.mutable_filter() = hits.filter;
  request.set_max_hits(hits.max_hits);
  request.set_detail(hits.detail);
  return request;
}

/// A line or a point has no normal, and fewer vertices than a face.
bool is_thin(const v1::Hit& hit) { return hit.has_face() && hit.vertices_size() < 3; }

void describe_place_in_mesh(const v1::Hit& hit, Table& rows) {
  if (hit.vertices_size() == 1) return rows.push_back({"point", std::to_string(hit.face())});
  rows.push_back({is_thin(hit) ? "line" : "face",
                  fmt::format("{} (vertices {})", hit.face(), fmt::join(hit.vertices(), ", "))});
  if (is_thin(hit)) return rows.push_back({"u", number(hit.u())});
  rows.push_back({"u, v", fmt::format("{}, {}", number(hit.u()), number(hit.v()))});
}

Table describe(const v1::Hit& hit) {
  Table rows = {{"distance", number(hit.distance())}, {"position", numbers(hit.position())}};
  const bool is_snapped = hit.snapped_to() != v1::SNAP_UNSPECIFIED;
  if (is_snapped) {
    rows.push_back({"snapped to", hit.snapped_to() == v1::SNAP_VERTEX ? "vertex" : "edge"});
  }
  if (is_snapped || is_thin(hit) || hit.cursor_distance() != 0) {
    rows.push_back({"cursor distance", number(hit.cursor_distance())});
  }
  if (!is_thin(hit)) {
    rows.push_back(
        {"normal", numbers(hit.normal()) + (hit.front_face() ? "" : " (hit from behind)")});
  }
  if (hit.on_cap()) rows.push_back({"face", "the cap of a clip plane"});
  if (hit.has_face()) describe_place_in_mesh(hit, rows);
  if (hit.has_texture_uv()) {
    rows.push_back(
        {"texture uv", number(hit.texture_uv().x()) + ", " + number(hit.texture_uv().y())});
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

v1::PickRayResponse pick_and_explain(const Client& client, const v1::PickRayRequest& request,
                                     const Pick& pick, const Settings& settings) {
  const CameraSource source =
      holds_matrices(pick.viewpoint) ? CameraSource::matrices : CameraSource::made_here;
  v1::PickRayResponse response;
  try {
    response = client.pick_ray(request);
  } catch (const RpcError& error) {
    fmt::print(stderr, "{}", explain_refusal(client, request, error));
    throw;
  }
  fmt::print(settings.json ? stderr : stdout, "{}\n",
             explain_answer(client, request, response, source));
  response.clear_steps();
  return response;
}

}  // namespace

void run(const Pick& pick, const Settings& settings) {
  const Client client(settings.connection);
  auto request = request_for<v1::PickRayRequest>(pick.hits, settings);
  request.set_x(pick.x);
  request.set_y(pick.y);
  *request.mutable_camera() = camera_for(pick.viewpoint, client, settings.scene);
  request.set_radius(pick.radius);
  request.set_want_steps(pick.explain);
  if (!pick.snapping.kinds().empty()) *request.mutable_snapping() = pick.snapping;
  print_hits(
      pick.explain ? pick_and_explain(client, request, pick, settings) : client.pick_ray(request),
      settings);
}

void run(const Select& select, const Settings& settings) {
  const Client client(settings.connection);
  v1::PickAreaRequest request = select.request;
  settings.aim(request);
  *request.mutable_camera() = camera_for(select.viewpoint, client, settings.scene);
  const v1::PickAreaResponse response = client.pick_area(request);
  if (settings.json) return print_json(response);
  print_ids(response.object_ids());
}

void run(const Cast& cast, const Settings& settings) {
  auto request = request_for<v1::CastRayRequest>(cast.hits, settings);
  *request.mutable_ray() = cast.ray;
  print_hits(Client(settings.connection).cast_ray(request), settings);
}

}  // namespace hitscan::cli
