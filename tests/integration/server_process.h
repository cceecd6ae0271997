#pragma once

#include <string>
#include <vector>

#include "tests/support/process.h"

namespace hitscan::test {

/// The path of the built hitscan-server.
[[nodiscard]] std::string server_program();

/// The real server, on a free loopback port unless told otherwise. Its log is `err()`.
class ServerProcess : public Process {
 public:
  /// Returns once it listens. Throws, with its log, if it ends instead.
  explicit ServerProcess(std::vector<std::string> flags = {"--in-memory"},
                         std::vector<std::string> environment = {});

  /// Any program that logs where it is "listening on".
  [[nodiscard]] static ServerProcess of(Command command) { return {std::move(command), nullptr}; }

  /// HOST:PORT.
  [[nodiscard]] const std::string& address() const { return address_; }

  /// Returns the rest of the first line of the log that has `text`, once there is one.
  std::string wait_for_log(const std::string& text);

 private:
  ServerProcess(Command command, std::nullptr_t);

  std::string address_;
};

}  // namespace hitscan::test
