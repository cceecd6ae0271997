#pragma once

#include <filesystem>
#include <string>

#include "client/formats/read_error.h"

namespace hitscan::formats {

/// In lower case, with its dot.
[[nodiscard]] std::string extension_of(const std::filesystem::path& path);

/// Throws `ReadError` if the file cannot be read or is empty.
[[nodiscard]] std::string contents_of(const std::filesystem::path& path);

/// What `parse` makes of the file's bytes. Any `ReadError` then starts with the path.
template <class Parse>
auto read_file(const std::filesystem::path& path, Parse parse) {
  try {
    return parse(contents_of(path));
  } catch (const ReadError& error) {
    throw ReadError("{}: {}", path.string(), error.what());
  }
}

}  // namespace hitscan::formats
