#include "tests/integration/server_process.h"

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <thread>
#include <utility>

namespace hitscan::test {
namespace {

std::vector<std::string> command_line(std::vector<std::string> flags) {
  if (std::ranges::count(flags, "--listen") == 0)
    flags.insert(flags.begin(), {"--listen", "127.0.0.1:0"});
  flags.insert(flags.begin(), server_program());
  return flags;
}

/// Unless the command says otherwise.
Command without_http(Command command) {
  command.environment.emplace_back("HITSCAN_HTTP_LISTEN=off");
  return command;
}

}  // namespace

std::string server_program() { return HITSCAN_SERVER_PROGRAM; }

ServerProcess::ServerProcess(std::vector<std::string> flags, std::vector<std::string> environment)
    : ServerProcess(Command{command_line(std::move(flags)), std::move(environment)}, nullptr) {}

ServerProcess::ServerProcess(Command command, std::nullptr_t)
    : Process(without_http(std::move(command))) {
  const std::string rest = wait_for_log("listening on ");
  address_ = rest.substr(0, rest.find(' '));
}

std::string ServerProcess::wait_for_log(const std::string& text) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (true) {
    const bool may_come = is_running() && std::chrono::steady_clock::now() < deadline;
    const std::string log = err();
    const std::size_t start = log.find(text);
    if (const std::size_t end = log.find('\n', start); end != std::string::npos) {
      return log.substr(start + text.size(), end - start - text.size());
    }
    if (!may_come)
      throw std::runtime_error(("the server never logged \"" + text).append("\":\n" + log));
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

}  // namespace hitscan::test
