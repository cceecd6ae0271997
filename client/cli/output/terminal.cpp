#include "client/cli/output/terminal.h"

#include <utf8.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "client/formats/proto_json.h"
#include "client/formats/text.h"

namespace hitscan::cli {
namespace {

std::u32string decode(std::string_view text) { return utf8::utf8to32(formats::valid_utf8(text)); }

bool is_control(char32_t c) { return c < 0x20 || (c >= 0x7f && c < 0xa0); }

/// The line and paragraph separators, and the marks that set the direction of text.
bool moves_text(char32_t c) {
  return c == 0x061c || c == 0x200e || c == 0x200f || (c >= 0x2028 && c <= 0x202e) ||
         (c >= 0x2066 && c <= 0x2069);
}

}  // namespace

std::string printable(std::string_view text) {
  std::string safe;
  for (const char32_t c : decode(text)) {
    if (is_control(c)) {
      safe += fmt::format("\\x{:02x}", std::uint32_t{c});
    } else if (moves_text(c)) {
      safe += fmt::format("\\u{:04x}", std::uint32_t{c});
    } else {
      utf8::append(c, safe);
    }
  }
  return safe;
}

std::string printable_json(std::string_view json) {
  const std::string text = formats::valid_utf8(json);
  std::string safe;
  safe.reserve(text.size());
  for (auto next = text.begin(); next != text.end();) {
    const char32_t c = utf8::next(next, text.end());
    if (is_control(c) || moves_text(c)) {
      safe += fmt::format("\\u{:04x}", std::uint32_t{c});
    } else {
      utf8::append(c, safe);
    }
  }
  return safe;
}

std::string number(double value) { return value == 0 ? "0" : fmt::format("{}", value); }

std::string numbers(const v1::Vec3& vector) {
  return fmt::format("{}, {}, {}", number(vector.x()), number(vector.y()), number(vector.z()));
}

std::string grouped(std::uint64_t count) {
  if (count < 1000) return std::to_string(count);
  return fmt::format("{},{:03}", grouped(count / 1000), count % 1000);
}

std::string counted(std::uint64_t count, std::string_view noun) {
  const std::string_view plural = noun.ends_with("sh") ? "es" : "s";
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : plural);
}

std::string format_table(const Table& rows, std::string_view indent) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], decode(printable(row[i])).size());
    }
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line(indent);
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += fmt::format("{:{}}  ", printable(row[i]), widths[i]);
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

void print_ids(const google::protobuf::RepeatedPtrField<std::string>& ids) {
  if (ids.empty()) fmt::print("No objects\n");
  for (const std::string& id : ids) fmt::print("{}\n", printable(id));
}

void print_json(const google::protobuf::Message& message) {
  fmt::print("{}\n", printable_json(formats::to_proto_json(message)));
}

void flush_stdout() {
  if (std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the answer");
  }
}

void print_notice(std::string_view text) {
  std::fputs(("hitscan: " + printable(text) + '\n').c_str(), stderr);
}

void print_omissions(std::string_view file, const formats::Omissions& left_out) {
  std::string list;
  for (const auto& [kind, count] : left_out) {
    list += (list.empty() ? "" : ", ") + counted(count, kind);
  }
  if (!list.empty()) print_notice(fmt::format("{}: left out {}", file, list));
}

}  // namespace hitscan::cli
