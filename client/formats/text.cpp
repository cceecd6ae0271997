#include "client/formats/text.h"

#include <utf8.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <utility>

#include "client/formats/read_error.h"

namespace hitscan::formats {
namespace {

constexpr auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };

/// Removes what comes before the first character that `ends_it`, and returns it.
template <class Predicate>
std::string_view take_until(std::string_view& text, Predicate ends_it) {
  const std::string_view taken(text.begin(), std::ranges::find_if(text, ends_it));
  text.remove_prefix(taken.size());
  return taken;
}

}  // namespace

std::string_view as_text(std::string_view bytes) {
  constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    throw ReadError("the text is UTF-16; save it as UTF-8");
  }
  return bytes.substr(bytes.starts_with(utf8_mark) ? utf8_mark.size() : 0);
}

std::string valid_utf8(std::string_view bytes) { return utf8::replace_invalid(bytes); }

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view take_line(std::string_view& text) {
  // A block at a time, since a text may hold only one of the two line ends.
  std::size_t size = 0;
  for (bool has_ended = false; !has_ended && size < text.size();) {
    const std::string_view block = text.substr(size, 256);
    const std::string_view to_feed = block.substr(0, block.find('\n'));
    const std::string_view to_end = to_feed.substr(0, to_feed.find('\r'));
    has_ended = to_end.size() < block.size();
    size += to_end.size();
  }
  const std::string_view line = text.substr(0, size);
  text.remove_prefix(size);
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return line;
}

std::string_view take_word(std::string_view& text) {
  take_until(text, [](char c) { return !is_space(c); });
  return take_until(text, is_space);
}

std::optional<double> parse_any_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const char* const begin = text.data();
  const char* const end = begin + text.size();
  double number = 0;
  const auto [stop, error] = std::from_chars(begin, end, number);
  if (error == std::errc::invalid_argument || stop != end) return std::nullopt;
  // from_chars does not say whether a number out of range rounds to zero or to infinity.
  return error == std::errc() ? number : std::strtod(std::string(text).c_str(), nullptr);
}

std::optional<double> parse_listed_number(std::string_view word) {
  if (const std::optional<double> number = parse_any_number(word)) return number;
  std::string with_point(word);
  std::ranges::replace(with_point, ',', '.');
  return parse_any_number(with_point);
}

std::optional<double> parse_decimal(std::string_view word) {
  const std::optional<double> number = parse_listed_number(word);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const char* const begin = text.data();
  const char* const end = begin + text.size();
  std::int64_t number = 0;
  const auto [stop, error] = std::from_chars(begin, end, number);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

std::uint32_t index_from(std::string_view text, std::string_view what) {
  const std::optional<std::int64_t> number = parse_integer(text);
  if (number && std::in_range<std::uint32_t>(*number)) return static_cast<std::uint32_t>(*number);
  throw ReadError("{} is not {}", excerpt(text), what);
}

double coordinate_from(std::string_view text) {
  const std::optional<double> number = parse_decimal(text);
  if (!number) throw ReadError("{} is not a finite number", excerpt(text));
  return *number;
}

std::optional<double> parse_number(std::string_view text) {
  const std::optional<double> number = parse_any_number(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::string percent_decoded(std::string_view uri) {
  std::string name;
  while (!uri.empty()) {
    std::uint8_t byte = 0;
    const bool escaped = uri.size() >= 3 && uri[0] == '%' &&
                         std::from_chars(&uri[1], uri.data() + 3, byte, 16).ptr == uri.data() + 3;
    name += escaped ? static_cast<char>(byte) : uri[0];
    uri.remove_prefix(escaped ? 3 : 1);
  }
  return name;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 40;
  std::string shown(text.substr(0, longest));
  // A null would end the message.
  std::ranges::replace(shown, '\0', '?');
  return fmt::format("\"{}{}\"", shown, text.size() > longest ? "..." : "");
}

}  // namespace hitscan::formats
