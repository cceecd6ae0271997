#include "transport/http/connect.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>
#include <optional>

#include "handlers/limits.h"
#include "transport/http/gzip.h"
#include "transport/http/json_messages.h"

namespace hitscan::http {
namespace {

namespace protobuf = google::protobuf;
using Code = Failure::Code;

int status_of(Code code) {
  switch (code) {
    case Code::invalid_argument:
    case Code::failed_precondition:
    case Code::out_of_range:
      return 400;
    case Code::unauthenticated:
      return 401;
    case Code::permission_denied:
      return 403;
    case Code::not_found:
      return 404;
    case Code::aborted:
      return 409;
    case Code::resource_exhausted:
      return 429;
    case Code::cancelled:
      return 499;
    case Code::unavailable:
      return 503;
    case Code::deadline_exceeded:
      return 504;
    case Code::internal:
      break;
  }
  return 500;
}

nlohmann::json error_of(const Failure& failure) {
  const Code code = failure.code();
  return {{"code", code == Code::cancelled ? "canceled" : absl::AsciiStrToLower(name_of(code))},
          {"message", failure.what()}};
}

std::string text_of(const nlohmann::json& json) {
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

bool is_stream(const protobuf::MethodDescriptor& method) {
  return method.client_streaming() || method.server_streaming();
}

/// A unary call has one message for each body. A stream's are each in an envelope: a byte of flags,
/// then the length in four, high byte first.
class ConnectTransport final : public api::Transport {
 public:
  ConnectTransport(Exchange& exchange, const protobuf::MethodDescriptor& method, std::string type,
                   bool has_gzip)
      : exchange_(exchange),
        method_(method),
        type_(std::move(type)),
        is_json_(type_.ends_with("json")),
        is_stream_(is_stream(method)),
        has_gzip_(has_gzip) {}

  [[nodiscard]] std::string peer() const override { return exchange_.peer(); }

  [[nodiscard]] std::string_view authorization() const override {
    return exchange_.header("authorization");
  }

  std::optional<api::ScatteredBytes> receive(api::Call& call) override {
    std::optional<std::string> bytes = is_stream_ ? read_envelope(call) : read_body(call);
    if (!bytes) return std::nullopt;
    check_deadline();
    if (!is_json_) return api::ScatteredBytes(*std::move(bytes));
    // Small messages need no claim, so a server that is full still answers picks.
    if (json_growth * bytes->size() > limits::mib) call.claim(json_growth * bytes->size());
    return api::ScatteredBytes(
        binary_of(*bytes, *method_.input_type(), [this] { check_caller(); }));
  }

  [[nodiscard]] bool knows_sizes() const override { return true; }

  [[nodiscard]] std::size_t bytes_to_send(std::size_t size) const override {
    return (is_json_ ? json_growth : 2) * size;
  }

  void send(const protobuf::Message& message, bool /*is_last*/,
            absl::FunctionRef<void()> on_encoded) override {
    std::string bytes = is_json_ ? json_of(message) : message.SerializeAsString();
    on_encoded();
    if (is_stream_) {
      send_envelope(0, std::move(bytes));
    } else {
      has_answered_ = true;
      exchange_.answer(200, type_, bytes);
    }
  }

  void check_caller() const override {
    exchange_.check_caller();
    check_deadline();
  }

  void cancel(const Failure& verdict) override { exchange_.cancel(verdict); }
  void mark_long_lived() override { exchange_.mark_long_lived(); }

  void finish(const std::optional<Failure>& failure) {
    if (is_stream_) {
      nlohmann::json end = nlohmann::json::object();
      if (failure) end["error"] = error_of(*failure);
      send_envelope(end_of_stream, text_of(end));
    } else if (failure && !has_answered_) {
      refuse(exchange_, *failure);
    }
  }

 private:
  static constexpr char compressed = 1;
  static constexpr char end_of_stream = 2;
  static constexpr std::size_t prefix_bytes = 5;

  /// A message of unknown size is taken to be the largest once it is past this.
  static constexpr auto small_bytes = static_cast<std::size_t>(AdmissionQueue::small);

  /// About the most by which a message grows on its way to or from JSON.
  static constexpr std::size_t json_growth = 12;

  static void check_size(std::size_t bytes) {
    if (bytes <= limits::http_body_bytes) return;
    throw Failure(Code::resource_exhausted,
                  fmt::format("the request has more than the limit of {} MiB over HTTP; send fewer "
                              "rays at a time, or smaller messages in UploadScene, "
                              "StreamIntersections or StreamPieces",
                              limits::http_body_bytes / limits::mib));
  }

  [[nodiscard]] std::optional<std::size_t> number_in(std::string_view header) const {
    const std::string_view text = exchange_.header(header);
    if (text.empty()) return std::nullopt;
    std::size_t number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error == std::errc() && end == text.end()) return number;
    throw Failure(Code::invalid_argument,
                  fmt::format("{} is \"{}\", which is no whole number", header, text));
  }

  void check_deadline() const {
    constexpr std::size_t longest = 9'999'999'999;
    const std::size_t time = std::min(number_in("Connect-Timeout-Ms").value_or(longest), longest);
    if (api::Clock::now() < start_ + std::chrono::milliseconds(time)) return;
    throw Failure(Code::deadline_exceeded, "the caller's deadline has passed");
  }

  /// An empty message is sent as it is.
  static std::string inflated(api::Call& call, const std::string& bytes) {
    std::string message = bytes.empty() ? bytes : gunzip(bytes, small_bytes + 1);
    if (message.size() <= small_bytes) return message;
    call.await_message(limits::http_body_bytes);
    message = gunzip(bytes, limits::http_body_bytes + 1);
    check_size(message.size());
    return message;
  }

  /// Adds to `bytes` until it has `most`. Pages are touched as the bytes come, and not on the
  /// caller's word.
  std::string read_up_to(std::size_t most, std::string bytes = {}) {
    bytes.reserve(most);
    for (std::size_t size = bytes.size(); size < most;) {
      bytes.resize(std::min(most, size + 64 * limits::kib));
      size += exchange_.read(std::span(bytes).subspan(size));
      if (size < bytes.size()) return std::move(bytes.erase(size));
    }
    return bytes;
  }

  std::optional<std::string> read_body(api::Call& call) {
    if (std::exchange(has_read_body_, true)) return std::nullopt;
    const std::optional<std::size_t> length = number_in("Content-Length");
    check_size(length.value_or(0));
    call.await_message(length.value_or(small_bytes));
    std::string body = read_up_to(length.value_or(small_bytes + 1));
    if (!length && body.size() > small_bytes) {
      call.await_message(limits::http_body_bytes);
      body = read_up_to(limits::http_body_bytes + 1, std::move(body));
      check_size(body.size());
    }
    if (has_gzip_) body = inflated(call, body);
    return body;
  }

  std::optional<std::string> read_envelope(api::Call& call) {
    const auto require_whole = [](const std::string& bytes, std::size_t size) {
      if (bytes.size() == size) return;
      throw Failure(Code::invalid_argument, "the body ends in the middle of an envelope");
    };
    const std::string prefix = read_up_to(prefix_bytes);
    if (prefix.empty()) return std::nullopt;
    require_whole(prefix, prefix_bytes);
    if (prefix[0] == compressed && !has_gzip_) {
      throw Failure(Code::invalid_argument,
                    "a message is marked as compressed, but there is no Connect-Content-Encoding");
    }
    if (prefix[0] != 0 && prefix[0] != compressed) {
      throw Failure(Code::invalid_argument,
                    "each message of a stream starts with a zero byte and its length in four");
    }
    std::size_t size = 0;
    for (const unsigned char byte : prefix.substr(1)) size = size << 8 | byte;
    check_size(size);
    call.await_message(size);
    std::string message = read_up_to(size);
    require_whole(message, size);
    if (prefix[0] == compressed) message = inflated(call, message);
    return message;
  }

  void send_envelope(char flags, std::string message) {
    const auto byte = [&](int shift) { return static_cast<char>(message.size() >> shift); };
    message.insert(0, {flags, byte(24), byte(16), byte(8), byte(0)});
    exchange_.answer_in_part(type_, message, flags == end_of_stream);
  }

  Exchange& exchange_;
  const protobuf::MethodDescriptor& method_;
  std::string type_;
  bool is_json_;
  bool is_stream_;
  bool has_gzip_;
  api::Clock::time_point start_ = api::Clock::now();
  bool has_read_body_ = false;
  bool has_answered_ = false;
};

}  // namespace

void answer_call(Exchange& exchange, const api::Method& method, api::Service& service) {
  const protobuf::MethodDescriptor& description =
      *protobuf::DescriptorPool::generated_pool()->FindMethodByName(method.service + "." +
                                                                    method.name);

  const std::string_view given = exchange.header("content-type");
  std::string type(given.substr(0, given.find_first_of("; ")));
  absl::AsciiStrToLower(&type);
  const std::string family = is_stream(description) ? "application/connect+" : "application/";
  if (type != family + "json" && type != family + "proto") {
    exchange.set_header("Accept-Post", fmt::format("{0}json, {0}proto", family));
    return refuse_unimplemented(
        exchange, 415,
        fmt::format("{0} needs a Content-Type of {1}json or {1}proto", method.name, family));
  }
  // A stream's messages are compressed one by one.
  const std::string prefix = is_stream(description) ? "Connect-" : "";
  std::string encoding(exchange.header(prefix + "Content-Encoding"));
  absl::AsciiStrToLower(&encoding);
  const auto is_plain = [](std::string_view name) { return name.empty() || name == "identity"; };
  if ((!is_plain(encoding) && encoding != "gzip") ||
      (is_stream(description) && !is_plain(exchange.header("Content-Encoding")))) {
    exchange.set_header(prefix + "Accept-Encoding", "gzip");
    return refuse_unimplemented(
        exchange, 501,
        fmt::format("{} takes gzip or identity, as named by {}Content-Encoding", method.name,
                    prefix));
  }

  ConnectTransport transport(exchange, description, std::move(type), encoding == "gzip");
  transport.finish(api::serve(method, service, transport));
}

void refuse(Exchange& exchange, const Failure& failure) {
  if (failure.code() == Code::unauthenticated) exchange.set_header("WWW-Authenticate", "Bearer");
  exchange.answer(status_of(failure.code()), "application/json", text_of(error_of(failure)));
}

void refuse_unimplemented(Exchange& exchange, int status, std::string_view message) {
  exchange.answer(status, "application/json",
                  text_of({{"code", "unimplemented"}, {"message", message}}));
}

}  // namespace hitscan::http
