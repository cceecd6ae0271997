#include "client/formats/lines/csv_layout.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <exception>
#include <functional>
#include <numeric>
#include <set>

#include "client/formats/lines/wkt.h"
#include "client/formats/read_error.h"
#include "client/formats/text.h"

namespace hitscan::formats {
namespace {

using Row = CsvRows::Row;
using Columns = std::vector<std::size_t>;

/// How many rows of title may stand above the table.
constexpr std::size_t longest_title = 50;

std::optional<Columns> columns_named_in(const Row& plain_row, const ColumnNames& names) {
  Columns columns(names.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    columns[i] = std::ranges::find(plain_row, names[i]) - plain_row.begin();
    if (columns[i] == plain_row.size()) return std::nullopt;
  }
  for (const std::string_view name : names) {
    if (std::ranges::count(plain_row, name) > 1) throw ReadError("two columns are called {}", name);
  }
  return columns;
}

bool is_number(const std::string& cell) { return parse_decimal(cell).has_value(); }

/// Neither a row of data with a fault in it, nor a header that means other columns.
bool is_surely_title(const Row& row) { return row.size() <= 2 && !is_number(row.front()); }

std::optional<CsvLayout> layout_of_numbers(char separator, std::string_view text,
                                           const std::vector<ColumnNames>& namings,
                                           std::string (*name_of)(std::string_view)) {
  const std::size_t count = namings.front().size();
  CsvRows rows(text, separator, count);
  bool only_titles = true;
  for (std::size_t above = 0; above <= longest_title; ++above) {
    const std::optional<Row> row = rows.next();
    if (!row) break;
    if (only_titles && row->size() == count && std::ranges::all_of(*row, is_number)) {
      Columns in_order(count);
      std::iota(in_order.begin(), in_order.end(), 0);
      return CsvLayout{separator, {}, above, in_order, namings.front()};
    }
    Row plain_row(row->size());
    std::ranges::transform(*row, plain_row.begin(), name_of);
    for (const ColumnNames& names : namings) {
      if (const auto columns = columns_named_in(plain_row, names)) {
        return CsvLayout{separator, *row, above, *columns, names};
      }
    }
    only_titles = only_titles && is_surely_title(*row);
  }
  return std::nullopt;
}

std::ptrdiff_t unclosed_parentheses(std::string_view text) {
  return std::ranges::count(text, '(') - std::ranges::count(text, ')');
}

/// With the wrong separator, a cell holds a part of a geometry, or more than one.
bool is_just_wkt(const std::string& cell) {
  if (!starts_as_wkt(cell)) return false;
  int depth = 0;
  for (const char& c : cell) {
    if (c == '(') ++depth;
    if (c == ')' && --depth == 0) return &c == &cell.back();
  }
  return depth == 0 && lower_case(cell).ends_with("empty");
}

/// Those that `header` calls so, unless `row` has something else in them.
Columns columns_named_wkt(const Row& header, const Row& row) {
  Columns named;
  for (std::size_t at = 0; at < header.size(); ++at) {
    if (!names_wkt(header[at])) continue;
    if (at >= row.size() || is_no_geometry(row[at]) || is_just_wkt(row[at])) named.push_back(at);
  }
  return named;
}

[[noreturn]] void refuse_rivals(std::size_t column, std::size_t other) {
  throw ReadError("columns {} and {} both hold WKT; call only the one to be read WKT", column + 1,
                  other + 1);
}

/// The layout in which `first` is the first row with a sound geometry. Rows of data may be `above`.
CsvLayout layout_around(char separator, const std::vector<Row>& above, const Row& first) {
  Columns columns;
  for (std::size_t i = 0; i < first.size(); ++i) {
    if (is_just_wkt(first[i])) columns.push_back(i);
  }
  std::optional<std::size_t> header;
  std::size_t titles = 0;
  for (std::size_t i = 0; i < above.size(); ++i) {
    const Row& row = above[i];
    if (std::ranges::any_of(row, holds_positions)) break;
    const Columns named = columns_named_wkt(row, first);
    if (named.size() == 1 && (row.size() > 1 || first.size() == 1)) {
      const std::size_t unread = columns.size() - std::ranges::count(columns, named.front());
      return {separator, row, i, named, {}, unread};
    }
    if ((!header || above[*header].size() == 1) && row.size() >= first.size() &&
        !row[columns.front()].empty() && std::ranges::none_of(row, is_number)) {
      header = i;
    }
    if (titles == i && is_surely_title(row)) ++titles;
  }
  if (columns.size() > 1) refuse_rivals(columns[0], columns[1]);
  return {separator, header ? above[*header] : Row(), header.value_or(titles), columns};
}

/// Finds the column by what it holds or, if `by_name`, by what it is called.
std::optional<CsvLayout> layout_of_wkt(char separator, std::string_view text, bool by_name) {
  CsvRows rows(text, separator, CsvRows::no_numbers);
  std::vector<Row> above;
  while (above.size() <= longest_title) {
    std::optional<Row> row = rows.next();
    if (!row) break;
    if (separator == ',') rejoin_wkt(*row);
    if (by_name) {
      const std::size_t at = std::ranges::find_if(*row, names_wkt) - row->begin();
      if (at < row->size()) return CsvLayout{separator, *row, above.size(), {at}};
    } else if (std::ranges::any_of(*row, is_just_wkt)) {
      return layout_around(separator, above, *row);
    }
    above.push_back(std::move(*row));
  }
  return std::nullopt;
}

bool is_wkt_of_points(std::string_view wkt) {
  return lower_case(wkt.substr(0, wkt.find('('))).find("point") != std::string::npos;
}

/// The layout of a column of WKT lines or polygons, if the table of `ends` has one in any row.
CsvLayout preferring_wkt(CsvLayout ends, std::string_view text) {
  CsvRows rows(text, ends.separator, ends.names.size());
  for (std::size_t i = 0; i <= ends.title_rows; ++i) rows.next();
  if (text.find('(', text.size() - rows.bytes_left()) == std::string_view::npos) return ends;
  std::set<std::size_t> of_wkt;
  std::set<std::size_t> of_lines;
  while (std::optional<Row> row = rows.next()) {
    if (ends.separator == ',') rejoin_wkt(*row);
    for (std::size_t i = 0; i < std::min(row->size(), ends.header.size()); ++i) {
      const std::string& cell = (*row)[i];
      if (of_lines.contains(i) || !starts_as_wkt(cell) || !holds_positions(cell)) continue;
      of_wkt.insert(i);
      if (!is_wkt_of_points(cell)) of_lines.insert(i);
    }
  }
  if (of_lines.empty()) {
    ends.unread_geometries = of_wkt.size();
    return ends;
  }
  Columns chosen(of_lines.begin(), of_lines.end());
  if (chosen.size() > 1) {
    std::erase_if(chosen, [&](std::size_t i) { return !names_wkt(ends.header[i]); });
    if (chosen.size() != 1) refuse_rivals(*of_lines.begin(), *std::next(of_lines.begin()));
  }
  return {ends.separator,    ends.header, ends.title_rows, chosen, {},
          of_wkt.size() - 1, ends.columns};
}

}  // namespace

CsvLayout find_layout(std::string_view text, const std::vector<ColumnNames>& namings,
                      bool takes_wkt) {
  // With the wrong separator, sound quotation marks look stray.
  std::exception_ptr first_fault;
  const auto with_any_separator = [&](const std::function<std::optional<CsvLayout>(char)>& find) {
    for (const char separator : {',', ';', '\t', '|'}) {
      try {
        if (auto layout = find(separator)) return layout;
      } catch (const ReadError&) {
        if (!first_fault) first_fault = std::current_exception();
      }
    }
    return std::optional<CsvLayout>();
  };
  auto layout =
      with_any_separator([&](char c) { return layout_of_numbers(c, text, namings, plain_name); });
  if (!layout) {
    layout = with_any_separator(
        [&](char c) { return layout_of_numbers(c, text, namings, name_without_unit); });
  }
  if (layout && takes_wkt && !layout->header.empty()) return preferring_wkt(*layout, text);
  if (!layout && takes_wkt) {
    layout = with_any_separator([&](char c) { return layout_of_wkt(c, text, false); });
  }
  if (!layout && takes_wkt && !first_fault) {
    layout = with_any_separator([&](char c) { return layout_of_wkt(c, text, true); });
  }
  if (layout) return *layout;
  if (first_fault) std::rethrow_exception(first_fault);
  const ColumnNames& names = namings.front();
  throw ReadError(
      "expected a header with the columns {} and {}, or {} numbers{}, but the file starts with {}",
      fmt::join(names.begin(), names.end() - 1, ", "), names.back(), names.size(),
      takes_wkt ? ", or a column of WKT" : "", excerpt(take_line(text)));
}

bool names_wkt(std::string_view cell) {
  constexpr std::array<std::string_view, 7> names = {"wkt",     "ewkt",    "geometry", "geom",
                                                     "thegeom", "wktgeom", "stastext"};
  return std::ranges::count(names, plain_name(cell)) > 0;
}

std::string plain_name(std::string_view cell) {
  std::string name = lower_case(cell);
  std::erase_if(name, [](unsigned char c) { return std::isalnum(c) == 0; });
  return name;
}

std::string name_without_unit(std::string_view cell) {
  const bool has_unit = cell.ends_with(')') || cell.ends_with(']');
  return plain_name(has_unit ? cell.substr(0, cell.find_last_of("([")) : cell);
}

bool is_no_geometry(std::string_view cell) {
  return cell.empty() || cell == "NULL" || cell == "\\N";
}

void rejoin_wkt(Row& row) {
  Row joined;
  std::ptrdiff_t unclosed = 0;
  for (std::string& cell : row) {
    if (unclosed > 0) {
      unclosed += unclosed_parentheses(cell);
      joined.back() += ',' + cell;
    } else {
      unclosed = unclosed_parentheses(cell);
      if (unclosed > 0 && !(starts_as_wkt(cell) && holds_positions(cell))) unclosed = 0;
      joined.push_back(std::move(cell));
    }
  }
  row = std::move(joined);
}

}  // namespace hitscan::formats
