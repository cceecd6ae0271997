#include "store/data_folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "store/damage.h"

namespace hitscan::store {
namespace {

[[noreturn]] void fail(const std::string& action) {
  throw std::system_error(errno, std::generic_category(), "cannot " + action);
}

/// Returns `path`, once it is durably there.
std::filesystem::path make_folder(std::filesystem::path path) {
  if (exists(path)) return path;
  const Descriptor parent(make_folder(path.parent_path()), O_RDONLY | O_DIRECTORY);
  if (mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST) fail("create " + path.string());
  parent.sync();
  return path;
}

std::optional<std::pair<dev_t, ino_t>> identity_of(const std::filesystem::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

}  // namespace

Descriptor::Descriptor(const std::filesystem::path& path, int flags)
    : number_(open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
  if (number_ < 0) fail("open " + path.string());
}

Descriptor::~Descriptor() { close(number_); }

void Descriptor::sync() const {
  if (fsync(number_) != 0) fail("sync a folder");
}

bool Descriptor::preallocate(std::int64_t size) const {
  struct stat status{};
  if (fstat(number_, &status) != 0 || status.st_size >= size) return true;
  if (fallocate(number_, FALLOC_FL_KEEP_SIZE, status.st_size, size - status.st_size) == 0)
    return true;
  return errno != ENOSPC && errno != EDQUOT;
}

DataFolder::DataFolder(const std::filesystem::path& path)
    : path_(make_folder(absolute(path))), descriptor_(path_, O_RDONLY | O_DIRECTORY) {
  if (flock(descriptor_.number(), LOCK_EX | LOCK_NB) == 0) return;
  if (errno != EWOULDBLOCK) fail("lock " + path_.string());
  throw std::runtime_error("another server is using it; stop that one, or pass another --data");
}

FileIdentity::FileIdentity(std::filesystem::path file)
    : file_(std::move(file)), identity_(identity_of(file_)) {
  if (!identity_) fail("find " + file_.string());
}

void FileIdentity::require_in_place() const {
  if (identity_of(file_) == identity_) return;
  throw Damage(fmt::format("{} has been removed or replaced; export the scenes before a restart",
                           file_.filename().string()));
}

std::uint64_t CommitMark::read(const std::filesystem::path& file) {
  std::uint64_t commit_count = 0;
  std::ifstream(file) >> commit_count;
  return commit_count;
}

CommitMark::CommitMark(const std::filesystem::path& file) : descriptor_(file, O_WRONLY | O_CREAT) {}

void CommitMark::raise(std::uint64_t commit_count) const {
  const std::string line = fmt::format("{:020}\n", commit_count);
  // The commit stands even if this fails.
  [[maybe_unused]] const auto written = pwrite(descriptor_.number(), line.data(), line.size(), 0);
}

}  // namespace hitscan::store
