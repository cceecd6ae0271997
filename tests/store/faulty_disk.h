#pragma once

#include <cstdint>
#include <functional>

namespace hitscan::test {

/// While it lives, SQLite asks it before each write and sync. It must outlive the stores that are
/// opened meanwhile, and there is one at a time.
class FaultyDisk {
 public:
  enum class Operation : std::uint8_t { write, sync };

  /// Returns the `errno` to fail with, or 0 to go ahead.
  using Fault = std::function<int(Operation)>;

  FaultyDisk();
  FaultyDisk(const FaultyDisk&) = delete;
  FaultyDisk& operator=(const FaultyDisk&) = delete;
  ~FaultyDisk();

  /// Set it while no commit runs. Empty: the disk works.
  Fault fault;
};

}  // namespace hitscan::test
