#pragma once

#include <string>

#include "hitscan/client.h"

/// The paged calls, with all their pages joined into one response.
namespace hitscan::cli {

[[nodiscard]] v1::ListScenesResponse all_scenes(const Client& client);

[[nodiscard]] v1::ListObjectsResponse all_objects(const Client& client, const std::string& scene);

}  // namespace hitscan::cli
