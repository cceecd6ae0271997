#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/formats/lines/csv_rows.h"

namespace hitscan::formats {

using ColumnNames = std::vector<std::string_view>;

/// Where the table of a CSV text is, and which of its columns hold the geometry.
struct CsvLayout {
  char separator;
  /// Empty if there is none.
  CsvRows::Row header = {};
  std::size_t title_rows = 0;
  /// One for each of `names`, or the one that holds WKT.
  std::vector<std::size_t> columns = {};
  /// Empty for WKT.
  ColumnNames names = {};
  /// How many other columns hold WKT.
  std::size_t unread_geometries = 0;
  /// The columns of numbers that gave way to WKT.
  std::vector<std::size_t> unread_ends = {};
};

/// Finds a header with one of the `namings`, or else rows of just so many numbers, or else, if
/// `takes_wkt`, a column of that. WKT of lines or polygons wins over such a header, whose
/// columns are only their ends. Throws `ReadError`.
[[nodiscard]] CsvLayout find_layout(std::string_view text, const std::vector<ColumnNames>& namings,
                                    bool takes_wkt);

/// Whether a column of this name is taken for the geometry.
[[nodiscard]] bool names_wkt(std::string_view cell);

/// "X 1" and "x_1" are x1.
[[nodiscard]] std::string plain_name(std::string_view cell);

/// "X1 (m)" and "x1 [ft]" are x1 too.
[[nodiscard]] std::string name_without_unit(std::string_view cell);

/// Empty, or null as databases write it.
[[nodiscard]] bool is_no_geometry(std::string_view cell);

/// Makes one cell again of a geometry that stood between commas without quotation marks.
void rejoin_wkt(CsvRows::Row& row);

}  // namespace hitscan::formats
