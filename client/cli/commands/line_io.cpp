#include "client/cli/commands/line_io.h"

#include <cmath>

#include "client/cli/output/terminal.h"

namespace hitscan::cli {
namespace {

constexpr std::size_t longest_name = 60;

/// Cut between two characters, if it is long.
std::string shortened(std::string_view text) {
  if (text.size() <= longest_name) return std::string(text);
  std::size_t length = longest_name;
  while (length > 0 && (text[length] & 0xC0) == 0x80) --length;
  return std::string(text.substr(0, length)) + "...";
}

}  // namespace

formats::LineWork read_lines(const std::string& file, std::size_t place, const LineFlags& flags,
                             bool keep_attributes, Progress& progress) {
  const std::string name = formats::input_name(file);
  const std::string layer =
      flags.layers.empty() ? "" : flags.layers[std::min(place, flags.layers.size() - 1)];
  formats::LineWork lines = formats::read_line_work(
      file, flags.input_format, {flags.name_field, keep_attributes, flags.decimal_mark, layer},
      progress.while_reading(name));
  progress.erase();
  print_omissions(name, lines.left_out);
  for (const std::string& notice : lines.notices) print_notice(fmt::format("{}: {}", name, notice));
  return lines;
}

bool is_geographic(const formats::LineWork& lines) {
  const auto& coords = lines.segments.coords();
  for (int i = 0; i < coords.size(); i += 2) {
    if (std::abs(coords[i]) > 360 || std::abs(coords[i + 1]) > 90) return false;
  }
  return lines.is_geojson;
}

std::string label_of(const formats::Record& record, std::string_view noun) {
  if (record.id.empty() && record.name.empty()) return fmt::format("{} {}", noun, record.number);
  return fmt::format("{} {} ({}{}{})", noun, record.number, shortened(record.id),
                     record.id.empty() || record.name.empty() ? "" : ", ", shortened(record.name));
}

}  // namespace hitscan::cli
