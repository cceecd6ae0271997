#include "tests/fuzz/requests.h"

#include <google/protobuf/util/message_differencer.h>

#include <deque>
#include <stdexcept>
#include <vector>

#include "catalog/local_catalog.h"
#include "rpc/call_table.h"
#include "rpc/log.h"
#include "tests/fuzz/message_maker.h"

namespace hitscan::test {
namespace {

class MemoryWire final : public api::Transport {
 public:
  [[nodiscard]] std::string peer() const override { return "the fuzzer"; }
  [[nodiscard]] std::string_view authorization() const override { return {}; }
  void check_caller() const override {}

  std::optional<api::ScatteredBytes> receive(api::Call& /*call*/) override {
    if (requests.empty()) return std::nullopt;
    api::ScatteredBytes bytes(std::move(requests.front()));
    requests.pop_front();
    return bytes;
  }

  /// Only NaN differs from itself.
  void send(const google::protobuf::Message& message, bool /*is_last*/,
            absl::FunctionRef<void()> /*on_encoded*/) override {
    if (google::protobuf::util::MessageDifferencer::Equals(message, message)) return;
    throw std::logic_error("an answer has NaN: " + message.ShortDebugString().substr(0, 1000));
  }

  std::deque<std::string> requests;
};

const google::protobuf::MethodDescriptor* describe(const api::Method& method) {
  return google::protobuf::DescriptorPool::generated_pool()->FindMethodByName(method.service + "." +
                                                                              method.name);
}

std::vector<const api::Method*> methods_about(Subject subject) {
  std::vector<const api::Method*> methods;
  for (const api::Method& method : api::call_table()) {
    const std::string_view file = describe(method)->input_type()->file()->name();
    if (file.ends_with("segments.proto") == (subject == Subject::segments))
      methods.push_back(&method);
  }
  return methods;
}

std::vector<Revision> revisions_in(const Catalog& catalog) {
  std::vector<Revision> revisions;
  catalog.scenes().for_each([&](const std::string& /*name*/, const SnapshotPtr& snapshot) {
    revisions.push_back(snapshot->revision);
  });
  return revisions;
}

}  // namespace

std::size_t fuzz_requests(Subject subject, std::span<const std::uint8_t> bytes) {
  [[maybe_unused]] static const bool is_quiet =
      (api::start_log(api::LogFormat::text, "error"), true);
  static MemoryBudget memory(MemoryBudget::default_limit());
  LocalCatalog catalog;
  catalog.feed().close();  // So a watch ends after its first message.
  api::Service service{{catalog, memory, std::chrono::milliseconds(200)}};
  const std::vector<const api::Method*> methods = methods_about(subject);

  MessageMaker maker(bytes);
  std::size_t successes = 0;
  for (int call = 0; call < 12 && maker.has_bytes(); ++call) {
    // The first call makes a scene for the others to ask about.
    const api::Method& method =
        *methods[call == 0 && subject == Subject::scenes ? 0 : maker.byte() % methods.size()];
    MemoryWire transport;
    const int parts = describe(method)->client_streaming() ? maker.byte() % 4 : 1;
    for (int i = 0; i < parts; ++i)
      transport.requests.push_back(maker.make(*describe(method)->input_type()));

    const std::vector<Revision> before = revisions_in(catalog);
    const std::optional<Failure> failure = api::serve(method, service, transport);
    if (!failure) {
      ++successes;
    } else if (failure->code() == Failure::Code::internal || revisions_in(catalog) != before) {
      throw std::logic_error(method.name + " failed badly: " + failure->what());
    }
  }
  return successes;
}

}  // namespace hitscan::test
