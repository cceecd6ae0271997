#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <utility>

namespace hitscan::store {

/// An open file or folder. Throws `std::system_error`.
class Descriptor {
 public:
  Descriptor(const std::filesystem::path& path, int flags);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }
  void sync() const;

  /// Takes room on the disk for the file to grow to `size`, if the file system can. False if the
  /// disk is too full.
  [[nodiscard]] bool preallocate(std::int64_t size) const;

 private:
  int number_;
};

/// A folder that no other server may use while this object lives.
class DataFolder {
 public:
  /// Creates it, for its owner alone, if it is missing. The lock makes no file.
  explicit DataFolder(const std::filesystem::path& path);

  /// Absolute.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Makes the names of its files durable.
  void sync() const { descriptor_.sync(); }

 private:
  std::filesystem::path path_;
  Descriptor descriptor_;
};

/// Tells whether a name still leads to the file that it once did. That file must be held open, so
/// that no other can take its inode.
class FileIdentity {
 public:
  explicit FileIdentity(std::filesystem::path file);

  /// Throws `Damage` if the file has been removed or replaced.
  void require_in_place() const;

 private:
  std::filesystem::path file_;
  /// The device and the inode.
  std::optional<std::pair<dev_t, ino_t>> identity_;
};

/// A file with a number that the store's count of commits has reached. SQLite reads a damaged or
/// missing log as a shorter one, and this is how such a loss is noticed. It is written after each
/// commit and never synced, so it may lag, but is never ahead.
class CommitMark {
 public:
  /// 0 if there is no such file.
  [[nodiscard]] static std::uint64_t read(const std::filesystem::path& file);

  explicit CommitMark(const std::filesystem::path& file);

  void raise(std::uint64_t commit_count) const;

 private:
  Descriptor descriptor_;
};

}  // namespace hitscan::store
