#include "hitscan/engine.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "catalog/local_catalog.h"
#include "handlers/handler_table.h"
#include "handlers/handlers.h"

namespace hitscan {
namespace {

using google::protobuf::Message;

/// Hands a handler at most one request, and its messages to a callback.
class DirectTransport final : public api::Transport {
 public:
  DirectTransport(const Message* request, Engine::OnMessage<Message> on_message)
      : request_(request), on_message_(std::move(on_message)) {}

  [[nodiscard]] std::string peer() const override { return {}; }
  [[nodiscard]] std::string_view authorization() const override { return {}; }
  void check_caller() const override {}

  std::optional<api::ScatteredBytes> receive(api::Call& /*call*/) override {
    if (request_ == nullptr) return std::nullopt;
    std::string bytes;
    if (!std::exchange(request_, nullptr)->SerializeToString(&bytes)) {
      throw Failure(Failure::Code::resource_exhausted, "the request is past the limit of 2 GiB");
    }
    return api::ScatteredBytes(std::move(bytes));
  }

  void send(const Message& message, bool /*is_last*/,
            absl::FunctionRef<void()> /*on_encoded*/) override {
    on_message_(message);
  }

 private:
  const Message* request_;
  Engine::OnMessage<Message> on_message_;
};

}  // namespace

class Engine::Scenes {
 public:
  void answer(std::string_view path, const Message& request, Message& response) {
    const api::Method& method = *std::ranges::find(api::handler_table(), path, &api::Method::path);
    run({nullptr, {}}, [&](api::Call& call) { method.handle_parsed(call, request, response); });
  }

  template <class Response>
  void stream(void (*handler)(api::Call&), const Message& request,
              const OnMessage<Response>& on_message) {
    run({&request, [&](const Message& sent) { on_message(static_cast<const Response&>(sent)); }},
        handler);
  }

 private:
  template <class Handler>
  void run(DirectTransport transport, const Handler& handler) try {
    api::Call(resources_, transport, /*has_time_limit=*/false).run(handler);
  } catch (const Failure& failure) {
    throw EngineError(name_of(failure.code()), failure.what());
  }

  LocalCatalog catalog_;
  MemoryBudget memory_{MemoryBudget::unlimited};
  api::Resources resources_{catalog_, memory_, {}};
};

Engine::Engine() : scenes_(std::make_shared<Scenes>()) {}

void Engine::answer(const char* path, const Message& request, Message& response) const {
  scenes_->answer(path, request, response);
}

void Engine::export_scene(const v1::ExportSceneRequest& request,
                          const OnMessage<v1::ExportSceneResponse>& on_part) const {
  scenes_->stream(api::export_scene, request, on_part);
}

void Engine::render(const v1::RenderRequest& request,
                    const OnMessage<v1::RenderResponse>& on_rows) const {
  scenes_->stream(api::render, request, on_rows);
}

void Engine::find_clashes(const v1::FindClashesRequest& request,
                          const OnMessage<v1::FindClashesResponse>& on_clashes) const {
  scenes_->stream(api::find_clashes, request, on_clashes);
}

void Engine::section(const v1::SectionRequest& request,
                     const OnMessage<v1::SectionResponse>& on_outlines) const {
  scenes_->stream(api::section, request, on_outlines);
}

void Engine::stream_intersections(
    const v1::IntersectSegmentsRequest& request,
    const OnMessage<v1::StreamIntersectionsResponse>& on_intersections) const {
  v1::StreamIntersectionsRequest whole;
  *whole.mutable_part() = request;
  scenes_->stream(api::stream_intersections, whole, on_intersections);
}

v1::SplitSegmentsResponse Engine::stream_pieces(const v1::SplitSegmentsRequest& request) const {
  v1::StreamPiecesRequest whole;
  *whole.mutable_part() = request;
  v1::SplitSegmentsResponse joined;
  scenes_->stream<v1::StreamPiecesResponse>(
      api::stream_pieces, whole, [&](const auto& answer) { joined.MergeFrom(answer.part()); });
  return joined;
}

}  // namespace hitscan
