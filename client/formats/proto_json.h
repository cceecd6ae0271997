#pragma once

#include <google/protobuf/message.h>

#include <string>
#include <string_view>

namespace hitscan::formats {

/// Fills `message` from a file's bytes in protobuf JSON. An unknown field is a `ReadError`.
void parse_proto_json(std::string_view bytes, google::protobuf::Message& message);

/// On one line. Zeros and empty lists are written too, so that a script need not know defaults.
[[nodiscard]] std::string to_proto_json(const google::protobuf::Message& message);

}  // namespace hitscan::formats
