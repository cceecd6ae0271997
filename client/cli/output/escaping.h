#pragma once

#include <span>
#include <string>
#include <string_view>

/// Users' text and numbers as each format needs them. In all, the text is safe for a terminal too.
namespace hitscan::cli {

[[nodiscard]] std::string json_string(std::string_view text);

/// In quotation marks unless empty, and with an apostrophe before what would start a formula.
[[nodiscard]] std::string csv_cell(std::string_view text);

[[nodiscard]] std::string xml_text(std::string_view text);

/// The shortest text that any reader takes for the same bits.
[[nodiscard]] std::string exact_number(double value);

/// "[[1,2],[3,4,5]]". `heights` is empty, or has one or NaN for each position.
[[nodiscard]] std::string json_positions(std::span<const double> coords,
                                         std::span<const double> heights = {});

}  // namespace hitscan::cli
