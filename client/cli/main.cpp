#include <cerrno>
#include <cstdio>
#include <system_error>

#include "client/cli/arguments.h"
#include "client/cli/terminal.h"

namespace hitscan::cli {
namespace {

constexpr int answered = 0;
constexpr int failed = 1;
constexpr int wrong_usage = 2;

void explain(const RpcError& error, const Settings& settings) {
  if (error.code() != grpc::UNAVAILABLE) {
    print_notice(error.what());
    return;
  }
  const std::string_view detail = error.what();
  // gRPC's account of a failed connection ends with the system's.
  const std::size_t last_colon = detail.rfind(": ");
  print_notice(
      fmt::format("no server answers at {} ({})", settings.connection.address,
                  last_colon == std::string_view::npos ? detail : detail.substr(last_colon + 2)));
  print_notice("start one with `hitscan-server`, or name another with --server HOST:PORT");
}

int run_invocation(const Invocation& invocation) {
  try {
    std::visit([&](const auto& command) { run(command, invocation.settings); }, invocation.command);
  } catch (const RpcError& error) {
    explain(error, invocation.settings);
    return failed;
  }
  if (std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the answer");
  }
  return answered;
}

}  // namespace
}  // namespace hitscan::cli

int main(int argc, char** argv) {
  namespace cli = hitscan::cli;
  try {
    const auto invocation = cli::parse_arguments({argv + 1, argv + argc});
    return invocation ? cli::run_invocation(*invocation) : cli::answered;
  } catch (const std::invalid_argument& error) {  // A UsageError, or a camera that cannot be.
    cli::print_notice(error.what());
    cli::print_notice("--help, before or after a command, shows its usage and an example");
    return cli::wrong_usage;
  } catch (const std::exception& error) {
    cli::print_notice(error.what());
    return cli::failed;
  }
}
