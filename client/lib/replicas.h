#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>

/// What a client needs in order to treat several replicas as one server.
namespace hitscan::client {

/// gRPC's name for HOST:PORT, or for a list of them with commas between. It takes a list only as
/// numbers, so the names in one are looked up here. Throws `RpcError` if none can be.
[[nodiscard]] std::string target_of(const std::string& addresses);

/// Spreads calls over all of a target's addresses, and tries a query again if its replica is lost.
/// An edit is sent once, since it may have been committed.
inline constexpr const char* service_config = R"({
  "loadBalancingConfig": [{"round_robin": {}}],
  "methodConfig": [{
    "name": [
      {"service": "hitscan.v1.QueryService"},
      {"service": "hitscan.v1.SceneService", "method": "GetScene"},
      {"service": "hitscan.v1.SceneService", "method": "ListScenes"},
      {"service": "hitscan.v1.SceneService", "method": "ListObjects"},
      {"service": "hitscan.v1.SceneService", "method": "ListGroups"},
      {"service": "hitscan.v1.SceneService", "method": "ExportScene"}],
    "retryPolicy": {
      "maxAttempts": 4, "initialBackoff": "0.05s", "maxBackoff": "0.5s", "backoffMultiplier": 3,
      "retryableStatusCodes": ["UNAVAILABLE"]}}]})";

/// The revision of a client's own latest edit of each scene. Safe for any number of threads.
class OwnEdits {
 public:
  void note(const std::string& scene, std::uint64_t revision);

  /// 0 if there is none.
  [[nodiscard]] std::uint64_t latest(const std::string& scene) const;

  /// Unless a later one has been noted.
  void forget(const std::string& scene, std::uint64_t revision);

 private:
  mutable std::mutex mutex_;
  std::map<std::string, std::uint64_t> revisions_;
};

}  // namespace hitscan::client
