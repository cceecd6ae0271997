#pragma once

#include <google/protobuf/repeated_field.h>

#include <cmath>
#include <string_view>

#include "client/formats/read_error.h"

namespace hitscan::formats {

/// The server's limit. It is checked here too, where the file is known.
inline constexpr double largest_coordinate = 1e30;

/// Throws `ReadError`, which says that `owner` has the number, if one is beyond the limit.
inline void require_in_range(const google::protobuf::RepeatedField<double>& numbers,
                             std::string_view owner) {
  for (const double number : numbers) {
    if (std::abs(number) <= largest_coordinate) continue;
    throw ReadError("{} has the number {}, but coordinates must lie between -{} and {}", owner,
                    number, largest_coordinate, largest_coordinate);
  }
}

}  // namespace hitscan::formats
