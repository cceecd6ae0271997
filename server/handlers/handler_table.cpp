#include "handlers/handler_table.h"

#include <google/protobuf/arena.h>

#include <array>
#include <vector>

#include "handlers/handlers.h"

namespace hitscan::api {
namespace {

using google::protobuf::Message;

template <class Request, class Response>
void answer(Call& call, void (*handler)(Call&, const Request&, Response&)) {
  alignas(8) std::array<char, 4096> first_block;  // Holds a pick and its answer.
  google::protobuf::Arena arena(first_block.data(), first_block.size());
  auto& request = *Request::default_instance().New(&arena);
  auto& response = *Response::default_instance().New(&arena);
  call.read_first(request);
  handler(call, request, response);
  call.write(response, /*is_last=*/true);
}

template <class Request, class Response>
void answer(Call& call, void (*handler)(Call&, const Request&, Response&), const Message& request,
            Message& response) {
  handler(call, static_cast<const Request&>(request), static_cast<Response&>(response));
}

/// A call of one request and one answer.
template <auto Handler>
Method unary(
    const std::string& service, const char* name, CallKind kind,
    void (*handle)(Call&) = [](Call& call) { answer(call, Handler); }) {
  return {service, name, kind, handle,
          [](Call& call, const Message& in, Message& out) { answer(call, Handler, in, out); }};
}

std::vector<Method> make_table() {
  const std::string scenes = "hitscan.v1.SceneService";
  const std::string queries = "hitscan.v1.QueryService";
  using enum CallKind;
  return {
      unary<update_scene>(scenes, "UpdateScene", edit),
      {scenes, "UploadScene", edit, upload_scene},
      unary<get_scene>(scenes, "GetScene", quick_query),
      unary<list_scenes>(scenes, "ListScenes", quick_query),
      unary<list_objects>(scenes, "ListObjects", quick_query),
      unary<list_groups>(scenes, "ListGroups", quick_query),
      {scenes, "ExportScene", long_query, export_scene},
      {scenes, "WatchScene", watch, watch_scene},
      unary<delete_scene>(scenes, "DeleteScene", edit),
      unary<pick_ray>(queries, "PickRay", quick_query),
      unary<cast_ray>(queries, "CastRay", quick_query),
      unary<cast_rays>(queries, "CastRays", long_query, cast_rays_in_place),
      unary<pick_area>(queries, "PickArea", long_query),
      unary<find_closest_points>(queries, "FindClosestPoints", long_query),
      {queries, "Render", picture, render},
      unary<sweep>(queries, "Sweep", long_query),
      unary<find_overlaps>(queries, "FindOverlaps", long_query),
      {queries, "FindClashes", long_query, find_clashes},
      {queries, "Section", long_query, section},
      unary<intersect_segments>(queries, "IntersectSegments", long_query),
      {queries, "StreamIntersections", long_query, stream_intersections},
      unary<split_segments>(queries, "SplitSegments", long_query),
      {queries, "StreamPieces", long_query, stream_pieces},
  };
}

}  // namespace

std::span<const Method> handler_table() {
  static const std::vector<Method> table = make_table();
  return table;
}

}  // namespace hitscan::api
