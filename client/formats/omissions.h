#pragma once

#include <cstddef>
#include <map>
#include <string>

namespace hitscan::formats {

/// How many of each kind of thing a reader left out, by its name in the singular: "point".
using Omissions = std::map<std::string, std::size_t>;

}  // namespace hitscan::formats
