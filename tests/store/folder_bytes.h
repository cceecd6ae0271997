#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>

#include "tests/support/process.h"

namespace hitscan::test {

/// A hash of the bytes of each file, by its name.
inline std::map<std::string, std::size_t> bytes_in(const ScratchFolder& folder) {
  std::map<std::string, std::size_t> hashes;
  for (const auto& file : std::filesystem::directory_iterator(folder.path())) {
    const std::string name = file.path().filename();
    hashes[name] = std::hash<std::string>()(folder.read(name));
  }
  return hashes;
}

}  // namespace hitscan::test
