#pragma once

#include <gmock/gmock.h>

#include <array>
#include <bit>
#include <string>
#include <string_view>
#include <vector>

#include "client/formats/model.h"
#include "client/formats/read_error.h"
#include "tests/support/process.h"

namespace hitscan::test {

inline formats::Model model_from(const std::string& file_name, const std::string& bytes) {
  return formats::read_model(ScratchFolder().write(file_name, bytes));
}

/// The message of the `ReadError` that `read` throws.
template <class Read>
std::string complaint_of(Read read) {
  try {
    static_cast<void>(read());
  } catch (const formats::ReadError& error) {
    return error.what();
  }
  return "it was read";
}

inline std::string complaint_about(const std::string& file_name, const std::string& bytes) {
  return complaint_of([&] { return model_from(file_name, bytes); });
}

inline std::vector<std::string> object_ids(const formats::Model& model) {
  std::vector<std::string> ids;
  for (const v1::Object& object : model.edit.put_objects()) ids.push_back(object.id());
  return ids;
}

/// The values as they lie in memory, one after another.
template <class... Values>
std::string binary(Values... values) {
  std::string bytes;
  (bytes.append(std::bit_cast<std::array<char, sizeof(Values)>>(values).data(), sizeof(Values)),
   ...);
  return bytes;
}

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

/// With a byte-order mark and CRLF.
inline std::string as_windows_saves(const std::string& text) {
  return "\xEF\xBB\xBF" + replaced(text, "\n", "\r\n");
}

}  // namespace hitscan::test
