#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

#include "client/formats/read_error.h"
#include "client/formats/text.h"

namespace hitscan::formats {

using Json = nlohmann::json;

/// What an exception says, less its number.
inline std::string_view cause_of(const Json::exception& error) {
  std::string_view cause = error.what();
  take_word(cause);
  return trim(cause);
}

/// Passes the document in `bytes` to `use`. Bad syntax, and a member that `use` finds missing or
/// of the wrong type, become a `ReadError`.
template <class Use>
void with_json(std::string_view bytes, Use use) {
  try {
    use(Json::parse(as_text(bytes)));
  } catch (const Json::exception& error) {
    throw ReadError("{}", cause_of(error));
  }
}

}  // namespace hitscan::formats
