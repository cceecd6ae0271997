#pragma once

#include <utf8.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "client/formats/read_error.h"
#include "client/formats/text.h"
#include "compat/rapidjson.h"

namespace hitscan::formats {

/// A value, or the start of one.
struct JsonToken {
  enum class Kind : std::uint8_t { null, boolean, number, string, array, object };
  Kind kind;
  /// A string's content. Of any other, how it is written.
  std::string_view text;
  double number = 0;

  [[nodiscard]] bool opens() const { return kind == Kind::array || kind == Kind::object; }
  [[nodiscard]] bool can_name() const {
    return (kind == Kind::string || kind == Kind::number) && !text.empty();
  }
  void require(Kind wanted, std::string_view what) const {
    constexpr std::array names = {"null",     "a boolean", "a number",
                                  "a string", "an array",  "an object"};
    if (kind == wanted) return;
    throw ReadError("{} must be {}, not {}", what, names[static_cast<int>(wanted)],
                    names[static_cast<int>(kind)]);
  }
};

/// Reads JSON texts that follow one another, as in RFC 7464 or one to a line. `Handler` has
/// `add(JsonToken)`, `key(text)`, `close(bracket)` and `note_progress(bytes_left)`.
template <class Handler>
class JsonEvents {
 public:
  JsonEvents(std::string_view text, Handler& handler)
      : text_(text), stream_(text.data(), text.size()), handler_(handler) {}

  /// Throws `ReadError`.
  void read() && {
    constexpr unsigned flags = rapidjson::kParseIterativeFlag | rapidjson::kParseStopWhenDoneFlag |
                               rapidjson::kParseNanAndInfFlag |
                               rapidjson::kParseNumbersAsStringsFlag;
    rapidjson::Reader reader;
    skip_separators();
    do {
      const rapidjson::ParseResult result = reader.Parse<flags>(stream_, *this);
      if (result.IsError()) {
        if (stream_.Tell() == text_.size()) throw ReadError("the file is cut short");
        const std::string cause = rapidjson::GetParseError_En(result.Code());
        refuse(result.Offset(), lower_case(cause.substr(0, cause.size() - 1)));
      }
      skip_separators();
    } while (stream_.Tell() < text_.size());
  }

  // NOLINTBEGIN(readability-identifier-naming): RapidJSON calls these.
  using Size = rapidjson::SizeType;
  bool Null() { return add({Kind::null, "null"}); }
  bool Bool(bool value) { return add({Kind::boolean, value ? "true" : "false"}); }
  bool StartObject() { return add({Kind::object, "{"}); }
  bool StartArray() { return add({Kind::array, "["}); }
  bool EndObject(Size /*count*/) { return close('}'); }
  bool EndArray(Size /*count*/) { return close(']'); }
  bool String(const char* text, Size size, bool /*is_copy*/) {
    return add({Kind::string, checked({text, size})});
  }
  bool Key(const char* text, Size size, bool /*is_copy*/) {
    handler_.key(checked({text, size}));
    return true;
  }

  /// Python writes NaN for a missing value. JSON has no infinity either, so that becomes text.
  bool RawNumber(const char* digits, Size size, bool /*is_copy*/) {
    const std::string_view text(digits, size);
    const std::optional<double> number = parse_any_number(text);
    if (!number) refuse(stream_.Tell() - size, "invalid number");
    if (std::isnan(*number)) return Null();
    return add({std::isinf(*number) ? Kind::string : Kind::number, text, *number});
  }

  // Numbers come as text instead.
  static bool Int(int /*value*/) { return false; }
  static bool Uint(unsigned /*value*/) { return false; }
  static bool Int64(std::int64_t /*value*/) { return false; }
  static bool Uint64(std::uint64_t /*value*/) { return false; }
  static bool Double(double /*value*/) { return false; }
  // NOLINTEND(readability-identifier-naming)

 private:
  using Kind = JsonToken::Kind;

  void skip_separators() {
    while (std::string_view(" \t\r\n\x1E").find(stream_.Peek()) != std::string_view::npos) {
      stream_.Take();
    }
  }

  bool add(const JsonToken& token) {
    handler_.add(token);
    return true;
  }

  bool close(char bracket) {
    handler_.close(bracket);
    handler_.note_progress(text_.size() - stream_.Tell());
    return true;
  }

  [[nodiscard]] std::string_view checked(std::string_view text) const {
    if (!utf8::is_valid(text)) throw ReadError("{} is not UTF-8", excerpt(text));
    return text;
  }

  [[noreturn]] void refuse(std::size_t offset, std::string_view cause) const {
    const std::string_view before = text_.substr(0, offset);
    throw ReadError("parse error at line {}, column {}: {} at {}",
                    1 + std::ranges::count(before, '\n'), offset - before.rfind('\n'), cause,
                    excerpt(text_.substr(offset, 16)));
  }

  std::string_view text_;
  rapidjson::MemoryStream stream_;
  Handler& handler_;
};

}  // namespace hitscan::formats
