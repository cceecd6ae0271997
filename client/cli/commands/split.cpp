#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "client/cli/commands/commands.h"
#include "client/cli/output/piece_reports.h"
#include "client/cli/output/terminal.h"
#include "client/formats/lines/crs.h"

namespace hitscan::cli {
namespace {

using formats::Record;

/// How many records a notice names.
constexpr std::size_t most_named = 10;

void print_collapsed(const SplitResult& pieces) {
  const std::size_t count = pieces.collapsed().size();
  if (count == 0) return;
  std::vector<Record> named;
  for (const std::uint32_t line : pieces.collapsed().first(std::min(count, most_named))) {
    named.push_back(pieces.record_of(line));
  }
  print_notice(fmt::format("left out {} that collapsed to a point, in {}{}", counted(count, "line"),
                           pieces.label(named),
                           count > most_named ? " and more; --format json lists all" : ""));
}

void print_overruled(const SplitResult& pieces) {
  std::vector<Record> records = pieces.overruled();
  const std::size_t count = records.size();
  if (count == 0) return;
  records.resize(std::min(count, most_named));
  print_notice(fmt::format(
      "a shared piece has the heights and columns of its first source; {} had others: {}{}",
      counted(count, pieces.noun()), pieces.label(records), count > most_named ? " and more" : ""));
}

}  // namespace

void run(const Split& split, const Settings& settings) {
  if (split.flags.layers.size() > 1) throw UsageError("--layer: names more layers than files");
  const ResultPlan plan = plan_result(split.flags, settings.json, {&split.file, 1});
  Output out(split.flags.output_file, plan.format);
  Progress progress;
  formats::LineWork lines = read_lines(
      split.file, 0, split.flags,
      plan.format != ResultFormat::svg || split.request.has_height_tolerance(), progress);

  v1::SplitSegmentsRequest request = split.request;
  if (request.has_height_tolerance() && lines.heights.empty()) {
    print_notice("--overpasses: the lines have no heights, so all are cut");
  }
  *request.mutable_heights() = lines.heights;
  request.mutable_lines()->Swap(&lines.segments);
  const v1::SplitSegmentsResponse answer =
      Client(settings.connection).stream_pieces(request, progress.while_sending("Splitting"));
  request.mutable_lines()->Swap(&lines.segments);
  progress.erase();

  const SplitResult pieces(lines, answer);
  if (!split.flags.output_file.empty()) progress.show("Writing " + split.flags.output_file);
  if (plan.format) write_pieces(*plan.format, pieces, out);
  out.finish();
  progress.erase();
  const std::string crs = formats::crs_name(lines.crs);
  if (plan.format == ResultFormat::csv && !crs.empty()) {
    print_notice(fmt::format("CSV does not state the reference system, {}; GeoJSON does", crs));
  }
  const auto is_none = [](double height) { return std::isnan(height); };
  if (needs_gdal(plan.format) && std::ranges::any_of(answer.heights(), is_none)) {
    print_notice("points without a height have 0, since this format gives all points one");
  }
  print_collapsed(pieces);
  print_overruled(pieces);
  if (settings.json) print_json(answer);
  if (plan.prints_summary) fmt::print("{}", pieces.summary());
}

}  // namespace hitscan::cli
