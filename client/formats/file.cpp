#include "client/formats/file.h"

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "client/formats/text.h"

namespace hitscan::formats {

std::string extension_of(const std::filesystem::path& path) {
  return lower_case(path.extension().string());
}

std::string contents_of(const std::filesystem::path& path) {
  std::string bytes;
  std::error_code no_size;
  if (const auto size = file_size(path, no_size); !no_size) bytes.reserve(size);

  std::ifstream file(path, std::ios::binary);
  std::array<char, 1 << 16> block{};
  while (file) bytes.append(block.data(), file.read(block.data(), block.size()).gcount());
  if (!file.eof()) throw ReadError("{}", std::strerror(errno));
  if (bytes.empty()) throw ReadError("the file is empty");
  return bytes;
}

}  // namespace hitscan::formats
