#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/cli/output/escaping.h"
#include "client/cli/output/progress.h"
#include "client/cli/output/result_output.h"
#include "client/formats/lines/line_work.h"

/// What `segments` and `split` share: reading line work, and naming its records.
namespace hitscan::cli {

struct LineFlags : ResultFlags {
  std::optional<formats::LineFormat> input_format;
  std::string name_field;
  /// None, one for all files, or one for each.
  std::vector<std::string> layers;
  std::optional<char> decimal_mark;
};

/// Shows progress, and says what was left out or guessed. `place` is 1 for a second file.
[[nodiscard]] formats::LineWork read_lines(const std::string& file, std::size_t place,
                                           const LineFlags& flags, bool keep_attributes,
                                           Progress& progress);

/// Whether a file without a `crs` is GeoJSON with no coordinate beyond longitudes and latitudes.
[[nodiscard]] bool is_geographic(const formats::LineWork& lines);

/// "row 7", or "feature 12 (r77, Main Street)". Long names are cut. It is not yet printable.
[[nodiscard]] std::string label_of(const formats::Record& record, std::string_view noun);

}  // namespace hitscan::cli
