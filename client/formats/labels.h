#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace hitscan::formats {

// The server's limits.
inline constexpr std::size_t longest_id = 1024;
inline constexpr std::size_t most_groups = 64;
inline constexpr std::size_t most_metadata_bytes = 16 << 10;

/// What a node passes on to all below it.
struct Ancestry {
  /// A path for each assembly that it is in, outermost first.
  std::vector<std::string> groups{};
  /// Some assemblies are past the limits, and so are any within them.
  bool is_cut = false;
  bool is_hidden = false;
};

using Metadata = std::map<std::string, std::string>;

}  // namespace hitscan::formats
