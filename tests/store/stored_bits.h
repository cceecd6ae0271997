#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "store/store.h"

namespace hitscan::test {

/// A text that differs if any bit of the scene does.
[[nodiscard]] std::string bits_of(Revision revision, const Scene& scene);

using SceneBits = std::map<std::string, std::string>;

[[nodiscard]] SceneBits bits_of(Store& store);

/// What a restart would find if the process that has the folder open were killed now.
[[nodiscard]] SceneBits bits_after_crash(const std::filesystem::path& folder);

void commit(Store& store, std::string_view scene, Revision revision, const Edit& edit);

/// A mesh with one triangle, many times over.
[[nodiscard]] MeshPtr repeated_triangle(std::size_t count);

}  // namespace hitscan::test
