#include "client/cli/commands/line_io.h"

#include <cerrno>
#include <cmath>
#include <map>
#include <system_error>

#include "client/cli/output/terminal.h"
#include "client/cli/usage_error.h"
#include "client/formats/file.h"
#include "client/formats/text.h"

namespace hitscan::cli {
namespace {

constexpr std::size_t output_block = 1 << 16;
constexpr std::size_t longest_name = 60;

ResultFormat format_by_name(const std::string& file) {
  static const std::map<std::string, ResultFormat> known = {
      {".txt", ResultFormat::table},      {".json", ResultFormat::json},
      {".csv", ResultFormat::csv},        {".geojson", ResultFormat::geojson},
      {".svg", ResultFormat::svg},        {".shp", ResultFormat::shapefile},
      {".gpkg", ResultFormat::geopackage}};
  const auto format = known.find(formats::extension_of(file));
  if (format != known.end()) return format->second;
  throw UsageError(
      "--output: the name must end in .txt, .json, .csv, .geojson, .svg, .shp or .gpkg, unless "
      "--format is given");
}

void require_replaceable(const std::string& file, std::span<const std::string> inputs) {
  std::error_code absent;
  const auto status = std::filesystem::status(file, absent);
  if (exists(status) && !is_regular_file(status)) {
    throw UsageError(fmt::format("--output: {} is not a plain file; - is standard output", file));
  }
  for (const std::string& input : inputs) {
    if (!std::filesystem::equivalent(file, input == "-" ? "/dev/stdin" : input, absent)) continue;
    throw UsageError(fmt::format("--output: {} is the input, which would be lost", file));
  }
}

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

Output::Output(const std::string& file, std::optional<ResultFormat> format) {
  if (format == ResultFormat::shapefile) converted_.emplace(file, formats::LineFormat::shapefile);
  if (format == ResultFormat::geopackage) converted_.emplace(file, formats::LineFormat::geopackage);
  if (!file.empty()) file_.emplace(converted_ ? converted_->source().string() : file);
}

void Output::begin_features(LayerSchema schema) {
  const bool states_crs = !converted_ && !schema.crs.empty();
  write(fmt::format(R"({{"type":"FeatureCollection",{}"features":[)",
                    states_crs ? R"("crs":)" + printable_json(schema.crs) + ',' : ""));
  schema_ = std::move(schema);
}

void Output::write(std::string_view text) {
  waiting_ += text;
  if (waiting_.size() >= output_block) flush();
}

void Output::flush() {
  if (file_) {
    file_->write(waiting_);
  } else if (std::fwrite(waiting_.data(), 1, waiting_.size(), stdout) < waiting_.size()) {
    throw std::system_error(errno, std::generic_category(), "cannot write the answer");
  }
  waiting_.clear();
}

void Output::finish() {
  flush();
  if (file_) file_->finish();
  if (converted_ && schema_) converted_->finish(*schema_);
}

ResultPlan plan_result(const LineFlags& flags, bool protobuf_json,
                       std::span<const std::string> inputs) {
  if (flags.layers.size() > inputs.size())
    throw UsageError("--layer: names more layers than files");
  if (flags.summary_only && protobuf_json) throw UsageError("--summary: has no --json form");
  if (!flags.output_file.empty()) {
    require_replaceable(flags.output_file, inputs);
    return {flags.format ? *flags.format : format_by_name(flags.output_file), !protobuf_json};
  }
  if (flags.format >= ResultFormat::shapefile) throw UsageError("--format: needs an --output");
  if (protobuf_json || flags.summary_only) {
    if (!flags.format) return {std::nullopt, flags.summary_only};
    throw UsageError(fmt::format("--format: needs an --output, since {} takes standard output",
                                 protobuf_json ? "--json" : "--summary"));
  }
  return {flags.format.value_or(ResultFormat::table), false};
}

std::string label_of(const formats::Record& record, std::string_view noun) {
  if (record.id.empty() && record.name.empty()) return fmt::format("{} {}", noun, record.number);
  return fmt::format("{} {} ({}{}{})", noun, record.number, shortened(record.id),
                     record.id.empty() || record.name.empty() ? "" : ", ", shortened(record.name));
}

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
