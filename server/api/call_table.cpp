#include "api/call_table.h"

#include <google/protobuf/arena.h>
#include <spdlog/spdlog.h>

#include <array>
#include <chrono>
#include <exception>
#include <new>
#include <vector>

#include "api/handlers.h"

namespace hitscan::api {
namespace {

template <class Request, class Response>
void answer(Call& call, void (*handler)(Call&, const Request&, Response&)) {
  alignas(8) std::array<char, 4096> first_block;  // Holds a pick and its answer.
  google::protobuf::Arena arena(first_block.data(), first_block.size());
  auto& request = *google::protobuf::Arena::CreateMessage<Request>(&arena);
  auto& response = *google::protobuf::Arena::CreateMessage<Response>(&arena);
  call.read_first(request);
  handler(call, request, response);
  call.write(response, /*is_last=*/true);
}

/// A call of one request and one answer.
template <auto Handler>
void unary(Call& call) {
  answer(call, Handler);
}

std::vector<Method> make_table() {
  const std::string scenes = "/hitscan.v1.SceneService/";
  const std::string queries = "/hitscan.v1.QueryService/";
  return {
      {scenes + "UpdateScene", unary<update_scene>},
      {scenes + "UploadScene", upload_scene},
      {scenes + "GetScene", unary<get_scene>},
      {scenes + "ListScenes", unary<list_scenes>},
      {scenes + "ListObjects", unary<list_objects>},
      {scenes + "DeleteScene", unary<delete_scene>},
      {queries + "PickRay", unary<pick_ray>},
      {queries + "CastRay", unary<cast_ray>},
      {queries + "CastRays", unary<cast_rays>},
      {queries + "Render", render},
      {queries + "IntersectSegments", unary<intersect_segments>},
      {queries + "StreamIntersections", stream_intersections},
  };
}

std::optional<Failure> run(const Method& method, Call& call) {
  try {
    method.handle(call);
    return std::nullopt;
  } catch (const Failure& failure) {
    return failure;
  } catch (const std::bad_alloc&) {
    return Failure(Failure::Code::resource_exhausted, "the server is out of memory");
  } catch (const std::exception& error) {
    return Failure(Failure::Code::internal, error.what());
  }
}

}  // namespace

std::span<const Method> call_table() {
  static const std::vector<Method> table = make_table();
  return table;
}

std::optional<Failure> serve(const Method& method, Catalog& catalog, Wire& wire) {
  const auto start = std::chrono::steady_clock::now();
  Call call(catalog, wire);
  std::optional<Failure> failure = run(method, call);
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  if (failure) {
    spdlog::warn("{} {} in {:.3f} ms: {:?}", method.path, name_of(failure->code()), time.count(),
                 std::string_view(failure->what()));
  } else {
    spdlog::debug("{} OK in {:.3f} ms", method.path, time.count());
  }
  return failure;
}

}  // namespace hitscan::api
