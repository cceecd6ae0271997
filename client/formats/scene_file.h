#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "hitscan/v1/scene.pb.h"

/// A scene of any size in a file, written and read a part at a time. docs/cli.md gives the format.
namespace hitscan::formats {

/// Whether the name ends in .hitscan.
[[nodiscard]] bool is_scene_file(const std::filesystem::path& path);

class SceneFileWriter {
 public:
  /// `write` is given the file's bytes in order.
  explicit SceneFileWriter(std::function<void(std::string_view)> write);

  /// Equal parts give equal bytes.
  void add(const v1::SceneEdit& part);
  /// Until then, the file reads as one that is cut short.
  void finish();

 private:
  void write_block(std::string_view bytes);

  std::function<void(std::string_view)> write_;
  std::uint32_t checksum_ = 0;
};

/// A file that is cut short, damaged or of a newer format throws `ReadError`, with its path.
class SceneFileReader {
 public:
  explicit SceneFileReader(std::filesystem::path path);

  /// Nothing once the file has ended, and only then is it known to be whole.
  [[nodiscard]] std::optional<v1::SceneEdit> next();

  [[nodiscard]] std::uint64_t bytes_read() const { return bytes_read_; }

 private:
  /// Fewer than `size` at the end of the file.
  std::string read_up_to(std::size_t size);
  /// The caller may have read its `start` already.
  std::string read_block(std::size_t size, std::string start = "");
  [[noreturn]] void refuse(std::string_view cause) const;

  std::filesystem::path path_;
  std::ifstream file_;
  std::uint64_t bytes_read_ = 0;
  std::uint32_t checksum_ = 0;
};

}  // namespace hitscan::formats
