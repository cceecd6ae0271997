#include "client/formats/lines/csv.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <exception>
#include <numeric>
#include <optional>

#include "client/formats/lines/csv_rows.h"
#include "client/formats/read_error.h"
#include "client/formats/text.h"

namespace hitscan::formats {
namespace {

using Row = CsvRows::Row;
using Names = std::vector<std::string_view>;
using Columns = std::vector<std::size_t>;

/// How many rows of title may stand above the table.
constexpr std::size_t longest_title = 50;

struct Layout {
  char separator;
  /// Empty if there is none.
  Row header = {};
  std::size_t title_rows = 0;
  /// Where each of the names is.
  Columns columns = {};
};

/// Reads a file's numbers, which may have a decimal point or a decimal comma, but not some of each.
class Decimals {
 public:
  explicit Decimals(char separator) : separator_(separator) {}

  static std::optional<double> parse(std::string cell) {
    std::ranges::replace(cell, ',', '.');
    return parse_number(cell);
  }

  double read(const std::string& cell, std::string_view column, std::size_t line) {
    const std::optional<double> number = parse(cell);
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

/// "X 1" and "x_1" are x1.
std::string plain_name(std::string_view cell) {
  std::string name = lower_case(cell);
  std::erase_if(name, [](unsigned char c) { return std::isalnum(c) == 0; });
  return name;
}

std::optional<Columns> columns_named_in(Row row, const Names& names) {
  std::ranges::transform(row, row.begin(), plain_name);
  Columns columns(names.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    columns[i] = std::ranges::find(row, names[i]) - row.begin();
    if (columns[i] == row.size()) return std::nullopt;
  }
  for (const std::string_view name : names) {
    if (std::ranges::count(row, name) > 1) throw ReadError("two columns are called {}", name);
  }
  return columns;
}

bool is_number(const std::string& cell) { return Decimals::parse(cell).has_value(); }

/// Neither a row of data with a fault in it, nor a header that means other columns.
bool is_surely_title(const Row& row) { return row.size() <= 2 && !is_number(row.front()); }

/// A spreadsheet's row of sums would pass for data.
bool is_total(const Row& row) {
  return std::ranges::any_of(row, [](const std::string& cell) {
    const std::string name = plain_name(cell);
    return name == "total" || name == "totals" || name == "grandtotal" || name == "sum";
  });
}

std::optional<Layout> layout_with(char separator, std::string_view text, const Names& names) {
  CsvRows rows(text, separator, names.size());
  bool only_titles = true;
  for (std::size_t above = 0; above <= longest_title; ++above) {
    const std::optional<Row> row = rows.next();
    if (!row) break;
    if (only_titles && row->size() == names.size() && std::ranges::all_of(*row, is_number)) {
      Columns in_order(names.size());
      std::iota(in_order.begin(), in_order.end(), 0);
      return Layout{separator, {}, above, in_order};
    }
    if (const auto columns = columns_named_in(*row, names))
      return Layout{separator, *row, above, *columns};
    only_titles = only_titles && is_surely_title(*row);
  }
  return std::nullopt;
}

Layout find_layout(std::string_view text, const Names& names) {
  // With the wrong separator, sound quotation marks look stray.
  std::exception_ptr first_fault;
  for (const char separator : {',', ';', '\t', '|'}) {
    try {
      if (const auto layout = layout_with(separator, text, names)) return *layout;
    } catch (const ReadError&) {
      if (!first_fault) first_fault = std::current_exception();
    }
  }
  if (first_fault) std::rethrow_exception(first_fault);
  throw ReadError(
      "expected a header with the columns {} and {}, or {} numbers, but the file starts with {}",
      fmt::join(names.begin(), names.end() - 1, ", "), names.back(), names.size(),
      excerpt(take_line(text)));
}

}  // namespace

google::protobuf::RepeatedField<double> read_csv_columns(std::string_view bytes, const Names& names,
                                                         Omissions& left_out) {
  const std::string_view text = as_text(bytes);
  const Layout layout = find_layout(text, names);
  const std::size_t width = layout.header.empty() ? layout.columns.size() : layout.header.size();

  google::protobuf::RepeatedField<double> numbers;
  CsvRows rows(text, layout.separator, names.size());
  for (std::size_t i = 0; i < layout.title_rows; ++i) {
    rows.next();
    ++left_out["title row"];
  }
  Decimals decimals(layout.separator);
  while (std::optional<Row> row = rows.next()) {
    if (*row == layout.header) continue;
    if (row->size() > width) {
      throw ReadError("line {}: expected {} columns, but found {}", rows.line(), width,
                      row->size());
    }
    if (width > layout.columns.size() && is_total(*row)) {
      throw ReadError("line {}: this looks like a row of totals; remove or rename it", rows.line());
    }
    row->resize(width);
    for (std::size_t i = 0; i < layout.columns.size(); ++i) {
      const std::string& cell = (*row)[layout.columns[i]];
      numbers.Add(decimals.read(cell, names[i], rows.line()));
    }
  }
  decimals.require_unambiguous();
  return numbers;
}

}  // namespace hitscan::formats
