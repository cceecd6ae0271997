#pragma once

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <optional>
#include <string_view>

namespace hitscan::api {

/// With the zero that ends it, a path fits in a `sockaddr_un`.
inline constexpr std::size_t max_socket_path_bytes = sizeof(sockaddr_un::sun_path) - 1;

/// The PATH of unix:PATH. Empty for any other address.
[[nodiscard]] inline std::optional<std::string_view> socket_path_of(std::string_view address) {
  constexpr std::string_view scheme = "unix:";
  if (!address.starts_with(scheme)) return std::nullopt;
  return address.substr(scheme.size());
}

/// gRPC replaces a socket file that it finds, as it should one that a killed server left. It would
/// also take a running server's.
[[nodiscard]] inline bool is_socket_in_use(std::string_view address) {
  const std::optional<std::string_view> path = socket_path_of(address);
  if (!path) return false;
  sockaddr_un name{AF_UNIX, {}};
  path->copy(name.sun_path, max_socket_path_bytes);
  const int probe = socket(AF_UNIX, SOCK_STREAM, 0);
  const bool answers = connect(probe, reinterpret_cast<const sockaddr*>(&name), sizeof name) == 0;
  close(probe);
  return answers;
}

}  // namespace hitscan::api
