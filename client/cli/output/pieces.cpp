#include "client/cli/output/pieces.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "client/cli/commands/line_io.h"
#include "client/cli/output/terminal.h"
#include "client/formats/text.h"

namespace hitscan::cli {
namespace {

using formats::Record;

template <class Number>
std::span<const Number> span_of(const google::protobuf::RepeatedField<Number>& numbers) {
  return {numbers.data(), static_cast<std::size_t>(numbers.size())};
}

}  // namespace

SplitResult::SplitResult(const formats::LineWork& lines, const v1::SplitSegmentsResponse& answer)
    : lines_(lines), answer_(answer) {
  const auto& sizes = lines.segments.polyline_sizes();
  first_points_.resize(sizes.size());
  std::exclusive_scan(sizes.begin(), sizes.end(), first_points_.begin(), 0U);

  const auto sum = [](const auto& counts) {
    return std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
  };
  const auto is_line = [&](std::uint32_t line) { return line < line_count(); };
  const v1::SegmentSet& pieces = answer.pieces();
  if (pieces.polyline_sizes_size() != answer.source_counts_size() ||
      2 * sum(pieces.polyline_sizes()) != pieces.coords_size() ||
      sum(answer.source_counts()) != answer.sources_size() ||
      std::ranges::count(answer.source_counts(), 0) > 0 ||
      !std::ranges::all_of(answer.sources(), is_line) ||
      !std::ranges::all_of(answer.collapsed(), is_line) ||
      !std::ranges::all_of(answer.height_conflicts(), is_line)) {
    throw std::runtime_error("the server's pieces do not agree with their sources");
  }
  if (2 * answer.heights_size() != (lines.heights.empty() ? 0 : pieces.coords_size()) ||
      answer.nodes_size() != 2 * pieces.polyline_sizes_size()) {
    throw std::runtime_error("the server has not given heights and nodes; use a newer one");
  }
}

std::span<const double> SplitResult::coords() const { return span_of(answer_.pieces().coords()); }

std::span<const std::uint32_t> SplitResult::collapsed() const {
  return span_of(answer_.collapsed());
}

Record SplitResult::record_of(std::uint32_t line) const {
  return lines_.records.of_segment(first_points_.empty() ? line : first_points_[line] - line);
}

std::span<const double> SplitResult::start_of(std::uint32_t line) const {
  const std::size_t point = first_points_.empty() ? 2 * line : first_points_[line];
  return span_of(lines_.segments.coords()).subspan(2 * point, 2);
}

std::string SplitResult::label(const std::vector<Record>& records) const {
  std::string text;
  for (const Record& record : records) {
    text.append(text.empty() ? "" : ", ").append(label_of(record, noun()));
  }
  return text;
}

bool SplitResult::is_id_or_name(const formats::Attribute& attribute, const Record& record) const {
  const std::string column = formats::lower_case(lines_.records.columns()[attribute.column]);
  return (column == "id" && attribute.cell() == record.id) ||
         (column == "name" && attribute.cell() == record.name);
}

void SplitResult::for_each(const std::function<void(const SourcedPiece&)>& use) const {
  const auto is_none = [](double height) { return std::isnan(height); };
  auto source = answer_.sources().begin();
  std::size_t first = 0;
  SourcedPiece piece;
  for (int i = 0; i < answer_.source_counts_size(); ++i) {
    const std::size_t size = answer_.pieces().polyline_sizes(i);
    piece.number = i;
    piece.from_node = answer_.nodes(2 * i);
    piece.to_node = answer_.nodes(2 * i + 1);
    piece.coords = coords().subspan(2 * first, 2 * size);
    if (!answer_.heights().empty()) piece.heights = span_of(answer_.heights()).subspan(first, size);
    if (std::ranges::all_of(piece.heights, is_none)) piece.heights = {};
    first += size;
    piece.sources.clear();
    for (std::uint32_t n = 0; n < answer_.source_counts(i); ++n) {
      Record record = record_of(*source++);
      if (n == 0 || record.number != piece.sources.back().number) {
        piece.sources.push_back(std::move(record));
      }
    }
    use(piece);
  }
}

std::vector<Record> SplitResult::overruled() const {
  const auto cells_of = [&](const Record& record) {
    std::map<std::uint32_t, std::string> cells;
    for (const formats::Attribute& attribute : record.attributes) {
      if (attribute.cell().empty() || is_id_or_name(attribute, record)) continue;
      cells[attribute.column] = attribute.text;
    }
    return cells;
  };
  std::vector<bool> is_overruled(line_count());
  for (const std::uint32_t line : answer_.height_conflicts()) is_overruled[line] = true;
  std::span sources = span_of(answer_.sources());
  for (const std::uint32_t count : answer_.source_counts()) {
    if (count > 1 && !lines_.records.columns().empty()) {
      const auto kept = cells_of(record_of(sources[0]));
      for (const std::uint32_t line : sources.subspan(1, count - 1)) {
        is_overruled[line] = is_overruled[line] || cells_of(record_of(line)) != kept;
      }
    }
    sources = sources.subspan(count);
  }
  std::vector<Record> records;
  for (std::uint32_t line = 0; line < is_overruled.size(); ++line) {
    if (is_overruled[line]) records.push_back(record_of(line));
  }
  records.erase(std::ranges::unique(records, {}, &Record::number).begin(), records.end());
  return records;
}

std::string SplitResult::summary() const {
  const auto shared = std::ranges::count_if(answer_.source_counts(), [](auto n) { return n > 1; });
  return fmt::format("{}: {}, {} shared, {} collapsed\n", counted(line_count(), "line"),
                     counted(count(), "piece"), grouped(shared), grouped(collapsed().size()));
}

std::size_t SplitResult::line_count() const {
  return first_points_.empty() ? formats::segments_in(lines_.segments) : first_points_.size();
}

}  // namespace hitscan::cli
