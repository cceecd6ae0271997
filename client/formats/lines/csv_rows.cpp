#include "client/formats/lines/csv_rows.h"

#include <algorithm>
#include <new>
#include <utility>

#include "client/formats/lines/wkt.h"
#include "client/formats/read_error.h"
#include "client/formats/text.h"

namespace hitscan::formats {
namespace {

struct PendingRow {
  CsvRows::Row cells;
  bool complete = false;
};

void on_cell(void* text, std::size_t size, void* row) {
  static_cast<PendingRow*>(row)->cells.emplace_back(static_cast<const char*>(text), size);
}

void on_row_end(int /*terminator*/, void* row) { static_cast<PendingRow*>(row)->complete = true; }

/// Two stray quotation marks make one well-formed cell of all that lies between them. If they are
/// on different rows of data, that cell holds a whole row's numbers, or its geometry.
bool has_swallowed_a_row(std::string_view cell, char separator, std::size_t numbers_in_row) {
  if (cell.find('\n') == std::string_view::npos) return false;
  if (numbers_in_row == CsvRows::no_numbers) return !starts_as_wkt(cell) && holds_positions(cell);
  std::string lines(cell);
  std::ranges::replace(lines, separator, '\n');
  std::ranges::replace(lines, ',', '.');
  std::size_t numbers = 0;
  for (std::string_view rest = lines; !rest.empty();) {
    if (parse_number(trim(take_line(rest)))) ++numbers;
  }
  return numbers >= numbers_in_row;
}

}  // namespace

CsvRows::CsvRows(std::string_view text, char separator, std::size_t numbers_in_row)
    : rest_(text), separator_(separator), numbers_in_row_(numbers_in_row) {
  csv_init(&parser_, CSV_REPALL_NL);
  csv_set_delim(&parser_, separator);
}

CsvRows::~CsvRows() { csv_free(&parser_); }

std::optional<CsvRows::Row> CsvRows::next() {
  while (!rest_.empty()) {
    const std::size_t first_line = line_ + 1;
    // Excel takes such a first line as an instruction, and does not show it.
    if (line_ > 0 || !rest_.starts_with("sep=")) ++number_;
    PendingRow row;
    row.cells.reserve(last_width_);
    while (!row.complete && !rest_.empty()) {
      ++line_;
      for (const std::string_view text : {take_line(rest_), std::string_view("\n")}) {
        if (csv_parse(&parser_, text.data(), text.size(), on_cell, on_row_end, &row) <
            text.size()) {
          throw std::bad_alloc();
        }
      }
    }
    if (!row.complete) throw ReadError("line {}: a quotation mark is never closed", first_line);
    for (std::string& cell : row.cells) {
      if (has_swallowed_a_row(cell, separator_, numbers_in_row_)) {
        throw ReadError(
            "line {}: a quotation mark is not closed until line {}, so rows would be lost",
            first_line, line_);
      }
      if (trim(cell).size() < cell.size()) cell = std::string(trim(cell));
    }
    last_width_ = row.cells.size();
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    if (!row.cells.empty()) return std::move(row.cells);
  }
  return std::nullopt;
}

}  // namespace hitscan::formats
