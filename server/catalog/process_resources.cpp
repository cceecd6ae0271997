#include "catalog/process_resources.h"

#include <fcntl.h>
#include <tbb/info.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>
#include <vector>

namespace hitscan {
namespace {

/// The folders of the process's control groups for one controller, with all their ancestors. A
/// container sees its own group as the topmost.
std::vector<std::filesystem::path> control_groups(const std::filesystem::path& root,
                                                  const std::string& controller) {
  std::vector<std::filesystem::path> folders;
  std::ifstream list(root / "proc/self/cgroup");
  // Each line is NUMBER:CONTROLLERS:PATH. That of cgroup v2 names no controllers.
  for (std::string number, names, path; std::getline(list, number, ':') &&
                                        std::getline(list, names, ':') &&
                                        std::getline(list, path);) {
    if (!names.empty() && ("," + names + ",").find("," + controller + ",") == std::string::npos) {
      continue;
    }
    folders.push_back(root / "sys/fs/cgroup" / (names.empty() ? "" : controller));
    for (const auto& name : std::filesystem::path(path).relative_path()) {
      folders.push_back(folders.back() / name);
    }
  }
  return folders;
}

}  // namespace

std::size_t resident_memory() {
  // Each batch asks, so the file stays open. Its second number is the resident pages.
  static const int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  std::array<char, 64> text{};
  if (pread(file, text.data(), text.size() - 1, 0) <= 0) return 0;
  return std::strtoull(std::strchr(text.data(), ' '), nullptr, 10) * getpagesize();
}

std::size_t usable_memory(const std::filesystem::path& root) {
  auto least = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * getpagesize();
  for (const std::filesystem::path& group : control_groups(root, "memory")) {
    for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
      if (std::size_t limit = 0; std::ifstream(group / name) >> limit)
        least = std::min(least, limit);
    }
  }
  return least;
}

std::size_t usable_processors(const std::filesystem::path& root) {
  std::int64_t least = tbb::info::default_concurrency();
  for (const std::filesystem::path& group : control_groups(root, "cpu")) {
    // Without a quota, v2 has "max" and v1 has -1.
    std::int64_t quota = 0;
    std::int64_t period = 0;
    std::ifstream(group / "cpu.max") >> quota >> period;
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
    if (quota > 0 && period > 0) least = std::min(least, (quota + period - 1) / period);
  }
  return least;
}

}  // namespace hitscan
