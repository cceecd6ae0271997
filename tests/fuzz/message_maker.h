#pragma once

#include <google/protobuf/message.h>

#include <cstdint>
#include <span>
#include <string>

namespace hitscan::test {

/// Spends a fuzzer's bytes on choices that fill any message of the API. Most of what it makes is
/// valid, and so reaches the core; much of that is degenerate, or at the end of its range.
class MessageMaker {
 public:
  explicit MessageMaker(std::span<const std::uint8_t> bytes) : bytes_(bytes) {}

  [[nodiscard]] bool has_bytes() const { return !bytes_.empty(); }

  /// 0 once the bytes are spent.
  std::uint8_t byte();

  /// A message on the wire. Some have a byte changed, or are cut short.
  [[nodiscard]] std::string make(const google::protobuf::Descriptor& type);

 private:
  using Field = google::protobuf::FieldDescriptor;

  void fill(google::protobuf::Message& message);
  void fill(google::protobuf::Message& message, const Field& field);
  void fill_matrix(google::protobuf::Message& message, const Field& field);
  void add_value(google::protobuf::Message& message, const Field& field);

  [[nodiscard]] double number();
  [[nodiscard]] std::uint32_t count();
  [[nodiscard]] std::string name();

  std::span<const std::uint8_t> bytes_;
};

}  // namespace hitscan::test
