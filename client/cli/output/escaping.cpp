#include "client/cli/output/escaping.h"

#include <cmath>

#include "client/cli/output/terminal.h"
#include "client/formats/text.h"

namespace hitscan::cli {

std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : formats::valid_utf8(text)) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return printable_json(quoted + '"');
}

std::string csv_cell(std::string_view text) {
  if (text.empty() || formats::parse_number(text)) return std::string(text);
  std::string quoted = "\"";
  bool may_start_cell = true;
  for (const char c : printable(text)) {
    if (may_start_cell && (c == '=' || c == '+' || c == '-' || c == '@')) quoted += '\'';
    quoted.append(c == '"' ? 2 : 1, c);
    // A spreadsheet that expects semicolons splits there, whatever the quotation marks.
    may_start_cell = c == ';' || (may_start_cell && (c == ' ' || c == '"'));
  }
  return quoted + '"';
}

std::string xml_text(std::string_view text) {
  std::string safe;
  for (const char c : printable(text)) {
    if (c == '<' || c == '>' || c == '&') {
      safe += fmt::format("&#{};", int{c});
    } else {
      safe += c;
    }
    // XML has no U+FFFE or U+FFFF, so they become U+FFFD.
    if (safe.ends_with("\xEF\xBF\xBE") || safe.ends_with("\xEF\xBF\xBF")) safe.back() = '\xBD';
  }
  return safe;
}

std::string exact_number(double value) {
  // Readers of JSON take -0 for an integer, which has no sign.
  return value == 0 && std::signbit(value) ? "-0.0" : fmt::format("{}", value);
}

std::string json_positions(std::span<const double> coords, std::span<const double> heights) {
  std::string json = "[";
  for (std::size_t i = 0; i < coords.size(); i += 2) {
    const bool has_height = !heights.empty() && !std::isnan(heights[i / 2]);
    json += fmt::format("{}[{},{}{}]", i == 0 ? "" : ",", exact_number(coords[i]),
                        exact_number(coords[i + 1]),
                        has_height ? ',' + exact_number(heights[i / 2]) : "");
  }
  return json + ']';
}

}  // namespace hitscan::cli
