#pragma once

#include <sys/types.h>

#include <fstream>
#include <stdexcept>
#include <string>

namespace hitscan::test {

/// AddressSanitizer multiplies what a process holds.
#ifdef __SANITIZE_ADDRESS__
inline constexpr bool memory_is_measurable = false;
#else
inline constexpr bool memory_is_measurable = true;
#endif

/// A line of /proc/PID/status that is a size, such as "VmHWM:", in bytes.
inline double status_bytes(pid_t process, const std::string& label) {
  std::ifstream status("/proc/" + std::to_string(process) + "/status");
  double kib = 0;
  for (std::string word; status >> word;) {
    if (word == label && status >> kib) return kib * 1024;
  }
  throw std::runtime_error("a process has no " + label);
}

/// Leaving out its code, and the files that it maps.
inline double resident_bytes(pid_t process) { return status_bytes(process, "RssAnon:"); }
inline double peak_resident_bytes(pid_t process) {
  return status_bytes(process, "VmHWM:") - status_bytes(process, "RssFile:");
}

}  // namespace hitscan::test
