#pragma once

#include <absl/strings/ascii.h>

#include <filesystem>

namespace hitscan::formats {

/// The file beside a Shapefile that has this extension: in capitals, if there is such a file.
[[nodiscard]] inline std::filesystem::path sidecar_of(std::filesystem::path shapefile,
                                                      const char* extension) {
  if (exists(shapefile.replace_extension(absl::AsciiStrToUpper(extension)))) return shapefile;
  return shapefile.replace_extension(extension);
}

}  // namespace hitscan::formats
