#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "hitscan/calls.h"

namespace hitscan {

/// A request that was refused. `what()` names the field and the cause.
class EngineError : public std::runtime_error {
 public:
  EngineError(const char* status, const std::string& message)
      : std::runtime_error(message), status_(status) {}

  /// What a server would answer, as in "NOT_FOUND".
  [[nodiscard]] std::string_view status() const { return status_; }

 private:
  const char* status_;
};

/// Hitscan in this process. It takes the requests of hitscan/v1/services.proto, checks them as a
/// server does, and gives the same bits. Its scenes are in memory alone, and `update_scene`
/// takes an edit of any size.
///
/// Every method throws `EngineError` for a request that it refuses. Any number of threads may use
/// one engine, and copies share their scenes. Large queries run on oneTBB's threads.
class Engine : public Calls {
 public:
  template <class Message>
  using OnMessage = std::function<void(const Message&)>;

  Engine();

  // These pass on each message of the answer in order. If the callback throws, the work ends and
  // the exception reaches the caller.
  void export_scene(const v1::ExportSceneRequest& request,
                    const OnMessage<v1::ExportSceneResponse>& on_part) const;
  void render(const v1::RenderRequest& request, const OnMessage<v1::RenderResponse>& on_rows) const;
  void find_clashes(const v1::FindClashesRequest& request,
                    const OnMessage<v1::FindClashesResponse>& on_clashes) const;
  void section(const v1::SectionRequest& request,
               const OnMessage<v1::SectionResponse>& on_outlines) const;
  void stream_intersections(
      const v1::IntersectSegmentsRequest& request,
      const OnMessage<v1::StreamIntersectionsResponse>& on_intersections) const;

  /// Joins the parts of the answer.
  v1::SplitSegmentsResponse stream_pieces(const v1::SplitSegmentsRequest& request) const;

 private:
  void answer(const char* path, const google::protobuf::Message& request,
              google::protobuf::Message& response) const override;

  class Scenes;
  std::shared_ptr<Scenes> scenes_;
};

}  // namespace hitscan
