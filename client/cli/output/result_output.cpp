#include "client/cli/output/result_output.h"

#include <fmt/ranges.h>
#include <cerrno>

#include <algorithm>
#include <system_error>
#include <vector>

#include "client/cli/output/terminal.h"
#include "client/cli/usage_error.h"
#include "client/formats/file.h"
#include "client/formats/lines/sidecars.h"

namespace hitscan::cli {
namespace {

constexpr std::size_t output_block = 1 << 16;

ResultFormat format_by_name(const std::string& file, std::span<const ResultFormat> offered) {
  using enum ResultFormat;
  static const std::vector<std::pair<std::string, ResultFormat>> known = {
      {".txt", table}, {".json", json},     {".csv", csv},        {".geojson", geojson},
      {".svg", svg},   {".shp", shapefile}, {".gpkg", geopackage}};
  std::vector<std::string> endings;
  for (const auto& [ending, format] : known) {
    if (ending == formats::extension_of(file)) return format;
    if (offered.empty() || std::ranges::count(offered, format) > 0) endings.push_back(ending);
  }
  throw UsageError(fmt::format("--output: the name must end in {} or {}, unless --format is given",
                               fmt::join(endings.begin(), endings.end() - 1, ", "),
                               endings.back()));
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

void require_own_sidecars(const std::string& shapefile, std::span<const std::string> inputs) {
  if (formats::extension_of(shapefile) != ".shp") {
    throw UsageError("--output: the name of a Shapefile must end in .shp");
  }
  for (const std::string& input : inputs) {
    std::error_code absent;
    if (formats::extension_of(input) == ".shp" &&
        equivalent(formats::sidecar_of(shapefile, "shx"), formats::sidecar_of(input, "shx"),
                   absent)) {
      throw UsageError(fmt::format("--output: {} would replace parts of {}", shapefile, input));
    }
  }
}

}  // namespace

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

ResultPlan plan_result(const ResultFlags& flags, bool protobuf_json,
                       std::span<const std::string> inputs, std::span<const ResultFormat> offered) {
  if (flags.summary_only && protobuf_json) throw UsageError("--summary: has no --json form");
  if (!flags.output_file.empty()) {
    const ResultFormat format =
        flags.format ? *flags.format : format_by_name(flags.output_file, offered);
    require_replaceable(flags.output_file, inputs);
    if (format == ResultFormat::shapefile) require_own_sidecars(flags.output_file, inputs);
    return {format, !protobuf_json};
  }
  if (needs_gdal(flags.format)) throw UsageError("--format: needs an --output");
  if (protobuf_json || flags.summary_only) {
    if (!flags.format) return {std::nullopt, flags.summary_only};
    throw UsageError(fmt::format("--format: needs an --output, since {} takes standard output",
                                 protobuf_json ? "--json" : "--summary"));
  }
  return {flags.format.value_or(ResultFormat::table), false};
}

}  // namespace hitscan::cli
