#include "catalog/memory_budget.h"

#include <fmt/format.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <utility>

#include "core/limits.h"
#include "failure.h"

namespace hitscan {
namespace {

/// The allocator keeps freed pages for itself until it is asked.
void return_free_pages() { malloc_trim(0); }

}  // namespace

std::size_t MemoryBudget::bytes_in_use() {
  std::size_t mapped = 0;
  std::size_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * getpagesize();
}

std::size_t MemoryBudget::default_limit() {
  auto least = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * getpagesize();
  const auto obey = [&](const std::filesystem::path& file) {
    if (std::size_t limit = 0; std::ifstream(file) >> limit) least = std::min(least, limit);
  };
  obey("/sys/fs/cgroup/memory/memory.limit_in_bytes");
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    std::filesystem::path group = "/sys/fs/cgroup";
    obey(group / "memory.max");
    for (const auto& name : std::filesystem::path(line.substr(4)))
      obey((group /= name) / "memory.max");
  }
  return least / 4 * 3;
}

void MemoryBudget::when_short(std::function<bool()> give_up) {
  const std::scoped_lock lock(mutex_);
  give_up_ = std::move(give_up);
}

void MemoryBudget::check() {
  if (bytes_in_use() <= limit_) return;
  const std::scoped_lock lock(mutex_);
  require_room(0, 0);
}

void MemoryBudget::require_room(std::size_t claimed, std::size_t wanted) {
  std::size_t taken = bytes_in_use() + claimed;
  const auto now = std::chrono::steady_clock::now();
  if (taken + wanted > limit_ && now >= next_trim_) {
    return_free_pages();
    next_trim_ = now + 4 * (std::chrono::steady_clock::now() - now);
    taken = bytes_in_use() + claimed;
  }
  while (taken + wanted > limit_ && claimed + wanted < limit_ && give_up_ && give_up_()) {
    return_free_pages();
    taken = bytes_in_use() + claimed;
  }
  if (taken + wanted <= limit_) return;
  throw Failure(
      Failure::Code::resource_exhausted,
      fmt::format(
          "the server is short of memory: {} MiB of its {} are taken, and the call needs {}more; "
          "try later or with less, delete a scene, or raise --max-memory",
          taken / limits::mib, limit_ / limits::mib,
          wanted < limits::mib ? "" : fmt::format("{} ", wanted / limits::mib)));
}

MemoryBudget::Claim::~Claim() {
  release();
  if (most_ > 32 * limits::mib) return_free_pages();
}

void MemoryBudget::Claim::release() {
  if (bytes_ == 0) return;
  const std::scoped_lock lock(budget_.mutex_);
  budget_.claimed_ -= std::exchange(bytes_, 0);
}

void MemoryBudget::Claim::set(std::size_t bytes, Use use) {
  release();
  if (bytes == 0 || budget_.limit_ == unlimited) return;
  const std::scoped_lock lock(budget_.mutex_);
  budget_.require_room(budget_.claimed_, bytes);
  budget_.claimed_ += bytes_ = bytes;
  if (use == Use::any) most_ = std::max(most_, bytes);
}

}  // namespace hitscan
