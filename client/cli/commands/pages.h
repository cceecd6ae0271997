#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "hitscan/client.h"

/// The paged calls, with all their pages joined into one response.
namespace hitscan::cli {

[[nodiscard]] v1::ListScenesResponse all_scenes(const Client& client);

[[nodiscard]] v1::ListObjectsResponse all_objects(const Client& client, const std::string& scene,
                                                  const std::string& group = "");

[[nodiscard]] v1::ListGroupsResponse all_groups(const Client& client, const std::string& scene);

/// How many objects each group of a scene has.
using GroupSizes = std::map<std::string, std::uint64_t>;
[[nodiscard]] GroupSizes group_sizes(const Client& client, const std::string& scene);

// The server lets a request name an empty group or a missing id. From a keyboard, either is more
// likely a slip, so these throw.
void require_group(const GroupSizes& sizes, const std::string& scene, const std::string& name);
void require_objects(const Client& client, const std::string& scene,
                     const google::protobuf::RepeatedPtrField<std::string>& ids);

}  // namespace hitscan::cli
