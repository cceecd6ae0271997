#pragma once

#include <google/protobuf/repeated_field.h>

#include <string_view>
#include <vector>

#include "client/formats/omissions.h"

namespace hitscan::formats {

/// The numbers of each row in turn: from the columns that a header gives these `names`, or from
/// rows of just that many. Throws `ReadError`.
[[nodiscard]] google::protobuf::RepeatedField<double> read_csv_columns(
    std::string_view bytes, const std::vector<std::string_view>& names, Omissions& left_out);

}  // namespace hitscan::formats
