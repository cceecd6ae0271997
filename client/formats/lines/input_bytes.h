#pragma once

#include <sys/mman.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "client/formats/read_error.h"

namespace hitscan::formats {

/// All of a file, or of standard input for "-". A file is mapped, so that what has been read need
/// not stay in memory.
class InputBytes {
 public:
  /// Throws `ReadError` if the file cannot be read.
  explicit InputBytes(const std::filesystem::path& path) {
    if (path == "-") {
      take(stdin);
      return;
    }
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                               std::fclose);
    if (!file) throw ReadError("{}", std::strerror(errno));
    take(file.get());
  }
  InputBytes(const InputBytes&) = delete;
  InputBytes& operator=(const InputBytes&) = delete;
  ~InputBytes() {
    if (mapping_ != MAP_FAILED) munmap(mapping_, bytes_.size());
  }

  [[nodiscard]] std::string_view bytes() const { return bytes_; }

  /// Frees the memory of the first `count` bytes. They can still be read.
  void release(std::size_t count) const {
    if (mapping_ != MAP_FAILED) madvise(mapping_, count, MADV_DONTNEED);
  }

 private:
  void take(std::FILE* file) {
    struct stat status{};
    if (fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) && std::ftell(file) == 0) {
      mapping_ = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, fileno(file), 0);
    }
    if (mapping_ == MAP_FAILED) return copy(file);
    bytes_ = {static_cast<const char*>(mapping_), static_cast<std::size_t>(status.st_size)};
  }

  void copy(std::FILE* file) {
    std::array<char, 1 << 16> block{};
    while (std::feof(file) == 0) {
      copied_.append(block.data(), std::fread(block.data(), 1, block.size(), file));
      if (std::ferror(file) != 0) throw ReadError("{}", std::strerror(errno));
    }
    bytes_ = copied_;
  }

  void* mapping_ = MAP_FAILED;
  std::string copied_;
  std::string_view bytes_;
};

}  // namespace hitscan::formats
