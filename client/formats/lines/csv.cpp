#include "client/formats/lines/csv.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <optional>

#include "client/formats/coordinate_range.h"
#include "client/formats/lines/csv_layout.h"
#include "client/formats/lines/line_work.h"
#include "client/formats/lines/wkt.h"
#include "client/formats/read_error.h"
#include "client/formats/text.h"

namespace hitscan::formats {
namespace {

using Row = CsvRows::Row;

/// Reads a file's numbers, which may have a decimal point or a decimal comma, but not some of each.
class Decimals {
 public:
  explicit Decimals(char separator) : separator_(separator) {}

  double read(std::string_view cell, std::string_view column, std::size_t line) {
    const std::optional<double> number = parse_decimal(cell);
    if (!number) {
      throw ReadError("line {}: {} is {}, which is not a plain number", line, column,
                      excerpt(cell));
    }
    const std::size_t at = cell.find_first_of(".,");
    if (at == std::string::npos) return *number;
    if (first_.empty()) {
      mark_ = cell[at];
      first_ = fmt::format("line {}: {}", line, excerpt(cell));
    } else if (cell[at] != mark_) {
      throw ReadError("{} and line {}: {} differ in their decimal mark", first_, line,
                      excerpt(cell));
    }
    mark_is_decimal_ = mark_is_decimal_ || !could_be_thousands(cell, at);
    return *number;
  }

  /// 1,234 is ambiguous, and so is 1.234 between semicolons, unless another number settles it.
  void require_unambiguous() const {
    if (first_.empty() || mark_is_decimal_ || (mark_ == '.' && separator_ != ';')) return;
    throw ReadError(
        "{} could be a decimal or thousands; save the file with commas between its columns, "
        "decimal points, and no thousands separators",
        first_);
  }

 private:
  static bool could_be_thousands(std::string_view cell, std::size_t mark) {
    const std::size_t start = cell.find_first_not_of("+-");
    return mark > start && mark - start <= 3 && cell[start] != '0' && cell.size() - mark == 4;
  }

  char separator_;
  char mark_ = '.';
  /// The first number with a mark, and where it is.
  std::string first_;
  bool mark_is_decimal_ = false;
};

/// A spreadsheet's row of sums would pass for data.
bool is_total(const Row& row) {
  return std::ranges::any_of(row, [](const std::string& cell) {
    if (std::isdigit(static_cast<unsigned char>(cell[0])) != 0) return false;
    const std::string name = plain_name(cell);
    return name == "total" || name == "totals" || name == "grandtotal" || name == "sum";
  });
}

/// The rows of data of a CSV text, one at a time.
class DataRows {
 public:
  DataRows(std::string_view text, const CsvLayout& layout, Omissions& left_out)
      : layout_(layout),
        rows_(text, layout.separator, layout.names.size()),
        decimals_(layout.separator) {
    for (std::size_t i = 0; i < layout.title_rows; ++i) {
      rows_.next();
      ++left_out["title row"];
    }
  }

  /// Moves to the next, if there is one.
  bool advance() {
    std::optional<Row> row = rows_.next();
    while (row == layout_.header) row = rows_.next();
    if (!row) {
      decimals_.require_unambiguous();
      return false;
    }
    row_ = std::move(*row);
    const bool is_wkt = layout_.names.empty();
    if (is_wkt && layout_.separator == ',') rejoin_wkt(row_);
    const std::size_t width = std::max(layout_.header.size(), layout_.names.size());
    if (width > 0 && row_.size() > width) {
      throw ReadError("line {}: expected {} columns, but found {}", rows_.line(), width,
                      row_.size());
    }
    if (!is_wkt && width > layout_.names.size() && is_total(row_)) {
      throw ReadError("line {}: this looks like a row of totals; remove or rename it",
                      rows_.line());
    }
    return true;
  }

  [[nodiscard]] const CsvRows& position() const { return rows_; }

  [[nodiscard]] std::string_view cell(std::optional<std::size_t> column) const {
    return column && *column < row_.size() ? row_[*column] : std::string_view();
  }

