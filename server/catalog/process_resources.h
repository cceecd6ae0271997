#pragma once

#include <cstddef>
#include <filesystem>

/// What this process uses of the machine, and what its control group lets it use. `root` is the
/// folder that holds proc and sys.
namespace hitscan {

[[nodiscard]] std::size_t resident_memory();

/// The machine's, unless a control group allows less.
[[nodiscard]] std::size_t usable_memory(const std::filesystem::path& root = "/");

/// The processors that the process may run on, or its CPU quota rounded up, if that is less.
[[nodiscard]] std::size_t usable_processors(const std::filesystem::path& root = "/");

}  // namespace hitscan
