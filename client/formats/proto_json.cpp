#include "client/formats/proto_json.h"

#include <google/protobuf/util/json_util.h>

#include <stdexcept>

#include "client/formats/read_error.h"
#include "client/formats/text.h"

namespace hitscan::formats {

namespace util = google::protobuf::util;

void parse_proto_json(std::string_view bytes, google::protobuf::Message& message) {
  const std::string_view text = as_text(bytes);
  const util::Status status = util::JsonStringToMessage({text.data(), text.size()}, &message);
  if (status.ok()) return;
  // Protobuf follows the cause with an excerpt of the text, and a line that points into it.
  const std::string complaint = status.message().ToString();
  std::string_view lines = complaint;
  const std::string_view cause = take_line(lines);
  const std::string_view place = trim(take_line(lines));
  throw ReadError("not a {} in JSON: {}{}", message.GetDescriptor()->name(), cause,
                  place.empty() ? "" : " Near " + excerpt(place));
}

std::string to_proto_json(const google::protobuf::Message& message) {
  util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  std::string json;
  const util::Status status = util::MessageToJsonString(message, &json, options);
  if (!status.ok()) throw std::runtime_error(status.ToString());
  return json;
}

}  // namespace hitscan::formats