  void add_numbers(google::protobuf::RepeatedField<double>& numbers) {
    for (std::size_t i = 0; i < layout_.names.size(); ++i) {
      numbers.Add(decimals_.read(cell(layout_.columns[i]), layout_.names[i], rows_.line()));
    }
  }

  void add_geometry(LineWork& lines) const {
    const std::string_view wkt = cell(layout_.columns.front());
    try {
      if (!is_no_geometry(wkt)) return add_wkt(wkt, lines);
      if (layout_.unread_geometries == 0 && std::ranges::any_of(row_, holds_positions)) {
        throw ReadError("the geometry is not in column {}", layout_.columns.front() + 1);
      }
      ++lines.left_out["empty feature"];
    } catch (const ReadError& error) {
      throw ReadError("line {}: {}", rows_.line(), error.what());
    }
  }

 private:
  const CsvLayout& layout_;
  CsvRows rows_;
  Decimals decimals_;
  Row row_;
};

/// The first column to which `rank` gives the most, if that is more than 0.
template <class Rank>
std::optional<std::size_t> best_column(const Row& header, Rank rank) {
  const auto best = std::ranges::max_element(header, {}, rank);
  if (best == header.end() || rank(*best) == 0) return std::nullopt;
  return best - header.begin();
}

/// Counts the columns that look like geometry, but are not read.
void note_unread_columns(const CsvLayout& layout, Omissions& left_out) {
  static const ColumnNames heights = {"z1",     "z2",   "z0",    "startz", "endz",
                                      "zstart", "zend", "fromz", "toz"};
  static const ColumnNames others = {"wkt", "x0", "y0", "x3", "y3", "x4", "y4"};
  if (layout.unread_geometries > 0) left_out["other geometry column"] += layout.unread_geometries;
  for (std::size_t i = 0; i < layout.header.size(); ++i) {
    if (std::ranges::count(layout.columns, i) > 0) continue;
    const std::string name = plain_name(layout.header[i]);
    if (std::ranges::count(heights, name) > 0) ++left_out["height column"];
    if (std::ranges::count(others, name) > 0) ++left_out["other geometry column"];
  }
}

}  // namespace

google::protobuf::RepeatedField<double> read_csv_columns(std::string_view bytes,
                                                         const ColumnNames& names,
                                                         Omissions& left_out) {
  const std::string_view text = as_text(bytes);
  const CsvLayout layout = find_layout(text, {names}, /*takes_wkt=*/false);
  google::protobuf::RepeatedField<double> numbers;
  for (DataRows rows(text, layout, left_out); rows.advance();) rows.add_numbers(numbers);
  return numbers;
}

LineWork read_csv(std::string_view bytes, const LineOptions& options) {
  const std::string_view text = as_text(bytes);
  const CsvLayout layout = find_layout(text,
                                       {{"x1", "y1", "x2", "y2"},
                                        {"x0", "y0", "x1", "y1"},
                                        {"startx", "starty", "endx", "endy"},
                                        {"xstart", "ystart", "xend", "yend"},
                                        {"fromx", "fromy", "tox", "toy"},
                                        {"lon1", "lat1", "lon2", "lat2"}},
                                       /*takes_wkt=*/true);
  const auto id = best_column(layout.header, LineOptions::rank_as_id);
  const auto name =
      best_column(layout.header, [&](auto& cell) { return options.rank_as_name(cell); });
  if (!name && !options.name_field.empty()) {
    throw ReadError("no column is called {}", excerpt(options.name_field));
  }

  LineWork lines;
  lines.records.noun = "row";
  note_unread_columns(layout, lines.left_out);
  for (DataRows rows(text, layout, lines.left_out); rows.advance();) {
    if (layout.names.empty()) {
      rows.add_geometry(lines);
    } else {
      rows.add_numbers(*lines.segments.mutable_coords());
    }
    lines.end_record(
        {static_cast<std::uint32_t>(rows.position().number()), rows.cell(id), rows.cell(name)});
    options.on_bytes_left(rows.position().bytes_left());
  }
  require_in_range(lines.segments.coords(), "a segment");
  return lines;
}

}  // namespace hitscan::formats
